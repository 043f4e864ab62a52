"""Linear algebra in float32: sparse products, and the leading eigenvectors of a large matrix."""

import math

import numpy as np
import pandas as pd
from scipy import sparse

from genekin.core.lanes import LANES, new_panel, panel_product
from genekin.core.threads import blas_per_thread, each, spans, thread_count

# Rows differ in their number of non-zeros, so each thread after the first adds this many parts, to even out the work.
_PARTS_PER_THREAD = 8
# A row shorter than this is taken to be zero, and is not scaled up to unit length.
_SHORTEST_ROW = 1e-12
# Blocks of a fixed size round alike on any number of threads.
_ROWS_PER_PRODUCT = 512
# An eigenvalue below this share of the largest is taken for float32's rounding error.
_LEAST_EIGENVALUE_SHARE = 1e-4


class PanelMultiplier:
    """A sparse matrix, ready to multiply dense vectors 64 at a time (see `core.lanes`)."""

    def __init__(self, matrix: sparse.sparray) -> None:
        rows = sparse.csr_array(matrix)
        self.shape = rows.shape
        # With fixed types, the loop is compiled only once.
        self._indptr = rows.indptr.astype(np.int64)
        self._indices = rows.indices.astype(np.int32, copy=False)
        self._values = rows.data.astype(np.float32, copy=False)

    def panel(self, vectors: np.ndarray | sparse.csr_array) -> np.ndarray:
        """Return `matrix @ vectors.T` for at most 64 vectors, padded with zeros to 64 columns."""
        panel = new_panel(self.shape[1])
        if isinstance(vectors, np.ndarray):
            panel[:, : len(vectors)] = vectors.T
        else:
            entries = vectors.tocoo()
            panel[entries.col, entries.row] = entries.data
        return self.times(panel)

    def times(self, panel: np.ndarray) -> np.ndarray:
        """Return the panel `matrix @ panel`."""
        row_count = self.shape[0]
        product = new_panel(row_count)

        def multiply(rows: slice) -> None:
            panel_product(self._indptr[rows.start : rows.stop + 1], self._indices, self._values, panel, product[rows])

        part_count = 1 + _PARTS_PER_THREAD * (thread_count() - 1)
        rows_per_part = max(math.ceil(row_count / part_count), 1)
        each(multiply, spans(row_count, rows_per_part))
        return product

    def apply(self, vectors: np.ndarray | sparse.csr_array) -> np.ndarray:
        """Return `vectors @ matrix.T` for any number of vectors."""
        result = np.empty((vectors.shape[0], self.shape[0]), np.float32)

        def multiply(span: slice) -> None:
            result[span] = self.panel(vectors[span])[:, : span.stop - span.start].T

        each(multiply, spans(vectors.shape[0], LANES))
        return result


def unit_rows(matrix: np.ndarray) -> np.ndarray:
    """Scale each row to a Euclidean length of 1. A row of zeros stays zero."""
    return matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), _SHORTEST_ROW)


def _threaded_product(matrix: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Multiply blocks of rows on threads. An operator of SciPy's has no rows, and is multiplied whole."""
    if not isinstance(matrix, np.ndarray):
        return matrix @ vectors
    return np.vstack(each(lambda rows: matrix[rows] @ vectors, spans(len(matrix), _ROWS_PER_PRODUCT)))


def with_data(matrix: sparse.csr_array, data: np.ndarray) -> sparse.csr_array:
    """The matrix that has other values in the same places."""
    return sparse.csr_array((data, matrix.indices, matrix.indptr), shape=matrix.shape)


def start_by_name(names: pd.Index, width: int, seed: int) -> np.ndarray:
    """Return random columns for `leading_eigenvectors`. Each row goes by its name, so their order does not matter."""
    start = np.random.default_rng(seed).standard_normal((len(names), width), np.float32)
    return start[np.argsort(np.argsort(names.to_numpy(dtype=object)))]


def leading_eigenvectors(
    matrix: np.ndarray, count: int, start: np.ndarray, weights: np.ndarray, rounds: int
) -> tuple[np.ndarray, np.ndarray]:
    """Approximate the `count` largest eigenvalues of A = diag(weights) @ matrix @ diag(weights), and their vectors.

    This is randomised subspace iteration (Halko, Martinsson and Tropp 2011, SIAM Review 53:217). The matrix must be
    symmetric, with few eigenvalues far below zero, and `start` holds somewhat more than `count` random columns.
    Multiplying those by A, twice in each of the `rounds`, turns them towards the leading eigenvectors. With Q an
    orthonormal basis of the result, Q' A Q = V diag(values) V' is solved exactly, and the eigenvectors of A are the
    columns of Q V.

    Returns the values, largest first, and the vectors as columns. There are fewer than `count` if A has a lower rank.
    """

    def multiply(vectors: np.ndarray) -> np.ndarray:
        return weights[:, None] * _threaded_product(matrix, weights[:, None] * vectors)

    # BLAS's own threads spin while they wait for each other, which costs much in many small steps on a busy machine.
    with blas_per_thread():
        basis = start
        for _ in range(rounds):
            basis = np.linalg.qr(multiply(multiply(basis))).Q
        projected = basis.T @ multiply(basis)
        ascending = np.linalg.eigh(projected.astype(np.float64))
    values = ascending.eigenvalues[::-1]
    vectors = ascending.eigenvectors[:, ::-1]
    rank = int((values > _LEAST_EIGENVALUE_SHARE * values[0]).sum())
    count = min(count, rank)
    return values[:count].astype(np.float32), basis @ vectors[:, :count].astype(np.float32)
