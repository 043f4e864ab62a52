"""A co-expression network: rank-standardised weights, and the similarities behind them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from genekin.core.journal import timed
from genekin.networks.neighbour_kernels import top_columns
from genekin.networks.ranking import rank
from genekin.networks.similarity import Similarities
from genekin.networks.triangle import Triangle

# Takes a range of genes, and gives their similarities to all genes, with NaN on the diagonal.
Rows = Callable[[slice], np.ndarray]


@dataclass(frozen=True)
class Network:
    kind: str
    similarity: Triangle
    weights: Triangle

    @property
    def absolute(self) -> bool:
        return self.kind.endswith("_abs")

    def rows(self, span: slice) -> np.ndarray:
        return self.similarity.rows(span, diagonal=np.nan)


def square_rows(square: np.ndarray) -> Rows:
    """Uses up the diagonal."""
    np.fill_diagonal(square, np.nan)
    return square.__getitem__


def build_network(kind: str, similarities: Similarities) -> Network:
    with timed("network"):
        similarity = similarities(kind.removesuffix("_abs"))
        return Network(kind, similarity, rank(similarity, kind.endswith("_abs")))


def nearest(rows: np.ndarray, count: int, absolute: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """For rows of similarities, the closest genes (-1 where too few are defined) and their similarities."""
    found = top_columns(np.abs(rows) if absolute else rows, count)
    return found, np.take_along_axis(rows, found, axis=1)
