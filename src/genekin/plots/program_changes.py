"""How the programs of a `programs` run change with a label or a trait."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from genekin.core.errors import InputError, listing
from genekin.core.stats import FDR
from genekin.plots.gene_programs import LONGEST_NAME, NO_PROGRAM, program_title, set_program_title
from genekin.plots.style import (
    Size,
    axes,
    label_columns,
    label_rows,
    legend,
    literal,
    nothing_to_show,
)
from genekin.runs import programs as tables
from genekin.runs.figure_settings import BLUE, DOTS_WIDTH, GREY, INTERVAL_ERRORS, TOP_DIFFERENCES
from genekin.runs.run import Run

_NOT_TESTED = "Nothing could be tested."
# Up to this many labels fit under the axis without a slant, if none has more characters than this.
_UPRIGHT_LABELS = 3
_UPRIGHT_CHARACTERS = 12


def program_differences(result: Run, *, top: int = TOP_DIFFERENCES, ax: Axes | None = None) -> Axes:
    """The first rows of `differences`: each effect, with two standard errors to either side."""
    table = result.table("differences")
    rows = table.head(top)
    ax = axes(ax, Size(width=8, height=1.6 + 0.22 * max(len(rows), 3)))
    if rows.empty:
        return nothing_to_show(ax, _NOT_TESTED)
    ax.axvline(0, color=GREY, linewidth=0.8)
    is_found = (rows["q"] <= FDR).to_numpy()
    others = tables.undiscovered_words(result)
    for chosen, colour, label in ((is_found, BLUE, f"q ≤ {FDR:g}"), (~is_found, GREY, others)):
        if chosen.any():
            reach = INTERVAL_ERRORS * rows["standard_error"][chosen].fillna(0)
            places = np.flatnonzero(chosen)
            ax.errorbar(rows["effect"][chosen], places, xerr=reach, fmt="o", markersize=4, color=colour, label=label)
    names = [program_title(row) for _, row in rows.iterrows()]
    if table["group"].nunique() > 1:
        names = [f"{group[:16]}: {name}" for group, name in zip(rows["group"], names, strict=True)]
    label_rows(ax, names, longest=LONGEST_NAME)
    ax.set_xlabel(f"{literal(tables.effect_title(result), longest=64)}\n± {INTERVAL_ERRORS} standard errors", size=9)
    title = f"Programs by {literal(result.option('groupby'), longest=24)}"
    ax.set_title(
        title if len(rows) == len(table) else f"{title} (first {len(rows)} of {len(table):,})", size=10, pad=20
    )
    legend(ax, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, borderaxespad=0)
    return ax


def program_by_donor(result: Run, program: str = "P1", *, cell_type: str | None = None, ax: Axes | None = None) -> Axes:
    """A program's tested mean scores, with a dot for each donor and label, or against the trait.

    Lines join one donor's dots. Without `cell_type`, each score is taken from the mean of its cell type, and a donor's
    types are averaged.
    """
    if result.table("programs").empty:
        return nothing_to_show(axes(ax), NO_PROGRAM)
    row = tables.program_row(result, program)
    if "units" not in result.details:
        raise InputError("This run tested nothing. Run programs with --groupby.")
    if result.details["units"].empty:
        return nothing_to_show(axes(ax), _NOT_TESTED)
    means, score_title = _means_and_title(result, cell_type)
    means = means[means["program"] == row["program"]]
    if tables.tested_trait(result):
        ax = axes(ax)
        ax.plot(means["trait"], means["score"], "o", color=BLUE, markersize=4, alpha=0.7)
    else:
        ax = axes(ax, Size(width=max(4.6, 1.2 + 0.25 * means["group"].nunique()), height=4.2))
        _draw_by_label(ax, means)
    ax.set(xlabel=literal(result.option("groupby")), ylabel=literal(score_title, longest=36))
    set_program_title(ax, row)
    return ax


def _means_and_title(result: Run, cell_type: str | None) -> tuple[pd.DataFrame, str]:
    if cell_type is None:
        return tables.replicate_means(result), tables.replicate_score_title(result)
    units = result.table("units")
    if cell_type not in set(units["cell_type"]):
        tested = listing(filter(None, units["cell_type"].unique())) or "none"
        raise InputError(f"No cell type {cell_type!r} was tested. Those that were: {tested}.")
    return units[units["cell_type"] == cell_type], f"Score (SD) in {cell_type}"


def _draw_by_label(ax: Axes, means: pd.DataFrame) -> None:
    columns, labels = pd.factorize(means["group"], sort=True)
    by_label = means.groupby(columns)["score"]
    offsets = DOTS_WIDTH * ((by_label.cumcount() + 0.5) / by_label.transform("size") - 0.5)
    means = means.assign(x=columns + offsets).sort_values("x")
    for _, own in means.groupby("donor"):
        # Samples that name no donor share a blank one, and are no pairs.
        if len(own) > 1 and own["group"].is_unique:
            ax.plot(own["x"], own["score"], color=GREY, linewidth=0.6, alpha=0.6)
    ax.plot(means["x"], means["score"], "o", color=BLUE, markersize=4, alpha=0.8)
    if len(labels) <= _UPRIGHT_LABELS and labels.str.len().max() <= _UPRIGHT_CHARACTERS:
        ax.set_xticks(range(len(labels)), map(literal, labels))
    else:
        label_columns(ax, labels)
    ax.set_xlim(-0.5, len(labels) - 0.5)
