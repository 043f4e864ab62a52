"""The figures of differential gene groups: their activity, their stability, and their genes against a reference."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from genekin.core.errors import InputError
from genekin.core.wording import cells_word
from genekin.knowledge.gene_lists import read_symbols
from genekin.plots.style import (
    Size,
    axes,
    draw_diagonal,
    label_columns,
    label_rows,
    legend_above,
    nothing_to_show,
    square_edges,
)
from genekin.runs.figure_settings import BLUE, ORANGE
from genekin.runs.run import Run

# How many groups the heat map has by default.
TOP_GROUPS = 20

# The colours of the heat map end at this log2 fold, up and down.
_STRONGEST_COLOUR = 2
# A share of 0 has no logarithm. This fold is already beyond the end of the colours.
_SMALLEST_DRAWN_FOLD = 1 / 8


def activity(result: Run, *, top: int = TOP_GROUPS, ax: Axes | None = None) -> Axes:
    """The first groups' shares of the activity in each label, against their mean over labels."""
    groups = result.table("groups").query("edges > 0").head(top)
    shares = result.table("activity").pivot(index="group", columns="label", values="share").loc[groups["group"]]
    folds = shares.div(shares.mean(axis=1), axis=0).clip(lower=_SMALLEST_DRAWN_FOLD)
    width_of_labels = 0.25 * len(shares.columns)
    ax = axes(ax, Size(width=4.6 + width_of_labels, height=1.8 + 0.22 * len(shares)))
    mesh = ax.pcolormesh(
        square_edges(len(shares.columns)),
        square_edges(len(shares)),
        np.log2(folds),
        cmap="RdBu_r",
        vmin=-_STRONGEST_COLOUR,
        vmax=_STRONGEST_COLOUR,
    )
    # The bar's width is a share of the heat map's, and so must shrink as that grows.
    bar_width = 0.12 / (1 + width_of_labels)
    ax.figure.colorbar(mesh, cax=ax.inset_axes((1.03, 0, bar_width, 1)), label="log2 fold against the mean")
    label_rows(ax, groups["group"] + " " + groups["name"], longest=40)
    label_columns(ax, shares.columns)
    return ax


def stability(result: Run, measure: str = "recall", *, ax: Axes | None = None) -> Axes:
    """The 'genes' found in shares of the cells, or their 'precision' or 'recall' against those of all cells."""
    table = result.table("stability")
    percent = 100 * table["share"]
    ax = axes(ax)
    ax.plot(percent, table[measure], ".", color=BLUE, alpha=0.4)
    ax.plot(table.groupby(percent)[measure].mean(), color=BLUE)
    ax.set(xlabel=f"Share of the {cells_word(result.assay)} (%)", xlim=(0, 100))
    if measure == "genes":
        ax.set(ylabel="Genes found", ylim=(0, None))
    else:
        ax.set(ylabel=measure.capitalize(), ylim=(0, 1.03))
    return ax


def roc(result: Run, reference: Any = None, *, ax: Axes | None = None) -> Axes:
    """The genes' scores against a reference list (by default the run's own), beside mean expression."""
    genes = result.table("genes")
    if reference is not None:
        in_reference = genes["gene"].isin(read_symbols(reference, result.info["input"]["species"], "the reference"))
    elif "reference" in genes:
        in_reference = genes["reference"]
    else:
        raise InputError("This run has no reference list. Give one: gk.pl.roc(result, genes).")
    ax = axes(ax, Size(width=4.2, height=4))
    if in_reference.all() or not in_reference.any():
        return nothing_to_show(ax, "The reference holds all of the genes, or none")
    _draw_roc(ax, genes["score"], in_reference, name="genekin", colour=BLUE)
    _draw_roc(ax, genes["mean"], in_reference, name="mean expression", colour=ORANGE)
    draw_diagonal(ax)
    ax.set(xlabel="False positive rate", ylabel="True positive rate", xlim=(0, 1), ylim=(0, 1))
    legend_above(ax, columns=1)
    return ax


def _draw_roc(ax: Axes, scores: pd.Series, in_reference: pd.Series, *, name: str, colour: str) -> None:
    """Draw one ROC curve, with a point for each distinct score from the highest down."""
    at_or_above = pd.crosstab(-scores, in_reference).cumsum()
    rates = at_or_above / at_or_above.iloc[-1]
    false_positive_rate = np.append(0, rates[False])
    true_positive_rate = np.append(0, rates[True])
    area = np.trapezoid(true_positive_rate, false_positive_rate)
    ax.plot(false_positive_rate, true_positive_rate, color=colour, label=f"{name} (AUC {area:.3f})")
