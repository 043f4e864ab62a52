"""From the genes' correlations to candidate programs: the leading factors, rotated until each rests on few genes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from genekin.core.linear import leading_eigenvectors, start_by_name

MOST_FACTORS = 80
# Subspace iteration finds the leading eigenvectors better if it carries some more.
_SPARE_VECTORS = 10
_ROUNDS = 3
# A factor must pass the largest eigenvalue of normal noise by this much. Counts have heavier tails than that.
_NOISE_MARGIN = 1.04
# There is at most a factor for so many cells, so that half of the cells can show it again, and for so many genes.
_CELLS_PER_FACTOR = 4
_GENES_PER_FACTOR = 8
# The rotation stops when no axis moves by more than this, or after so many steps.
_NEARLY_SETTLED = 1e-4
_SETTLED = 1e-5
_MOST_STEPS = 1000
# A step this small, whose cosine with the last one is this high, is carried on by this share. Larger steps still choose
# between rotations, and are left alone.
_SMALL_STEP = 0.02
_SAME_WAY = 0.9
_MOMENTUM = 0.8


@dataclass(frozen=True)
class Factors:
    """The leading eigenvalues of a correlation matrix, largest first, and their vectors as genes x factors."""

    values: np.ndarray
    vectors: np.ndarray

    @classmethod
    def of(cls, off_diagonal: np.ndarray, count: int, symbols: pd.Index, rounds: int = _ROUNDS) -> "Factors":
        """Decompose a correlation matrix whose diagonal is set to zero.

        That lowers every eigenvalue by 1 and centres those of noise on zero, so the iteration leaves them behind
        sooner. Its start is fixed, since only the last digits depend on it.
        """
        start = start_by_name(symbols, min(count + _SPARE_VECTORS, len(symbols)), seed=0)
        values, vectors = leading_eigenvectors(off_diagonal, count, start, np.ones(len(symbols), np.float32), rounds)
        return cls(values + 1, vectors)

    def beyond_noise(self, freedom: int) -> "Factors":
        """Keep the factors that noise would not give, in cells with so many degrees of freedom.

        For g genes of variance s^2 in n cells, noise has eigenvalues up to s^2 (1 + sqrt(g / n))^2 (Marchenko and
        Pastur 1967). Each factor is judged against the genes, cells and variance that the earlier ones leave.
        """
        genes = len(self.vectors)
        values = self.values[: min(freedom // _CELLS_PER_FACTOR, genes // _GENES_PER_FACTOR)]
        earlier = np.arange(len(values))
        noise_variance = (genes - np.cumsum(values) + values) / (genes - earlier)
        edge = noise_variance * (1 + np.sqrt((genes - earlier) / (freedom - earlier))) ** 2
        count = int(np.cumprod(values > _NOISE_MARGIN * edge).sum())
        return Factors(self.values[:count], self.vectors[:, :count])

    def project(self, loadings: np.ndarray) -> np.ndarray:
        """Return the part of each column of genes' loadings that these factors can express."""
        return self.vectors @ (self.vectors.T @ loadings)

    def rotated(self) -> np.ndarray:
        """Return genes x programs: the rotation V W of the vectors V that has the greatest sum of cubes.

        A program raises a few genes and leaves the rest alone, so its loadings are skewed, and any blend of programs
        is less so. This is independent component analysis with skewness as its contrast (Hyvarinen 1999, IEEE Trans
        Neural Netw 10:626). Each step takes the rotation nearest to the gradient V'(V W)^2. The first axes point at
        the genes that stand out most, each in a new direction, so no random start is needed.
        """
        from scipy.linalg import qr

        _, outstanding = qr(self.vectors.T, mode="r", pivoting=True)
        rotation = _nearest_rotation(self.vectors[outstanding[: len(self.values)]].T)
        # Single precision is twice as fast, and serves until the steps are small.
        for precision, settled in ((np.float32, _NEARLY_SETTLED), (np.float64, _SETTLED)):
            rotation = _settle(self.vectors.astype(precision), rotation, settled)
        return self.vectors @ rotation.astype(np.float32)


def _settle(vectors: np.ndarray, rotation: np.ndarray, settled: float) -> np.ndarray:
    """Step until no axis moves by more than `settled`.

    Near the end, hundreds of small steps go the same way. Each then starts further along that way, which reaches the
    same rotation in a third of the steps (Nesterov's momentum, with restarts; O'Donoghue and Candes 2015, Found Comput
    Math 15:715).
    """
    start = rotation
    last_step = np.zeros_like(rotation)
    for _ in range(_MOST_STEPS):
        previous = rotation
        rotation = _nearest_rotation(vectors.T @ np.square(vectors @ start.astype(vectors.dtype)))
        step = rotation - previous
        moved = np.abs(step).max()
        if moved < settled:
            break
        goes_on = np.vdot(step, last_step) > _SAME_WAY * np.linalg.norm(step) * np.linalg.norm(last_step)
        start = rotation + _MOMENTUM * step if goes_on and moved < _SMALL_STEP else rotation
        last_step = step
    return rotation


def _nearest_rotation(matrix: np.ndarray) -> np.ndarray:
    left, _, right = np.linalg.svd(matrix)
    return left @ right
