"""Who is compared with whom: each cell's label, donor and stratum."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from genekin.core.errors import InputError, listing
from genekin.core.journal import notice, record_resolved, record_step
from genekin.core.options import ContrastOptions
from genekin.core.wording import cells_word
from genekin.designs.sides import rest_name, two_sides
from genekin.expression.labels import donor_column, labels_of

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

    @classmethod
    def of(cls, obs: pd.DataFrame, groupby: str, options: ContrastOptions, assay: str) -> "Design":
        """Read the design from the cells' columns, and say and record which cells it leaves out."""
        word = cells_word(assay)
        labels = _read_labels(obs, groupby, options, word)
        strata = _read_strata(obs, options.within_column, labels, word)
        column = donor_column(obs, options.donor)
        record_resolved(donor=column or "none")
        donors = _read_donors(obs, column, word)
        return cls(labels, donors, strata, assay, groupby, column, options.within_column)

    @property
    def is_compared(self) -> np.ndarray:
        """Whether each cell has both a label and a stratum."""
        return (self.labels.codes >= 0) & (self.strata >= 0)

    def take(self, positions: np.ndarray) -> "Design":
        """Return the design of some of the cells."""
        return replace(
            self, labels=self.labels[positions], donors=self.donors[positions], strata=self.strata[positions]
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


def _read_labels(obs: pd.DataFrame, column: str, options: ContrastOptions, word: str) -> pd.Categorical:
    labels = labels_of(obs, column, "--groupby")
    labelled = int((labels.codes >= 0).sum())
    if labelled < len(obs):
        notice(f"{len(obs) - labelled:,} {word} have no {column} and were left out.")
    record_dropped("unlabelled", len(obs), labelled, column=column)
    if len(labels.categories) < 2:
        raise InputError(
            f"--groupby {column} has only the label {listing(labels.categories)}. Give a column with two or more."
        )
    if not options.group and not options.versus:
        return labels
    sides = two_sides(labels, options.group, options.versus)
    record_dropped("other_labels", labelled, int((sides.codes >= 0).sum()), column=column)
    return sides


def _read_strata(obs: pd.DataFrame, column: str | None, labels: pd.Categorical, word: str) -> np.ndarray:
    if not column:
        return np.zeros(len(obs), np.int64)
    strata = labels_of(obs, column, "--within").codes.astype(np.int64)
    labelled = int((labels.codes >= 0).sum())
    kept = int((strata[labels.codes >= 0] >= 0).sum())
    if kept < labelled:
        notice(f"{labelled - kept:,} {word} have no {column} and were left out.")
    record_dropped("unlabelled", labelled, kept, column=column)
    return strata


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
