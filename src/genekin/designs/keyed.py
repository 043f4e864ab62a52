"""Draws that are keyed by each cell's name, so that they do not depend on the order of the cells."""

import numpy as np
import pandas as pd


def keyed_draws(names: pd.Index) -> np.ndarray:
    """Return for each name a number that is uniform between 0 and 1, and always the same for that name."""
    hashes = pd.util.hash_array(names.astype(str).to_numpy(object), categorize=False)
    return hashes / 2.0**64


def ranks_within(codes: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """Give each item its place, from zero, in the order of the draws of the items that share its code."""
    return pd.Series(draws).groupby(codes).rank(method="first").to_numpy(np.int64) - 1
