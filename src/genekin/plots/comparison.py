"""The figures of Yuan et al. that set groups side by side."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch

from genekin.core.errors import InputError
from genekin.plots.style import (
    SMALL_TEXT,
    Size,
    axes,
    label_columns,
    label_rows,
    legend_above,
    literal,
    nothing_to_show,
    pale,
    square_edges,
)
from genekin.runs.figure_settings import BLUE, GREY, INK, LIGHT
from genekin.runs.lookup import compared_groups, find_term, term_name
from genekin.runs.run import Run

GENE_MEASURES = {"auprc": "AUPRC of a gene", "recalled_terms": "Recalled terms per gene"}
TERM_MEASURES = {"auroc": "AUROC of a term", "recalled_genes": "Recalled genes per term"}
# With more groups than this, the squares of the overlap are too small to hold their numbers.
_MOST_GROUPS_WITH_NUMBERS = 6
_NOT_EVALUATED = "No group was evaluated"


def per_gene(result: Run, measure: str = "recalled_terms", *, ax: Axes | None = None) -> Axes:
    """Each group's spread over genes, of 'recalled_terms' or 'auprc'."""
    return _boxes(result.table("gene_accuracy"), measure, GENE_MEASURES, ax)


def per_term(result: Run, measure: str = "auroc", *, ax: Axes | None = None) -> Axes:
    """Each group's spread over terms, of 'auroc' or 'recalled_genes'."""
    table = result.table("term_accuracy")
    if measure == "recalled_genes":
        recalled_by_some_group = table.groupby("term", observed=True)[measure].transform("max") > 0
        table = table[recalled_by_some_group]
    return _boxes(table, measure, TERM_MEASURES, ax)


def specificity(result: Run, *, ax: Axes | None = None) -> Axes:
    """The share of genes with a term specific to each group, beside that of random groups."""
    summary = result.table("summary")
    rows = np.arange(len(summary))
    ax = axes(ax, _size_for_groups(len(summary)))
    if not compared_groups(result):
        return nothing_to_show(ax, _NOT_EVALUATED)
    ax.barh(rows - 0.2, summary["specific_gene_share"], height=0.38, color=BLUE, label="observed")
    ax.barh(rows + 0.2, summary["specific_gene_share_null"], height=0.38, color=GREY, label="random groups")
    label_rows(ax, summary["group"])
    ax.set(xlabel="Share of genes with a specific term")
    legend_above(ax, columns=2)
    return ax


def overlap(result: Run, *, ax: Axes | None = None) -> Axes:
    """For each two groups, the share of the row's recalled pairs that the column recalls too."""
    groups = compared_groups(result)
    if not groups:
        return nothing_to_show(axes(ax), _NOT_EVALUATED)
    shares = _shares_recalled_by_both(result.table("recalled"), groups)
    ax = axes(ax, Size(width=5.2, height=4.4))
    edges = square_edges(len(groups))
    mesh = ax.pcolormesh(edges, edges, shares, cmap="Blues", vmax=1)
    ax.figure.colorbar(mesh, ax=ax, label="Share also recalled")
    if len(groups) <= _MOST_GROUPS_WITH_NUMBERS:
        middle_of_colours = (shares.min() + 1) / 2
        for (row, column), share in np.ndenumerate(shares):
            colour = "white" if share > middle_of_colours else INK
            ax.text(column, row, f"{share:.0%}", ha="center", va="center", size=8, color=colour)
    label_rows(ax, groups)
    label_columns(ax, groups)
    return ax


def recalled_genes(result: Run, term: str, *, most: int = 60, ax: Axes | None = None) -> Axes:
    """Which groups recall each of a term's genes. Of many genes, `most` are drawn, evenly across the patterns."""
    term = find_term(result, term)
    name = literal(term_name(result, term), longest=70)
    groups = compared_groups(result)
    recalled = result.table("recalled")
    rows = recalled[recalled["term"] == term].astype({"gene": str, "group": str})
    ax = axes(ax, Size(width=9, height=1.8 + 0.25 * len(groups)))
    if rows.empty:
        return nothing_to_show(ax, f"No group recalls a gene of {name}")
    # Genes x groups, sorted so that genes which the same groups recall stand together.
    grid = (
        pd.crosstab(rows["gene"], rows["group"])
        .reindex(columns=groups, fill_value=0)
        .rename_axis(index=None)  # a group may be called "gene" too
        .sort_values(groups, ascending=False)
    )
    evenly_spaced = np.unique(np.linspace(0, len(grid) - 1, most).astype(int))
    shown = grid.iloc[evenly_spaced]
    ax.pcolormesh(
        square_edges(len(shown)),
        square_edges(len(groups)),
        shown.T,
        cmap=ListedColormap([LIGHT, BLUE]),
        vmin=0,
        vmax=1,
        edgecolors="white",
        linewidth=0.4,
    )
    label_rows(ax, [f"{group[:16]} ({count:,})" for group, count in grid.sum().items()], longest=30)
    ax.set_xticks(range(len(shown)), [literal(gene, longest=12) for gene in shown.index], rotation=90, size=SMALL_TEXT)
    ax.set_title(f"{name}: {len(shown)} of {len(grid):,} recalled genes", loc="left", size=9)
    keys = [Patch(color=BLUE, label="recalled"), Patch(color=LIGHT, label="not recalled")]
    legend_above(ax, columns=2, handles=keys)
    return ax


def _shares_recalled_by_both(recalled: pd.DataFrame, groups: list[str]) -> np.ndarray:
    """Groups x groups: the (gene, term) pairs that both recall, as a share of those that the row's group recalls."""
    pair_of_row = recalled.groupby(["gene", "term"], observed=True).ngroup().to_numpy()
    group_of_row = pd.Categorical(recalled["group"], groups).codes
    recalls = np.zeros((len(groups), pair_of_row.max(initial=0) + 1), np.float32)
    recalls[group_of_row, pair_of_row] = 1
    return recalls @ recalls.T / np.maximum(recalls.sum(axis=1, keepdims=True), 1)


def _size_for_groups(count: int) -> Size:
    return Size(width=5, height=1.4 + 0.3 * count)


def _boxes(table: pd.DataFrame, measure: str, axis_labels: dict[str, str], ax: Axes | None) -> Axes:
    """Draw a box for each group. `axis_labels` has the measures that the table offers."""
    if measure not in axis_labels:
        raise InputError(f"There is no measure {measure!r}. Choose {' or '.join(axis_labels)}.")
    values = {group: own.dropna().to_numpy() for group, own in table.groupby("group", sort=False)[measure]}
    ax = axes(ax, _size_for_groups(len(values)))
    if not values:
        return nothing_to_show(ax, _NOT_EVALUATED)
    ax.boxplot(
        list(values.values()),
        positions=range(len(values)),
        orientation="horizontal",
        widths=0.6,
        showfliers=False,
        patch_artist=True,
        boxprops={"facecolor": pale(BLUE), "edgecolor": BLUE},
        medianprops={"color": INK},
    )
    label_rows(ax, list(values))
    ax.set(xlabel=axis_labels[measure])
    return ax
