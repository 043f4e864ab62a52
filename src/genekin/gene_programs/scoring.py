"""Scoring cells: linear sums of their log values, read block by block."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse

from genekin.core.executor import run_each
from genekin.core.journal import track
from genekin.expression.cells import Cells

# A score rests on this many of a program's leading members, at most.
SCORED_GENES = 50


@dataclass(frozen=True)
class Scorer:
    """score = values @ coefficients - offsets, for values that are cells x genes on the log scale."""

    coefficients: sparse.csr_array  # genes x programs
    offsets: np.ndarray

    @classmethod
    def of(cls, weights: sparse.csr_array, genes: pd.DataFrame) -> "Scorer":
        """The weighted sum of the genes, each standardised by its `mean` and `variance` in the table."""
        deviations = np.sqrt(genes["variance"].to_numpy())
        per_deviation = np.divide(1, deviations, out=np.zeros(len(genes)), where=deviations > 0)
        coefficients = sparse.csr_array(sparse.diags_array(per_deviation) @ weights, dtype=np.float32)
        return cls(coefficients, (genes["mean"].to_numpy() @ coefficients).astype(np.float32))

    def __call__(self, values: sparse.csr_array) -> np.ndarray:
        return (values @ self.coefficients).toarray() - self.offsets

    def scaled(self, factors: np.ndarray) -> "Scorer":
        """The scorer whose scores are these, each multiplied by its factor."""
        factors = factors.astype(np.float32)
        return Scorer(self.coefficients @ sparse.diags_array(factors), self.offsets * factors)

    def of_cells(self, cells: Cells) -> np.ndarray:
        """Score every cell, in one part for each worker. Only the genes that count are taken from each block."""
        used = np.flatnonzero(np.diff(self.coefficients.indptr))
        narrow = Scorer(self.coefficients[used], self.offsets)
        parts = cells.with_genes(cells.genes.index[used]).parts(np.zeros(len(cells), np.int8))
        scores = list(run_each(partial(_score_part, narrow), parts, "Scoring programs"))
        return scores[0] if len(scores) == 1 else np.concatenate(scores)


def _score_part(scorer: Scorer, part: tuple[Cells, np.ndarray]) -> np.ndarray:
    cells, _ = part
    scores = np.empty((len(cells), len(scorer.offsets)), np.float32)
    for block in track(cells.blocks(), "Scoring programs", cells.block_count()):
        scores[block.span] = scorer(block.values)
    return scores
