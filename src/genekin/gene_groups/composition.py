"""Whether a change in pooled cells may be no more than a change in the mix of cell types.

Matching cells on their states could remove a true response, so the pooled test stands, and each change is only checked:
it must show again between like cells. A group is checked in states that were found without its own genes. Those would
sort the cells by the very change in question, whereas cell types differ in many other genes too.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from genekin.core.journal import notice, record_step
from genekin.core.stats import FDR
from genekin.designs.held_counts import HeldCounts
from genekin.designs.stratified_units import split_units
from genekin.gene_groups.activity import GeneGroups
from genekin.gene_groups.changes import LEAST_FOLD, TINY, Changes
from genekin.gene_groups.coarse_states import coarse_states
from genekin.gene_groups.matched_activity import matched_activity

# What a group that fails the check is marked with.
MAY_BE_COMPOSITION = "may be composition"

# The changed groups are dealt into batches, each of which is checked in states of its own. More batches leave more
# genes to find the states by, but each is a pass over the values. So there are as many as make this many values.
_VALUES_IN_ALL_BATCHES = 16_000_000
_FEWEST_BATCHES = 2
_MOST_BATCHES = 4
# No state is quite pure, so some of a change of mix remains in them. A true change keeps this much of its log fold.
_LEAST_KEPT = 0.75
# A group that tells two labels' single cells apart with this AUROC has moved nearly every cell, which leaves no like
# cells to check it in. A change of mix cannot do that: at odds of 95 to 5, even a perfect marker reaches only 0.95.
_WHOLLY_PARTED = 0.96


def may_be_composition(
    counts: HeldCounts, groups: GeneGroups, pooled: Changes, is_changed: np.ndarray, is_selected: np.ndarray
) -> np.ndarray:
    """Tell which of the changed groups fail within states. A selected group must be significant there too.

    `counts` has the cells of the pooled units, all of them and no others, in an order that is their own.
    """
    if not is_changed.any():
        return is_changed
    shares = pooled.label_shares()
    highest = shares.idxmax().to_numpy()
    lowest = shares.idxmin().to_numpy()
    moves_every_cell = _parts_cells_wholly(pooled, highest, lowest)
    if moves_every_cell.any():
        notice(
            "Some gene groups tell nearly every cell's label, which no change of mix does. That is a response of all "
            "cells, unless the labels are themselves different cell types."
        )
    responses = np.sqrt(pooled.cell_shares[:, moves_every_cell])
    needed = np.maximum(_folds(shares, highest, lowest) ** _LEAST_KEPT, LEAST_FOLD)
    is_doubted = is_changed & ~moves_every_cell
    by_gap = np.argsort(-pooled.gaps(), kind="stable")
    checked = by_gap[is_doubted[by_gap]]
    state_count = 0
    batches = int(np.clip(_VALUES_IN_ALL_BATCHES // counts.values.nnz, _FEWEST_BATCHES, _MOST_BATCHES))
    for first in range(min(batches, len(checked))):
        batch = checked[first::batches]
        other_genes = np.flatnonzero(~np.isin(groups.of_gene, batch))
        states = coarse_states(counts, other_genes, pooled.units, responses)
        state_count = max(state_count, len(np.unique(states)))
        units = split_units(pooled.units, replace(pooled.units.design, strata=states))
        if units is None:
            continue
        # Depth is matched afresh, since labels with different mixes differ in depth where their like cells do not.
        within = Changes.of(matched_activity(counts, groups, units), units)
        holds = _folds(within.label_shares().reindex(shares.index), highest, lowest) >= needed
        if (holds & is_selected)[batch].any():
            _, q = within.p_and_q(groups.edge_counts > 0)
            holds &= ~is_selected | (q <= FDR)
        is_doubted[batch] = ~holds[batch]
    if state_count:
        record_step("check_composition", states=state_count)
    return is_doubted


def _folds(shares: pd.DataFrame, highest: np.ndarray, lowest: np.ndarray) -> np.ndarray:
    """Divide each group's share in one label by that in another. `shares` has a row for each label's code."""
    columns = np.arange(shares.shape[1])
    above = shares.to_numpy()[shares.index.get_indexer(highest), columns]
    below = shares.to_numpy()[shares.index.get_indexer(lowest), columns]
    return above / np.maximum(below, TINY)


def _parts_cells_wholly(pooled: Changes, highest: np.ndarray, lowest: np.ndarray) -> np.ndarray:
    """Tell for each group whether nearly every cell of its highest label is above nearly every one of its lowest."""
    labels = pooled.units.table["label"].to_numpy()[pooled.units.unit_of_cell]
    aurocs = np.zeros(len(highest))
    for group, shares in enumerate(pooled.cell_shares.T):
        high = shares[labels == highest[group]]
        low = np.sort(shares[labels == lowest[group]])
        # A tie counts half.
        beaten = (np.searchsorted(low, high, side="left") + np.searchsorted(low, high, side="right")) / 2
        aurocs[group] = beaten.mean() / len(low)
    return aurocs >= _WHOLLY_PARTED
