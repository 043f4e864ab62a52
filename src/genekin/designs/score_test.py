"""The test of one contrast: do scores differ with the label or trait, in all cell types together or in any one?

Each score is tested once over all strata, which finds a change that they share, and once in each, which finds a
change that is confined to one. Simes' rule joins these into one p, so that a score counts as one hypothesis.

Source: Benjamini and Hochberg (1997), Multiple hypotheses testing with weights. Scand J Stat 24, 407-418.
"""

from dataclasses import dataclass

import numpy as np

from genekin.designs.regression import (
    DonorRows,
    Fit,
    UnitMeans,
    fit_across_cells,
    fit_across_donors,
    paired_rows,
    unpaired_rows,
)
from genekin.designs.relabelling import FEWEST_RELABELLINGS, relabelled_signs, shuffled_traits
from genekin.designs.units import Kind

# The test over all strata gets this share of the error rate, and the single strata share the rest.
_OVERALL_SHARE = 0.5
# A change is consistent if it is at least this large in every donor, in standard deviations of the score.
_CONSISTENT_CHANGE = 0.25


@dataclass(frozen=True)
class Estimate:
    """The result of one regression, with an entry for each score."""

    effects: np.ndarray
    errors: np.ndarray
    p: np.ndarray
    consistent: np.ndarray
    donors: int
    cells: int


@dataclass(frozen=True)
class ContrastTest:
    """The results of one contrast."""

    overall: Estimate
    by_stratum: dict[int, Estimate]
    p: np.ndarray  # for each score, that it changes nowhere
    floor: float  # the lowest q that may be claimed


def contrast_test(units: UnitMeans, kind: Kind) -> ContrastTest:
    """Test every score, over all strata and in each."""
    labellings = _labellings(units, kind)
    overall, p = _estimate(units, kind, labellings)
    strata = np.unique(units.table["stratum"]).tolist()
    if len(strata) == 1:
        return ContrastTest(overall, {strata[0]: overall}, overall.p, _relabelling_floor(p))
    by_stratum = {}
    p_of_strata = []
    for stratum in strata:
        own = units.take(units.table["stratum"].to_numpy() == stratum)
        by_stratum[stratum], own_p = _estimate(own, kind, labellings)
        p_of_strata.append(own_p)
    joined = joined_p(p, np.array(p_of_strata))
    return ContrastTest(overall, by_stratum, joined[0], _relabelling_floor(joined))


def is_adjustable(units: UnitMeans, kind: Kind) -> bool:
    """Tell whether the covariates leave an effect to estimate and, where donors are tested, a residual."""
    fit = fit_across_donors(_rows(units, kind, _real_labelling(units, kind)[:, None]))
    return not np.isnan(fit.effects).any() and (fit.freedom > 0 or kind not in ("paired", "unpaired"))


def joined_p(overall: np.ndarray, of_strata: np.ndarray) -> np.ndarray:
    """Join p-values by the weighted rule of Simes: the least of each p over the weight of those at or below it.

    `of_strata` has a first axis more than `overall`. A test that could not be made is NaN, and has no weight.
    """
    p = np.concatenate([overall[None], of_strata])
    is_made = ~np.isnan(p)
    weights = is_made * (1 - _OVERALL_SHARE) / np.maximum(is_made[1:].sum(axis=0), 1)
    weights[0] = is_made[0] * _OVERALL_SHARE
    order = np.argsort(p, axis=0)  # NaN sorts last.
    cumulative = np.take_along_axis(weights, order, axis=0).cumsum(axis=0)
    return np.fmin.reduce(np.take_along_axis(p, order, axis=0) * cumulative[-1] / cumulative, axis=0)


def _estimate(units: UnitMeans, kind: Kind, labellings: np.ndarray) -> tuple[Estimate, np.ndarray]:
    """Return the estimate under the real labels, and labellings x scores of p."""
    rows = _rows(units, kind, labellings)
    fit = fit_across_donors(rows)
    if kind == "cells":
        fit = fit_across_cells(rows, units.table["cells"].min())
    elif kind == "descriptive":
        fit = Fit(fit.effects, np.full_like(fit.effects, np.nan), freedom=0)
    p = fit.p
    consistent = _is_consistent(rows, fit.effects[0], labellings[rows.donors, 0], kind)
    cells = int(units.table["cells"].sum())
    return Estimate(fit.effects[0], fit.errors[0], p[0], consistent, len(rows.donors), cells), p


def _rows(units: UnitMeans, kind: Kind, labellings: np.ndarray) -> DonorRows:
    if kind in ("paired", "cells"):
        return paired_rows(units, labellings)
    return unpaired_rows(units, labellings)


def _real_labelling(units: UnitMeans, kind: Kind) -> np.ndarray:
    """Return for each donor code the sign +1 if the design is paired, and otherwise the donor's x."""
    labelling = np.ones(units.table["donor"].max() + 1)
    if kind not in ("paired", "cells"):
        x_of_donor = units.table.groupby("donor")["x"].mean()
        labelling[x_of_donor.index] = x_of_donor
    return labelling


def _labellings(units: UnitMeans, kind: Kind) -> np.ndarray:
    """Return donor codes x labellings: the real one, and then those that chance could have given."""
    real = _real_labelling(units, kind)
    if kind not in ("paired", "unpaired"):
        return real[:, None]
    donors = np.unique(units.table["donor"])
    x = real[donors]
    # These stand in for the list of all relabellings, and so do not follow the run's seed.
    rng = np.random.default_rng(0)
    if kind == "paired":
        others = relabelled_signs(x, True, rng)
    elif np.isin(x, (0, 1)).all():
        others = (relabelled_signs(2 * x - 1, False, rng) + 1) / 2
    else:
        others = shuffled_traits(x, rng)
    labellings = np.tile(real[:, None], 1 + len(others))
    labellings[donors, 1:] = others.T
    return labellings


def _relabelling_floor(p: np.ndarray) -> float:
    """Return how often relabelled donors reach as low a q as the real ones, from labellings x scores of p.

    Student's t overstates the evidence where an outlying donor falls in a small arm, or has an extreme trait. The
    relabellings meet the same outliers. There is no floor if none does as well, or if they are too few to tell.
    """
    best_q = np.fmin.reduce(np.sort(p, axis=1) / np.arange(1, p.shape[1] + 1), axis=1)
    as_good = int((best_q[1:] <= best_q[0]).sum())
    if len(p) - 1 < FEWEST_RELABELLINGS or not as_good:
        return 0.0
    return (1 + as_good) / len(p)


def _is_consistent(rows: DonorRows, effects: np.ndarray, x: np.ndarray, kind: Kind) -> np.ndarray:
    """Tell whether every donor shows the change: against itself if paired, or else against all of the other side.

    The sides of a trait are the donors above and below its mean.
    """
    if kind not in ("paired", "unpaired") or not rows.is_replicated[0]:
        return np.zeros(len(effects), bool)
    values = rows.values * np.sign(effects)
    if kind == "paired":
        return values.min(axis=0) >= _CONSISTENT_CHANGE
    is_high = x > x.mean()
    return values[is_high].min(axis=0) - values[~is_high].max(axis=0) >= _CONSISTENT_CHANGE
