"""Accuracy against cells and networks."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from genekin.core.errors import InputError, listing
from genekin.plots.style import SMALL_TEXT, Size, axes, label_rows, legend_above, literal
from genekin.runs.figure_settings import GREY, line_style, series_colour
from genekin.runs.run import Run
from genekin.runs.sweeps import ENOUGH_AUROC, best_baseline, drawn_word, method_rows

# Two sizes are both written under the axis only if this share of its length lies between them.
_LEAST_GAP = 0.05
AXIS_LABELS = {
    "auroc": "AUROC",
    "fmax": "Fmax",
    "smin": "Smin",
    "avg_auprc": "avgAUPRC",
    "average_precision": "Average precision",
}


def by_cells(result: Run, metric: str = "auroc", *, ax: Axes | None = None) -> Axes:
    """A metric against the number of cells: every draw, and their mean."""
    table = _sweep_table(result, metric)
    ax = axes(ax)
    for number, (dataset, own) in enumerate(method_rows(table).groupby("dataset", sort=False)):
        ax.plot(own["cells"], own[metric], ".", color=series_colour(number), alpha=0.4)
        ax.plot(own.groupby("cells")[metric].mean(), label=literal(dataset, longest=30), **line_style(number))
    _draw_baselines(ax, table, metric)
    ax.set(xscale="log", xlabel=drawn_word(result).capitalize(), ylabel=AXIS_LABELS[metric])
    _mark_sizes(ax, method_rows(table)["cells"])
    legend_above(ax, columns=2)
    return ax


def by_network(result: Run, metric: str = "auroc", *, ax: Axes | None = None) -> Axes:
    """A metric for each network, and below them the baselines."""
    table = _sweep_table(result, metric).dropna(subset=metric)
    # Voting has a row for each network. The model and each baseline have one row, under their own names.
    table = table.assign(row=table["network"].where(table["method"] == "vote", table["method"]))
    by_dataset = table.pivot_table(values=metric, index="row", columns="dataset", sort=False)
    rows = np.arange(len(by_dataset))
    ax = axes(ax, Size(width=5, height=1.2 + 0.22 * len(rows)))
    for number, (dataset, values) in enumerate(by_dataset.items()):
        ax.plot(values, rows, "o", color=series_colour(number), label=literal(dataset, longest=30))
    first_baseline_row = method_rows(table)["row"].nunique()
    ax.axhline(first_baseline_row - 0.5, color=GREY, linewidth=0.8)
    ax.grid(axis="y", alpha=0.3)
    label_rows(ax, by_dataset.index, longest=24)
    ax.set(xlabel=AXIS_LABELS[metric])
    if len(by_dataset.columns) > 1:
        legend_above(ax, columns=2)
    return ax


def _sweep_table(result: Run, metric: str) -> pd.DataFrame:
    if metric not in AXIS_LABELS:
        raise InputError(f"There is no metric {metric!r}. Choose from {listing(AXIS_LABELS)}.")
    return result.table("sweep")


def _mark_sizes(ax: Axes, cells: pd.Series) -> None:
    """Put a tick at each tested size. Of two that would be written over each other, the larger is written."""
    sizes = np.unique(cells)
    least_gap = _LEAST_GAP * np.log(sizes[-1] / sizes[0])
    written = [sizes[-1]]
    for size in sizes[-2::-1]:
        if np.log(written[-1] / size) >= least_gap:
            written.append(size)
    labels = [f"{size:,}" if size in written else "" for size in sizes]
    ax.set_xticks(sizes, labels, rotation=90, size=SMALL_TEXT)
    ax.set_xticks([], minor=True)


def _draw_baselines(ax: Axes, table: pd.DataFrame, metric: str) -> None:
    """Draw the level that a metric must pass to mean anything."""
    if metric == "auroc":
        ax.axhline(ENOUGH_AUROC, color=GREY, linestyle=":", label="enough (Yuan et al.)")
    by_dataset = table.groupby("dataset", sort=False)
    if len(by_dataset) == 1:
        ax.axhline(best_baseline(table, metric), color=GREY, linestyle="--", label="best baseline")
        return
    # A data set must beat its own baselines, not those of another.
    for number, (_, own) in enumerate(by_dataset):
        ax.axhline(best_baseline(own, metric), color=series_colour(number), linestyle="--", linewidth=0.8)
    ax.plot([], [], color=GREY, linestyle="--", linewidth=0.8, label="best baseline of each")
