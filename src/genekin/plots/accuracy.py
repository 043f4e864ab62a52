"""Curves of accuracy over thresholds."""

from matplotlib.axes import Axes

from genekin.plots.style import axes, draw_diagonal, legend_above, literal
from genekin.runs.figure_settings import BLUE, CURVE_AXES, curve_style
from genekin.runs.run import Run


def precision_recall(result: Run, *, ax: Axes | None = None) -> Axes:
    """Precision against recall, for each method of a `predict` run or each group of a `compare` run."""
    return _curves(result, axes(ax), x="recall", y="precision")


def ru_mi(result: Run, *, ax: Axes | None = None) -> Axes:
    """Misinformation against remaining uncertainty. Nearer the origin is better."""
    return _curves(result, axes(ax), x="ru", y="mi")


def calibration(result: Run, *, ax: Axes | None = None) -> Axes:
    """How often held-out pairs are true, against the probability that the model gave them."""
    bands = result.table("calibration")
    ax = axes(ax)
    draw_diagonal(ax, label="perfect")
    ax.plot(bands["predicted"], bands["observed"], "o-", color=BLUE, label="model")
    ax.set(xlabel="Predicted probability", ylabel="Share that is true", xlim=(0, 1), ylim=(0, 1))
    legend_above(ax, columns=2)
    return ax


def _curves(result: Run, ax: Axes, *, x: str, y: str) -> Axes:
    """Draw one column of the run's curves against another, with a line for each series."""
    series = list(result.table("curves").groupby("series", sort=False, observed=True))
    for number, (name, curve) in enumerate(series):
        style = curve_style(result.command, str(name), number)
        # The first series matters most, so it is drawn over the others. Broken lines hide nothing, and lie on top.
        layer = 2 + len(series) - number
        if style["linestyle"] != "-":
            layer += len(series)
        style |= {"label": literal(style["label"]), "zorder": layer}
        ax.plot(curve[x], curve[y], **style)
    ax.set(xlabel=CURVE_AXES[x], ylabel=CURVE_AXES[y], xlim=(0, 1), ylim=(0, 1.02))
    # Between them, the curves may cross every corner.
    legend_above(ax, columns=2)
    return ax
