"""Which gene groups differ: by the paper's entropy, or by a test of the entropy gap."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd
from scipy import sparse

from genekin.core.journal import record_step
from genekin.core.stats import FDR
from genekin.designs.design import Design
from genekin.designs.held_counts import HeldCounts
from genekin.designs.units import Kind, Units, averager
from genekin.expression.cells import Cells
from genekin.gene_groups.activity import GeneGroups, shares_of
from genekin.gene_groups.changes import LEAST_FOLD, SELDOM_ACTIVE_FOLD, TINY, Changes, gaps_in_units
from genekin.gene_groups.composition import MAY_BE_COMPOSITION, may_be_composition
from genekin.gene_groups.entropy import entropy, entropy_gap
from genekin.gene_groups.matched_activity import matched_activity

# The paper selects this share of the groups.
_TOP_SHARE = 0.1
# A consistent group's share changes by this factor in every donor.
_CONSISTENT_FOLD = 2
# With fewer donors, a permutation p of two labels cannot reach 0.05.
_FEWEST_DONORS = {"paired": 6, "unpaired": 8}


@dataclass(frozen=True)
class Selection:
    """The figures of each group and each gene, and the design that they rest on."""

    groups: pd.DataFrame  # entropy, entropy_gap, p, q, selected, consistent, caution, highest_in, fold
    gene_scores: np.ndarray
    shares: pd.DataFrame  # labels x groups
    kind: Kind | Literal["paper"] = "paper"
    donors: int = 0
    within: str | None = None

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
            "caution": "",
            "highest_in": "",
            "fold": np.nan,
        }
    )
    if design is not None:
        gaps = entropy_gap(shares.to_numpy(), labels=np.arange(label_count), strata=np.zeros(label_count, np.int64))
        table = table.assign(entropy_gap=gaps, **_highest_label(shares))
    gene_scores = np.where(groups.of_gene >= 0, entropies[groups.of_gene], 0)
    return Selection(table, gene_scores, shares)


def select_by_test(cells: Cells, groups: GeneGroups, units: Units, checks_mix: bool) -> Selection:
    """Select the groups whose change is significant and not small, in depth-matched cells.

    With `checks_mix`, the changes that a different mix of cell types could explain are marked.
    """
    positions = np.flatnonzero(units.unit_of_cell >= 0)
    cells = cells.take(positions)
    # The cells are put in an order of their own, so that sums, permutations and states are alike for any input.
    assert cells.sort_key is not None
    order = np.argsort(cells.sort_key, kind="stable")
    counts = HeldCounts.of(cells).take(order)
    positions = positions[order]
    units = replace(units, unit_of_cell=units.unit_of_cell[positions], design=units.design.take(positions))
    gene_scores = gaps_in_units(_gene_shares(cells, order, counts, units.unit_of_cell), units)
    record_step("match_depth", how=counts.how)
    changes = Changes.of(matched_activity(counts, groups, units), units)

    by_code = changes.label_shares()
    shares = by_code.set_axis(units.design.labels.categories[by_code.index])
    # A group without an edge is never active.
    p, q = changes.p_and_q(is_tested=groups.edge_counts > 0)
    record_step("select_groups", least_fold=LEAST_FOLD, if_seldom_active=SELDOM_ACTIVE_FOLD)
    is_changed = (shares.max() > changes.least_folds() * shares.min()).to_numpy()
    is_selected = is_changed & (q <= FDR)
    is_doubted = np.zeros(len(p), bool)
    if checks_mix:
        is_doubted = may_be_composition(counts, groups, changes, is_changed, is_selected)
    columns = {
        "entropy": entropy(shares.to_numpy()),
        "entropy_gap": changes.gaps(),
        "p": p,
        "q": q,
        "selected": is_selected,
        "consistent": _is_consistent(changes.unit_shares, units, by_code.idxmax().to_numpy()),
        "caution": np.where(is_doubted, MAY_BE_COMPOSITION, ""),
        **_highest_label(shares),
    }
    return Selection(pd.DataFrame(columns), gene_scores, shares, units.kind, units.donor_count, units.design.within)


def _gene_shares(cells: Cells, order: np.ndarray, counts: HeldCounts, unit_of_cell: np.ndarray) -> np.ndarray:
    """Return units x kept genes: the gene's share of a cell's linear expression, as a mean over the unit's cells.

    A mean share does not depend on depth, so that needs no matching. `counts` and `unit_of_cell` have the cells in
    this `order`.
    """
    if counts.how == "expected":
        linear = counts.values
        totals = counts.depth
    else:
        # Implied counts and the logs of bulk samples are not in proportion to expression.
        of_all_genes = cells.linear_matrix()[order]
        linear = of_all_genes[:, cells.genes["column"].to_numpy()]
        totals = np.maximum(of_all_genes.sum(axis=1), TINY)
    mean_shares = sparse.csr_array(averager(unit_of_cell) @ sparse.diags_array(1 / totals), dtype=np.float32)
    return (mean_shares @ linear).toarray().astype(float)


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
