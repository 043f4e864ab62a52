"""The candidates and the seeds of a `similar` run."""

import math

import numpy as np
from matplotlib.axes import Axes

from genekin.plots.style import Size, axes, label_rows, legend_above, nothing_to_show
from genekin.runs.figure_settings import BLUE, GREY, series_colour
from genekin.runs.run import Run
from genekin.runs.similar import KINDS, RECOVERED_SHARE, query_row

TOP_CANDIDATES = 20
# Of more seeds than this, only evenly spaced ones are named.
NAMED_SEEDS = 25


def candidates(result: Run, query: str | None = None, *, top: int = TOP_CANDIDATES, ax: Axes | None = None) -> Axes:
    """A query's first candidates, with the part of each score that each kind of evidence gives."""
    table = result.table("candidates")
    rows = table[table["query"] == query_row(result, query)["query"]].head(top)
    ax = axes(ax, _size(len(rows)))
    if rows.empty:
        return nothing_to_show(ax, "This query has no candidate.")
    right_ends = np.zeros(len(rows))
    left_ends = np.zeros(len(rows))
    for number, (name, kind) in enumerate(KINDS.items()):
        if kind.score_column not in rows:
            continue
        parts = rows[kind.score_column].to_numpy()
        # Expression can speak against a gene, and its part is then drawn to the left of zero.
        starts = np.where(parts < 0, left_ends, right_ends)
        ax.barh(range(len(rows)), parts, left=starts, color=series_colour(number), label=name.removeprefix("protein "))
        right_ends += np.maximum(parts, 0)
        left_ends += np.minimum(parts, 0)
    label_rows(ax, rows["gene"])
    ax.set(xlabel="Score: likeness to the seeds")
    legend_above(ax, columns=len(KINDS))
    return ax


def seeds(result: Run, query: str | None = None, *, ax: Axes | None = None) -> Axes:
    """The rank at which each of a query's seeds comes back when it is left out."""
    summary = query_row(result, query)
    table = result.table("seeds")
    rows = table[table["query"] == summary["query"]].dropna(subset="left_out_rank").sort_values("left_out_rank")
    ax = axes(ax, _size(min(len(rows), NAMED_SEEDS)))
    if rows.empty:
        return nothing_to_show(ax, "It takes two seeds to leave one out.")
    step = math.ceil(len(rows) / NAMED_SEEDS)
    ax.plot(rows["left_out_rank"], np.arange(len(rows)) / step, "o", color=BLUE, markersize=5 if step == 1 else 2)
    label_rows(ax, rows["gene"].iloc[::step])
    ax.set_ylim(bottom=(len(rows) - 1) / step + 0.5)
    ranked = summary["ranked"]
    ax.axvline(RECOVERED_SHARE * ranked, color=GREY, linestyle=":", label=f"first {RECOVERED_SHARE:.0%}")
    ax.axvline(ranked / 2, color=GREY, linestyle="--", label="middle")
    ax.set(xscale="log", xlim=(0.7, 2 * ranked), xlabel=f"Rank when left out, of {ranked:,} genes")
    ax.xaxis.set_major_formatter("{x:,.0f}")
    ax.xaxis.set_minor_formatter("")
    legend_above(ax, columns=2)
    return ax


def _size(rows: int) -> Size:
    return Size(width=5, height=1.3 + 0.22 * max(rows, 3))
