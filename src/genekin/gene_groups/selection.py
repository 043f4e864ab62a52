"""Which gene groups differ: by the paper's entropy, or by a test of the entropy gap."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy import sparse

from genekin.core.stats import FDR
from genekin.designs.depth import match_depth, read_linear
from genekin.designs.design import Design
from genekin.designs.units import Kind, Units, averager
from genekin.expression.cells import Cells
from genekin.gene_groups.activity import GeneGroups, shares_of
from genekin.gene_groups.entropy import entropy, entropy_gap
from genekin.gene_groups.permutation import permutation_test

# The paper selects this share of the groups.
_TOP_SHARE = 0.1
# A consistent group's share changes by this factor in every donor.
_CONSISTENT_FOLD = 2
# With fewer donors, a permutation p of two labels cannot reach 0.05.
_FEWEST_DONORS = {"paired": 6, "unpaired": 8}


@dataclass(frozen=True)
class Selection:
    """The figures of each group and each gene, and the design that they rest on."""

    groups: pd.DataFrame  # entropy, entropy_gap, p, q, selected, consistent, highest_in, fold
    gene_scores: np.ndarray
    shares: pd.DataFrame  # labels x groups
    kind: Kind | Literal["paper"] = "paper"
    donors: int = 0

    @property
    def can_select(self) -> bool:
        """Whether the donors are enough for any p to be small."""
        if self.kind == "descriptive":
            return False
        # More than two labels have more permutations, so a small p may come from fewer donors.
        return self.donors >= _FEWEST_DONORS.get(self.kind, 0) or bool(self.groups["p"].min() <= FDR)


def select_by_entropy(cells: Cells, groups: GeneGroups, design: Design | None) -> Selection:
    """Select as published: the tenth of the groups with the highest entropy. A gene's score is its group's entropy.

    The entropy is over the labels' mean activities if there are labels, and over single cells if not.
    """
    labels = pd.Categorical(np.full(len(cells), "all cells")) if design is None else design.labels
    label_count = len(labels.categories)
    mean_of_label = averager(labels.codes.astype(np.int64), label_count)
    entropy_over_cells = np.zeros(len(groups.sizes))
    label_activity = np.zeros((label_count, len(groups.sizes)))
    for block in cells.blocks():
        activity = groups.activity(block.values)
        entropy_over_cells += entropy(activity)
        label_activity += mean_of_label[:, block.span] @ activity
    entropies = entropy_over_cells if design is None else entropy(label_activity)
    shares = pd.DataFrame(shares_of(label_activity), labels.categories)

    ranks = pd.Series(entropies).rank(ascending=False, method="first")
    is_top = ranks <= max(1, round(_TOP_SHARE * len(entropies)))
    table = pd.DataFrame(
        {
            "entropy": entropies,
            "entropy_gap": np.nan,
            "p": np.nan,
            "q": np.nan,
            "selected": is_top & (entropies > 0),
            "consistent": False,
            "highest_in": "",
            "fold": np.nan,
        }
    )
    if design is not None:
        gaps = entropy_gap(shares.to_numpy(), labels=np.arange(label_count), strata=np.zeros(label_count, np.int64))
        table = table.assign(entropy_gap=gaps, **_highest_label(shares))
    gene_scores = np.where(groups.of_gene >= 0, entropies[groups.of_gene], 0)
    return Selection(table, gene_scores, shares)


def select_by_test(cells: Cells, groups: GeneGroups, units: Units, rng: np.random.Generator) -> Selection:
    """Select the groups whose entropy gap is significant, in depth-matched cells.

    A unit's share of a group is the mean over its cells, and a label's is the mean over its units, so that donors
    weigh equally however many cells they have.
    """
    labels = units.table["label"].to_numpy()
    strata = units.table["stratum"].to_numpy()
    linear = read_linear(cells, units)
    # Genes are scored first, since matching overwrites the values.
    gene_scores = entropy_gap(_gene_shares(linear, cells, units), labels, strata)
    molecules = match_depth(linear, cells, units, rng)
    del linear

    cell_shares = shares_of(groups.activity(molecules.log_values(cells.scale.divisor)))
    # A cell in which no group is active has no shares, and is left out.
    unit_of_cell = np.where(cell_shares.any(axis=1), molecules.unit, -1)
    unit_shares = averager(unit_of_cell, len(units.table)) @ cell_shares
    tested_labels, label_of_unit = np.unique(labels, return_inverse=True)
    label_shares = averager(label_of_unit, len(tested_labels)) @ unit_shares
    shares = pd.DataFrame(label_shares, units.design.labels.categories[tested_labels])

    if units.kind == "cells":
        is_active = unit_of_cell >= 0
        p, q = _p_and_q(groups, cell_shares[is_active], units.table.iloc[unit_of_cell[is_active]], units.kind, rng)
    else:
        p, q = _p_and_q(groups, unit_shares, units.table, units.kind, rng)
    columns = {
        "entropy": entropy(shares.to_numpy()),
        "entropy_gap": entropy_gap(unit_shares, labels, strata),
        "p": p,
        "q": q,
        "selected": q <= FDR,
        "consistent": _is_consistent(unit_shares, units, tested_labels[label_shares.argmax(axis=0)]),
        **_highest_label(shares),
    }
    return Selection(pd.DataFrame(columns), gene_scores, shares, units.kind, units.donor_count)


def _p_and_q(
    groups: GeneGroups, shares: np.ndarray, replicates: pd.DataFrame, kind: Kind, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Test the groups that have an edge, since no other is ever active. What is not tested gets NaN."""
    p = np.full(len(groups.sizes), np.nan)
    q = np.full(len(groups.sizes), np.nan)
    has_edge = groups.edge_counts > 0
    if kind != "descriptive" and has_edge.any():
        tested_shares = np.ascontiguousarray(shares[:, has_edge], float)
        p[has_edge], q[has_edge] = permutation_test(tested_shares, replicates, kind, rng)
    return p, q


