"""From comparable scores to the contrasts that are tested: each side's units, their means and their covariates."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from genekin.core.errors import InputError, listing
from genekin.core.journal import notice
from genekin.core.wording import cells_word
from genekin.designs.comparable import ComparableScores, unit_moments
from genekin.designs.covariates import Covariate
from genekin.designs.design import record_dropped
from genekin.designs.regression import UnitMeans
from genekin.designs.replicates import record_design
from genekin.designs.score_test import is_adjustable
from genekin.designs.units import Kind, Units, averager, units_for_scores


@dataclass(frozen=True)
class Contrast:
    """One label against another or against the rest, or else a trait, whose name is then `group`."""

    group: str
    versus: str
    kind: Kind
    means: UnitMeans
    trait_deviation: float | None  # the standard deviation of the trait, which is the step that an effect is for


def contrasts_of(comparable: ComparableScores, adjusted_for: list[str]) -> Iterator[Contrast]:
    """Yield the contrasts that have units on both sides, and record each with the covariates that held in it."""
    design = comparable.groups.design
    if design.trait is not None:
        yield _contrast(comparable.groups, comparable, adjusted_for)
        return
    for sides in design.contrasts():
        units = units_for_scores(sides)
        if units is not None:
            _report_left_out(units, comparable.groups)
            yield _contrast(units, comparable, adjusted_for)


def _contrast(units: Units, comparable: ComparableScores, adjusted_for: list[str]) -> Contrast:
    design = units.design
    kind = units.kind
    if kind == "cells" and design.assay == "bulk":
        # The samples of one patient, beside others that have no counterpart, are no replicates.
        kind = "descriptive"
    table = units.table
    deviation = None
    if design.trait is None:
        group, versus = design.labels.categories
        x = (table["label"] == 0).astype(float)
    else:
        group = design.groupby
        versus = ""
        trait = design.trait if units.paired else table.groupby("donor")["trait"].mean()
        deviation = float(np.std(trait, ddof=1))
        x = (table["trait"] - trait.mean()) / deviation

    means, variances = unit_moments(comparable.scores, units.unit_of_cell)
    sizes = table["cells"].to_numpy()[:, None]
    if kind == "cells":
        # A small unit may lack the rare cells that score high, and so seem to vary less than it does.
        pooled = pd.DataFrame(variances * sizes).groupby(table["block"]).transform("sum").to_numpy()
        variances = np.maximum(variances, pooled / table.groupby("block")["cells"].transform("sum").to_numpy()[:, None])
    unadjusted = UnitMeans(table.assign(x=x), means, variances / sizes, covariates=np.zeros((len(table), 0)))
    adjusted, unused = _with_covariates(unadjusted, units, comparable.covariates)
    covariates = [column for column in adjusted_for if column not in unused]
    record_design(units, kind, covariates=covariates, is_trait=design.trait is not None)
    return Contrast(group, versus, kind, adjusted, deviation)


def _with_covariates(means: UnitMeans, units: Units, covariates: list[Covariate]) -> tuple[UnitMeans, list[str]]:
    """Add each covariate's mean in each unit, and refuse one that leaves nothing to test.

    --batch also serves to find the programs, so batches that cannot be adjusted for are only reported, and returned.
    """
    mean_of_unit = averager(units.unit_of_cell)
    groupby = units.design.groupby
    unused = []
    for covariate in covariates:
        own = (mean_of_unit @ covariate.values).toarray()
        with_it = replace(means, covariates=np.hstack([means.covariates, own]))
        if is_adjustable(with_it, units.kind):
            means = with_it
        elif covariate.flag == "--batch":
            notice(
                f"{covariate.column} is confounded with {groupby}, so the tests are not adjusted for it: a difference "
                "may be one of batch."
            )
            unused.append(covariate.column)
        elif is_adjustable(replace(means, covariates=own), units.kind):
            raise InputError(
                f"The covariates {listing(each.column for each in covariates)} together leave nothing of {groupby} to "
                "test: they determine it, or the replicates are too few for them. Give fewer with --covariate."
            )
        else:
            raise InputError(
                f"--covariate {covariate.column} is confounded with {groupby}: among these replicates, the effect of "
                "one cannot be told from that of the other. Leave the covariate out."
            )
    return means, unused


def _report_left_out(units: Units, groups: Units) -> None:
    """Record the cells that have no counterpart on the other side, and tell of donors that pairing leaves out."""
    design = units.design
    contrast = design.labels.categories[0]
    record_dropped("no_counterpart", groups.cell_count, units.cell_count, contrast=contrast)
    unpaired = groups.table["donor"].nunique() - units.donor_count
    if units.kind == "paired" and unpaired and len(groups.design.labels.categories) == 2:
        notice(
            f"The tests are paired in the {units.donor_count:,} donors with {cells_word(design.assay)} of both labels, "
            f"and leave out the other {unpaired:,}. --donor none would ignore who they come from."
        )
