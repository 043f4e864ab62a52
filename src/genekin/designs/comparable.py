"""Making cells' scores comparable between donors and labels: choosing the cells, and taking out depth.

A *group* here is the cells of one donor, stratum and label, or step of a trait. It is a unit before the labels are
pooled into the two sides of a contrast, so the work here is done once for all contrasts.
"""

from dataclasses import dataclass, replace

import numpy as np

from genekin.core.journal import record_step
from genekin.core.wording import cells_word
from genekin.designs.covariates import Covariate, regress_out
from genekin.designs.design import Design, record_dropped, report_lost_donors, report_unlabelled
from genekin.designs.even_filtering import evenly_filtered
from genekin.designs.expected_depth import Score, scores_at_equal_depth
from genekin.designs.keyed import draws_by_values
from genekin.designs.traits import units_for_trait
from genekin.designs.units import UNIT_CELLS, Units, all_units, averager
from genekin.expression.cells import Cells

# About this many cells take part at most, which bounds the memory.
_MOST_CELLS = 200_000
# A covariate is one of cells, and not of donors, if more than this share of its variance lies within groups.
_SHARE_OF_CELL_COVARIATE = 0.5


@dataclass(frozen=True)
class ComparableScores:
    """The cells that take part in tests. Every one is in a unit of `groups`, whose design is theirs."""

    groups: Units
    scores: np.ndarray  # cells x scores, at equal depth and free of the covariates of cells
    covariates: list[Covariate]  # those that are left for the regression across donors


def comparable_scores(
    cells: Cells, scores: np.ndarray, score: Score, design: Design, covariates: list[Covariate]
) -> ComparableScores | None:
    """Choose the cells and adjust their scores. The result is None if they form no group."""
    groups = _choose_groups(cells, design, covariates)
    if groups is None:
        return None
    used = np.flatnonzero(groups.unit_of_cell >= 0)
    groups = replace(groups, unit_of_cell=groups.unit_of_cell[used], design=design.take(used))
    covariates = [covariate.take(used) for covariate in covariates]
    if design.assay == "bulk":
        record_step("match_depth", how="none")
        return ComparableScores(groups, scores[used], covariates)

    unit = groups.unit_of_cell
    # One donor leaves no regression across donors, so whatever varies among its cells is taken out of them.
    least_share = _SHARE_OF_CELL_COVARIATE if groups.table["donor"].nunique() > 1 else 0
    of_cells = [covariate for covariate in covariates if covariate.share_within(unit) > least_share]
    of_donors = [covariate for covariate in covariates if not any(covariate is other for other in of_cells)]
    adjusted = scores_at_equal_depth(cells.take(used), unit, groups.table["stratum"].to_numpy(), score)
    _restore_scale(adjusted, scores, used, groups)
    if of_cells:
        regress_out(adjusted, of_cells, unit, groups.design.strata)
    return ComparableScores(groups, adjusted, of_donors)


def unit_moments(scores: np.ndarray, unit: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return units x scores of the means, and of the variances among the cells. A cell with the unit -1 is in none."""
    mean_of_unit = averager(unit)
    sizes = np.bincount(unit[unit >= 0])
    means = np.zeros((len(sizes), scores.shape[1]))
    variances = np.zeros_like(means)
    # One score at a time, so that they are summed in double precision without a copy of them all.
    for column in range(scores.shape[1]):
        values = scores[:, column].astype(float)
        means[:, column] = mean_of_unit @ values
        variances[:, column] = mean_of_unit @ values**2 - means[:, column] ** 2
    return means, np.maximum(variances, 0) * (sizes / np.maximum(sizes - 1, 1))[:, None]


def _choose_groups(cells: Cells, design: Design, covariates: list[Covariate]) -> Units | None:
    """Form the groups, and record what became of the cells that are in none."""
    for covariate in covariates:
        design = _without_missing(design, covariate)
    compared = int(design.is_compared.sum())
    if design.trait is None:
        design = evenly_filtered(cells, design)
    evened = int(design.is_compared.sum())
    record_dropped("even_filtering", compared, evened)
    with_donor = int((design.is_compared & (design.donors.codes >= 0)).sum())
    record_dropped("no_donor", evened, with_donor, column=design.donor_column)

    groups = all_units(design) if design.trait is None else units_for_trait(design)
    if groups is None:
        record_dropped("small_unit", with_donor, 0, least_cells=UNIT_CELLS)
        return None
    record_dropped("small_unit", with_donor, groups.cell_count, least_cells=groups.least_cells)
    if groups.cell_count <= _MOST_CELLS:
        return groups
    capped = groups.capped_by(_MOST_CELLS, draws_by_values(cells))
    record_dropped("capped", groups.cell_count, capped.cell_count, most_cells=capped.table["cells"].max())
    return capped


def _without_missing(design: Design, covariate: Covariate) -> Design:
    """Leave out the cells that lack the covariate, and name the donors that are lost with them."""
    is_lost = design.is_compared & covariate.is_missing
    if not is_lost.any():
        return design
    kept = replace(design, strata=np.where(is_lost, -1, design.strata))
    word = cells_word(design.assay)
    report_unlabelled(int(design.is_compared.sum()), int(kept.is_compared.sum()), covariate.column, word)
    report_lost_donors(design.donors, is_lost, kept.is_compared, covariate.column)
    return kept


def _restore_scale(matched: np.ndarray, scores: np.ndarray, used: np.ndarray, groups: Units) -> None:
    """Give the depth-matched scores, in place, the mean and spread that the scores have in each stratum.

    Thinning shrinks every score, and effects are meant to read in the scores' own units. The spread is that within
    groups, and all groups of a stratum are stretched alike, so no test inside a stratum is changed by this.
    """
    unit_of_any_cell = np.full(len(scores), -1)
    unit_of_any_cell[used] = groups.unit_of_cell
    stratum = np.unique(groups.table["stratum"], return_inverse=True)[1]
    mean_of_stratum = averager(stratum)
    own_means, own_variances = (mean_of_stratum @ moment for moment in unit_moments(scores, unit_of_any_cell))
    means, variances = (mean_of_stratum @ moment for moment in unit_moments(matched, groups.unit_of_cell))
    stretch = np.sqrt(np.divide(own_variances, variances, out=np.ones_like(variances), where=variances > 1e-12))
    shift = own_means - stretch * means
    of_cell = stratum[groups.unit_of_cell]
    for column in range(matched.shape[1]):
        matched[:, column] = matched[:, column] * stretch[of_cell, column] + shift[of_cell, column]
