"""Statistics that several analyses share.

`scipy.stats` has both tests, and the test suite holds these to its answers. It is not used here because importing it
takes about a third of a second, which every run would pay for a few lines of arithmetic.
"""

import numpy as np

# The false discovery rate at which anything is called significant.
FDR = 0.05
# Stands in for a standard error of zero, so that equal values give a p of 0, 0.5 or 1 and not NaN.
_LEAST_ERROR = 1e-12


def t_above_zero(values: np.ndarray) -> float:
    """The one-sided p-value of Student's t-test that the mean of the values exceeds zero.

    With n values, t = mean / (sd / sqrt(n)) has n - 1 degrees of freedom. NaN is left out, and p is 1 if n < 2.
    """
    from scipy.special import stdtr

    values = values[~np.isnan(values)]
    if len(values) < 2:
        return 1.0
    standard_error = max(values.std(ddof=1) / np.sqrt(len(values)), _LEAST_ERROR)
    return float(stdtr(len(values) - 1, -values.mean() / standard_error))


def benjamini_hochberg(p: np.ndarray, made: int = 0) -> np.ndarray:
    """The q-values of Benjamini and Hochberg (1995, J R Stat Soc B 57:289).

    With m p-values in ascending order, q[i] is the least of m * p[j] / j over all j >= i. NaN stays NaN, and is not
    counted in m. If more tests were `made` than `p` holds, m is their number, and the others count as higher.
    """
    tests = np.count_nonzero(~np.isnan(p))
    order = np.argsort(p)[:tests]  # NaN sorts last.
    scaled = p[order] * max(tests, made) / np.arange(1, tests + 1)
    q = np.full(len(p), np.nan)
    q[order] = np.minimum.accumulate(np.minimum(scaled, 1)[::-1])[::-1]
    return q
