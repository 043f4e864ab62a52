"""Where the programs of a `programs` run are active, and which genes lead them."""

import math
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.patheffects import withStroke

from genekin.core.errors import InputError, listing
from genekin.plots.style import (
    Size,
    axes,
    label_rows,
    legend,
    literal,
    nothing_to_show,
    square_edges,
)
from genekin.runs import programs as tables
from genekin.runs.cell_type_names import name_places
from genekin.runs.figure_settings import (
    BLUE,
    CELL_COLOURS,
    CELL_QUANTILES,
    GREY,
    HEAT_COLOURS,
    HIGHEST_HEAT,
    INK,
    TOP_GENES,
)
from genekin.runs.run import Run

# A program's id and name are cut to this many characters.
LONGEST_NAME = 44
NO_PROGRAM = "This run found no program."

# Of more columns than this, only evenly spaced ones are named.
_NAMED_COLUMNS = 80
# The side of a heat map's square, in inches.
_SQUARE = 0.19
# The area that all cells' dots cover together, and the largest dot, in square points.
_ALL_DOTS = 25_000
_LARGEST_DOT = 25


def program_activity(
    result: Run,
    by: Literal["cell type", "donor", "label"] | None = None,
    *,
    programs: Sequence[str] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """A heat map of the programs' mean scores by cell type, donor, or label of `groupby`.

    By default it is by the first of these that the run has. A dot marks each donor in whom a program holds.
    `programs` chooses the rows and their order, by id or name.
    """
    activity = result.table("activity")
    if result.table("programs").empty:
        return nothing_to_show(axes(ax), NO_PROGRAM)
    kinds = activity["kind"].unique().tolist()
    if not kinds:
        return nothing_to_show(axes(ax), "The input names no cell types, donors or labels.")
    kind = by or kinds[0]
    if kind not in kinds:
        raise InputError(f"This run has no scores by {kind}. It has them by: {listing(kinds)}.")
    activity = activity[activity["kind"] == kind]
    chosen = [programs] if isinstance(programs, str) else programs or result.table("programs")["program"]
    rows = [tables.program_row(result, program) for program in chosen]
    labels = activity["label"].unique()

    def matrix(column: str) -> np.ndarray:
        table = activity.pivot(index="program", columns="label", values=column)
        return table.loc[[row["program"] for row in rows], labels].to_numpy(float)

    width = 4.6 + _SQUARE * np.clip(len(labels), 8, _NAMED_COLUMNS)
    ax = axes(ax, Size(width=width, height=2.4 + _SQUARE * len(rows)))
    scores = matrix("score")
    limit = min(np.abs(scores).max(), HIGHEST_HEAT)
    colours = LinearSegmentedColormap.from_list("heat", HEAT_COLOURS)
    edges = (square_edges(len(labels)), square_edges(len(rows)))
    mesh = ax.pcolormesh(*edges, scores, cmap=colours, vmin=-limit, vmax=limit)
    _colour_key(ax, mesh, "Mean score (SD)")
    label_rows(ax, map(program_title, rows), longest=LONGEST_NAME)
    step = math.ceil(len(labels) / _NAMED_COLUMNS)
    names = [literal(label, longest=24) for label in labels[::step]]
    ax.set_xticks(range(0, len(labels), step), names, rotation=90, size=8)
    column = literal(activity["column"].iloc[0], longest=30)
    ax.set_xlabel(column if step == 1 else f"{column} (1 in {step} of the {len(labels):,} is named)")
    ax.set_title(f"Programs by {column}", size=10, pad=20 if kind == "donor" else 6)
    if kind == "donor":
        held_rows, held_columns = np.nonzero(matrix("holds"))
        dot: dict[str, Any] = {"color": INK, "markersize": 4 / math.sqrt(step), "mec": "white", "mew": 0.4}
        ax.plot(held_columns, held_rows, "o", label="holds in this donor", **dot)
        legend(ax, loc="lower center", bbox_to_anchor=(0.5, 1), borderaxespad=0)
    return ax


def program_genes(result: Run, program: str = "P1", *, top: int = TOP_GENES, ax: Axes | None = None) -> Axes:
    """A program's leading genes with their weights. The run may also be one of `predict`."""
    if result.table("programs").empty:
        return nothing_to_show(axes(ax), NO_PROGRAM)
    row = tables.program_row(result, program)
    genes = tables.program_genes(result)
    genes = genes[genes["program"] == row["program"]].head(top)
    ax = axes(ax, Size(width=4.8, height=1.3 + 0.2 * max(len(genes), 3)))
    is_member = genes["member"].to_numpy(bool)
    for chosen, colour, label in ((is_member, BLUE, "member"), (~is_member, GREY, "not a member")):
        if chosen.any():
            ax.barh(np.flatnonzero(chosen), genes["weight"][chosen], color=colour, label=label)
    label_rows(ax, genes["gene"])
    ax.set_xlabel("Weight in the program")
    set_program_title(ax, row)
    if not is_member.all():
        legend(ax, loc="upper left", bbox_to_anchor=(1, 1))
    return ax


def program_umap(result: Run, program: str = "P1", *, cell_types: bool = True, ax: Axes | None = None) -> Axes:
    """A program's scores on the input's own UMAP, or else its t-SNE. `cell_types` writes their names on it.

    A run keeps at most 10,000 cells for this, among which rare cell types have more than their share.
    """
    if result.table("programs").empty:
        return nothing_to_show(axes(ax), NO_PROGRAM)
    row = tables.program_row(result, program)
    if "embedding" not in result.details:
        raise InputError(
            "This run has no UMAP: its input had none, or several inputs were pooled. Give one input that has a UMAP, "
            "or call result.annotate(adata) and draw with scanpy."
        )
    # The highest cells are drawn last, and so lie on top.
    cells = result.details["embedding"].sort_values(row["program"], kind="stable")
    scores = cells[row["program"]]
    ax = axes(ax, Size(width=5.4, height=4.6))
    low, high = scores.quantile(list(CELL_QUANTILES))
    colours = LinearSegmentedColormap.from_list("cells", CELL_COLOURS)
    area = min(_ALL_DOTS / len(cells), _LARGEST_DOT)
    dots = ax.scatter(cells["x"], cells["y"], area, scores, cmap=colours, vmin=low, vmax=high, lw=0, rasterized=True)
    _colour_key(ax, dots, "Score (SD)")
    if cell_types:
        halo = [withStroke(linewidth=2, foreground="white")]
        for name, x, y in name_places(cells).itertuples(index=False):
            ax.text(x, y, literal(name), size=8, ha="center", va="center", path_effects=halo)
    kind = cells["embedding"].iloc[0]
    ax.set(xlabel=f"{kind} 1", ylabel=f"{kind} 2", xticks=[], yticks=[])
    ax.margins(0.04)
    set_program_title(ax, row)
    return ax


def program_title(row: pd.Series) -> str:
    """A program's id and name."""
    return f"{row['program']} {row['name']}"


def set_program_title(ax: Axes, row: pd.Series) -> None:
    ax.set_title(literal(program_title(row), LONGEST_NAME), size=10)


def _colour_key(ax: Axes, coloured: ScalarMappable, title: str) -> None:
    key = ax.figure.colorbar(coloured, ax=ax, extend="both", fraction=0.05, aspect=15, pad=0.03)
    key.set_label(title, size=9)
    key.ax.tick_params(labelsize=8)
