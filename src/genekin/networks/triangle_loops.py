"""Compiled loops over a packed triangle, in which the pair (row, column < row) is at `row_start(row) + column`.

`core.lanes` explains why inner loops run over slices, or with unsigned indices.
"""

import numpy as np

from genekin.core.intrinsics import prefetch, store_lanes, zero_lanes
from genekin.core.jit import compiled, inline
from genekin.core.lanes import FLOATS_PER_CACHE_LINE, LANES, add_rows

# `unpack_rows` transposes this many packed rows at a time, so that both what it reads and what it writes stay cached.
_TILE = 16


@inline
def row_start(row: int) -> int:
    """Return where a row begins, which is after the 0 + 1 + ... + (row - 1) entries of the rows before it."""
    return row * (row - 1) // 2


@compiled
def add_panel_cross_product(
    packed: np.ndarray,
    indptr: np.ndarray,
    cells: np.ndarray,
    values: np.ndarray,
    means: np.ndarray,
    cell_count: int,
    first_gene: int,
    panel: np.ndarray,
) -> None:
    """Add one block's centred products of the 64 genes from `first_gene` on with every later gene.

    The block is a cells x genes matrix in CSC form. Centring it would fill in its zeros, so this uses

        sum over cells of (x_i - mean_i)(x_j - mean_j) = sum over cells of x_i x_j - cell_count mean_i mean_j.

    The 64 genes are spread into `panel`, which has a row for each cell, and is zero before and after. Each later gene
    then costs one step for each of its non-zeros. Genes are ordered best detected first, so it is the sparser one.
    """
    genes = len(indptr) - 1
    width = min(LANES, genes - first_gene)
    for lane in range(width):
        for entry in range(indptr[first_gene + lane], indptr[first_gene + lane + 1]):
            panel[cells[entry], lane] = values[entry]
    products = np.empty((1, LANES), np.float32)
    panel_means = means[first_gene : first_gene + width]
    for gene in range(first_gene + 1, genes):
        start = row_start(gene) + first_gene
        # Each gene's pairs are far in memory from the last one's, so they are fetched while the products are summed.
        for offset in range(0, LANES + 1, FLOATS_PER_CACHE_LINE):
            prefetch(packed, start + offset)
        sums = add_rows(zero_lanes(), panel, cells, values, indptr[gene], indptr[gene + 1])
        store_lanes(products, 0, sums)
        gene_total = np.float32(cell_count * means[gene])
        # A gene that is itself in the panel pairs only with the lanes before its own.
        pairs = packed[start : start + min(width, gene - first_gene)]
        for lane in range(len(pairs)):
            pairs[lane] += products[0, lane] - gene_total * panel_means[lane]
    panel[:] = 0


@compiled
def add_dense_rows(packed: np.ndarray, first_row: int, rows: np.ndarray) -> None:
    """Add the part below the diagonal of `rows`, which are consecutive rows of a matrix from `first_row` on."""
    for number in range(len(rows)):
        pairs = packed[row_start(first_row + number) : row_start(first_row + number + 1)]
        added = rows[number]
        for column in range(len(pairs)):
            pairs[column] += added[column]


@compiled
def scale_rows(packed: np.ndarray, start: int, stop: int, factors: np.ndarray) -> None:
    """Multiply each pair in the rows `start:stop` by the factors of both its genes."""
    for row in range(start, stop):
        pairs = packed[row_start(row) : row_start(row + 1)]
        row_factor = factors[row]
        for column in range(row):
            pairs[column] *= row_factor * factors[column]


@compiled
def fill_closeness(packed: np.ndarray, start: int, stop: int, levels: np.ndarray) -> None:
    """Set each pair in the rows `start:stop` to minus the distance between its genes' levels."""
    for row in range(start, stop):
        pairs = packed[row_start(row) : row_start(row + 1)]
        row_level = levels[row]
        for column in range(row):
            pairs[column] = -abs(row_level - levels[column])


@compiled
def unpack_rows(packed: np.ndarray, first_row: int, out: np.ndarray) -> None:
    """Fill `out` with whole rows of the symmetric matrix, from `first_row` on. The diagonal is left as it was."""
    row_count, size = out.shape

    # Left of the diagonal, a row is stored in one piece.
    for number in range(row_count):
        pairs = packed[row_start(first_row + number) : row_start(first_row + number + 1)]
        out_row = out[number]
        for column in range(len(pairs)):
            out_row[column] = pairs[column]

    # Right of the diagonal, (row, column) is stored as (column, row), so each column comes from another packed row.
    column_starts = np.empty(_TILE, np.uint64)
    for tile_start in range(first_row + 1, size, _TILE):
        width = min(_TILE, size - tile_start)
        for k in range(width):
            column_starts[k] = row_start(tile_start + k) + first_row
            # The next tile is fetched while this one is copied.
            for offset in range(0, row_count, FLOATS_PER_CACHE_LINE):
                prefetch(packed, row_start(tile_start + k + _TILE) + first_row + offset)
        for number in range(min(row_count, tile_start + width - first_row)):
            out_tile = out[number, tile_start : tile_start + width]
            first_past_diagonal = max(0, first_row + number + 1 - tile_start)
            for k in range(np.uint64(first_past_diagonal), np.uint64(width)):
                out_tile[k] = packed[column_starts[k] + np.uint64(number)]
