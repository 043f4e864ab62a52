"""Who is compared with whom: each cell's label, donor and stratum."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from genekin.core.errors import InputError, listing
from genekin.core.journal import notice, record_resolved, record_step
from genekin.core.options import ContrastOptions
from genekin.core.wording import cells_word
from genekin.designs.cell_types import within_column
from genekin.designs.sides import rest_name, two_sides
from genekin.expression.labels import donor_column, labels_of
from genekin.expression.traits import grouping_trait

# The name of the one donor of cells whose donors are not known.
ONE_DONOR = "all"


@dataclass(frozen=True)
class Design:
    """The label, donor and stratum of each cell. A cell that lacks one has the code -1 there, and is in no test.

    Labels are what is compared. Donors are the replicates, since the cells of one donor are not independent. Strata
    are the values of --within, such as cell types: labels are only ever compared inside a stratum, so that a
    different mix of strata does not pass for a difference. Without --within, all cells are in stratum 0.
    """

    labels: pd.Categorical
    donors: pd.Categorical
    strata: np.ndarray
    assay: str
    # The columns that the labels, donors and strata came from.
    groupby: str
    donor_column: str | None
    within: str | None
    stratum_names: tuple[str, ...] = ("",)
    # Each cell's value, where --groupby is a numeric trait. The cells that have one then share a single label.
    trait: np.ndarray | None = None

    @classmethod
    def of(cls, obs: pd.DataFrame, groupby: str, options: ContrastOptions, assay: str) -> "Design":
        """Read the design from the cells' columns, and say and record which cells it leaves out."""
        word = cells_word(assay)
        trait = grouping_trait(obs, options)
        if trait is None:
            labels = _read_labels(obs, groupby, options, word)
            within = within_column(obs, labels, options, assay)
        else:
            labels = _read_trait(trait, groupby, word)
            within = within_column(obs, _halves(trait), options, assay)
        strata = _read_strata(obs, within, labels, word)
        column = donor_column(obs, options.donor)
        record_resolved(donor=column or "none")
        donors = _read_donors(obs, column, word)
        if trait is not None:
            report_lost_donors(donors, is_lost=np.isnan(trait), is_kept=~np.isnan(trait), column=groupby)
        return cls(
            labels=labels,
            donors=donors,
            strata=strata.codes.astype(np.int64),
            assay=assay,
            groupby=groupby,
            donor_column=column,
            within=within,
            stratum_names=tuple(strata.categories),
            trait=trait,
        )

    @property
    def is_compared(self) -> np.ndarray:
        """Whether each cell has both a label and a stratum."""
        return (self.labels.codes >= 0) & (self.strata >= 0)

    def take(self, positions: np.ndarray) -> "Design":
        """Return the design of some of the cells."""
        return replace(
            self,
            labels=self.labels[positions],
            donors=self.donors[positions],
            strata=self.strata[positions],
            trait=None if self.trait is None else self.trait[positions],
        )

    def without_donors(self) -> "Design":
        """Return the design in which all cells come from one donor."""
        return replace(self, donors=_one_donor(len(self.labels)), donor_column=None)

    def contrasts(self) -> list["Design"]:
        """Return designs of two labels each: this one if it has two, and otherwise each label against the rest."""
        names = self.labels.categories
        if len(names) == 2:
            return [self]
        rest = rest_name(names)
        contrasts = []
        for code, name in enumerate(names):
            is_rest = self.labels.codes != code
            sides = np.where(self.labels.codes < 0, -1, is_rest)
            contrasts.append(replace(self, labels=pd.Categorical.from_codes(sides, [name, rest])))
        return contrasts

    def cell_counts(self) -> pd.DataFrame:
        """Count the cells of each donor and label, in the columns donor, group and cells."""
        cells = pd.DataFrame({"donor": self.donors, "group": self.labels})[self.strata >= 0]
        return cells.groupby(["donor", "group"], observed=True).size().reset_index(name="cells")


def record_dropped(reason: str, before: int, kept: int, **facts: Any) -> None:
    """Record that of `before` cells only `kept` go on. A step that drops none is not recorded."""
    if kept < before:
        record_step("drop_cells", reason=reason, dropped=before - kept, kept=kept, **facts)


def report_lost_donors(donors: pd.Categorical, is_lost: np.ndarray, is_kept: np.ndarray, column: str) -> None:
    """Name the donors of which no cell is kept, because they have no value in the column."""
    lost = np.setdiff1d(donors.codes[is_lost], np.append(donors.codes[is_kept], -1))
    if len(lost):
        notice(f"Donors that have no {column} take no part in tests: {listing(donors.categories[lost])}.")


def _read_labels(obs: pd.DataFrame, column: str, options: ContrastOptions, word: str) -> pd.Categorical:
    labels = labels_of(obs, column, "--groupby")
    labelled = int((labels.codes >= 0).sum())
    report_unlabelled(len(obs), labelled, column, word)
    if len(labels.categories) < 2:
        raise InputError(
            f"--groupby {column} has only the label {listing(labels.categories)}. Give a column with two or more."
        )
    if not options.group and not options.versus:
        return labels
    sides = two_sides(labels, options.group, options.versus)
    record_dropped("other_labels", labelled, int((sides.codes >= 0).sum()), column=column)
    return sides


def _read_trait(trait: np.ndarray, column: str, word: str) -> pd.Categorical:
    """Give the cells that have a value one label, which is named after the column."""
    notice(
        f"{column} holds numbers, and is regressed on as a trait. To compare its values as labels, name them with "
        "--group and --versus."
    )
    has_value = ~np.isnan(trait)
    report_unlabelled(len(trait), int(has_value.sum()), column, word)
    return pd.Categorical.from_codes(np.where(has_value, 0, -1), [column])


def _halves(trait: np.ndarray) -> pd.Categorical:
    """Label the cells as below or above the trait's mean."""
    return pd.Categorical.from_codes(np.where(np.isnan(trait), -1, trait > np.nanmean(trait)), ["low", "high"])


def _read_strata(obs: pd.DataFrame, column: str | None, labels: pd.Categorical, word: str) -> pd.Categorical:
    if not column:
        return pd.Categorical.from_codes(np.zeros(len(obs), int), [""])
    strata = labels_of(obs, column, "--within")
    is_labelled = labels.codes >= 0
    report_unlabelled(int(is_labelled.sum()), int((strata.codes[is_labelled] >= 0).sum()), column, word)
    return strata


def report_unlabelled(before: int, kept: int, column: str, word: str) -> None:
    """Say and record that of `before` cells only `kept` have a value in the column."""
    if kept < before:
        notice(f"{before - kept:,} {word} have no {column} and were left out.")
    record_dropped("unlabelled", before, kept, column=column)


def _read_donors(obs: pd.DataFrame, column: str | None, word: str) -> pd.Categorical:
    if not column:
        return _one_donor(len(obs))
    donors = labels_of(obs, column, "--donor")
    notice(f"Donors are in the column {column!r} ({len(donors.categories):,}); --donor names another.")
    without_donor = int((donors.codes < 0).sum())
    if without_donor:
        notice(f"{without_donor:,} {word} have no {column} and take no part in tests.")
    return donors


def _one_donor(cell_count: int) -> pd.Categorical:
    return pd.Categorical.from_codes(np.zeros(cell_count, int), [ONE_DONOR])
