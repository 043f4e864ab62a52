"""The pieces that a page is made of."""

import io
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import matplotlib
import pandas as pd
from matplotlib.figure import Figure as Canvas

from genekin import plots
from genekin.plots.style import FIT
from genekin.runs.run import Run


@dataclass(frozen=True)
class Figure:
    name: str
    caption: str
    draw: Callable[..., Any]  # takes ax
    size: tuple[float, float] | None = (4, 3.2)  # None lets the plot choose
    # Left, bottom, right and top margins in inches. Measuring them would draw each figure twice.
    margins: tuple[float, float, float, float] = (0.65, 0.55, 0.15, 0.15)

    def svg(self) -> str:
        canvas, out = Canvas(figsize=self.size), io.StringIO()
        canvas.set_label("" if self.size else FIT)
        self.draw(ax=canvas.add_subplot())
        (width, height), (left, bottom, right, top) = (
            canvas.get_size_inches(),
            self.margins if self.size else (0.1, 0.1, 0.1, 0.5),
        )
        canvas.subplots_adjust(left / width, bottom / height, 1 - right / width, 1 - top / height)
        with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": self.name}):
            canvas.savefig(out, format="svg", dpi=150, metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
        return out.getvalue()[out.getvalue().index("<svg") :]


@dataclass(frozen=True)
class Table:
    name: str
    rows: pd.DataFrame
    total: int = 0  # of the rows in the file, where the page has only the first


@dataclass(frozen=True)
class Section:
    title: str
    text: str = ""
    tables: list[Table] = field(default_factory=list)
    figures: list[Figure] = field(default_factory=list)


def row_figure(name: str, caption: str, draw: Callable[..., Any], rows: int, label_width: float = 1.4) -> Figure:
    """A figure with a labelled row for each of some things."""
    return Figure(name, caption, draw, (2.6 + label_width, 1.3 + 0.22 * max(rows, 3)), (label_width, 0.55, 0.15, 0.3))


def curve_figures(run: Run) -> list[Figure]:
    return [
        Figure("precision_recall", "Precision and recall over thresholds.", partial(plots.precision_recall, run)),
        Figure("ru_mi", "Information missed, and wrongly added.", partial(plots.ru_mi, run)),
    ]
