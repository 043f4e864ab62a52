"""How closely the two genes of each protein edge follow each other.

All genes rise and fall with a cell's depth, so every correlation here is partial: the mean and the log depth are
regressed out of each gene first.
"""

import numpy as np
from scipy import sparse

from genekin.core.threads import spans
from genekin.gene_groups.edge_loops import pair_products

# Edges are correlated over this many cells at a time, so that all the values are never dense at once.
_CELLS_AT_ONCE = 512
# A gene whose residuals are shorter than this is constant but for rounding.
_LEAST_LENGTH = 1e-3


def edge_correlations(values: sparse.csr_array, totals: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """Correlate the two genes in each row of `edges`, with the mean and log depth regressed out."""
    first, second = edges.T
    basis = _depth_basis(totals)
    slopes = (values.T @ basis).astype(np.float32)
    products = np.zeros(len(edges), np.float32)
    squares = np.zeros(values.shape[1])
    for span in spans(len(totals), _CELLS_AT_ONCE):
        residuals = values[span].T.toarray(order="C")
        residuals -= slopes @ basis[span].T.astype(np.float32)
        products += pair_products(residuals, residuals, first, second)
        squares += _squared_lengths(residuals)
    scales = _inverse_lengths(np.sqrt(squares))
    return products * scales[first] * scales[second]


def _depth_basis(totals: np.ndarray) -> np.ndarray:
    """Return orthonormal columns that span a constant and the cells' log depth."""
    depth = np.log(np.maximum(totals, 1))
    columns = [np.ones(len(depth))]
    if np.ptp(depth):
        columns.append(depth)
    return np.linalg.qr(np.column_stack(columns)).Q


def _squared_lengths(rows: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", rows, rows)


def _inverse_lengths(lengths: np.ndarray) -> np.ndarray:
    """Return the factor that brings each gene's residuals to unit length, or zero if they are only rounding."""
    return np.where(lengths > _LEAST_LENGTH, 1 / np.maximum(lengths, _LEAST_LENGTH), 0).astype(np.float32)
