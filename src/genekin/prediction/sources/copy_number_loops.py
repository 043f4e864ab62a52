"""Sliding a window along a chromosome."""

import numpy as np

from genekin.core.jit import compiled


@compiled
def subtract_windows(values: np.ndarray, genes: np.ndarray, firsts: np.ndarray, slopes: np.ndarray, span: int) -> None:
    """From the row of each of `genes`, take its slope times the sum of the other rows in its window.

    The window of `genes[k]` is `genes[firsts[k]:firsts[k] + span]`. Its sum is a difference of two running totals, so
    the cost does not grow with the window.
    """
    width = values.shape[1]
    totals = np.zeros((len(genes) + 1, width), np.float32)
    for place in range(len(genes)):
        row = values[genes[place]]
        for column in range(width):
            totals[place + 1, column] = totals[place, column] + row[column]
    for place in range(len(genes)):
        row = values[genes[place]]
        before = totals[firsts[place]]
        through = totals[min(firsts[place] + span, len(genes))]
        for column in range(width):
            row[column] -= slopes[place] * (through[column] - before[column] - row[column])
