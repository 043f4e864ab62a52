"""The compiled loop that correlates chosen pairs of rows, without forming all pairs."""

import numpy as np

from genekin.core.jit import compiled_sum


@compiled_sum
def pair_products(left: np.ndarray, right: np.ndarray, left_rows: np.ndarray, right_rows: np.ndarray) -> np.ndarray:
    """Return, for each pair, the dot product of its row of `left` with its row of `right`."""
    products = np.empty(len(left_rows), np.float32)
    for pair in range(len(products)):
        left_row = left[left_rows[pair]]
        right_row = right[right_rows[pair]]
        total = np.float32(0)
        for cell in range(len(left_row)):
            total += left_row[cell] * right_row[cell]
        products[pair] = total
    return products
