"""A fold's held-out scores, kept in half the memory until every fold has been counted."""

from collections.abc import Iterator

import numpy as np

from genekin.core.lanes import LANES
from genekin.prediction.model.scorer import Panel

# Some genes' scores by each method.
Scores = dict[str, Panel]

_STEPS = np.iinfo(np.int16).max


class HeldScores:
    """Each gene's scores as 16-bit steps of its largest, which is far finer than the calibration's grid.

    They lie in one array, which the system can hand out in large pages.
    """

    def __init__(self, methods: list[str], panel_count: int, term_count: int) -> None:
        self._methods = methods
        self._steps = np.empty((panel_count, len(methods), term_count, LANES), np.int16)
        self._sizes = np.empty((panel_count, len(methods), LANES), np.float32)
        self._genes: list[np.ndarray] = []

    def append(self, scores: Scores) -> None:
        number = len(self._genes)
        self._genes.append(scores[self._methods[0]].genes)
        for place, method in enumerate(self._methods):
            values = scores[method].scores
            sizes = np.maximum(np.maximum(values.max(axis=0), -values.min(axis=0)), np.float32(1e-20)) / _STEPS
            self._steps[number, place] = np.rint(values / sizes)
            self._sizes[number, place] = sizes

    def __len__(self) -> int:
        return len(self._genes)

    def __iter__(self) -> Iterator[Scores]:
        for genes, steps, sizes in zip(self._genes, self._steps, self._sizes, strict=True):
            yield {method: Panel(genes, steps[place] * sizes[place]) for place, method in enumerate(self._methods)}
