"""From held-out scores to probabilities.

    logit P(gene has term) = logit(base rate) + f(standardised score, base rate)

f is a piecewise linear surface, fitted by penalised logistic regression (Platt scaling, with a spline in place of the
line). Tens of millions of pairs are first counted into a grid of scores and bands of term sizes, so the fit sees
only a few thousand counts. Each fold's genes get the surface of the other folds, so no gene's label is among those
that calibrate it. The result is scaled by 0.995, since no prediction is certain, and its logit is tilted by up to 0.03
either way, so that it rises strictly with the score.
"""

import numpy as np
from scipy.special import expit, logit

from genekin.evaluation.task import Task
from genekin.prediction.model.calibration_loops import GRID, count_scores, read_probabilities
from genekin.prediction.model.logistic import hat_basis, logistic_fit

# The knots of the surface, along the score and along the base rate.
_SCORE_KNOTS = 17
_RATE_KNOTS = 6
# Terms are counted together if their base rates lie within the same such fraction of a logit.
_BANDS_PER_LOGIT = 8
# Penalties on the surface: for bending along the score, for changing with the base rate, and for its size. Pairs are
# far from independent, so it is held smooth rather firmly.
_BENDING = 20.0
_DRIFT = 1.0
_SHRINKING = 0.01
# No prediction is certain.
_HIGHEST = 0.995
# Added to the logits from the lowest score to the highest, so that they rise strictly and keep the scores' order.
_LEAST_RISE = 0.03

_BY_SCORE = hat_basis(np.linspace(0, 1, GRID + 1), _SCORE_KNOTS)

# The two layers of the counts.
_PAIRS = 0
_TRUE_PAIRS = 1


class Calibration:
    """Counts a task's held-out scores, fits the surface to them, and reads probabilities off it.

    A term's base rate goes by its size, the number of training genes that have it, so several arrays here are
    indexed by every possible size.
    """

    def __init__(self, task: Task, are_log_odds: bool = False, further_genes: int = 0) -> None:
        """`further_genes` is the number of genes that will be scored after the task's own, and have no labels in it."""
        count = len(task.training)
        self._labels = task.training_labels.copy()
        self._labels.resize(len(task.fold) + further_genes, task.labels.shape[1])
        self._sizes = np.bincount(self._labels.indices, minlength=self._labels.shape[1])
        rates = np.clip(np.arange(count + 1), 0.5, count - 0.5) / count
        self._logit_of_size = logit(rates)
        # A score is standardised by the standard deviation of its term's labels. Log odds need no such scale.
        scales = np.ones(len(rates)) if are_log_odds else 1 / np.sqrt(rates * (1 - rates))
        self._scale_of_size = scales.astype(np.float32)
        self._band_of_size = np.unique(np.rint(_BANDS_PER_LOGIT * self._logit_of_size), return_inverse=True)[1]
        self._counts = np.zeros((len(task.folds), 2, self._band_of_size.max() + 1, GRID + 1), np.int64)
        # A gene's own annotation is taken off its term's size, so each size is needed, and the one below it.
        self._needed_sizes = np.unique([self._sizes, np.maximum(self._sizes - 1, 0)])
        self._row_of_size = np.searchsorted(self._needed_sizes, np.arange(count + 1))
        self._edges = _edges_deepest_first(task)
        self._surface_of_all: np.ndarray | None = None

    def count(self, fold: int, genes: np.ndarray, scores: np.ndarray) -> None:
        """Count a panel of held-out scores. One thread may count each fold."""
        labels = self._labels
        counts = self._counts[fold]
        count_scores(
            scores, genes, labels.indptr, labels.indices, self._sizes, self._scale_of_size, self._band_of_size,
            counts[_PAIRS], counts[_TRUE_PAIRS],
        )  # fmt: skip

    def prepare(self) -> None:
        """Once all is counted, fit the surface of all folds. The others start from it, and so need few steps.

        The loss has one minimum, so where a search starts changes only how long it takes.
        """
        self._surface_of_all = self._fit_surface(self._counts.sum(axis=0))

    def fit(self, without_fold: int | None) -> np.ndarray:
        """Fit the surface, and give its probabilities for `apply`: needed sizes x grid points."""
        counts = self._counts.sum(axis=0)
        if without_fold is not None:
            counts -= self._counts[without_fold]
        surface = self._fit_surface(counts)
        offsets = self._logit_of_size[self._needed_sizes]
        logits = offsets[:, None] + self._by_rate(offsets) @ surface @ _BY_SCORE.T
        # A higher score must never be less probable. Most pairs are in the middle, so that is what is trusted.
        middle = GRID // 2
        logits[:, middle:] = np.maximum.accumulate(logits[:, middle:], axis=1)
        logits[:, middle::-1] = np.minimum.accumulate(logits[:, middle::-1], axis=1)
        return (_HIGHEST * expit(logits + np.linspace(-_LEAST_RISE, _LEAST_RISE, GRID + 1))).astype(np.float32)

    def apply(self, table: np.ndarray, genes: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """Turn a panel of scores into probabilities, in which a parent term is at least as probable as its child."""
        labels = self._labels
        return read_probabilities(
            scores, genes, labels.indptr, labels.indices, self._sizes, self._scale_of_size, self._row_of_size, table,
            self._edges,
        )  # fmt: skip

    def _fit_surface(self, counts: np.ndarray) -> np.ndarray:
        """The surface's value at each knot, rate knots x score knots, from two layers of bands x grid points."""
        pairs = counts[_PAIRS]
        true_pairs = counts[_TRUE_PAIRS]
        band_of_term = self._band_of_size[self._sizes]
        terms_in_band = np.maximum(np.bincount(band_of_term, minlength=len(pairs)), 1)
        band_logits = np.bincount(band_of_term, self._logit_of_size[self._sizes], len(pairs)) / terms_in_band
        band, point = np.nonzero(pairs)
        design = (self._by_rate(band_logits)[band, :, None] * _BY_SCORE[point, None, :]).reshape(len(band), -1)
        start = None if self._surface_of_all is None else self._surface_of_all.ravel()
        values = logistic_fit(
            design, band_logits[band], pairs[band, point], true_pairs[band, point], _roughness(), start
        )
        return values.reshape(_RATE_KNOTS, _SCORE_KNOTS)

    def _by_rate(self, logits: np.ndarray) -> np.ndarray:
        lowest = self._logit_of_size[0]
        highest = self._logit_of_size[-1]
        return hat_basis((logits - lowest) / (highest - lowest), _RATE_KNOTS)


def _roughness() -> np.ndarray:
    """The penalty on the surface's knots, as a quadratic form."""
    bends = np.diff(np.eye(_SCORE_KNOTS), 2, axis=0)
    drifts = np.diff(np.eye(_RATE_KNOTS), axis=0)
    penalty = _BENDING * np.kron(np.eye(_RATE_KNOTS), bends.T @ bends)
    penalty += _DRIFT * np.kron(drifts.T @ drifts, np.eye(_SCORE_KNOTS))
    penalty += _SHRINKING * np.eye(len(penalty))
    return penalty


def _edges_deepest_first(task: Task) -> np.ndarray:
    """Pairs of (child, parent), in an order in which one pass carries a probability up to every ancestor."""
    children, parents = task.sets.parents.nonzero()
    ancestor_counts = np.diff(task.lineage.indptr)
    deepest_first = np.argsort(-ancestor_counts[children], kind="stable")
    return np.column_stack([children, parents])[deepest_first].astype(np.int64)
