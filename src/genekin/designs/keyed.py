"""Draws that are keyed by each cell's values, so that they depend neither on the cells' order nor on their names."""

import numpy as np
import pandas as pd

from genekin.expression.cells import Cells

# The cap on a unit's cells is chosen among this many sizes, evenly spaced on a log scale.
_CANDIDATE_CAPS = 200


def draws_by_values(cells: Cells) -> np.ndarray:
    """Return for each cell a number that is uniform between 0 and 1, and always the same for the same values."""
    return cells.value_hashes() / 2.0**64


def capped(units: np.ndarray, draws: np.ndarray, most_cells: int, least_cap: int) -> tuple[np.ndarray, int]:
    """Cut the largest units down to one size, so that all together have about `most_cells` at most.

    `units` has each cell's unit, or -1. Returns which cells are kept, those with the lowest draws, and that size.
    """
    sizes = np.bincount(units[units >= 0])
    caps = np.unique(np.geomspace(least_cap, max(sizes.max(), least_cap), _CANDIDATE_CAPS).astype(int))
    totals = np.minimum(sizes, caps[:, None]).sum(axis=1)
    cap = int(caps[totals <= most_cells].max(initial=caps[0]))
    return (units >= 0) & (ranks_within(units, draws) < cap), cap


def ranks_within(codes: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """Give each item its place, from zero, in the order of the draws of the items that share its code."""
    return pd.Series(draws).groupby(codes).rank(method="first").to_numpy(np.int64) - 1
