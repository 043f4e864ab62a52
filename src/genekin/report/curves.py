"""What the browser needs to draw the curves of accuracy, which the pages of `predict` and `compare` both have."""

from typing import Any

from genekin.runs.figure_settings import CURVE_AXES, DASHES, PALETTE, curve_style
from genekin.runs.run import Run


def curve_settings(run: Run) -> dict[str, Any]:
    """The style of each series, and the titles of the axes."""
    styles = []
    for number, series in enumerate(run.table("curves")["series"].unique()):
        style = curve_style(run.command, str(series), number)
        styles.append(
            {
                "series": str(series),
                "label": style["label"],
                "colour": style["color"],
                "width": style["linewidth"],
                "dashes": style["linestyle"],
            }
        )
    # Beyond this many series the styles repeat, and a key could not tell them apart.
    return {"styles": styles, "axis_titles": CURVE_AXES, "most_named": len(PALETTE) * len(DASHES)}
