"""Enriched gene sets, as bubbles and by category."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from genekin.core.stats import FDR
from genekin.plots.style import Size, axes, label_rows, legend, legend_above, literal, nothing_to_show
from genekin.runs.enrichment import representatives
from genekin.runs.figure_settings import PALETTE, TOP_SETS
from genekin.runs.run import Run

_NOTHING = f"No gene set is enriched at {FDR:.0%} FDR"
# The area of the largest bubble, in square points.
_LARGEST_BUBBLE = 170
# A q-value of 0 has no logarithm, and is coloured as this one.
_SMALLEST_DRAWN_Q = 1e-300
# A figure is at least this many rows high, to leave room for its legend.
_FEWEST_ROWS = 6


def bubbles(result: Run, group: str | None = None, *, top: int = TOP_SETS, ax: Axes | None = None) -> Axes:
    """The most enriched sets: fold enrichment, overlap and q. Of several groups or lists, one or the first."""
    rows = enriched_sets(result, group).head(top)
    ax = axes(ax, Size(width=7, height=1.6 + _height_of(rows)))
    if rows.empty:
        return nothing_to_show(ax, _NOTHING)
    area_per_gene = _LARGEST_BUBBLE / rows["overlap"].max()
    points = ax.scatter(
        rows["fold"],
        np.arange(len(rows)),
        s=area_per_gene * rows["overlap"],
        c=-np.log10(rows["q"].clip(lower=_SMALLEST_DRAWN_Q)),
        cmap="viridis_r",
        zorder=3,
    )
    # The colour bar takes the upper half of the right margin, and the key to the sizes the lower half.
    ax.figure.colorbar(points, cax=ax.inset_axes((1.05, 0.55, 0.04, 0.45)), label="-log10 q")
    _add_key_to_sizes(ax, rows["overlap"], area_per_gene)
    ax.grid(axis="y", alpha=0.3)
    label_rows(ax, rows["name"], longest=48)
    ax.set(xlabel="Fold enrichment", xlim=(0, 1.1 * rows["fold"].max()))
    return ax


def pathways(result: Run, group: str | None = None, *, top: int = TOP_SETS, ax: Axes | None = None) -> Axes:
    """The enriched pathways' numbers of genes, by category. GO terms are drawn only if there is no pathway."""
    rows = enriched_pathways(result, group).head(top)
    ax = axes(ax, Size(width=7, height=1.9 + _height_of(rows)))
    if rows.empty:
        return nothing_to_show(ax, _NOTHING)
    rows = rows.assign(category=_commonest_categories(rows["category"]))
    rows = rows.sort_values(["category", "overlap"], ascending=[True, False], ignore_index=True)
    for colour, (name, own) in zip(PALETTE, rows.groupby("category"), strict=False):
        ax.barh(own.index, own["overlap"], color=colour, label=literal(name, longest=34))
    label_rows(ax, rows["name"], longest=48)
    ax.set(xlabel="Genes")
    ax.locator_params(axis="x", integer=True)
    legend_above(ax, columns=3)
    return ax


def enriched_sets(result: Run, group: str | None) -> pd.DataFrame:
    """The significant sets that are not redundant. Of several groups, those of the given one or else the first."""
    rows = representatives(result.table("enrichment"))
    rows = rows[rows["q"] <= FDR]
    if "group" in rows and len(rows):
        rows = rows[rows["group"] == (group or rows["group"].iloc[0])]
    return rows


def enriched_pathways(result: Run, group: str | None) -> pd.DataFrame:
    """Those of the enriched sets that are not GO terms or, if there are none, the GO terms."""
    rows = enriched_sets(result, group)
    is_pathway = rows["source"] != "GO"
    return rows[is_pathway] if is_pathway.any() else rows


def _height_of(rows: pd.DataFrame) -> float:
    return 0.24 * max(len(rows), _FEWEST_ROWS)


def _add_key_to_sizes(ax: Axes, overlaps: pd.Series, area_per_gene: float) -> None:
    """Show the bubbles of the smallest, the middle and the largest overlap."""
    for count in np.unique(np.linspace(overlaps.min(), overlaps.max(), 3).astype(int)):
        ax.scatter([], [], s=area_per_gene * count, color="grey", label=str(count))
    legend(
        ax, title="Genes", title_fontsize=8, loc="lower left", bbox_to_anchor=(1.01, 0), labelspacing=1, borderaxespad=0
    )


def _commonest_categories(categories: pd.Series) -> pd.Series:
    """Keep as many categories as there are colours to spare, and call the rest "Other"."""
    categories = categories.replace("", "Other")
    commonest = categories.value_counts().index[: len(PALETTE) - 1]
    return categories.where(categories.isin(commonest), "Other")
