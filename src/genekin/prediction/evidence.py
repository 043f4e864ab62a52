"""The genes behind a prediction: a gene's nearest neighbours, and those among them that carry a term."""

import numpy as np
import pandas as pd

from genekin.core.threads import each, spans
from genekin.evaluation.task import Task
from genekin.networks.neighbour_loops import top_members
from genekin.networks.network import Rows, nearest
from genekin.networks.triangle import ROWS_AT_ONCE

# A run keeps this many neighbours of each gene, and names this many genes for each prediction.
NEIGHBOURS = 15
SUPPORTERS = 5


def neighbours_table(similarity: Rows, genes: int, absolute: bool = False) -> pd.DataFrame:
    """List each of so many genes' nearest neighbours: gene and neighbour, as positions, and correlation."""

    def gather(span: slice) -> pd.DataFrame:
        return _long_table("gene", span.start, *nearest(similarity(span), NEIGHBOURS, absolute))

    return pd.concat(each(gather, spans(genes, ROWS_AT_ONCE)), ignore_index=True)


def support_table(
    similarity: Rows, task: Task, genes: np.ndarray, terms: np.ndarray, absolute: bool = False
) -> pd.DataFrame:
    """List the nearest genes that have each prediction's term: row (of the predictions), neighbour and correlation.

    The predictions are given as ascending genes with their terms.
    """
    members = task.by_term

    def gather(span: slice) -> pd.DataFrame:
        rows = similarity(span)
        first, last = np.searchsorted(genes, [span.start, span.stop])
        row_of_pair = (genes[first:last] - span.start).astype(np.int64)
        term_of_pair = terms[first:last].astype(np.int64)
        strengths = np.abs(rows) if absolute else rows
        supporters = top_members(strengths, row_of_pair, term_of_pair, members.indptr, members.indices, SUPPORTERS)
        return _long_table("row", first, supporters, rows[row_of_pair[:, None], supporters])

    return pd.concat(each(gather, spans(len(task.fold), ROWS_AT_ONCE)), ignore_index=True)


def _long_table(key: str, first: int, found: np.ndarray, correlations: np.ndarray) -> pd.DataFrame:
    """A row for each entry of `found` that is not -1. Its rows are numbered from `first`, in the column `key`."""
    present = found >= 0
    owners = (np.nonzero(present)[0] + first).astype(np.int32)
    return pd.DataFrame({key: owners, "neighbour": found[present], "correlation": correlations[present]})
