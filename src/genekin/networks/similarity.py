"""The raw similarity of every pair of genes."""

from functools import cached_property

import numpy as np

from genekin.core.journal import track
from genekin.core.threads import spans
from genekin.expression.cells import Cells
from genekin.expression.source import BLOCK_CELLS
from genekin.networks.columns import SortedColumns
from genekin.networks.scatter import Scatter
from genekin.networks.triangle import Triangle


class Similarities:
    """Computes any similarity of one set of cells, sharing the work that they have in common."""

    def __init__(self, cells: Cells, batches: np.ndarray | None = None) -> None:
        self.cells = cells
        self.batches = np.zeros(len(cells), np.int64) if batches is None else batches

    def __call__(self, name: str) -> Triangle:
        return {"pearson": self._pearson, "spearman": self._spearman}[name]()

    @cached_property
    def _columns(self) -> SortedColumns:
        return SortedColumns.of(self.cells.matrix())

    def _pearson(self) -> Triangle:
        blocks = track(self.cells.blocks(), "Correlating genes", self.cells.block_count())
        labelled = ((block.values, self.batches[block.span]) for block in blocks)
        return Scatter.of(labelled, len(self.cells.genes), self.batches.max() + 1).correlation()

    def _spearman(self) -> Triangle:
        ranks = self._columns.ranks()
        blocks = track(spans(len(self.cells), BLOCK_CELLS), "Correlating ranks", self.cells.block_count())
        labelled = ((ranks[span], self.batches[span]) for span in blocks)
        return Scatter.of(labelled, len(self.cells.genes), self.batches.max() + 1).correlation()
