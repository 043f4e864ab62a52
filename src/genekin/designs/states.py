"""Cell states: clusters of like cells, found from their program scores without the labels."""

from dataclasses import dataclass

import numpy as np

# There are sqrt(cells) / 3 states, within these bounds.
_FEWEST_STATES = 2
_MOST_STATES = 40
_ROOT_OF_CELLS_PER_STATE = 3
_STEPS = 15
# A cell's share in a state falls by a factor of e for each such part of the mean squared distance to a centre.
_SOFTNESS = 0.03
# The labels share the states if the typical cell's state holds at least this much of one label for each of the other.
# Odds of 95 to 5 by cell type give about 0.07, and different cell types or a strong treatment 0.01 or less.
_LEAST_MIXING = 0.03


@dataclass(frozen=True)
class States:
    """Each cell's share in each state. Nearly all of it is in one, except at a border.

    The soft borders keep a rounding error, which another order of the cells can bring, from moving a whole cell.
    """

    shares: np.ndarray  # cells x states, the largest state first

    @classmethod
    def of(cls, scores: np.ndarray, sort_key: np.ndarray, count: int | None = None) -> "States":
        """Cluster cells x programs scores by k-means. `sort_key` is that of `Cells`, by which the starts are chosen."""
        if count is None:
            count = int(np.clip(np.sqrt(len(scores)) / _ROOT_OF_CELLS_PER_STATE, _FEWEST_STATES, _MOST_STATES))
        if not scores.size:
            return cls(np.ones((len(scores), 1), np.float32))
        centres = _spread_starts(scores[np.argsort(sort_key, kind="stable")], count)
        for _ in range(_STEPS):
            shares = _shares(scores, centres)
            sizes = shares.sum(axis=0)
            centres = (shares.T @ scores)[sizes > 0] / sizes[sizes > 0, None]
        shares = _shares(scores, centres)
        return cls(shares[:, np.argsort(-shares.sum(axis=0), kind="stable")])

    @property
    def codes(self) -> np.ndarray:
        """The state that each cell is most in."""
        return self.shares.argmax(axis=1)

    def take(self, positions: np.ndarray) -> "States":
        """The states of some of the cells."""
        return States(self.shares[positions])

    def are_shared(self, labels: np.ndarray, blocks: np.ndarray) -> bool:
        """Whether cells of the labels 0 and 1 lie side by side in the states, so that they can be matched.

        Each block, such as a donor, counts as much as its smaller label. A few doublets between two cell types do not
        make them alike, so the median cell decides and not the sum of the overlaps.
        """
        counts = np.zeros((blocks.max() + 1, self.shares.shape[1], 2))
        np.add.at(counts, (blocks, self.codes, labels), 1)
        totals = counts.sum(axis=1, keepdims=True)
        balanced = (counts / np.maximum(totals, 1) * totals.min(axis=2, keepdims=True)).sum(axis=0)
        is_mixed = balanced.min(axis=1) >= _LEAST_MIXING * balanced.max(axis=1)
        return bool(2 * balanced[is_mixed].sum() > balanced.sum())


def _spread_starts(scores: np.ndarray, count: int) -> np.ndarray:
    """Choose cells by k-means++: each with a chance in proportion to its squared distance from those before.

    The stream of numbers is always the same, as the cells come in an order of their own.
    """
    draws = np.random.default_rng(0).random(count)
    chosen = [int(draws[0] * len(scores))]
    distances = np.full(len(scores), np.inf)
    for draw in draws[1:]:
        distances = np.minimum(distances, ((scores - scores[chosen[-1]]) ** 2).sum(axis=1))
        cumulative = np.cumsum(distances)
        chosen.append(int(np.searchsorted(cumulative, draw * cumulative[-1])))
    return scores[np.unique(chosen)]


def _shares(scores: np.ndarray, centres: np.ndarray) -> np.ndarray:
    distances = (scores**2).sum(axis=1, keepdims=True) - 2 * scores @ centres.T + (centres**2).sum(axis=1)
    nearest = distances.min(axis=1, keepdims=True)
    closeness = np.exp((nearest - distances) / np.float32(max(_SOFTNESS * nearest.mean(), 1e-6)))
    return closeness / closeness.sum(axis=1, keepdims=True)
