"""Statistics that several analyses share."""

import numpy as np


def t_above_zero(values: np.ndarray) -> float:
    """One-sided p of a t-test that the mean exceeds zero."""
    from scipy.special import stdtr

    values = values[~np.isnan(values)]
    if len(values) < 2:
        return 1.0
    error = max(values.std(ddof=1) / np.sqrt(len(values)), 1e-12)
    return float(stdtr(len(values) - 1, -values.mean() / error))
