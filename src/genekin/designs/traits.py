"""Gathering cells into units for a numeric trait, such as age or pseudotime.

A trait that is constant in each donor is regressed on across donors, and the design is `unpaired`. One that varies
in most donors gives a slope in each, and the design is `paired`, or `cells` if there is one donor. Its units are then
steps of the trait: cells with neighbouring values, which can be brought to equal depth just as labels are.
"""

import numpy as np
import pandas as pd

from genekin.designs.design import Design
from genekin.designs.units import UNIT_CELLS, Kind, Units, cell_codes, gathered

# A donor's cells of one type are cut into at most this many steps of the trait.
_MOST_STEPS = 10
# A line through fewer donors than this has no residual.
_FEWEST_DONORS = 3


def units_for_trait(design: Design) -> Units | None:
    """Form the units, whose table has the column trait, their mean. The result is None if it differs in no block."""
    assert design.trait is not None
    is_bulk = design.assay == "bulk"
    least_cells = 1 if is_bulk else UNIT_CELLS
    cells = cell_codes(design, sample_is_enough=is_bulk)
    trait = pd.Series(design.trait[cells.index], cells.index)
    by_donor = trait.groupby(cells["donor"])
    varies_in_donors = (by_donor.max() > by_donor.min()).mean() >= 0.5
    block_keys = ["stratum"]
    if varies_in_donors:
        block_keys = ["donor", "stratum"]
        cells = cells.assign(label=_steps(trait, cells, least_cells))

    by_unit = trait.groupby([cells["donor"], cells["label"], cells["stratum"]])
    table = by_unit.agg(cells="size", trait="mean").reset_index()
    table = table[table["cells"] >= least_cells]
    by_block = table.groupby(block_keys)["trait"]
    table = table[~np.isclose(by_block.transform("max"), by_block.transform("min"), rtol=1e-9, atol=0)]
    if table.empty:
        return None
    table = table.assign(block=table.groupby(block_keys).ngroup())
    return gathered(_kind(table["donor"].nunique(), varies_in_donors), table, cells, least_cells, design)


def _steps(trait: pd.Series, cells: pd.DataFrame, least_cells: int) -> pd.Series:
    """Number the steps of the trait in each donor and stratum. They are equally full, but equal values stay in one."""
    by_block = trait.groupby([cells["donor"], cells["stratum"]])
    sizes = by_block.transform("size")
    step_counts = np.clip(sizes // least_cells, 1, _MOST_STEPS)
    return ((by_block.rank() - 0.5) / sizes * step_counts).astype(np.int64)


def _kind(donors: int, varies_in_donors: bool) -> Kind:
    if varies_in_donors:
        return "paired" if donors > 1 else "cells"
    return "unpaired" if donors >= _FEWEST_DONORS else "descriptive"
