"""Units inside cell types or states, for labels whose mixes of those may be very unequal.

The kind of design is settled on whole donors, and only then are their cells parted by stratum. A part may be small,
since it weighs less for that. A label with few cells of a type thus keeps them, and so does the other label.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from genekin.designs.design import Design
from genekin.designs.units import Kind, Units, gathered, units_for_means

# The fewest cells of one donor and label in a stratum. With fewer, their depth could not be matched.
_PART_CELLS = 5
# In a unit of this many cells, the noise of the cells is taken to equal the variation between donors.
_HALF_WEIGHT_CELLS = 30


def stratified_units(design: Design) -> Units | None:
    """Form the units of a test of means. The result is None if no two labels have units side by side."""
    if design.within is None or design.assay == "bulk":
        return units_for_means(design)
    whole = units_for_means(replace(design, strata=np.minimum(design.strata, 0)))
    return None if whole is None else split_units(whole, design)


def split_units(whole: Units, design: Design) -> Units | None:
    """Part units that were formed without strata by the strata of `design`, which has the same cells."""
    positions = np.flatnonzero(whole.unit_of_cell >= 0)
    cells = whole.table[["donor", "label"]].iloc[whole.unit_of_cell[positions]].set_axis(positions)
    cells = cells.assign(stratum=design.strata[positions])
    table = cells.groupby(["donor", "label", "stratum"]).size().reset_index(name="cells")
    table = table[table["cells"] >= _PART_CELLS]
    block_keys = ["donor", "stratum"] if whole.paired else ["stratum"]
    table = table[table.groupby(block_keys)["label"].transform("nunique") > 1]
    if table.empty:
        return None
    table = table.assign(block=table.groupby(block_keys).ngroup())
    return gathered(_kind_left(table, whole), table, cells, _PART_CELLS, design)


def unit_weights(units: Units) -> np.ndarray:
    """Weigh each unit by its precision, which levels off with its cells, so that no large donor outweighs the others.

    The units of a paired block share one weight. Each label then has the same mix of donors, under any relabelling.
    """
    variances = 1 / units.table["cells"] + 1 / _HALF_WEIGHT_CELLS
    if units.paired:
        variances = variances.groupby(units.table["block"]).transform("mean")
    return 1 / variances.to_numpy()


def _kind_left(table: pd.DataFrame, whole: Units) -> Kind:
    """The kind of design that remains when the parts without a counterpart are gone."""
    if whole.paired:
        return "paired" if table["donor"].nunique() > 1 else "cells"
    replicated_arms = (table.groupby("label")["donor"].nunique() > 1).sum()
    return whole.kind if replicated_arms > 1 else "descriptive"
