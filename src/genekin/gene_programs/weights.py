"""Each gene's weight in each program, and which genes are its members.

A factor of thousands of genes carries the noise of them all. So a program's activity is taken again from its leading
genes alone, and freed from that of the other programs. A gene's weight is its correlation with that activity, without
the gene's own part in it.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

# The activity rests on at least this many genes, whose mean is also called a program's peak.
_PEAK_GENES = 10
# It rests on at most this many, which reach this share of the peak.
_MOST_ACTIVITY_GENES = 50
_ACTIVITY_SHARE = 0.35
# With C the activities' correlation matrix, they are multiplied by C to this power. At -1 each would be the residual
# on the others, which is noisy. At -0.5 they would be uncorrelated, and a weak program would list a strong one's genes.
_SEPARATING_POWER = -0.8
# An eigenvalue of C counts as at least this, so that two candidates with the same genes do not blow up.
_LEAST_EIGENVALUE = 0.02
# A gene's discount is this power of how well it is measured. A bulk gene has none from this quantile of variance up.
_DISCOUNT_POWER = 0.1
_FULL_VARIANCE_QUANTILE = 0.9
# A member reaches this share of the peak, and its correlation is this many standard errors above zero. Among very
# many cells that is next to nothing, so the correlation has a floor too.
_MEMBER_SHARE = 0.4
_STANDARD_ERRORS = 4
_LEAST_CORRELATION = 0.07
_MOST_MEMBERS = 300


@dataclass(frozen=True)
class Activities:
    """The programs' activities, each with a variance of 1, as sums of the standardised genes."""

    coefficients: np.ndarray  # genes x programs
    correlations: np.ndarray  # genes x programs, without each gene's own part

    @classmethod
    def of(cls, off_diagonal: np.ndarray, loadings: np.ndarray) -> "Activities":
        """Take them from genes x programs loadings, and the genes' correlation matrix with a diagonal of zero."""
        leading = _leading_loadings(loadings)
        with_others = off_diagonal @ leading
        covariance = (leading.T @ (with_others + leading)).astype(np.float64)
        scales = 1 / np.sqrt(np.maximum(np.diag(covariance), np.finfo(np.float32).tiny))
        values, axes = np.linalg.eigh(covariance * scales * scales[:, None])
        values = np.maximum(values, _LEAST_EIGENVALUE)
        separating = (axes * values**_SEPARATING_POWER) @ axes.T
        variances = axes**2 @ values ** (2 * _SEPARATING_POWER + 1)
        mixing = (scales[:, None] * separating / np.sqrt(variances)).astype(np.float32)
        return cls(leading @ mixing, with_others @ mixing)


def discounts(genes: pd.DataFrame, assay: str) -> pd.Series:
    """What each gene's correlations are multiplied by to give its weights: a little under 1 if it is poorly measured.

    In single cells that goes by the share that detect it. Bulk samples detect nearly all, so it goes by the variance.
    """
    if assay != "bulk":
        return genes["detected"] ** _DISCOUNT_POWER
    return (genes["variance"] / genes["variance"].quantile(_FULL_VARIANCE_QUANTILE)).clip(upper=1) ** _DISCOUNT_POWER


def are_members(correlations: np.ndarray, weights: np.ndarray, freedom: int) -> np.ndarray:
    """Say which genes belong to which programs, as genes x programs."""
    beyond_chance = np.tanh(_STANDARD_ERRORS / np.sqrt(freedom))
    is_high = (weights >= _MEMBER_SHARE * peaks(weights)) & is_leading(weights, _MOST_MEMBERS)
    return is_high & (correlations >= max(beyond_chance, _LEAST_CORRELATION))


def peaks(weights: np.ndarray) -> np.ndarray:
    """The mean of each column's ten highest values."""
    return np.sort(weights, axis=0)[-_PEAK_GENES:].mean(axis=0)


def is_leading(weights: np.ndarray, count: int) -> np.ndarray:
    """Say which are the `count` highest values of each column."""
    leading = np.zeros(weights.shape, bool)
    count = min(count, len(weights))
    np.put_along_axis(leading, np.argpartition(-weights, count - 1, axis=0)[:count], True, axis=0)
    return leading


def _leading_loadings(loadings: np.ndarray) -> np.ndarray:
    """The loadings of the genes on which each activity rests, and zero for the others."""
    is_high = is_leading(loadings, _MOST_ACTIVITY_GENES) & (loadings > _ACTIVITY_SHARE * peaks(loadings))
    return np.where(is_high | is_leading(loadings, _PEAK_GENES), loadings, 0)
