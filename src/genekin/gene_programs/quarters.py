"""The genes' correlations in four separate parts of the cells, from one pass over them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
from scipy import sparse

from genekin.core.executor import run_each
from genekin.core.journal import track
from genekin.expression.cells import Cells
from genekin.gene_programs.nuisance import Nuisance
from genekin.networks.cross_product import CrossProduct

QUARTERS = 4
# A value counts for at most this many standard deviations, so that two cells which share rare genes make no factor.
_MOST_DEVIATIONS = 10
# Of a gene that depth explains almost wholly, this much variance is taken to be left.
_LEAST_VARIANCE = 1e-3


def dealt(cells: Cells, parts: int) -> np.ndarray:
    """Deal the cells into parts like cards, so that each part has its share of every batch and depth.

    Their order comes from their values, so neither a seed, nor their names, nor their order in the input has a say.
    """
    assert cells.sort_key is not None
    batches = np.zeros(len(cells), np.int64) if cells.batches is None else cells.batches
    # Batches are numbered in the order of the input, so they too are put in order by their cells' values.
    batch_keys = np.zeros(int(batches.max()) + 1)
    np.maximum.at(batch_keys, batches, np.abs(cells.sort_key))
    part_of_cell = np.empty(len(cells), np.int64)
    part_of_cell[np.lexsort([cells.sort_key, batch_keys[batches]])] = np.arange(len(cells)) % parts
    return part_of_cell


def clip(values: sparse.csr_array, cells: Cells) -> sparse.csr_array:
    """Hold a block's values to at most ten standard deviations above their genes' means, in place."""
    ceilings = cells.genes["mean"] + _MOST_DEVIATIONS * np.sqrt(cells.genes["variance"])
    np.minimum(values.data, ceilings.to_numpy(np.float32)[values.indices], out=values.data)
    return values


@dataclass(frozen=True)
class Correlation:
    """The partial correlations of the genes in some cells, given the nuisance."""

    off_diagonal: np.ndarray  # genes x genes; zero on the diagonal, and for a gene that does not vary
    standardising: np.ndarray  # the factors that give all genes' residuals the same variance
    freedom: int  # the cells, less the coefficients that were fitted


@dataclass
class _Sums:
    """The sums over one quarter's cells."""

    cross_product: CrossProduct
    by_regressor: np.ndarray  # Z'X, see `Nuisance.regressors`

    @classmethod
    def empty(cls, genes: int, nuisance: Nuisance) -> "_Sums":
        regressors = nuisance.batch_count * (nuisance.powers.shape[1] + 1)
        return cls(CrossProduct.of([], genes, nuisance.batch_count), np.zeros((regressors, genes)))

    def merge(self, other: "_Sums") -> "_Sums":
        """Add the sums over other cells to these, in place."""
        self.cross_product.merge(other.cross_product)
        self.by_regressor += other.by_regressor
        return self


@dataclass(frozen=True)
class Quarters:
    """The sums over each quarter of the cells, from which follow the correlations in any of them together."""

    sums: list[_Sums]
    quarter_of_cell: np.ndarray
    nuisance: Nuisance

    @classmethod
    def of(cls, cells: Cells, nuisance: Nuisance) -> "Quarters":
        """Read the cells once, in one part for each worker."""
        quarter_of_cell = dealt(cells, QUARTERS)
        parts = [
            (part, quarter_of_cell[positions], nuisance.take(positions))
            for part, positions in cells.parts(np.arange(len(cells)))
        ]
        of_workers = run_each(_sums_of_part, parts, "Correlating genes")
        sums = reduce(lambda ours, theirs: list(map(_Sums.merge, ours, theirs)), of_workers)
        return cls(sums, quarter_of_cell, nuisance)

    def correlation(self, quarters: Sequence[int]) -> Correlation:
        """Correlate the genes in the cells of these quarters."""
        nuisance = self.nuisance.take(np.isin(self.quarter_of_cell, quarters))
        genes = len(self.sums[0].cross_product.squares)
        total = reduce(_Sums.merge, [self.sums[quarter] for quarter in quarters], _Sums.empty(genes, nuisance))
        by_depth = nuisance.whitener().T @ total.by_regressor
        by_depth = by_depth[by_depth.any(axis=1)]
        within_batches = total.cross_product.diagonal()
        squares = np.maximum(within_batches - (by_depth**2).sum(axis=0), _LEAST_VARIANCE * within_batches)
        triangle = total.cross_product.centred()
        by_depth = np.ascontiguousarray(by_depth.T, np.float32)
        triangle.add_product(-by_depth, by_depth)
        standardising = np.divide(1, np.sqrt(squares), out=np.zeros(genes), where=squares > 0)
        triangle.scale(standardising)
        freedom = len(nuisance.batches) - len(np.unique(nuisance.batches)) - by_depth.shape[1]
        return Correlation(triangle.square(diagonal=0), standardising, freedom)


def _sums_of_part(part: tuple[Cells, np.ndarray, Nuisance]) -> list[_Sums]:
    """Sum over one worker's cells. It stands outside the class so that it can be sent to another process."""
    cells, quarter_of_cell, nuisance = part
    sums = [_Sums.empty(len(cells.genes), nuisance) for _ in range(QUARTERS)]
    for block in track(cells.blocks(), "Correlating genes", cells.block_count()):
        values = clip(block.values, cells)
        in_block = nuisance.take(block.span)
        for quarter, total in enumerate(sums):
            rows = np.flatnonzero(quarter_of_cell[block.span] == quarter)
            if len(rows):
                _add(total, values[rows], in_block.take(rows))
    return sums


def _add(sums: _Sums, values: sparse.csr_array, nuisance: Nuisance) -> None:
    sums.cross_product.add_block(values, nuisance.batches)
    regressors = nuisance.regressors()
    used = np.unique(regressors.indices)
    sums.by_regressor[used] += (regressors[:, used].T.tocsr() @ values).toarray()
