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
    earlier = np.zeros(width + dense.shape[1], np.float32)
    earlier_dense = earlier[width:]
    for number in range(len(sets)):
        total = 0.0
        for gene in sets[number]:
            for entry in range(np.uint64(indptr[gene]), np.uint64(indptr[gene + 1])):
                feature = np.uint64(features[entry])
                total += values[entry] * earlier[feature]
                earlier[feature] += values[entry]
            for dimension in range(dense.shape[1]):
                total += dense[gene, dimension] * earlier_dense[dimension]
                earlier_dense[dimension] += dense[gene, dimension]
        sums[number] = total
        for feature in range(len(earlier)):
            earlier[feature] = 0
    return sums
