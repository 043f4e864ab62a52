"""What all figures share."""

from collections.abc import Iterable

from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgb
from matplotlib.figure import Figure

# Okabe and Ito's palette, which stays distinct under colour blindness.
BLUE, ORANGE, GREEN, PINK, SKY, RED, YELLOW = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#CC79A7",
    "#56B4E9",
    "#D55E00",
    "#F0E442",
)
GREY, LIGHT, INK = "#8A8F98", "#E4E7EB", "#1F2933"
PALETTE = (BLUE, ORANGE, GREEN, PINK, SKY, RED, INK)
FIT = "fit to content"
_DASHES = ("-", "--", ":", "-.")


def axes(ax: Axes | None, size: tuple[float, float] = (5, 3.8)) -> Axes:
    """The given Axes, or new ones of this size. A figure labelled FIT takes the size too."""
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(figsize=size, layout="constrained")[1]
    elif isinstance(ax.figure, Figure) and ax.figure.get_label() == FIT:
        ax.figure.set_size_inches(size)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def line_style(number: int) -> dict:
    """Colours first, then dashes, so that many series stay apart."""
    return {
        "color": PALETTE[number % len(PALETTE)],
        "linestyle": _DASHES[number // len(PALETTE) % len(_DASHES)],
    }


def literal(text: object, longest: int = 48) -> str:
    """A label that matplotlib shows as it is: not as mathematics, and not hidden for a leading underscore."""
    text = str(text)
    text = text if len(text) <= longest else text[: longest - 1] + "…"
    return " " * text.startswith("_") + text.replace("$", r"\$")


def legend(ax: Axes, **options: object) -> None:
    count = len(ax.get_legend_handles_labels()[1])
    defaults: dict = {"frameon": False, "fontsize": 8 if count < 9 else 6.5, "ncols": 1 + count // 10}
    ax.legend(**defaults | options)


def pale(colour: str) -> str:
    red, green, blue = (0.78 + 0.22 * channel for channel in to_rgb(colour))
    return to_hex((red, green, blue))


def nothing_to_show(ax: Axes, reason: str) -> Axes:
    ax.text(0.5, 0.5, reason, ha="center", va="center", color=GREY, transform=ax.transAxes)
    ax.set_axis_off()
    return ax


def label_rows(ax: Axes, names: Iterable[object], longest: int = 18) -> None:
    """Name the rows 0, 1, ... from the top down."""
    labels = [literal(name, longest) for name in names]
    ax.set_yticks(range(len(labels)), labels, size=8)
    ax.set_ylim(len(labels) - 0.5, -0.5)
