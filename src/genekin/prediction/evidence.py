"""The genes behind a prediction: a gene's nearest neighbours, and those among them that carry a term."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from genekin.evaluation.task import Task
from genekin.networks.neighbour_kernels import top_members
from genekin.networks.network import nearest
from genekin.networks.triangle import Triangle

NEIGHBOURS = 15
SUPPORTERS = 5


@dataclass(frozen=True)
class Evidence:
    neighbours: pd.DataFrame  # gene, neighbour (positions), correlation
    support: pd.DataFrame  # row (of the predictions), neighbour, correlation


def gather_evidence(
    similarity: Triangle, task: Task, genes: np.ndarray, terms: np.ndarray, absolute: bool = False
) -> Evidence:
    """For predictions given as ascending genes with their terms."""
    by_term = task.by_term

    def gather(span: slice) -> tuple[np.ndarray, ...]:
        rows = similarity.rows(span, diagonal=np.nan)
        pairs = slice(*np.searchsorted(genes, [span.start, span.stop]))
        own = (genes[pairs] - span.start).astype(np.int64)
        strengths = np.abs(rows) if absolute else rows
        found = top_members(strengths, own, terms[pairs].astype(np.int64), by_term.indptr, by_term.indices, SUPPORTERS)
        return *nearest(rows, NEIGHBOURS, absolute), found, rows[own[:, None], found]

    parts = [np.concatenate(part) for part in zip(*similarity.by_rows(gather), strict=True)]
    return Evidence(long_table("gene", *parts[:2]), long_table("row", *parts[2:]))


def long_table(key: str, found: np.ndarray, correlations: np.ndarray) -> pd.DataFrame:
    present = found >= 0
    return pd.DataFrame(
        {
            key: np.nonzero(present)[0].astype(np.int32),
            "neighbour": found[present],
            "correlation": correlations[present],
        }
    )
