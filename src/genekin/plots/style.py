"""What all figures share: sizes, labels and legends."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgb
from matplotlib.figure import Figure

from genekin.runs.figure_settings import GREY

# A figure that is given this label lets the plot on it choose its size. Any other figure keeps the size that it has.
FIT = "fit to content"

# A pale colour is this much white, and the rest is the colour itself.
_WHITE_IN_PALE = 0.78
# The size of labels and keys, in points. On a screen that is a little over 10 pixels.
SMALL_TEXT = 8


class Size(NamedTuple):
    """The size of a figure, in inches."""

    width: float
    height: float


_DEFAULT_SIZE = Size(width=5, height=3.8)


def axes(ax: Axes | None, size: Size = _DEFAULT_SIZE) -> Axes:
    """Return the given Axes, or new ones on a figure of this size, without the top and right borders."""
    if ax is None:
        from matplotlib import pyplot

        _, ax = pyplot.subplots(figsize=size, layout="constrained")
    elif isinstance(ax.figure, Figure) and ax.figure.get_label() == FIT:
        ax.figure.set_size_inches(size)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def pale(colour: str) -> str:
    """The colour mixed with white, to fill a shape that has the colour as its outline."""
    red, green, blue = (_WHITE_IN_PALE + (1 - _WHITE_IN_PALE) * channel for channel in to_rgb(colour))
    return to_hex((red, green, blue))


def literal(text: object, longest: int = 48) -> str:
    """A label of at most `longest` characters, which matplotlib shows as it is written."""
    label = str(text)
    if len(label) > longest:
        label = label[: longest - 1] + "…"
    # A legend hides labels that begin with an underscore.
    if label.startswith("_"):
        label = " " + label
    # Text between dollar signs would be set as mathematics.
    return label.replace("$", r"\$")


def legend(ax: Axes, **options: Any) -> None:
    """Add a legend without a frame. The options are matplotlib's."""
    ax.legend(**({"frameon": False, "fontsize": SMALL_TEXT} | options))


def legend_above(ax: Axes, columns: int, **options: Any) -> None:
    """Add a legend above the top right corner, where it covers no data."""
    legend(ax, loc="lower right", bbox_to_anchor=(1, 1), ncols=columns, borderaxespad=0, **options)


def nothing_to_show(ax: Axes, reason: str) -> Axes:
    """Replace the plot by the reason why it is empty."""
    ax.text(0.5, 0.5, reason, ha="center", va="center", color=GREY, transform=ax.transAxes)
    ax.set_axis_off()
    return ax


def label_rows(ax: Axes, names: Iterable[object], longest: int = 18) -> None:
    """Name the rows 0, 1, ... from the top down."""
    labels = [literal(name, longest) for name in names]
    ax.set_yticks(range(len(labels)), labels, size=SMALL_TEXT)
    ax.set_ylim(len(labels) - 0.5, -0.5)


def label_columns(ax: Axes, names: Iterable[object]) -> None:
    """Name the columns 0, 1, ... from the left, at a slant so that long names fit."""
    labels = [literal(name, longest=18) for name in names]
    ax.set_xticks(range(len(labels)), labels, rotation=60, ha="right", size=SMALL_TEXT)


def square_edges(count: int) -> list[float]:
    """The edges of a heat map's squares along one axis, so that their centres are at 0, 1, ..."""
    return [position - 0.5 for position in range(count + 1)]


def draw_diagonal(ax: Axes, label: str | None = None) -> None:
    """Draw the dashed line on which x equals y."""
    ax.plot([0, 1], [0, 1], color=GREY, linestyle="--", linewidth=1, label=label)
