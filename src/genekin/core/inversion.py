"""Inverting a positive definite matrix in place, while other threads go on.

`scipy.linalg.lapack` holds the GIL for the whole of a call. So the same routines are reached through the pointers
that SciPy publishes for Cython, and called by ctypes, which releases it.
"""

import ctypes

import numpy as np

from genekin.core.threads import each, spans

# LAPACK's Cholesky routines all take: which triangle, the size, the matrix, the length of its rows, and a status.
_INT = ctypes.POINTER(ctypes.c_int)
_CHOLESKY_ROUTINE = ctypes.CFUNCTYPE(None, ctypes.c_char_p, _INT, ctypes.c_void_p, _INT, _INT)
# LAPACK reads a matrix by columns, so its lower triangle is the upper one of an array in C order.
_UPPER_IN_C_ORDER = b"L"
# A triangle is copied to the other side this many rows at a time, so that the transposed reads stay in the cache.
_MIRRORED_ROWS = 128


def invert_in_place(matrix: np.ndarray, penalty: float = 0) -> np.ndarray:
    """Return `(matrix + penalty * I)^-1` by a Cholesky factorisation, in the memory of `matrix`.

    The matrix must be symmetric, float32 and in C order, and positive definite once it has the penalty.
    """
    assert matrix.dtype == np.float32
    assert matrix.flags.c_contiguous
    matrix[np.diag_indices(len(matrix))] += penalty
    _call("spotrf", matrix)
    _call("spotri", matrix)
    _mirror_upper_triangle(matrix)
    return matrix


def _call(name: str, matrix: np.ndarray) -> None:
    from numba.extending import get_cython_function_address

    routine = _CHOLESKY_ROUTINE(get_cython_function_address("scipy.linalg.cython_lapack", name))
    size = ctypes.c_int(len(matrix))
    failed = ctypes.c_int()
    routine(_UPPER_IN_C_ORDER, size, matrix.ctypes.data, size, failed)
    if failed.value:
        raise np.linalg.LinAlgError("The kernel is not positive definite.")


def _mirror_upper_triangle(matrix: np.ndarray) -> None:
    """Make a matrix symmetric by copying its upper triangle over its lower one."""

    def mirror(span: slice) -> None:
        matrix[span, : span.start] = matrix[: span.start, span].T
        on_diagonal = matrix[span, span]
        matrix[span, span] = np.triu(on_diagonal) + np.triu(on_diagonal, 1).T

    each(mirror, spans(len(matrix), _MIRRORED_ROWS))
