"""The counts of a bounded number of cells, held in memory."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy import sparse

from genekin.designs.counts import imply_counts, recover_counts
from genekin.expression.cells import Cells

# Implied counts are all thinned to this share of the lower label's depth. They then share the same sampling noise, so
# that their errors favour neither label.
IMPLIED_SHARE = 0.6


@dataclass(frozen=True)
class HeldCounts:
    """Counts of molecules, which can be thinned, or else the log values of bulk samples, which need not be."""

    values: sparse.csr_array  # cells x kept genes
    depth: np.ndarray  # each cell's total over all genes of the input
    how: Literal["expected", "implied_counts", "none"]  # how depth is matched, as run.json has it
    log_base: float = 2  # of the log values of bulk samples

    @classmethod
    def of(cls, cells: Cells) -> "HeldCounts":
        """Read all the cells. UMI counts are recovered from normalised values, and others are implied by detection."""
        if cells.scale.assay == "bulk":
            assert cells.depth is not None
            depth = cells.depth if cells.scale.unit == "counts" else np.ones(len(cells))
            return cls(cells.matrix(), np.maximum(depth, 1), how="none", log_base=cells.scale.log_base)
        linear = cells.linear_matrix()
        # Where recovering succeeds, it has turned `linear` into counts.
        are_true = cells.scale.is_umi_counts or recover_counts(linear)
        if not are_true:
            imply_counts(linear)
        # A gene that was detected had at least one molecule.
        linear.data = np.maximum(np.rint(linear.data), 1).astype(np.float32, copy=False)
        depth = np.maximum(linear.sum(axis=1, dtype=float), 1)
        return cls(linear[:, cells.genes["column"].to_numpy()], depth, "expected" if are_true else "implied_counts")

    def take(self, positions: np.ndarray) -> "HeldCounts":
        """The cells at these positions, in this order."""
        return replace(self, values=self.values[positions], depth=self.depth[positions])
