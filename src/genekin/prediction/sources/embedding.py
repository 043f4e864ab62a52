"""Placing genes in a space of few dimensions, from their correlations."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from genekin.core.linear import leading_eigenvectors, start_by_name

DIMENSIONS = 100
# Subspace iteration finds the leading eigenvectors better if it carries some more.
_SPARE_DIMENSIONS = 10
# The factors by which a gene counts as well explained, and the vectors that are carried to find them.
_FACTORS = 30
_FACTORS_WITH_SPARES = 45
# The rounds of iteration for those factors, which stand well above the rest, and for the embedding.
# More rounds predict no better.
_FIRST_ROUNDS = 1
_ROUNDS = 3
# A dimension is scaled by this power of its eigenvalue. At 0.5 the first few would hide the rest.
_EIGENVALUE_POWER = 0.35


@dataclass(frozen=True)
class Embedding:
    loadings: np.ndarray  # genes x factors: each gene's correlation with the leading factors
    coordinates: np.ndarray  # genes x dimensions


def embed(correlation: np.ndarray, symbols: pd.Index, cell_count: int, seed: int) -> Embedding:
    """Embed genes by the leading eigenvectors of their correlation matrix R.

    Most genes are mostly noise, and would fill the later eigenvectors. So the matrix that is decomposed is W R W,
    where a gene's weight in W is the fourth root of the variance that the leading factors explain of it.
    """
    width = min(DIMENSIONS + _SPARE_DIMENSIONS, len(symbols))
    start = start_by_name(symbols, width, seed)
    unweighted = np.ones(len(symbols), np.float32)
    values, vectors = leading_eigenvectors(
        correlation, _FACTORS, start[:, :_FACTORS_WITH_SPARES], unweighted, _FIRST_ROUNDS
    )
    loadings = vectors * np.sqrt(values)
    explained = (loadings[:, 1:] ** 2).sum(axis=1) + 1e-6  # the first factor is mostly depth
    weights = (explained / np.median(explained)) ** 0.25
    # The matrix has no more dimensions than there are cells. If the start has as many, one round finds them all.
    rounds = 1 if cell_count <= width else _ROUNDS
    values, vectors = leading_eigenvectors(correlation, DIMENSIONS, start, weights, rounds)
    return Embedding(loadings, vectors / weights[:, None] * values**_EIGENVALUE_POWER)
