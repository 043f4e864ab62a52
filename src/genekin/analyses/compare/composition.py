"""Whether the labels differ in their mix of cell types or states.

A donor's share of each type is put on the arcsine square-root scale, on which its sampling variance is 1 / (4 x cells)
whatever the share (Phipson et al. 2022, Bioinformatics 38:4720). Those values are tested across donors as scores are.
With one donor, whose counts may be too low for that scale, the test is Fisher's exact one.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from genekin.analyses.common.tables import empty_table
from genekin.analyses.compare.like_cells import LikeCells
from genekin.core.journal import keeping
from genekin.core.stats import benjamini_hochberg
from genekin.designs.design import Design
from genekin.designs.even_filtering import evenly_filtered
from genekin.designs.regression import UnitMeans
from genekin.designs.score_test import contrast_test
from genekin.designs.units import Units, averager, units_for_correlations
from genekin.enrichment.hypergeometric import two_sided_p
from genekin.expression.cells import Cells
from genekin.expression.labels import labels_of

_COLUMNS = {
    "cell_type": str,
    "group": str,
    "versus": str,
    "share_group": float,
    "share_versus": float,
    "effect": float,
    "p": float,
    "q": float,
    "design": str,
    "donors": int,
}
_BY_DONOR_COLUMNS = {"cell_type": str, "contrast": str, "donor": str, "group": str, "cells": int, "share": float}


@dataclass(frozen=True)
class Composition:
    """The tests of the mix. An effect is the mean share in `group` less that in `versus`."""

    table: pd.DataFrame  # composition.tsv
    by_donor: pd.DataFrame
    column: str | None  # of the cell types; None if states were found instead


def no_composition() -> Composition:
    """What is reported where the labels are themselves the cell types, or cannot be pooled."""
    return Composition(empty_table(**_COLUMNS), empty_table(**_BY_DONOR_COLUMNS), column=None)


def compare_mixes(pool: Cells, design: Design, like: LikeCells) -> Composition:
    """Test the shares of the cell types that the labels have in common, or else those of the states."""
    column = design.within or (None if like.wants_matching else like.type_column)
    if like.labels_are_types and not design.within:
        return no_composition()
    if column is None:
        # The states are known only for the held cells, which are a fair sample of each donor and label.
        pool = like.cells
        design = like.design
        types = pd.Categorical.from_codes(like.states.codes, like.state_names).remove_unused_categories()
    else:
        types = labels_of(pool.obs, column, "--within")
    design = replace(design, strata=np.where(design.is_compared & (types.codes >= 0), 0, -1))

    tables = []
    by_donor = []
    for contrast in design.contrasts():
        # The test of rewiring has already told what becomes of the cells.
        with keeping(quiet=True):
            units = units_for_correlations(evenly_filtered(pool, contrast))
        if units is not None:
            shares = (averager(units.unit_of_cell) @ averager(types.codes, len(types.categories)).T.sign()).toarray()
            tables.append(_tested(units, shares, types.categories))
            by_donor.append(_by_donor(units, shares, types.categories))
    if not tables:
        return no_composition()
    table = pd.concat(tables, ignore_index=True)
    table["q"] = np.maximum(benjamini_hochberg(table["p"].to_numpy()), table["least_q"])
    in_order = table.assign(size=-table["effect"].abs()).sort_values(["q", "size"], kind="stable", ignore_index=True)
    return Composition(in_order[list(_COLUMNS)], pd.concat(by_donor, ignore_index=True), column)


def _tested(units: Units, shares: np.ndarray, names: pd.Index) -> pd.DataFrame:
    """Test units x types shares."""
    in_group = (units.table["label"] == 0).to_numpy()
    variances = np.tile(1 / (4 * units.table[["cells"]].to_numpy()), len(names))
    angles = np.arcsin(np.sqrt(np.clip(shares, 0, 1)))
    means = UnitMeans(units.table.assign(x=in_group.astype(float)), angles, variances, np.zeros((len(shares), 0)))
    test = contrast_test(means, units.kind)
    group, versus = units.design.labels.categories
    table = pd.DataFrame({"cell_type": names.to_numpy(object), "group": group, "versus": versus})
    table["share_group"] = shares[in_group].mean(axis=0)
    table["share_versus"] = shares[~in_group].mean(axis=0)
    table["effect"] = table["share_group"] - table["share_versus"]
    p = _exact_p(shares, units.table["cells"].to_numpy()) if units.kind == "cells" else test.p
    table = table.assign(p=p, least_q=test.floor, design=units.kind, donors=units.donor_count)
    return table[shares.any(axis=0)]


def _exact_p(shares: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """Test each type's shares in two units, which have these numbers of cells."""
    counts = np.rint(shares * cells[:, None]).astype(int)
    return np.array([two_sided_p(first, first + second, cells[0], cells.sum()) for first, second in counts.T])


def _by_donor(units: Units, shares: np.ndarray, names: pd.Index) -> pd.DataFrame:
    design = units.design
    of_units = pd.DataFrame(
        {
            "contrast": design.labels.categories[0],
            "donor": design.donors.categories[units.table["donor"]],
            "group": design.labels.categories[units.table["label"]],
            "cells": units.table["cells"].to_numpy(),
        }
    )
    table = pd.DataFrame({"cell_type": names.to_numpy(object)}).merge(of_units, how="cross")
    return table.assign(share=shares.T.ravel())
