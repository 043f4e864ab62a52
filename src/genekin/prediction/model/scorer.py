"""Held-out scores from the expression kernel, for every gene and term.

The training genes are split at random into parts, each part is fitted exactly, and their predictions are averaged
(Zhang, Duchi and Wainwright 2015, J Mach Learn Res 16:3299). The parts have a fixed size, so the cost grows with the
square of the genes and not with their cube, until there are five of them. A part holds whole folds, so a gene or a
fold is hidden from one part, and the others have never seen it.

Scores are never held for all genes at once, but in panels: all terms x 64 genes.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from genekin.core.journal import working
from genekin.core.lanes import LANES
from genekin.core.linear import PanelMultiplier
from genekin.core.threads import blas_per_thread, each, spans
from genekin.prediction.model.labels import PART_GENES, Part, TrainingLabels
from genekin.prediction.model.ridge import Ridge

# Takes genes, and gives their kernel values against a span of the training genes.
Kernel = Callable[[np.ndarray, slice], np.ndarray]

# The length of a typical gene's weights is judged on about this many genes.
_TYPICAL_GENES = 64


@dataclass(frozen=True)
class Panel:
    genes: np.ndarray
    scores: np.ndarray  # learnable terms x 64, of which the first columns are the genes'


class Scorer:
    """Turns a fitted regression into scores.

    A score is weights @ labels, and under shuffled labels its noise grows with the length of the weights. Dividing
    by that length would give every gene the same noise, but would also drown the genes with strong signals, whose
    weights are the long ones. So weights w are divided by sqrt(|w| x typical |w|), which goes half of the way on a
    log scale.
    """

    def __init__(self, labels: TrainingLabels, kernel: Kernel, penalty: float) -> None:
        self._task = labels.task.for_learning
        self._kernel = kernel
        self._parts = labels.parts
        training = self._task.training

        def fit(part: Part) -> Ridge:
            # A part has a share of the genes, and so gets that share of the penalty. Averaging damps its noise.
            own_kernel = kernel(training[part.span], part.span)
            return Ridge(own_kernel, penalty * self._share(part), part.precision, part.folds)

        with working("Fitting the model"), blas_per_thread():
            self._ridges = each(fit, self._parts)
        self._all_terms = PanelMultiplier(labels.targets)
        self._judged_terms = PanelMultiplier(labels.targets[self._task.judged])
        some_weights = self._outside_weights(training[:: len(training) // _TYPICAL_GENES + 1])
        self._typical_length = np.float32(np.median(np.linalg.norm(some_weights, axis=1)))

    def held_out(self, fold: int) -> tuple[np.ndarray, list[Panel]]:
        """Score a fold's genes with all of them hidden, as judged terms x genes, and with each hidden alone."""
        genes = self._task.folds[fold]
        places = [
            (part, ridge, number)
            for part, ridge in zip(self._parts, self._ridges, strict=True)
            for number in range(len(part.folds))
        ]
        part, ridge, number = places[fold]
        weights = self._outside_weights(genes, but=part)
        weights[:, part.span] = self._share(part) * ridge.fold_hidden(number)
        with_fold_hidden = self._judged_terms.apply(self._rescaled(weights)).T
        weights[:, part.span] = self._share(part) * ridge.each_hidden(number)
        return with_fold_hidden, self._panels(genes, weights)

    def outside(self, genes: np.ndarray) -> list[Panel]:
        """Score genes that are not training genes."""
        return self._panels(genes, self._outside_weights(genes))

    def _outside_weights(self, genes: np.ndarray, but: Part | None = None) -> np.ndarray:
        """Give genes x training genes, from the parts that do not hold these genes. The other's weights are zero."""
        weights = np.zeros((len(genes), len(self._task.training)), np.float32)
        for part, ridge in zip(self._parts, self._ridges, strict=True):
            if part is not but:
                weights[:, part.span] = self._share(part) * ridge.outside(self._kernel(genes, part.span))
        return weights

    def _share(self, part: Part) -> float:
        return (part.span.stop - part.span.start) / len(self._task.training)

    def _panels(self, genes: np.ndarray, weights: np.ndarray) -> list[Panel]:
        return [
            Panel(genes[span], self._all_terms.panel(self._rescaled(weights[span])))
            for span in spans(len(genes), LANES)
        ]

    def _rescaled(self, weights: np.ndarray) -> np.ndarray:
        lengths = np.linalg.norm(weights, axis=1, keepdims=True)
        return weights / np.sqrt(np.maximum(lengths * self._typical_length, 1e-12))


def fitting_bytes(genes: int, training_genes: float, terms: int, methods: int) -> float:
    """Estimate the peak memory of a fit. Each array is given an eighth more, for its working copies."""
    # While the genes are placed, their correlations are held both whole and in 16 bits.
    placing = 6.75 * genes**2
    correlation = 2.25 * genes**2
    kernel_and_precision = 8.5 * training_genes * max(min(training_genes, 1.2 * PART_GENES), training_genes / 5)
    held_out_panels = 2.5 * training_genes * terms * methods
    return max(placing, correlation + kernel_and_precision + held_out_panels)
