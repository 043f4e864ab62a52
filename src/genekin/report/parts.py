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
from genekin.plots.style import FIT, Size
from genekin.runs.run import Run

# A plot whose data is already given, so that it takes only `ax`.
Draw = Callable[..., Any]

_USUAL_SIZE = Size(width=4, height=3.2)
# Without these, the same run gives the same page byte for byte.
_NO_METADATA = {"Date": None, "Creator": None, "Format": None, "Type": None}


@dataclass(frozen=True, kw_only=True)
class Margins:
    """The room around a plot for its labels, in inches. Having matplotlib measure it would draw each figure twice."""

    left: float = 0.65
    bottom: float = 0.55
    right: float = 0.15
    top: float = 0.15


@dataclass(frozen=True, kw_only=True)
class Figure:
    """A plot on the page. Its name is that of the file that a reader saves."""

    name: str
    draw: Draw
    caption: str = ""
    size: Size | None = _USUAL_SIZE  # None lets the plot choose
    margins: Margins = Margins()

    def svg(self) -> str:
        """Draw the figure, as an SVG element to put in HTML."""
        canvas = Canvas(figsize=self.size)
        if self.size is None:
            canvas.set_label(FIT)
        self.draw(ax=canvas.add_subplot())
        width, height = canvas.get_size_inches()
        canvas.subplots_adjust(
            left=self.margins.left / width,
            bottom=self.margins.bottom / height,
            right=1 - self.margins.right / width,
            top=1 - self.margins.top / height,
        )
        file = io.StringIO()
        # Text stays text, and the salt keeps the ids inside one figure apart from those of the others on the page.
        with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": self.name}):
            canvas.savefig(file, format="svg", dpi=150, metadata=_NO_METADATA)
        document = file.getvalue()
        return document[document.index("<svg") :]


@dataclass(frozen=True)
class Table:
    """A table on the page. Its name is that of its file in the run."""

    name: str
    rows: pd.DataFrame
    rows_in_file: int = 0  # given where the page has only the first of them


@dataclass(frozen=True, kw_only=True)
class Section:
    """A titled part of the page: its text, then its tables, then its figures."""

    title: str
    text: str = ""
    tables: list[Table] = field(default_factory=list)
    figures: list[Figure] = field(default_factory=list)
    drawing: str = ""  # the name of a function in the views' DRAWINGS, for figures that the browser draws


@dataclass(frozen=True, kw_only=True)
class Page:
    """All that is particular to one command's page. The function `page` of report/COMMAND.py returns it."""

    title: str
    sections: list[Section]
    methods: list[str]  # the command's own sentences of the methods paragraph
    # What the script assets/views/COMMAND.js needs for its views of a gene or a term: the run's tables that no
    # section shows, tables that are made for the page, and any other values.
    view_tables: list[str] = field(default_factory=list)
    made_tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    view_settings: dict[str, Any] = field(default_factory=dict)
    scripts: list[str] = field(default_factory=list)  # those in assets/ that the views use, beyond every page's


def row_figure(*, name: str, draw: Draw, rows: int, caption: str = "") -> Figure:
    """A figure with labelled rows, which is as high as they need."""
    return Figure(
        name=name,
        caption=caption,
        draw=draw,
        size=Size(width=4, height=1.3 + 0.22 * max(rows, 3)),
        margins=Margins(left=1.4, top=0.3),
    )


def curve_figures(run: Run) -> list[Figure]:
    """The two curves of accuracy over thresholds."""
    return [
        Figure(
            name="precision_recall",
            caption="Precision and recall over thresholds.",
            draw=partial(plots.precision_recall, run),
        ),
        Figure(name="ru_mi", caption="Information missed, and wrongly added.", draw=partial(plots.ru_mi, run)),
    ]
