"""Comparing like cells with like: weights under which two labels have the same mix of cell types or states.

A cell weighs as much as the other label's share among the cells that are like it (overlap weights: Li, Morgan and
Zaslavsky 2018, J Am Stat Assoc 113:390). Both labels then have the same weight in every type. No cell is drawn or
discarded for that, and a type that one label lacks weighs nothing.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy import sparse

from genekin.designs.states import States
from genekin.designs.units import UNIT_CELLS, Kind, Units

# What makes cells alike: a column, states that were found without the labels, or nothing. With `own_states`, the labels
# have no like cells, and each is taken within its own types or states.
Likeness = Literal["column", "states", "own_states", "none"]

# A cell that weighs less than this has no like cells to speak of, and is left out.
_LEAST_WEIGHT = 0.01
# Co-expression is taken about the mean of a group, which needs this many cells.
_GROUP_CELLS = 3
_GROUP_KEYS = ["donor", "stratum", "label"]


@dataclass(frozen=True)
class Matched:
    """The cells that take part in a test of two labels, with their weights."""

    kind: Kind
    likeness: Likeness
    donor_names: pd.Index
    positions: np.ndarray  # among the design's cells
    # For each of those cells: the codes donor, label and stratum; its group, which has one of each; its unit, which has
    # one donor and label; its block, within which depth and level are matched; and its weight.
    table: pd.DataFrame

    @property
    def paired(self) -> bool:
        """Whether each donor has both labels. Its units then follow each other."""
        return self.kind in ("paired", "cells")

    @property
    def units(self) -> pd.DataFrame:
        """The donor, label and number of cells of each unit."""
        return self.table.groupby("unit").agg(
            donor=("donor", "first"), label=("label", "first"), cells=("unit", "size")
        )

    @property
    def donor_count(self) -> int:
        return int(self.table["donor"].nunique())

    @property
    def effective_cells(self) -> float:
        """The number of cells, half of each label and none weighted, that would show a difference as well."""
        by_label = self.table["weight"].groupby(self.table["label"])
        variances = by_label.agg(lambda weights: (weights**2).sum() / weights.sum() ** 2)
        return float(4 / variances.sum())

    def codes(self, column: str) -> np.ndarray:
        return self.table[column].to_numpy(np.int64)


def match_cells(units: Units, likeness: Likeness, strata: np.ndarray, states: States) -> Matched | None:
    """Weigh the cells of units that were formed without strata. The result is None if too few have a match.

    `strata` has, for each of the design's cells, the type about whose mean it is taken. With the likeness `column`, the
    cells are matched on those too.
    """
    positions = np.flatnonzero(units.unit_of_cell >= 0)
    table = units.table[["donor", "label"]].iloc[units.unit_of_cell[positions]].set_axis(positions)
    table["stratum"] = strata[positions]
    table = table[table.groupby(_GROUP_KEYS)["label"].transform("size") >= _GROUP_CELLS]
    if table.empty:
        return None
    # Paired, cells are matched within their donor. Otherwise the arms are matched as wholes.
    pools = table["donor"].to_numpy() if units.paired else np.zeros(len(table), np.int64)
    if likeness == "states":
        table["weight"] = _overlap_weights(states.shares[table.index], table["label"].to_numpy(), pools)
    elif likeness == "column":
        in_stratum = indicator(table["stratum"].to_numpy()).T.tocsr()
        table["weight"] = _overlap_weights(in_stratum, table["label"].to_numpy(), pools)
    else:
        table["weight"] = _overlap_weights(np.ones((len(table), 1)), table["label"].to_numpy(), pools)
    table = table[table["weight"] >= min(_LEAST_WEIGHT, table["weight"].median() / 2)]
    table = _in_large_units(table[table["weight"] > 0], units.paired)
    if table["label"].nunique() < 2:
        return None
    block_keys = ["donor"] if units.paired else []
    if likeness == "column":
        block_keys.append("stratum")
    table = table.assign(
        group=table.groupby(_GROUP_KEYS).ngroup(),
        unit=table.groupby(["donor", "label"]).ngroup(),
        block=table.groupby(block_keys).ngroup() if block_keys else 0,
    )
    kind = _kind_of(table, units.kind)
    return Matched(kind, likeness, units.design.donors.categories, table.index.to_numpy(), table.reset_index(drop=True))


def indicator(codes: np.ndarray, weights: np.ndarray | None = None, count: int | None = None) -> sparse.csr_array:
    """Return codes x items, which sums the items of each code with their weights."""
    entries = np.ones(len(codes), np.float32) if weights is None else weights.astype(np.float32)
    return sparse.csr_array((entries, (codes, np.arange(len(codes)))), shape=(count or codes.max() + 1, len(codes)))


def _overlap_weights(shares: np.ndarray | sparse.csr_array, labels: np.ndarray, pools: np.ndarray) -> np.ndarray:
    """Give each cell the other label's share among its pool's like cells. `shares` is cells x types or states."""
    counts = indicator(2 * pools + labels, count=2 * pools.max() + 2) @ shares
    counts = (counts.toarray() if sparse.issparse(counts) else counts).reshape(-1, 2, shares.shape[1])
    of_other = counts[:, ::-1] / np.maximum(counts.sum(axis=1, keepdims=True), np.finfo(np.float32).tiny)
    entries = sparse.coo_array(shares)
    cells, states = entries.coords
    return np.bincount(cells, entries.data * of_other[pools[cells], labels[cells], states], len(labels))


def _in_large_units(table: pd.DataFrame, paired: bool) -> pd.DataFrame:
    """Drop the groups and units that matching left too small and, if paired, what then has no other label beside it."""
    table = table[table.groupby(_GROUP_KEYS)["label"].transform("size") >= _GROUP_CELLS]
    table = table[table.groupby(["donor", "label"])["label"].transform("size") >= UNIT_CELLS]
    if paired:
        table = table[table.groupby("donor")["label"].transform("nunique") == 2]
    return table


def _kind_of(table: pd.DataFrame, before: Kind) -> Kind:
    """The kind of design that is left after matching."""
    fewest_donors = table.groupby("label")["donor"].nunique().min()
    if fewest_donors > 1:
        return before
    return "cells" if before in ("paired", "cells") else "descriptive"
