"""The mix of cell types or states under each label."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from genekin.core.errors import InputError, listing
from genekin.core.stats import FDR
from genekin.core.wording import cells_word
from genekin.plots.style import SMALL_TEXT, Size, axes, label_rows, legend_above, literal, nothing_to_show
from genekin.runs.figure_settings import BLUE, GREY, INK, LIGHT, ORANGE
from genekin.runs.run import Run

# A label's dots lie this far above or below the middle of their row.
_OFFSET = 0.2
# The axis is on a square-root scale, which keeps rare types apart. These are its ticks, in per cent.
_TICKS = np.array([0, 1, 5, 10, 20, 40, 60, 80, 100])


def composition(result: Run, group: str | None = None, *, most: int = 40, ax: Axes | None = None) -> Axes:
    """Each cell type's or state's share under each label: a dot for each donor, a bar at their mean, and the q.

    Where each of many labels stands against the rest, the `most` clearest changes of any label are drawn, or those of
    the label `group`.
    """
    tests = result.tables.get("composition")
    if tests is None or tests.empty:
        return nothing_to_show(axes(ax), "The mix was not compared")
    tests = tests.astype({"cell_type": str, "group": str, "versus": str})
    if group is not None:
        if group not in set(tests["group"]):
            raise InputError(f"The mix was not tested for {group!r}. Choose from {listing(tests['group'].unique())}.")
        tests = tests[tests["group"] == group]
    shown = tests.head(most).sort_values("effect", ascending=False, kind="stable", ignore_index=True)
    by_donor = result.table("composition_by_donor").astype({"cell_type": str, "contrast": str, "group": str})
    rows = shown[["cell_type", "group"]].rename(columns={"group": "contrast"}).reset_index(names="row")
    dots = rows.merge(by_donor, on=["cell_type", "contrast"])
    in_group = dots["group"] == dots["contrast"]

    ax = axes(ax, Size(width=7.5, height=1.3 + 0.27 * max(len(shown), 4)))
    for row in range(0, len(shown), 2):
        ax.axhspan(row - 0.5, row + 0.5, color=LIGHT, alpha=0.45, linewidth=0)
    if tests["group"].nunique() == 1:
        first_name = shown["group"].iloc[0]
        row_names = shown["cell_type"].tolist()
    else:
        first_name = "the row's label"
        row_names = [f"{row.group[:14]} · {row.cell_type}" for row in shown.itertuples()]
    _draw_side(ax, dots[in_group], shown["share_group"], -_OFFSET, BLUE, first_name)
    _draw_side(ax, dots[~in_group], shown["share_versus"], _OFFSET, ORANGE, shown["versus"].iloc[0])
    _mark_q(ax, shown["q"])

    label_rows(ax, row_names, longest=38)
    widest = np.sqrt(dots["share"].max())
    ticks = _TICKS[np.sqrt(_TICKS / 100) <= widest]
    ax.set_xticks(np.sqrt(ticks / 100), [f"{tick}%" for tick in ticks], size=8)
    axis_label = f"Share of {cells_word(result.assay)} (square-root scale)"
    if len(shown) < len(tests):
        axis_label += f"; {len(shown)} of {len(tests):,} tests"
    ax.set_xlabel(axis_label, size=9)
    ax.set_xlim(-0.02 * widest, 1.03 * widest)
    legend_above(ax, columns=2)
    return ax


def _draw_side(ax: Axes, dots: pd.DataFrame, means: pd.Series, offset: float, colour: str, name: str) -> None:
    """Draw one label's donors and their means, this far from the middle of each row."""
    ax.scatter(
        np.sqrt(dots["share"]),
        dots["row"] + offset,
        s=14,
        color=colour,
        alpha=0.7,
        linewidths=0,
        label=literal(name, 24),
    )
    heights = np.arange(len(means)) + offset
    ax.vlines(np.sqrt(means), heights - _OFFSET, heights + _OFFSET, color=INK, linewidth=1.2)


def _mark_q(ax: Axes, q_values: pd.Series) -> None:
    """Write each row's q to the right of it, in bold where it is significant."""
    for row, q in q_values.dropna().items():
        is_clear = q <= FDR
        ax.text(
            1.01,
            row,
            f"q = {q:.2g}",
            transform=ax.get_yaxis_transform(),
            va="center",
            size=SMALL_TEXT,
            color=INK if is_clear else GREY,
            weight="bold" if is_clear else "normal",
        )
