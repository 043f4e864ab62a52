"""The centred genes x genes cross-product, summed in one pass over the cells, and from it Pearson's r.

With x_c the values of cell c, and m_b the mean of the n_b cells of its batch b, the cross-product within batches is

    C = sum over cells of (x_c - m_b)(x_c - m_b)'        and        r_ij = C_ij / sqrt(C_ii C_jj).

The batches' means are not known until every cell has been read. So each block k of n_k cells is centred on its own
mean m_k, and the sum W of the blocks' cross-products is corrected at the end. With m the mean of all cells,

    C = W + sum over blocks of n_k (m_k - m)(m_k - m)' - sum over batches of n_b (m_b - m)(m_b - m)'.

This is the split of a total sum of squares into its parts within and between groups, once for blocks and once for
batches (for blocks, see Chan, Golub and LeVeque 1983, The American Statistician 37:242). Because W sums only centred
products, float32 loses no digits to cancellation however many cells there are.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np
from scipy import sparse

from genekin.core.lanes import LANES, new_panel
from genekin.core.threads import each, thread_count
from genekin.networks.triangle import Triangle
from genekin.networks.triangle_loops import add_panel_cross_product

# BLAS is faster than the sparse loop for a block with more than this share of non-zeros, or with fewer cells than this.
_DENSE_SHARE = 0.45
_FEW_CELLS = 48
# The panels are dealt into this many parts for each thread, so that one that starts late holds up nobody.
_PARTS_PER_THREAD = 4
# A gene is constant if centring leaves less than this share of its sum of squares, which is only rounding error.
_CONSTANT_SHARE = 1e-10


@dataclass
class CrossProduct:
    """The sums over some cells from which C follows. Those of different cells can be merged."""

    within_blocks: Triangle  # W, without its diagonal
    squares: np.ndarray  # each gene's sum of squared values, not centred
    batch_cells: np.ndarray  # n_b
    batch_sums: np.ndarray  # n_b m_b, batches x genes
    block_cells: list[int] = field(default_factory=list)  # n_k
    block_means: list[np.ndarray] = field(default_factory=list)  # m_k

    @classmethod
    def of(cls, blocks: Iterable[tuple[sparse.csr_array, np.ndarray]], genes: int, batches: int) -> "CrossProduct":
        """Sum over blocks, each of which is a cells x genes matrix together with its cells' batch numbers."""
        cross_product = cls(
            within_blocks=Triangle.zeros(genes),
            squares=np.zeros(genes),
            batch_cells=np.zeros(batches),
            batch_sums=np.zeros((batches, genes)),
        )
        for values, batch_of_cell in blocks:
            cross_product.add_block(values, batch_of_cell)
        return cross_product

    def merge(self, other: "CrossProduct") -> "CrossProduct":
        """Add the sums over other cells to these, in place."""
        self.within_blocks.packed += other.within_blocks.packed
        self.squares += other.squares
        self.batch_cells += other.batch_cells
        self.batch_sums += other.batch_sums
        self.block_cells += other.block_cells
        self.block_means += other.block_means
        return self

    def pooled(self) -> "CrossProduct":
        """Return a copy in which all cells are one batch."""
        return replace(
            self,
            within_blocks=Triangle(self.within_blocks.size, self.within_blocks.packed.copy()),
            batch_cells=self.batch_cells.sum(keepdims=True),
            batch_sums=self.batch_sums.sum(axis=0, keepdims=True),
        )

    def correlation(self) -> Triangle:
        """Return Pearson's r within batches. The pairs of a gene that does not vary are NaN.

        The result takes over the memory of `within_blocks`, so this can be called only once.
        """
        diagonal = self.diagonal()
        triangle = self.centred()
        triangle.scale(1 / np.sqrt(np.where(diagonal > 0, diagonal, np.nan)))
        return triangle

    def diagonal(self) -> np.ndarray:
        """Return each gene's C_ii. It is exactly zero for a gene that does not vary within any batch."""
        diagonal = self.squares - self.batch_cells @ self._batch_means**2
        return np.where(diagonal > _CONSTANT_SHARE * self.squares, diagonal, 0)

    def centred(self) -> Triangle:
        """Return C without its diagonal. It takes over the memory of `within_blocks`, so this too is called once."""
        if len(self.block_cells) > 1 or len(self.batch_cells) > 1:
            self._centre_on_batches(self._batch_means)
        return self.within_blocks

    @property
    def _batch_means(self) -> np.ndarray:
        return self.batch_sums / np.maximum(self.batch_cells, 1)[:, None]

    def _centre_on_batches(self, batch_means: np.ndarray) -> None:
        """Turn W into C. Both corrections are one matrix product, in which the batches have negative weights."""
        overall_mean = self.batch_sums.sum(axis=0) / self.batch_cells.sum()
        offsets = (np.vstack([*self.block_means, batch_means]) - overall_mean).T
        weights = np.concatenate([self.block_cells, -self.batch_cells])
        self.within_blocks.add_product((offsets * weights).astype(np.float32), offsets.astype(np.float32))

    def add_block(self, values: sparse.csr_array, batch_of_cell: np.ndarray) -> None:
        """Add a cells x genes matrix, given its cells' batch numbers."""
        cells, genes = values.shape
        gene_sums = self._add_sums(values, batch_of_cell)
        means = (gene_sums / cells).astype(np.float32)
        self.block_cells.append(cells)
        self.block_means.append(means)
        if values.nnz > _DENSE_SHARE * cells * genes or cells < _FEW_CELLS:
            centred = np.ascontiguousarray((values.toarray() - means).T)
            self.within_blocks.add_product(centred, centred)
        else:
            self._add_sparse_products(values.tocsc(), means)

    def _add_sums(self, values: sparse.csr_array, batch_of_cell: np.ndarray) -> np.ndarray:
        """Add a block to the batches' sums and the genes' squares, in float64, and return each gene's sum in it."""
        genes = values.shape[1]
        entries = values.data.astype(np.float64)
        batches, row_of_cell = np.unique(batch_of_cell, return_inverse=True)
        # Where each entry belongs in a flattened table of the block's batches x genes.
        slots = np.repeat(row_of_cell * genes, np.diff(values.indptr)) + values.indices
        sums = np.bincount(slots, weights=entries, minlength=len(batches) * genes).reshape(-1, genes)
        self.batch_sums[batches] += sums
        self.batch_cells[batches] += np.bincount(row_of_cell)
        squared = np.square(entries, out=entries)
        self.squares += np.bincount(values.indices, weights=squared, minlength=genes)
        return sums.sum(axis=0)

    def _add_sparse_products(self, by_gene: sparse.csc_array, means: np.ndarray) -> None:
        """Add a block's centred products to W. Each thread takes 64 columns of W at a time, so no two overlap."""
        cells, genes = by_gene.shape
        first_genes = range(0, genes, LANES)
        part_count = min(thread_count() * _PARTS_PER_THREAD, len(first_genes))

        def add_panels(part: int) -> None:
            panel = new_panel(cells)
            for first_gene in first_genes[part::part_count]:
                add_panel_cross_product(
                    packed=self.within_blocks.packed,
                    indptr=by_gene.indptr,
                    cells=by_gene.indices,
                    values=by_gene.data,
                    means=means,
                    cell_count=cells,
                    first_gene=first_gene,
                    panel=panel,
                )

        each(add_panels, range(part_count))
