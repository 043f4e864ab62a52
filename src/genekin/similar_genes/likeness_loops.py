"""The compiled loop of the test against random sets."""

import numpy as np

from genekin.core.jit import compiled


@compiled
def add_pair_products(
    sums: np.ndarray, sets: np.ndarray, indptr: np.ndarray, columns: np.ndarray, values: np.ndarray, earlier: np.ndarray
) -> None:
    """For each row of `sets`, add to `sums` the products of all pairs of those rows of a CSR matrix.

    Each row is multiplied by the sum of the rows before it, which is kept in `earlier`, a vector of zeros as wide as
    the matrix. So the work grows with the rows, and not with the pairs.
    """
    for number in range(sets.shape[0]):
        total = 0.0
        for place in range(sets.shape[1]):
            row = sets[number, place]
            for entry in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
                column = np.uint64(columns[entry])
                total += values[entry] * earlier[column]
                earlier[column] += values[entry]
        sums[number] += total
        for place in range(len(earlier)):
            earlier[place] = 0
