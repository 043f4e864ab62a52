"""How `groups` keeps a change in the mix of cell types from passing for a change in the cells."""

from dataclasses import replace

from genekin.core.journal import keeping, notice, record_resolved
from genekin.core.options import GroupsOptions
from genekin.designs.cell_types import cell_type_column, tell_of_unmatched_mix
from genekin.designs.design import Design
from genekin.designs.stratified_units import stratified_units
from genekin.expression.cells import Cells
from genekin.expression.labels import named_like_cell_types


def read_design(cells: Cells, groupby: str, options: GroupsOptions) -> Design:
    """Read who is compared with whom. Cell types that were not asked for are used only if they leave a test."""
    assay = cells.scale.assay
    if not options.within_is_auto:
        return Design.of(cells.obs, groupby, options, assay)
    pooled = replace(options, within="none")
    if options.method == "paper":
        record_resolved(within="none")
        return Design.of(cells.obs, groupby, pooled, assay)
    # This is only a trial, so what it leaves out is not reported.
    with keeping(quiet=True):
        trial = Design.of(cells.obs, groupby, options, assay)
        leaves_no_test = trial.within is not None and stratified_units(trial) is None
    if leaves_no_test:
        notice(f"The values of {trial.within!r} are too small to compare the labels within them, so they are pooled.")
        record_resolved(within="none")
        return Design.of(cells.obs, groupby, pooled, assay)
    design = Design.of(cells.obs, groupby, options, assay)
    if design.within is None:
        tell_of_unmatched_mix(cells.obs, groupby, assay)
    return design


def needs_check_of_mix(design: Design | None, options: GroupsOptions) -> bool:
    """Tell whether cells are pooled for want of cell types, and are not themselves labelled by cell type."""
    if design is None or design.within or design.assay == "bulk":
        return False
    return options.within_is_auto and not named_like_cell_types([design.groupby])


def unshared_cell_types(cells: Cells, design: Design | None, options: GroupsOptions) -> str | None:
    """Return the column of cell types, if there is one and the labels could not be compared within it."""
    return cell_type_column(cells.obs) if needs_check_of_mix(design, options) else None