def _gene_shares(linear: sparse.csr_array, cells: Cells, units: Units) -> np.ndarray:
    """Return units x kept genes: the gene's share of a cell's linear expression, as a mean over the unit's cells.

    A mean share does not depend on depth, so it is taken before thinning, which would only add noise.
    """
    mean_of_unit = averager(units.unit_of_cell[units.unit_of_cell >= 0], len(units.table))
    per_total = sparse.diags_array(1 / np.maximum(linear.sum(axis=1), 1e-30))
    shares = sparse.csr_array(mean_of_unit @ per_total, dtype=np.float32) @ linear
    return shares[:, cells.genes["column"].to_numpy()].toarray().astype(float)


def _highest_label(shares: pd.DataFrame) -> dict[str, pd.Series]:
    """Return the label with each group's highest share, and that share over the mean of the other labels' shares."""
    highest = shares.max()
    return {
        "highest_in": shares.idxmax().where(highest > 0, ""),
        "fold": highest * (len(shares) - 1) / (shares.sum() - highest),
    }


def _is_consistent(unit_shares: np.ndarray, units: Units, highest_label: np.ndarray) -> np.ndarray:
    """Tell whether each group's share is over twice as high in its highest label, in every donor with that label.

    A paired donor is held against the mean of its own other labels, and an unpaired one against every donor of another
    label. This needs two donors, and marks groups where the donors are too few for a p to be small.
    """
    is_consistent = np.zeros(len(highest_label), bool)
    if units.kind not in ("paired", "unpaired"):
        return is_consistent
    by_donor = pd.DataFrame(unit_shares).groupby([units.table["donor"], units.table["label"]]).mean()
    for label in np.unique(highest_label):
        has_label = by_donor.index.get_level_values("label") == label
        own = by_donor[has_label].droplevel("label")
        if len(own) < 2:
            continue
        others = by_donor[~has_label].groupby("donor").mean()
        reference = others.reindex(own.index) if units.kind == "paired" else others.max()
        holds = (own > _CONSISTENT_FOLD * reference).all().to_numpy()
        is_consistent[highest_label == label] = holds[highest_label == label]
    return is_consistent
