"""Genes are alike if they are co-expressed in the user's cells."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from genekin.core.lanes import LANES
from genekin.core.linear import PanelMultiplier, unit_rows
from genekin.core.threads import blas_per_thread, each, spans
from genekin.evaluation.task import Task
from genekin.expression.cells import Cells
from genekin.prediction.sources.correlation import HeldCorrelation
from genekin.prediction.sources.embedding import DIMENSIONS, embed

# Shared programmes are seen by RBF kernels on the first dimensions of the embedding, from coarse to fine.
_DIMENSION_COUNTS = (15, 40, DIMENSIONS)
# How fast those kernels fall with the distance between two genes' directions.
_SHARPNESS = 2.5
# A gene's values in them are scaled by the root of its length over the median length, up to this.
_HIGHEST_TRUST = 1.6
# The weight and the sharpness of the kernel on level and dispersion.
_LEVEL_WEIGHT = 0.1
_LEVEL_SHARPNESS = 0.5
# The weight of the squared correlation.
_SQUARED_CORRELATION_WEIGHT = 2
# The weight of the cube of what this many factors leave. Below so many cells it is mostly noise, and weighs less.
_RESIDUAL_WEIGHT = 4
_COMMON_FACTORS = 15
_CELLS_FOR_RESIDUALS = 200
# Of a gene that the factors explain almost wholly, this much variance is taken to be left.
_LEAST_RESIDUAL_VARIANCE = 0.05
# A gene's partners are at most this many, and their Fisher's z is this many standard errors above zero.
_NEAREST = 100
_STANDARD_ERRORS = 4
# A term has evidence if this many of the partners have it, and this many times the expected number.
_FEWEST_HOLDERS = 2
_LEAST_ENRICHMENT = 2


@dataclass(frozen=True)
class _GaussianKernel:
    """sqrt(v_i v_j) exp(-sharpness |x_i - x_j|^2 / 2), written as exp(left_i . right_j) so that BLAS computes it."""

    left: np.ndarray  # genes x (dimensions + 2)
    right: np.ndarray  # (dimensions + 2) x training genes

    @classmethod
    def of(cls, points: np.ndarray, sharpness: float, variances: np.ndarray, training: np.ndarray) -> "_GaussianKernel":
        own_terms = (np.log(variances) - sharpness * (points**2).sum(axis=1)) / 2
        ones = np.ones(len(points))
        left = np.column_stack([points * sharpness, own_terms, ones]).astype(np.float32)
        right = np.column_stack([points, ones, own_terms]).astype(np.float32)
        return cls(left, np.ascontiguousarray(right[training].T))

    def rows(self, genes: np.ndarray, span: slice) -> np.ndarray:
        exponents = self.left[genes] @ self.right[:, span]
        return np.exp(exponents, out=exponents)


class Expression:
    """The sum of several views of two genes' co-expression.

        K = 2 r^2 + 4 partial^3 + the mean of three RBF kernels on the embedding + 0.1 RBF(level, dispersion)

    The RBF kernels on the embedding see shared programmes. The direction of a weakly correlated gene is mostly
    noise, so its values in them are scaled down. The correlation r, and the partial correlation that the leading
    factors leave of it, see close partners such as a complex. Level and dispersion see the kind of gene.

    For single cells r is taken within donors, so that a difference between patients does not pass for co-expression.
    """

    name = "expression"

    def __init__(self, correlation: np.ndarray, cells: Cells, task: Task, seed: int) -> None:
        """`correlation` is that of `square_correlation`. It is not kept."""
        self.cell_count = len(cells)
        self._task = task
        self._nearest = min(_NEAREST, max(len(task.training) // 10, 3))
        self._least_correlation = least_correlation(len(cells))
        self.correlation = HeldCorrelation(correlation)
        embedding = embed(correlation, cells.genes.index, len(cells), seed)
        self._common = embedding.loadings[:, :_COMMON_FACTORS]
        self._common_of_training = np.ascontiguousarray(self._common[task.training].T)
        self._residual_scale = _residual_scale(self._common, len(cells))
        self._gaussians = _gaussian_kernels(embedding.coordinates, cells.genes, task.training)

    def kernel(self, genes: np.ndarray, training: slice) -> np.ndarray:
        """Give some genes x a span of the training genes."""
        out = np.empty((len(genes), training.stop - training.start), np.float32)
        with blas_per_thread():
            each(lambda span: np.copyto(out[span], self._kernel_rows(genes[span], training)), spans(len(genes), LANES))
        return out

    def partners(self, genes: np.ndarray) -> np.ndarray:
        """The nearest training genes, where their correlation is beyond chance."""
        training = self._task.training
        rows = self.correlation.between(genes, training)
        rows[genes[:, None] == training] = -1
        lowest_of_nearest = np.partition(rows, -self._nearest, axis=1)[:, [-self._nearest]]
        return rows >= np.maximum(lowest_of_nearest, self._least_correlation)

    def supports(self, genes: np.ndarray) -> np.ndarray:
        """Say which terms are common among each gene's partners: learnable terms x 64, for at most 64 genes."""
        partners = self.partners(genes)
        counts = np.zeros(LANES, np.float32)
        counts[: len(genes)] = np.count_nonzero(partners, axis=1)
        rates = self._task.for_learning.base_rates
        # A very common term cannot be twice as common, so half of the way to all is enough.
        enough_share = np.minimum(_LEAST_ENRICHMENT * rates, (1 + rates) / 2).astype(np.float32)
        return self._holders.panel(partners) >= np.maximum(enough_share[:, None] * counts, _FEWEST_HOLDERS)

    @cached_property
    def _holders(self) -> PanelMultiplier:
        """Counts the training genes that have each term, among some genes."""
        return PanelMultiplier(self._task.for_learning.labels[self._task.training].T)

    def _kernel_rows(self, genes: np.ndarray, span: slice) -> np.ndarray:
        training = self._task.training[span]
        total = self.correlation.between(genes, training)
        residual = (total - self._common[genes] @ self._common_of_training[:, span]) * self._residual_scale[training]
        residual *= self._residual_scale[genes, None]
        total *= total * np.float32(_SQUARED_CORRELATION_WEIGHT)
        total += residual * residual * residual
        for gaussian in self._gaussians:
            total += gaussian.rows(genes, span)
        return total


