"""The pieces that a page is made of."""

import io
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import matplotlib
import pandas as pd
from matplotlib.figure import Figure as Canvas


@dataclass(frozen=True)
class Figure:
    name: str
    caption: str
    draw: Callable[..., Any]  # takes ax
    size: tuple[float, float] = (4.6, 3.5)
    # Left, bottom, right and top margins in inches. Measuring them would draw each figure twice.
    margins: tuple[float, float, float, float] = (0.65, 0.55, 0.15, 0.15)

    def svg(self) -> str:
        (width, height), (left, bottom, right, top) = self.size, self.margins
        canvas, out = Canvas(figsize=self.size), io.StringIO()
        box = (left / width, bottom / height, 1 - (left + right) / width, 1 - (bottom + top) / height)
        self.draw(ax=canvas.add_axes(box))
        with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": self.name}):
            canvas.savefig(out, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
        return out.getvalue()[out.getvalue().index("<svg") :]


@dataclass(frozen=True)
class Table:
    name: str
    caption: str
    rows: pd.DataFrame


@dataclass(frozen=True)
class Section:
    title: str
    text: str = ""
    tables: list[Table] = field(default_factory=list)
    figures: list[Figure] = field(default_factory=list)
