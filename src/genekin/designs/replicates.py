"""Choosing the cells that take part in a test, and recording what became of the others."""

from typing import Any

import numpy as np

from genekin.core.journal import record_step
from genekin.designs.design import Design, record_dropped
from genekin.designs.even_filtering import evenly_filtered
from genekin.designs.footprint import most_cells
from genekin.designs.keyed import draws_by_values
from genekin.designs.stratified_units import stratified_units
from genekin.designs.units import UNIT_CELLS, Kind, Units
from genekin.expression.cells import Cells


def choose_replicates(cells: Cells, design: Design) -> Units | None:
    """Even out quality control, form the units, and cap them so that they fit in memory.

    Each step's losses are recorded, and together with the units' cells they add up to the cells that the design
    compares. The result is None if there are no units.
    """
    evened = evenly_filtered(cells, design)
    evened_count = int(evened.is_compared.sum())
    record_dropped("even_filtering", int(design.is_compared.sum()), evened_count)

    units = stratified_units(evened)
    has_donor = design.donors.codes >= 0
    if units is not None:
        # Where the donors had to be pooled, a sample without one takes part after all.
        has_donor |= units.unit_of_cell >= 0
    with_donor = int(has_donor[evened.is_compared].sum())
    record_dropped("no_donor", evened_count, with_donor, column=design.donor_column)

    # A unit is lost if it is too small, and so is one that is then left with no other label beside it.
    if units is None:
        record_dropped("small_unit", with_donor, 0, least_cells=UNIT_CELLS)
        return None
    record_dropped("small_unit", with_donor, units.cell_count, least_cells=units.least_cells)

    if units.cell_count <= most_cells(cells):
        return units
    capped = units.capped_by(most_cells(cells), draws_by_values(cells))
    record_dropped("capped", units.cell_count, capped.cell_count, most_cells=capped.table["cells"].max())
    return capped


def record_design(units: Units, kind: Kind, **facts: Any) -> None:
    """Record who was compared with whom. `kind` is the units' own, or descriptive if they gave no p after all."""
    design = units.design
    labels = design.labels.categories
    record_step(
        "design",
        groupby=design.groupby,
        groups=labels if design.trait is not None else labels[np.unique(units.table["label"])],
        kind=kind,
        donor_column=design.donor_column,
        donors=units.donor_count,
        cells=units.cell_count,
        within=design.within,
        **facts,
    )
