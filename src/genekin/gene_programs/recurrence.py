"""How well each candidate program recurs in two separate halves of the cells.

Each half finds its own factors. A candidate only points to a direction among them, and the half then chooses the
leading genes from its own cells. For noise the two halves' factors have next to nothing in common, whatever points
into them, so their genes disagree.
"""

from functools import partial

import numpy as np
import pandas as pd

from genekin.core.threads import blas_per_thread, each
from genekin.gene_programs.factors import Factors
from genekin.gene_programs.quarters import Quarters
from genekin.gene_programs.weights import Activities, is_leading

# The three ways of splitting four quarters in two, each half followed by its other half.
HALVES = ((0, 1), (2, 3), (0, 2), (1, 3), (0, 3), (1, 2))
# A half has more noise, among which a weak program lies further down, so it gets this many more factors.
_MORE_FACTORS = 10
# Only the space that they span matters, which takes fewer rounds of iteration than each single factor.
_ROUNDS = 2
# A program may have a dozen genes or hundreds, so the lists are compared at each of these lengths.
_LENGTHS = (15, 30, 100)
# A list holds at most one in this many of the genes.
_GENES_PER_LISTED = 4


def stability(quarters: Quarters, loadings: np.ndarray, discount: pd.Series) -> np.ndarray:
    """Return the share of each candidate's leading genes on which two halves agree, where 0 is chance.

    It is the mean over three splits, at the length of list that agrees best. The columns of `loadings` come first, and
    then their opposites. `discount` is that of `weights.discounts`, for the correlated genes.
    """
    with blas_per_thread():
        weights = each(partial(_weights_in, quarters, loadings, discount), HALVES)
    both_sides = [np.hstack([of_half, -of_half]) for of_half in weights]
    longest = max(len(discount) // _GENES_PER_LISTED, 1)
    return np.max([_agreement(both_sides, length) for length in np.unique(np.minimum(_LENGTHS, longest))], axis=0)


def _weights_in(quarters: Quarters, loadings: np.ndarray, discount: pd.Series, half: tuple[int, int]) -> np.ndarray:
    off_diagonal = quarters.correlation(half).off_diagonal
    factors = Factors.of(off_diagonal, loadings.shape[1] + _MORE_FACTORS, discount.index, _ROUNDS)
    activities = Activities.of(off_diagonal, factors.project(loadings))
    return activities.correlations * discount.to_numpy()[:, None]


def _agreement(weights_of_halves: list[np.ndarray], length: int) -> np.ndarray:
    leading = np.array([is_leading(weights, length) for weights in weights_of_halves])
    shared = (leading[::2] & leading[1::2]).sum(axis=1).mean(axis=0) / length
    chance = length / leading.shape[1]
    return (shared - chance) / (1 - chance)
