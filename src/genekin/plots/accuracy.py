"""Curves of accuracy over thresholds."""

from matplotlib.axes import Axes

from genekin.plots.style import BLUE, GREY, axes, legend, line_style, literal
from genekin.runs.run import Run


def precision_recall(result: Run, *, ax: Axes | None = None) -> Axes:
    """Precision against recall, for each method of a `predict` run or each group of a `compare` run."""
    return _curves(result, axes(ax), ("recall", "Recall"), ("precision", "Precision"), "upper right")


def ru_mi(result: Run, *, ax: Axes | None = None) -> Axes:
    """Misinformation against remaining uncertainty. Nearer the origin is better."""
    return _curves(result, axes(ax), ("ru", "Remaining uncertainty"), ("mi", "Misinformation"), "upper right")


def _curves(result: Run, ax: Axes, x: tuple[str, str], y: tuple[str, str], corner: str) -> Axes:
    series = list(result.table("curves").groupby("series", sort=False, observed=True))
    for number, (name, curve) in enumerate(series):
        ax.plot(
            curve[x[0]],
            curve[y[0]],
            label=literal(name),
            linewidth=1.4,
            zorder=2 + len(series) - number,
            **line_style(number),
        )
    ax.set(xlabel=x[1], ylabel=y[1], xlim=(0, 1), ylim=(0, 1.02))
    legend(ax, loc=corner)
    return ax


def calibration(result: Run, *, ax: Axes | None = None) -> Axes:
    """How often held-out pairs are true, against the probability that the model gave them."""
    ax, bands = axes(ax), result.table("calibration")
    ax.plot([0, 1], [0, 1], color=GREY, linestyle="--", linewidth=1, label="perfect")
    ax.plot(bands["predicted"], bands["observed"], "o-", color=BLUE, label="model")
    ax.set(xlabel="Predicted probability", ylabel="Share that is true", xlim=(0, 1), ylim=(0, 1))
    legend(ax, loc="upper left")
    return ax
