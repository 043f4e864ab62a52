"""Compiled loops over the non-zero values of a block of cells. A block comes as the three arrays of a CSR matrix.

`core.lanes` explains the unsigned indices.
"""

import numpy as np

from genekin.core.jit import compiled

# The sums that `add_moments` keeps for a gene. They lie side by side, so that one fetch from memory serves all four.
DETECTING_CELLS = 0
SUM_OF_LOGS = 1
SUM_OF_SQUARED_LOGS = 2
SUM_OF_TPM = 3
SUMS_PER_GENE = 4


@compiled
def merge_columns(
    indptr: np.ndarray, indices: np.ndarray, data: np.ndarray, gene_of: np.ndarray, genes: int, highest: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Turn a block's columns into genes, and return its data, indices and indptr, without zeros.

    `gene_of` is each column's gene, or -1 to drop the column. The values of columns that share a gene are added or,
    with `highest`, the highest of them is taken.
    """
    out_data = np.empty_like(data)
    out_indices = np.empty_like(indices)
    out_indptr = np.zeros_like(indptr)
    # One past the place where each gene was last written. A place before the row's start belongs to an earlier row.
    slot_after = np.zeros(genes, np.int32)
    size = 0
    for row in range(len(indptr) - 1):
        row_start = out_indptr[row]
        for k in range(np.uint32(indptr[row]), np.uint32(indptr[row + 1])):
            gene_or_none = gene_of[np.uint32(indices[k])]
            if gene_or_none < 0 or data[k] == 0:
                continue
            gene = np.uint32(gene_or_none)
            slot = slot_after[gene] - 1
            if slot < row_start:
                out_data[np.uint32(size)] = data[k]
                out_indices[np.uint32(size)] = gene
                size += 1
                slot_after[gene] = size
            elif not highest:
                out_data[slot] += data[k]
            elif not data[k] <= out_data[slot]:  # Unlike ">", this keeps a NaN, which is reported later.
                out_data[slot] = data[k]
        out_indptr[row + 1] = size
    return out_data[:size], out_indices[:size], out_indptr


@compiled
def select(
    indptr: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray,
    rows: np.ndarray,
    kept_as: np.ndarray,
    factor: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Take some rows and genes of a block, and multiply each value by its gene's factor.

    `kept_as` is each gene's new column, or -1 to drop it. Returns the data, indices and indptr of the result, and
    each row's total over all genes, the dropped ones included.
    """
    # Every value is written, and the next overwrites it unless it is kept. That is faster than a branch which cannot
    # be predicted, and needs one spare place.
    capacity = 1
    for row in rows:
        capacity += indptr[row + 1] - indptr[row]
    out_data = np.empty(capacity, np.float32)
    out_indices = np.empty(capacity, np.int32)
    out_indptr = np.zeros(len(rows) + 1, np.int32)
    totals = np.zeros(len(rows))
    size = 0
    for at in range(len(rows)):
        total = 0.0
        for k in range(np.uint32(indptr[rows[at]]), np.uint32(indptr[rows[at] + 1])):
            column = np.uint32(indices[k])
            value = data[k] * factor[column]
            gene = kept_as[column]
            total += value
            out_data[np.uint32(size)] = value
            out_indices[np.uint32(size)] = gene
            is_kept = (gene >= 0) & (value != 0)
            size += is_kept
        out_indptr[at + 1] = size
        totals[at] = total
    return out_data[:size], out_indices[:size], out_indptr, totals


@compiled
def add_moments(
    indptr: np.ndarray,
    indices: np.ndarray,
    values: np.ndarray,
    linear: np.ndarray,
    labels: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Add each cell to `sums[label, gene]`. `values` are logs and `linear` the same as TPM. Label -1 is skipped."""
    for row in range(len(labels)):
        if labels[row] >= 0:
            of_label = sums[labels[row]]
            for k in range(indptr[row], indptr[row + 1]):
                gene = indices[k]
                value = np.float64(values[k])
                of_label[gene, DETECTING_CELLS] += 1
                of_label[gene, SUM_OF_LOGS] += value
                of_label[gene, SUM_OF_SQUARED_LOGS] += value * value
                of_label[gene, SUM_OF_TPM] += linear[k]
