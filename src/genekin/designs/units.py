"""Gathering cells into units, and telling from them what kind of test the data allow.

A *unit* is the cells of one donor, label and stratum. A test measures something once in each unit. A *block* is the
units that are compared side by side: those of one donor and stratum if the design is paired, and those of one
stratum if it is not. The kinds of design are:

- `paired`: several donors each have two labels or more, so labels are compared within donors.
- `unpaired`: each donor has one label, and each label (an *arm*) has several donors.
- `cells`: there is one donor, or none is known. A test then speaks of these cells only.
- `descriptive`: a label rests on a single donor, so a difference may be that donor's, and nothing is tested.
"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd
from scipy import sparse

from genekin.core.errors import listing
from genekin.core.journal import notice
from genekin.core.wording import cells_word
from genekin.designs.design import Design
from genekin.designs.keyed import capped

Kind = Literal["paired", "unpaired", "cells", "descriptive"]

# The fewest cells in a unit, unless each is a bulk sample that stands for itself.
UNIT_CELLS = 15
# From this many donors with two labels, pairing is chosen even if an unpaired test would have more donors.
_ENOUGH_PAIRED_DONORS = 3
# A test of scores is paired only if the paired donors number this share of the smaller arm of an unpaired test.
_LEAST_PAIRED_SHARE = 0.5
_UNIT_KEYS = ["donor", "label", "stratum"]


@dataclass(frozen=True)
class Units:
    """The units of a test, and the cells in each."""

    kind: Kind
    table: pd.DataFrame  # a row for each unit: the codes donor, label, stratum and block, and its number of cells
    unit_of_cell: np.ndarray  # a row of the table, or -1 for a cell that takes no part
    least_cells: int  # smaller units were left out
    design: Design  # whose categories name the codes

    @property
    def paired(self) -> bool:
        """Whether each block lies within one donor."""
        return self.kind in ("paired", "cells")

    @property
    def cell_count(self) -> int:
        """The cells in all units."""
        return int(self.table["cells"].sum())

    @property
    def donor_count(self) -> int:
        """The donors that take part."""
        return 1 if self.kind == "cells" else int(self.table["donor"].nunique())

    def capped_by(self, most_cells: int, draws: np.ndarray) -> "Units":
        """Cut the largest units down to their cells with the lowest draws, until all have about `most_cells`."""
        is_kept, cap = capped(self.unit_of_cell, draws, most_cells, UNIT_CELLS)
        word = cells_word(self.design.assay)
        notice(
            f"Tests use at most {cap:,} random {word} of each donor and label: donors limit their power, not {word}."
        )
        table = self.table.assign(cells=np.minimum(self.table["cells"], cap))
        return replace(self, table=table, unit_of_cell=np.where(is_kept, self.unit_of_cell, -1))


def units_for_means(design: Design) -> Units | None:
    """Form the units for a measure that one bulk sample already gives, such as a mean level.

    A unit needs 15 cells, or a single bulk sample. Bulk samples without donors are each a donor of their own. The
    result is None if no two labels have units side by side.
    """
    return _form_units(design, sample_is_enough=design.assay == "bulk")


def units_for_correlations(design: Design) -> Units | None:
    """Form the units for a measure that is taken across cells or samples, such as a correlation.

    A unit needs 15 cells or 15 bulk samples. The result is None if no two labels have units side by side.
    """
    units = _form_units(design, sample_is_enough=False, least_paired_share=_LEAST_PAIRED_SHARE)
    if units is None and design.assay == "bulk":
        # No patient has samples enough for a correlation, so the patients are pooled.
        return _form_units(design.without_donors(), sample_is_enough=False)
    return units


def units_for_scores(design: Design) -> Units | None:
    """Form the units as `units_for_means` does, but do not give up a large cohort for a few paired donors."""
    return _form_units(design, sample_is_enough=design.assay == "bulk", least_paired_share=_LEAST_PAIRED_SHARE)


def all_units(design: Design) -> Units | None:
    """Form every unit that is large enough, whether or not it has another label beside it. Nothing is paired yet."""
    is_bulk = design.assay == "bulk"
    least_cells = 1 if is_bulk else UNIT_CELLS
    cells = cell_codes(design, sample_is_enough=is_bulk)
    table = _large_units(cells, least_cells)
    if table.empty:
        return None
    return gathered("descriptive", table.assign(block=table["stratum"]), cells, least_cells, design)


def cell_codes(design: Design, *, sample_is_enough: bool) -> pd.DataFrame:
    """Return the donor, label and stratum of the cells that have all three, indexed by their positions."""
    codes = {"donor": design.donors.codes, "label": design.labels.codes, "stratum": design.strata}
    cells = pd.DataFrame(codes, dtype=np.int64)
    cells = cells[(cells >= 0).all(axis=1)]
    if sample_is_enough and len(design.donors.categories) == 1:
        cells["donor"] = cells.index
    return cells


def gathered(kind: Kind, table: pd.DataFrame, cells: pd.DataFrame, least_cells: int, design: Design) -> Units:
    """Put the cells, which come from `cell_codes`, into the units of the table."""
    keys_of_units = pd.MultiIndex.from_frame(table[_UNIT_KEYS])
    unit_of_cell = np.full(len(design.labels), -1)
    unit_of_cell[cells.index] = keys_of_units.get_indexer(pd.MultiIndex.from_frame(cells))
    return Units(kind, table.reset_index(drop=True), unit_of_cell, least_cells, design)


def averager(codes: np.ndarray, count: int | None = None) -> sparse.csc_array:
    """Return the matrix of `count` x rows that takes rows to the mean of each code. Code -1 is left out.

    Without `count`, the codes go up to the highest that occurs.
    """
    sizes = np.maximum(np.bincount(codes[codes >= 0], minlength=count or 0), 1)
    weights = np.where(codes < 0, 0, 1 / sizes[codes])
    # Each column has one entry, in the row of its code.
    places = (np.maximum(codes, 0), np.arange(len(codes) + 1))
    return sparse.csc_array((weights, *places), shape=(len(sizes), len(codes)))


def _large_units(cells: pd.DataFrame, least_cells: int) -> pd.DataFrame:
    units = cells.groupby(_UNIT_KEYS).size().reset_index(name="cells")
    return units[units["cells"] >= least_cells]


def _form_units(design: Design, *, sample_is_enough: bool, least_paired_share: float = 0) -> Units | None:
    cells = cell_codes(design, sample_is_enough=sample_is_enough)
    least_cells = 1 if sample_is_enough else UNIT_CELLS
    kind, table = _choose_kind(_large_units(cells, least_cells), design, least_paired_share)
    if table.empty:
        return None
    if kind == "cells" and len(design.donors.categories) > 1 and not sample_is_enough:
        donor = design.donors.categories[table["donor"].iloc[0]]
        word = cells_word(design.assay)
        notice(f"Only the donor {donor} has {UNIT_CELLS} {word} of two labels, so only its {word} were compared.")
    return gathered(kind, table, cells, least_cells, design)


def _choose_kind(candidates: pd.DataFrame, design: Design, least_paired_share: float) -> tuple[Kind, pd.DataFrame]:
    """Choose the strongest kind of design that the units allow, and return it with the units that it uses.

    The first of these that holds is taken:

    1. `paired`, if three donors or more have two labels. Two are enough, unless an unpaired test would have more than
       two donors in every arm. They must also number `least_paired_share` of the smallest arm's donors. Donors with
       one label are left out.
    2. `unpaired`, if two arms have several donors. A donor with several labels keeps only its largest.
    3. `cells`, if a single donor has two labels. The other donors are left out.
    4. `descriptive` otherwise.
    """
    paired = _in_blocks(candidates, ["donor", "stratum"])
    unpaired = _in_blocks(_largest_label_of_each_donor(candidates), ["stratum"])
    paired_donors = paired["donor"].nunique()
    donors_of_arm = unpaired.groupby("label")["donor"].nunique()
    arms_are_replicated = (donors_of_arm > 1).sum() > 1
    smallest_arm = donors_of_arm.min()
    enough_paired = max(min(_ENOUGH_PAIRED_DONORS, smallest_arm), least_paired_share * smallest_arm)
    unpaired_is_stronger = arms_are_replicated and paired_donors < enough_paired
    if paired_donors > 1 and not unpaired_is_stronger:
        return "paired", paired
    if arms_are_replicated:
        lone_arms = donors_of_arm.index[donors_of_arm == 1]
        if len(lone_arms):
            names = listing(design.labels.categories[lone_arms])
            notice(f"Labels that rest on a single donor were left out of the test: {names}.")
        return "unpaired", _in_blocks(unpaired[~unpaired["label"].isin(lone_arms)], ["stratum"])
    if paired_donors == 1:
        return "cells", paired
    return "descriptive", unpaired


def _largest_label_of_each_donor(units: pd.DataFrame) -> pd.DataFrame:
    """Keep each donor's units of the label of which it has most cells, so that no donor is in two arms."""
    cells_of_label = units.groupby(["donor", "label"], as_index=False)["cells"].sum()
    largest = cells_of_label.sort_values("cells", kind="stable").drop_duplicates("donor", keep="last")
    return units.merge(largest[["donor", "label"]])


def _in_blocks(units: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Number the blocks of units that share these keys, and drop the blocks that have only one label."""
    units = units[units.groupby(keys)["label"].transform("nunique") > 1]
    return units.assign(block=units.groupby(keys).ngroup())
