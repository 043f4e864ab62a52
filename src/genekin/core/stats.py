"""Statistics that several analyses share."""

import numpy as np

FDR = 0.05


def t_above_zero(values: np.ndarray) -> float:
    """One-sided p of a t-test that the mean exceeds zero."""
    from scipy.special import stdtr

    values = values[~np.isnan(values)]
    if len(values) < 2:
        return 1.0
    error = max(values.std(ddof=1) / np.sqrt(len(values)), 1e-12)
    return float(stdtr(len(values) - 1, -values.mean() / error))


def benjamini_hochberg(p: np.ndarray) -> np.ndarray:
    """q-values. NaN stays NaN, and is not counted."""
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    q = np.full(len(p), np.nan)
    q[order] = np.minimum.accumulate((p[order] * len(order) / np.arange(1, len(order) + 1))[::-1])[::-1]
    return q
