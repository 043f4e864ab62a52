"""Dense linear algebra in float32, in place where the matrices are large."""

import numpy as np
from scipy import sparse

from genekin.core.lanes import LANES, new_panel, panel_product
from genekin.core.threads import each, spans, thread_count


class PanelMultiplier:
    """A sparse matrix, ready to multiply 64 vectors at a time."""

    def __init__(self, matrix: sparse.sparray) -> None:
        rows = sparse.csr_array(matrix)
        self.shape = rows.shape
        self._arrays = (
            rows.indptr.astype(np.int64),
            rows.indices.astype(np.int32, copy=False),
            rows.data.astype(np.float32, copy=False),
        )

    def panel(self, vectors: np.ndarray) -> np.ndarray:
        """matrix @ vectors.T for at most 64 vectors, padded with zeros to 64 columns."""
        panel, out = new_panel(self.shape[1]), new_panel(self.shape[0])
        panel[:, : len(vectors)] = vectors.T
        indptr, *entries = self._arrays
        parts = spans(self.shape[0], -(-self.shape[0] // (8 * thread_count() - 7)) or 1)
        each(lambda span: panel_product(indptr[span.start : span.stop + 1], *entries, panel, out[span]), parts)
        return out

    def apply(self, vectors: np.ndarray | sparse.csr_array, out: np.ndarray | None = None) -> np.ndarray:
        """vectors @ matrix.T. `out` may be `vectors` itself."""
        result = np.empty((vectors.shape[0], self.shape[0]), np.float32) if out is None else out

        def multiply(span: slice) -> None:
            some = vectors[span]
            result[span] = self.panel(some if isinstance(some, np.ndarray) else some.toarray())[:, : some.shape[0]].T

        each(multiply, spans(vectors.shape[0], LANES))
        return result


def unit_rows(matrix: np.ndarray) -> np.ndarray:
    return matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-12)


def invert_in_place(matrix: np.ndarray, penalty: float) -> np.ndarray:
    """(matrix + penalty * I)^-1, for a positive semi-definite float32 matrix in C order."""
    from scipy.linalg import lapack

    matrix[np.diag_indices(len(matrix))] += penalty
    factor, failed = lapack.spotrf(matrix.T, lower=True, overwrite_a=True, clean=False)
    if failed:
        raise np.linalg.LinAlgError("The kernel is not positive definite.")
    inverse = lapack.spotri(factor, lower=True, overwrite_c=True)[0].T

    def mirror(span: slice) -> None:
        inverse[span, : span.start] = inverse[: span.start, span].T
        inverse[span, span] = np.triu(inverse[span, span]) + np.triu(inverse[span, span], 1).T

    each(mirror, spans(len(inverse), 128))
    return inverse


def leading_eigenvectors(
    matrix: np.ndarray, count: int, start: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Of a positive semi-definite matrix with its rows and columns weighted, by subspace iteration from `start`."""

    def times(vectors: np.ndarray) -> np.ndarray:
        return weights[:, None] * (matrix @ (weights[:, None] * vectors))

    basis = start
    for _ in range(3):
        basis = np.linalg.qr(times(times(basis)))[0]
    values, vectors = np.linalg.eigh((basis.T @ times(basis)).astype(np.float64))
    count = min(count, int((values > 1e-4 * values[-1]).sum()))
    return values[::-1][:count].astype(np.float32), basis @ vectors[:, ::-1][:, :count].astype(np.float32)
