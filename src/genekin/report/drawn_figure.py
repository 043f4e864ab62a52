"""A figure that matplotlib draws for the page. Pages whose figures the browser draws do not import this."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import matplotlib
from matplotlib.figure import Figure as Canvas

from genekin.plots.style import FIT, Size

# A plot whose data is already given, so that it takes only `ax`.
Draw = Callable[..., Any]

_USUAL_SIZE = Size(width=4, height=3.2)
# Without these, the same run gives the same page byte for byte.
_NO_METADATA = {"Date": None, "Creator": None, "Format": None, "Type": None}


@dataclass(frozen=True, kw_only=True)
class Margins:
    """The room around a plot for its labels, in inches.

    Having matplotlib measure it would draw each figure twice. The browser adds room for any label that needs more.
    """

    left: float = 0.65
    bottom: float = 0.55
    right: float = 0.15
    top: float = 0.15


@dataclass(frozen=True, kw_only=True)
class Figure:
    """A plot on the page. Its name is that of the file that a reader saves."""

    name: str
    title: str  # the browser writes it above the plot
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


def row_figure(*, name: str, title: str, draw: Draw, rows: int, caption: str = "") -> Figure:
    """A figure with labelled rows, which is as high as they need."""
    return Figure(
        name=name,
        title=title,
        caption=caption,
        draw=draw,
        size=Size(width=4, height=1.3 + 0.22 * max(rows, 3)),
        margins=Margins(left=1.4, top=0.3),
    )
