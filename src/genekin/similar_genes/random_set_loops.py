"""The compiled loop of the test against random sets."""

import numpy as np

from genekin.core.jit import compiled


@compiled
def summed_likeness(
    sets: np.ndarray, indptr: np.ndarray, features: np.ndarray, values: np.ndarray, width: int, dense: np.ndarray
) -> np.ndarray:
    """For each row of `sets`, sum the products of its genes' profiles over all its pairs.

    A profile is a row of the CSR matrix of this `width` that the three arrays describe, followed by a row of `dense`.
    Each gene is multiplied by the sum of the profiles before it, so the work grows with the genes and not the pairs.
    """
    sums = np.zeros(len(sets))
    earlier = np.zeros(width, np.float32)
    earlier_dense = np.zeros(dense.shape[1], np.float32)
    # With a sum for each dimension, no step of the dense loop waits for another, and it is vectorised.
    dense_totals = np.zeros(dense.shape[1], np.float32)
    for number in range(len(sets)):
        total = 0.0
        for gene in sets[number]:
            for entry in range(np.uint64(indptr[gene]), np.uint64(indptr[gene + 1])):
                feature = np.uint64(features[entry])
                total += values[entry] * earlier[feature]
                earlier[feature] += values[entry]
            profile = dense[gene]
            for dimension in range(len(profile)):
                dense_totals[dimension] += profile[dimension] * earlier_dense[dimension]
                earlier_dense[dimension] += profile[dimension]
        sums[number] = total + dense_totals.sum()
        earlier.fill(0)
        earlier_dense.fill(0)
        dense_totals.fill(0)
    return sums
