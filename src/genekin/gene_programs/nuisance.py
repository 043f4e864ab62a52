"""What is regressed out of every gene before programs are sought: each batch's mean, and its trend with depth.

A deeper cell detects more of every gene, by a curve that depends on the gene's level. That level differs between
donors, so the curve is fitted in each batch.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from genekin.expression.cells import Cells

# The degree of the polynomial in log depth. Bulk samples are deep enough for a line.
_DEGREE = 3
_BULK_DEGREE = 1
# A batch gets a power of depth for every so many of its cells, so that the fit leaves most of their variance.
_CELLS_PER_POWER = 12
# A combination of powers that varies less than this, beside the one that varies most, is only rounding error.
_LEAST_VARIANCE_SHARE = 1e-9


@dataclass(frozen=True)
class Nuisance:
    """Each cell's batch, and the powers of its log depth."""

    batches: np.ndarray
    batch_count: int
    powers: np.ndarray  # cells x degree

    @classmethod
    def of(cls, cells: Cells) -> "Nuisance":
        """Depth is the total of counts. Values that were normalised show it only by the number of detected genes."""
        batches = np.zeros(len(cells), np.int64) if cells.batches is None else cells.batches
        depth = cells.depth if cells.scale.unit == "counts" else cells.detected_genes
        assert depth is not None
        log_depth = np.log(np.maximum(depth, 1))
        centred = log_depth - np.median(log_depth)
        degree = _BULK_DEGREE if cells.scale.assay == "bulk" else _DEGREE
        exponents = np.arange(1, degree + 1)
        is_allowed = np.bincount(batches)[batches, None] >= _CELLS_PER_POWER * exponents
        return cls(batches, int(batches.max()) + 1, np.where(is_allowed, centred[:, None] ** exponents, 0))

    def take(self, positions: np.ndarray | slice) -> "Nuisance":
        """The nuisance of some cells. The batches keep their numbers."""
        return Nuisance(self.batches[positions], self.batch_count, self.powers[positions])

    def regressors(self) -> sparse.csr_array:
        """Z, as cells x (batches x terms). A cell has 1 and its powers in its own batch's columns, and 0 elsewhere."""
        terms = np.column_stack([np.ones(len(self.batches)), self.powers])
        width = terms.shape[1]
        columns = self.batches[:, None] * width + np.arange(width)
        starts = np.arange(len(terms) + 1) * width
        return sparse.csr_array((terms.ravel(), columns.ravel(), starts), shape=(len(terms), self.batch_count * width))

    def whitener(self) -> sparse.csr_array:
        """T, for which the columns of Z T are orthonormal and span the powers, once those are centred in each batch.

        With it, the sums Z'X give the part of any values X that depth explains: its cross-product is A'A, for
        A = T'Z'X. A batch's columns of T are zero where its depths do not vary.
        """
        regressors = self.regressors()
        gram = (regressors.T @ regressors).toarray()
        width = self.powers.shape[1] + 1
        blocks = [_whiten(gram[at : at + width, at : at + width]) for at in range(0, len(gram), width)]
        return sparse.block_diag(blocks, format="csr")

    def residuals(self, values: np.ndarray) -> np.ndarray:
        """Return what the batches and depth leave of some dense values, which have a row for each cell."""
        regressors = self.regressors()
        sums = regressors.T @ values
        whitener = self.whitener()
        coefficients = whitener @ (whitener.T @ sums)
        width = self.powers.shape[1] + 1
        sizes = np.bincount(self.batches, minlength=self.batch_count)
        coefficients[::width] += sums[::width] / np.maximum(sizes, 1)[:, None]
        return (values - regressors @ coefficients).astype(np.float32)


def _whiten(gram: np.ndarray) -> np.ndarray:
    """One batch's block of T, from its block of Z'Z, whose first row belongs to the constant."""
    means = gram[0, 1:] / max(gram[0, 0], 1)
    variances, axes = np.linalg.eigh(gram[1:, 1:] - np.outer(gram[0, 1:], means))
    varies = variances > _LEAST_VARIANCE_SHARE * max(variances[-1], gram[0, 0], 1)
    scaled = np.where(varies, axes / np.sqrt(np.where(varies, variances, 1)), 0)
    return np.vstack([-means @ scaled, scaled])
