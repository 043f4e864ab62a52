"""What a figure has in common whether matplotlib or the report's page draws it.

These are not in `plots`, since importing that package imports matplotlib, which some pages can do without.
"""

from typing import Any

from genekin.runs.predictions import INFERRED, KNOWN, KNOWN_OTHERWISE, NEW, NOT_KNOWN

# Okabe and Ito's palette, which stays distinct under colour blindness.
BLUE = "#0072B2"
ORANGE = "#E69F00"
GREEN = "#009E73"
PINK = "#CC79A7"
SKY = "#56B4E9"
RED = "#D55E00"
YELLOW = "#F0E442"
# Neutral colours, for baselines, backgrounds and text.
GREY = "#8A8F98"
LIGHT = "#E4E7EB"
INK = "#1F2933"
PALETTE = (BLUE, ORANGE, GREEN, PINK, SKY, RED, INK)
DASHES = ("-", "--", ":", "-.")

STATUS_COLOURS = {KNOWN: BLUE, KNOWN_OTHERWISE: BLUE, INFERRED: GREEN, NEW: ORANGE, NOT_KNOWN: ORANGE}

CURVE_AXES = {
    "recall": "Recall",
    "precision": "Precision",
    "ru": "Remaining uncertainty",
    "mi": "Misinformation",
}
# The model's three lines are heavy and the baselines grey. The reference often lies on the model, so it is dashed.
_METHOD_STYLES: dict[str, dict[str, Any]] = {
    "model": {"color": BLUE, "linewidth": 2.4, "linestyle": "-"},
    "model_expression_only": {"color": GREEN, "linewidth": 1.8, "linestyle": "-", "label": "model, expression alone"},
    "model_reference_only": {"color": ORANGE, "linewidth": 1.5, "linestyle": "--", "label": "model, reference alone"},
    "vote": {"color": PINK},
    "term_frequency": {"color": INK, "linewidth": 1, "linestyle": ":"},
    "expression_level": {"color": GREY, "linewidth": 1, "linestyle": "--"},
    "shuffled": {"color": GREY, "linewidth": 1, "linestyle": "-"},
}

# How many enriched sets, genes of a program and tests of programs are drawn by default.
TOP_SETS = 20
TOP_GENES = 20
TOP_DIFFERENCES = 20
# More names than this do not fit around the ring of a protein network.
MOST_RING_GENES = 40

# Colours at even steps: of a heat map from low through zero to high, and of cells from low to high.
HEAT_COLOURS = ("#2166AC", "#92C5DE", "#F7F7F7", "#F4A582", "#B2182B")
CELL_COLOURS = ("#DDE1E6", "#FDBB84", "#E34A33", "#7F0000")
# A heat map's colours end at this many standard deviations at most, since a rare cell type can lie ten away.
HIGHEST_HEAT = 3
# The cells' colours run between these quantiles, so that a few extreme cells do not make all the others pale.
CELL_QUANTILES = (0.05, 0.998)
# An effect's interval reaches this many standard errors to either side.
INTERVAL_ERRORS = 2
# A label's dots are spread over this share of its column.
DOTS_WIDTH = 0.4


def series_colour(number: int) -> str:
    """The colour of the series with this number. Colours repeat once the palette is used up."""
    return PALETTE[number % len(PALETTE)]


def line_style(number: int) -> dict[str, Any]:
    """The colour and dashes of a series. The dashes change each time that the colours repeat."""
    round_of_colours = number // len(PALETTE)
    return {"color": series_colour(number), "linestyle": DASHES[round_of_colours % len(DASHES)]}


def curve_style(command: str, series: str, number: int) -> dict[str, Any]:
    """The label, colour, width and dashes of a curve of accuracy: a method's in `predict`, or else a group's."""
    style = {"label": series, "linewidth": 1.4, **line_style(number)}
    if command == "predict":
        style |= _METHOD_STYLES.get(series, {})
    return style
