"""The genes' correlations as the model and `similar` read them: a whole matrix, free of copy number."""

import numpy as np

from genekin.core.threads import each, spans
from genekin.expression.cells import Cells
from genekin.knowledge.names import gene_names
from genekin.networks.triangle import ROWS_AT_ONCE, Triangle
from genekin.prediction.sources.copy_number import remove_copy_number

# A correlation is held as a whole number of steps, this many to 1. A step is far below its sampling error.
_STEPS = np.float32(32_000)


def square_correlation(similarity: Triangle, cells: Cells) -> np.ndarray:
    """Give the whole matrix, free of copy number, and zero where a pair has no correlation."""
    correlation = np.empty((similarity.size, similarity.size), np.float32)

    def fill(span: slice) -> None:
        rows = similarity.rows(span, diagonal=1, out=correlation[span])
        np.copyto(rows, 0, where=np.isnan(rows))

    similarity.by_rows(fill)
    remove_copy_number(correlation, gene_names(cells.species).facts(cells.genes.index))
    return correlation


class HeldCorrelation:
    """A whole correlation matrix in 16 bits an entry. It is the largest thing that a fit holds throughout."""

    def __init__(self, square: np.ndarray) -> None:
        self._steps = np.empty(square.shape, np.int16)

        def store(span: slice) -> None:
            np.rint(square[span] * _STEPS, out=self._steps[span], casting="unsafe")

        each(store, spans(len(square), ROWS_AT_ONCE))

    def between(self, genes: np.ndarray, others: np.ndarray) -> np.ndarray:
        """Give genes x others."""
        return self._steps[genes].take(others, axis=1) / _STEPS

    def rows(self, span: slice) -> np.ndarray:
        """Give a range of genes x all genes, with NaN where a gene meets itself, as `Network.rows` does."""
        rows = self._steps[span] / _STEPS
        np.fill_diagonal(rows[:, span], np.nan)
        return rows
