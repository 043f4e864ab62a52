"""Accuracy against cells and networks."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from genekin.core.errors import InputError, listing
from genekin.plots.style import GREY, axes, label_rows, legend, line_style, literal
from genekin.runs.run import Run
from genekin.runs.sweeps import ENOUGH_AUROC, best_baseline, method_rows

_NAMES = {
    "auroc": "AUROC",
    "fmax": "Fmax",
    "smin": "Smin",
    "avg_auprc": "avgAUPRC",
    "average_precision": "Average precision",
}


def by_cells(result: Run, metric: str = "auroc", *, ax: Axes | None = None) -> Axes:
    """A metric against the number of cells: every draw, and their mean."""
    ax, table = axes(ax), _table(result, metric)
    for number, (name, own) in enumerate(method_rows(table).groupby("dataset", sort=False)):
        style = line_style(number)
        ax.plot(own["cells"], own[metric], ".", color=style["color"], alpha=0.4)
        ax.plot(own.groupby("cells")[metric].mean(), label=literal(name, 30), **style)
    if metric == "auroc":
        ax.axhline(ENOUGH_AUROC, color=GREY, linestyle=":", label="enough (Yuan et al.)")
        ax.axhline(best_baseline(table), color=GREY, linestyle="--", label="best baseline")
    else:
        floor = "shuffled" if metric == "average_precision" else "term_frequency"
        ax.axhline(table[metric][table["method"] == floor].mean(), color=GREY, linestyle="--", label=floor)
    ax.set(xscale="log", xlabel="Cells", ylabel=_NAMES[metric])
    ax.xaxis.set_major_formatter("{x:,.0f}")
    ax.xaxis.set_minor_formatter("")
    legend(ax)
    return ax


def by_network(result: Run, metric: str = "auroc", *, ax: Axes | None = None) -> Axes:
    """A metric for each network, and below them the baselines."""
    table = _table(result, metric).dropna(subset=metric)
    table = table.assign(row=table["network"].where(table["method"] == "vote", table["method"]))
    wide = table.pivot_table(metric, "row", "dataset", sort=False)
    ax = axes(ax, (5, 1.2 + 0.22 * len(wide)))
    for number, (name, values) in enumerate(wide.items()):
        ax.plot(values, np.arange(len(wide)), "o", color=line_style(number)["color"], label=literal(name, 30))
    ax.axhline(method_rows(table)["row"].nunique() - 0.5, color=GREY, linewidth=0.8)
    ax.grid(axis="y", alpha=0.3)
    label_rows(ax, wide.index, 24)
    ax.set(xlabel=_NAMES[metric])
    if wide.shape[1] > 1:
        legend(ax)
    return ax


def _table(result: Run, metric: str) -> pd.DataFrame:
    if metric not in _NAMES:
        raise InputError(f"There is no metric {metric!r}. Choose from {listing(_NAMES)}.")
    return result.table("sweep")
