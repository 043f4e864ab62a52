"""The compiled loops that compare the two genes of each edge, without forming all pairs."""

import numpy as np

from genekin.core.jit import compiled, compiled_sum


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


@compiled
def shared_partners(indptr: np.ndarray, partners: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Count, for each pair of genes, the partners that both have. The first two arrays are the network in CSR form."""
    counts = np.zeros(len(first), np.float32)
    # For each gene, the latest first gene of which it is a partner.
    partner_of = np.full(len(indptr) - 1, -1)
    for pair in range(len(first)):
        gene = first[pair]
        if pair == 0 or gene != first[pair - 1]:
            for edge in range(indptr[gene], indptr[gene + 1]):
                partner_of[partners[edge]] = gene
        shared = 0
        for edge in range(indptr[second[pair]], indptr[second[pair] + 1]):
            shared += partner_of[partners[edge]] == gene
        counts[pair] = shared
    return counts
