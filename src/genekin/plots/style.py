"""What all figures share."""

from matplotlib.axes import Axes
from matplotlib.colors import to_rgb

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
_DASHES = ("-", "--", ":", "-.")


def axes(ax: Axes | None, size: tuple[float, float] = (5, 3.8)) -> Axes:
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(figsize=size, layout="constrained")[1]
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


def pale(colour: str) -> tuple[float, ...]:
    return tuple(0.78 + 0.22 * channel for channel in to_rgb(colour))


def nothing_to_show(ax: Axes, reason: str) -> Axes:
    ax.text(0.5, 0.5, reason, ha="center", va="center", color=GREY, transform=ax.transAxes)
    ax.set_axis_off()
    return ax
