"""A fold's held-out scores, kept in half the memory until every fold has been counted."""

from collections.abc import Iterator

import numpy as np

from genekin.core.jit import compiled
from genekin.core.lanes import LANES
from genekin.prediction.model.scorer import Panel

_STEPS = np.iinfo(np.int16).max
# A gene's largest score is taken to be at least this, so that a gene of zeros has a step.
_LEAST_LARGEST = 1e-20


class HeldScores:
    """One method's panels, with each gene's scores as 16-bit steps of its largest.

    That is far finer than the calibration's grid. They lie in one array, which the system can hand out in large pages.
    """

    def __init__(self, panel_count: int, term_count: int) -> None:
        self._steps = np.empty((panel_count, term_count, LANES), np.int16)
        self._step_sizes: list[np.ndarray] = []
        self._genes: list[np.ndarray] = []

    def append(self, panel: Panel) -> None:
        self._step_sizes.append(_round_to_steps(panel.scores, self._steps[len(self)]))
        self._genes.append(panel.genes)

    def __len__(self) -> int:
        return len(self._genes)

    def __iter__(self) -> Iterator[Panel]:
        for genes, steps, sizes in zip(self._genes, self._steps, self._step_sizes, strict=True):
            yield Panel(genes, steps * sizes)


@compiled
def _round_to_steps(scores: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Fill `steps` from a panel of scores, and return the size of each lane's step."""
    largest = np.full(LANES, _LEAST_LARGEST, np.float32)
    for term in range(len(scores)):
        for lane in range(LANES):
            largest[lane] = max(largest[lane], abs(scores[term, lane]))
    sizes = largest / np.float32(_STEPS)
    for term in range(len(scores)):
        for lane in range(LANES):
            steps[term, lane] = np.int32(np.rint(scores[term, lane] / sizes[lane]))
    return sizes