def least_correlation(cell_count: int) -> np.float32:
    """The lowest correlation that is beyond chance in so many cells."""
    return np.float32(np.tanh(_STANDARD_ERRORS / np.sqrt(max(cell_count - 3, 1))))


def _residual_scale(common: np.ndarray, cell_count: int) -> np.ndarray:
    """Give the factors s for which (s_i s_j residual_ij)^3 is the weighted cube of the partial correlation.

    A partial correlation is a residual over both genes' residual standard deviations. The weight enters through two
    factors and then a cube, so each factor holds its sixth root.
    """
    weight = _RESIDUAL_WEIGHT * min(1, cell_count / _CELLS_FOR_RESIDUALS)
    variances = np.maximum(1 - (common**2).sum(axis=1), _LEAST_RESIDUAL_VARIANCE)
    return (weight ** (1 / 6) / np.sqrt(variances)).astype(np.float32)


def _gaussian_kernels(coordinates: np.ndarray, genes: pd.DataFrame, training: np.ndarray) -> list[_GaussianKernel]:
    lengths = np.linalg.norm(coordinates[:, : _DIMENSION_COUNTS[1]], axis=1)
    trust = np.clip(np.sqrt(lengths / max(np.median(lengths), 1e-9)), 1e-6, _HIGHEST_TRUST)
    variances = trust**2 / len(_DIMENSION_COUNTS)
    kernels = [
        _GaussianKernel.of(unit_rows(coordinates[:, :count]), _SHARPNESS, variances, training)
        for count in _DIMENSION_COUNTS
    ]
    level_variances = np.full(len(genes), _LEVEL_WEIGHT)
    return [*kernels, _GaussianKernel.of(_level_and_dispersion(genes), _LEVEL_SHARPNESS, level_variances, training)]


def _level_and_dispersion(genes: pd.DataFrame) -> np.ndarray:
    """Each gene's log mean, and its log variance less a quartic trend in that mean; both standardised."""
    means = genes["mean"].to_numpy()
    level = _standardised(np.log(means + 1e-4) if means.min() >= 0 else means)
    spread = np.log(genes["variance"].to_numpy() + 1e-4)
    powers = np.vander(level, 5)
    dispersion = spread - powers @ np.linalg.lstsq(powers, spread)[0]
    return np.column_stack([level, _standardised(dispersion)])


def _standardised(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / max(values.std(), 1e-6)
