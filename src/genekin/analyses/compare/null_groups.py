"""Random groups that are like the real ones in all that could explain a difference of recall, as far as can be.

The labels are dealt anew among cells of one donor, one type or state, and nearly one depth. A cell with no like cell
of another label keeps its own. The random groups therefore err towards being too like the real ones.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from genekin.analyses.compare.compared_groups import ComparedGroups
from genekin.analyses.compare.like_cells import LikeCells
from genekin.core.errors import listing
from genekin.core.journal import notice
from genekin.core.wording import cells_word
from genekin.designs.design import Design
from genekin.designs.keyed import draws_by_values
from genekin.expression.cells import Cells

# What the random groups share with the real ones: the mix of types or states and depth; depth alone, where the labels
# have no like cells; the number of whole donors, where each donor has one label; or nothing but their sizes.
NullMatch = Literal["mix", "depth", "donors", "size"]

# Cells count as equally deep within a step of this factor.
_DEPTH_STEP = 1.25
# A random group that has to be shrunk keeps at least this many cells.
_FEWEST_RANDOM_CELLS = 3
# A draw's digits beyond this factor serve as a second draw.
_SECOND_DRAW = 2**20


@dataclass(frozen=True)
class NullGroups:
    """A random group for each real one, in the same order."""

    groups: list[Cells]
    match: NullMatch


def null_groups(compared: ComparedGroups, like: LikeCells | None) -> NullGroups:
    """Deal the evaluated cells into random groups. The deal goes by the cells' values, not by their order or names."""
    pool = compared.pool
    pooled = [name for name, cells in compared.groups.items() if cells.source is pool.source]
    if compared.design is None or like is None or len(pooled) < 2:
        return NullGroups(_of_the_same_sizes(compared), "size")
    labels = np.full(len(pool), -1)
    for code, name in enumerate(pooled):
        labels[np.searchsorted(pool.rows, compared.groups[name].rows)] = code
    positions = np.flatnonzero(labels >= 0)
    cells = pool.take(positions)
    dealt, match = _dealt_labels(cells, labels[positions], compared.design.take(positions), like)
    groups = [cells.take(dealt == code) for code in range(len(pooled))]
    if compared.bulk is not None:
        groups.append(cells.take(np.argsort(draws_by_values(cells))[: len(compared.groups[compared.bulk])]))
    return NullGroups(groups, match)


def deal_within(labels: np.ndarray, strata: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """Deal the labels anew inside each stratum, so that each new group has its fair share of every old one."""
    in_own_label = pd.Series(draws).groupby([strata, labels])
    jitter = draws * _SECOND_DRAW % 1
    # Each label's items are spread evenly over the range from 0 to 1, which interleaves the labels.
    place = (in_own_label.rank(method="first") - jitter) / in_own_label.transform("size")
    dealt = np.empty_like(labels)
    dealt[np.lexsort([place.to_numpy(), strata])] = labels[np.lexsort([labels, strata])]
    return dealt


def _dealt_labels(cells: Cells, labels: np.ndarray, design: Design, like: LikeCells) -> tuple[np.ndarray, NullMatch]:
    draws = draws_by_values(cells)
    donors = design.donors.codes.astype(np.int64)
    has_one_label = pd.Series(labels).groupby(donors).transform("nunique") == 1
    if design.assay == "bulk":
        # Samples are their own replicates.
        donors = np.zeros_like(donors)
    elif has_one_label.mean() > 1 / 2:
        if pd.Series(donors).groupby(labels).nunique().min() > 1:
            return _dealt_by_donor(labels, donors, draws), "donors"
        # The labels are themselves the donors, or nearly so.
        donors = np.zeros_like(donors)

    assert cells.depth is not None
    depth_steps = np.floor(np.log(np.maximum(cells.depth, 1)) / np.log(_DEPTH_STEP))
    kinds = _kinds(cells, design, like, donors)
    keys = pd.DataFrame({"donor": donors, "depth": depth_steps, "kind": 0 if kinds is None else kinds})
    strata = keys.groupby(list(keys)).ngroup().to_numpy()
    return deal_within(labels, strata, draws), "depth" if kinds is None else "mix"


def _kinds(cells: Cells, design: Design, like: LikeCells, donors: np.ndarray) -> np.ndarray | None:
    """Each cell's type or state, or None if the labels share none, or --within none asks for no matching."""
    if design.within:
        return design.strata
    if like.labels_are_types or not like.wants_matching:
        return None
    places = pd.Index(like.cells.rows).get_indexer(cells.rows)
    is_held = places >= 0
    if not is_held.any():
        return None
    states = like.states.take(places[is_held])
    labels = design.labels.codes[is_held]
    blocks = pd.factorize(donors[is_held])[0]
    if not any(states.are_shared((labels != label).astype(int), blocks) for label in np.unique(labels)):
        return None
    # Cells beyond those that a test may hold have no state. Each label's are a kind of their own, and so stay put.
    kinds = -1 - design.labels.codes.astype(np.int64)
    kinds[is_held] = states.codes
    return kinds


def _dealt_by_donor(labels: np.ndarray, donors: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """Deal whole donors. One that has several labels is dealt as a piece for each."""
    cells = pd.DataFrame({"donor": donors, "label": labels, "draw": draws})
    by_piece = cells.groupby(["donor", "label"])
    pieces = by_piece["draw"].min().reset_index()
    # The least of many draws is small, but its later digits are uniform.
    piece_draws = pieces["draw"].to_numpy() * _SECOND_DRAW % 1
    dealt = deal_within(pieces["label"].to_numpy(), np.zeros(len(pieces), np.int64), piece_draws)
    return dealt[by_piece.ngroup()]


def _of_the_same_sizes(compared: ComparedGroups) -> list[Cells]:
    """Cut the one data set that serves as the pool into groups whose sizes are in the real ones' proportions."""
    pool = compared.pool
    sizes = np.array([len(cells) for cells in compared.groups.values()])
    if sizes.sum() > len(pool):
        sizes = np.maximum(sizes * len(pool) // sizes.sum(), _FEWEST_RANDOM_CELLS)
        notice(
            f"Data sets cannot be mixed, so the random groups are all drawn from one, with {listing(sizes)} "
            f"{cells_word(pool.scale.assay)}."
        )
    # If the least sizes add up to more cells than there are, the deal starts over.
    dealt = np.resize(np.argsort(draws_by_values(pool)), sizes.sum())
    return [pool.take(np.unique(part)) for part in np.split(dealt, np.cumsum(sizes)[:-1])]
