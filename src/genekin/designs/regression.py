"""Weighted least squares across donors, of scores on a label or a trait, with covariates.

Each donor gives one row, however many cells and cell types it has, so the degrees of freedom are the donors'.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse, special

# The variance between donors, as a share of that between cells. A mean of 1 / this many cells gets half the weight
# that any number of cells could give it.
_DONOR_VARIANCE = 0.02
# What is left of a regressor after the covariates is rounding error if it is less than this share of it.
_ROUNDING = 1e-9


@dataclass(frozen=True)
class UnitMeans:
    """What is known of each unit. Every array has a row for each."""

    table: pd.DataFrame  # donor, stratum, cells, and x: 1 and 0 for two labels, or the standardised trait
    means: np.ndarray  # units x scores
    variances: np.ndarray  # units x scores: the variance of that mean, from the sampling of cells
    covariates: np.ndarray  # units x regressors

    def take(self, is_kept: np.ndarray) -> "UnitMeans":
        """Return some of the units."""
        return UnitMeans(self.table[is_kept], self.means[is_kept], self.variances[is_kept], self.covariates[is_kept])


@dataclass(frozen=True)
class DonorRows:
    """A row for each donor. Paired, its values are its slopes on x; unpaired, its deviations from other donors."""

    donors: np.ndarray  # their codes
    values: np.ndarray  # donors x scores
    variances: np.ndarray  # donors x scores: the variance of that value, from the sampling of cells
    weights: np.ndarray
    nuisance: np.ndarray  # donors x regressors
    regressors: np.ndarray  # donors x labellings: what is tested, under the real labels first
    is_replicated: np.ndarray  # for each labelling, whether the effect rests on more than one donor on each side


@dataclass(frozen=True)
class Fit:
    """The effects under each labelling, as labellings x scores. What cannot be estimated is NaN."""

    effects: np.ndarray
    errors: np.ndarray
    freedom: int

    @property
    def p(self) -> np.ndarray:
        """The two-sided p-values of Student's t."""
        return 2 * special.stdtr(self.freedom, -np.abs(self.effects / self.errors))


def paired_rows(units: UnitMeans, signs: np.ndarray) -> DonorRows:
    """Give each donor its slope on x within its strata, which for two labels is their difference.

    `signs` is donor codes x labellings, and -1 turns a donor's slope round. The covariates get their slopes on x too.
    """
    table = units.table
    donors, donor = np.unique(table["donor"], return_inverse=True)
    weights = _weights(1 / table["cells"].to_numpy())
    block = table.groupby(["donor", "stratum"]).ngroup().to_numpy()
    x = _centred(table["x"].to_numpy(float), block, weights)
    slope_of = _summer(donor, weights * x / np.bincount(donor, weights * x**2)[donor])
    return DonorRows(
        donors=donors,
        values=slope_of @ units.means,
        variances=slope_of.power(2) @ units.variances,
        weights=_weights(slope_of.power(2) @ (1 / table["cells"].to_numpy())),
        nuisance=slope_of @ units.covariates,
        regressors=signs[donors],
        is_replicated=np.full(signs.shape[1], len(donors) > 1),
    )


def unpaired_rows(units: UnitMeans, x_of_donor: np.ndarray) -> DonorRows:
    """Give each donor the mean over its strata of how far it lies from the other donors there.

    `x_of_donor` is donor codes x labellings. It and the covariates are centred and averaged just as the scores are,
    so that the slope stays that within strata, whichever strata each donor has.
    """
    table = units.table
    donors, donor = np.unique(table["donor"], return_inverse=True)
    stratum = np.unique(table["stratum"], return_inverse=True)[1]
    weights = _weights(1 / table["cells"].to_numpy())
    mean_of = _averager(donor, weights)
    baselines = np.ones((len(donors), 1))
    if len(donors) == len(table):
        # No donor links two strata, as with cohorts, so each stratum's mean costs a degree of freedom.
        baselines = mean_of @ np.eye(stratum.max() + 1)[stratum]
    return DonorRows(
        donors=donors,
        values=mean_of @ _centred(units.means, stratum, weights),
        variances=mean_of.power(2) @ units.variances,
        weights=_weights(mean_of.power(2) @ (1 / table["cells"].to_numpy())),
        nuisance=np.hstack([baselines, mean_of @ _centred(units.covariates, stratum, weights)]),
        regressors=mean_of @ _centred(x_of_donor[table["donor"]], stratum, weights),
        is_replicated=_varies_without_any_one(x_of_donor[donors]),
    )


def fit_across_donors(rows: DonorRows) -> Fit:
    """Regress each score on each labelling, with the nuisance columns.

    With y and x freed of the nuisance columns under the weights w, and d degrees of freedom left,

        effect  = sum(w x y) / sum(w x^2)
        error^2 = sum(w (y - effect * x)^2) / d / sum(w x^2).

    A few donors may agree by luck, so the error is never taken to be less than the sampling of cells alone gives.
    """
    roots = np.sqrt(rows.weights / rows.weights.mean())[:, None]
    basis, strengths, _ = np.linalg.svd(roots * rows.nuisance, full_matrices=False)
    basis = basis[:, strengths**2 > _ROUNDING]
    y = roots * rows.values
    y -= basis @ (basis.T @ y)
    whole_x = roots * rows.regressors
    x = whole_x - basis @ (basis.T @ whole_x)
    information = (x**2).sum(axis=0)
    is_estimable = information > _ROUNDING * np.maximum((whole_x**2).sum(axis=0), _ROUNDING)
    information = np.where(is_estimable, information, np.nan)[:, None]
    effects = x.T @ y / information
    freedom = len(y) - basis.shape[1] - 1
    if freedom < 1:
        return Fit(effects, np.full_like(effects, np.nan), freedom=0)
    across_donors = ((y**2).sum(axis=0) / information - effects**2) / freedom
    across_cells = ((roots * x) ** 2).T @ rows.variances / information**2
    errors = np.sqrt(np.maximum(np.maximum(across_donors, across_cells), _ROUNDING**2))
    return Fit(effects, np.where(rows.is_replicated[:, None], errors, np.nan), freedom)


def fit_across_cells(rows: DonorRows, smallest_unit: int) -> Fit:
    """Test the one donor's slope against the sampling of its cells. The smallest unit bounds Welch's freedom."""
    errors = np.sqrt(np.maximum(rows.variances, _ROUNDING**2))
    return Fit(rows.values, errors, freedom=smallest_unit - 1)


def _weights(sampling_variances: np.ndarray) -> np.ndarray:
    return 1 / (sampling_variances + _DONOR_VARIANCE)


def _summer(codes: np.ndarray, coefficients: np.ndarray) -> sparse.csr_array:
    """Return the matrix that sums the rows of each code, times their coefficients."""
    return sparse.csr_array((coefficients, (codes, np.arange(len(codes)))))


def _averager(codes: np.ndarray, weights: np.ndarray) -> sparse.csr_array:
    return _summer(codes, weights / np.bincount(codes, weights)[codes])


def _centred(values: np.ndarray, codes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return values - (_averager(codes, weights) @ values)[codes]


def _varies_without_any_one(x: np.ndarray) -> np.ndarray:
    """Tell for each column of donors x labellings whether it would still vary if any one donor were left out."""
    if len(x) < 3:
        return np.zeros(x.shape[1], bool)
    ordered = np.sort(x, axis=0)
    return ~np.isclose(ordered[0], ordered[-2]) & ~np.isclose(ordered[1], ordered[-1])
