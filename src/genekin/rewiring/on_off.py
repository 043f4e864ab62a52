"""Genes that are simply on under one label and off under another. Those have no partners to change."""

import numpy as np

# A gene is off where under this share of the cells detect it. It is on where this share do, and where its detection
# and its mean level are higher by the two factors below.
_MOST_DETECTED_WHEN_OFF = 0.05
_LEAST_DETECTED_WHEN_ON = 0.1
_DETECTION_FOLD = 3
_LEVEL_FOLD = 4
# Among thousands of genes in few cells, some look so by chance. The shares must differ by this many standard errors.
_STANDARD_ERRORS = 5


def is_on_and_off(detected: np.ndarray, levels: np.ndarray, cells: float) -> np.ndarray:
    """Judge each gene by labels x genes: the share of cells that detect it, and its mean linear level.

    `cells` is the number, half on each side, that the shares are worth.
    """
    lowest = np.fmin.reduce(detected)
    is_off_somewhere = lowest < _MOST_DETECTED_WHEN_OFF
    highest = np.fmax.reduce(detected)
    # On this scale, the difference of two shares has the variance 1 / cells.
    angle = np.arcsin(np.sqrt(np.minimum(highest, 1))) - np.arcsin(np.sqrt(np.minimum(lowest, 1)))
    is_beyond_chance = angle * np.sqrt(cells) >= _STANDARD_ERRORS
    is_on_somewhere = highest >= np.maximum(_LEAST_DETECTED_WHEN_ON, _DETECTION_FOLD * lowest)
    # Detection falls with depth, and the mean share of a cell's molecules does not.
    level_differs = np.fmax.reduce(levels) >= _LEVEL_FOLD * np.fmin.reduce(levels)
    return is_off_somewhere & is_on_somewhere & level_differs & is_beyond_chance
