"""Putting raw values on the log scale, and back."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse


@dataclass(frozen=True)
class Scale:
    """How raw values become log2(TPM/10 + 1), or log2(TPM + 1) for bulk."""

    unit: str
    assay: str
    divisor: int
    gene_factor: np.ndarray  # 1 / length for read counts, otherwise 1
    to_tpm: float | None = None  # one factor for all cells; None rescales each cell to a million
    log_base: float = 2

    def to_log(self, block: sparse.csr_array, totals: np.ndarray) -> None:
        """In place. The block already has the gene factors, and `totals` are its rows' sums over all genes."""
        if self.unit == "log":
            return
        factors = np.full(len(totals), self.to_tpm) if self.to_tpm else 1e6 / np.maximum(totals, 1e-30)
        block.data *= np.repeat((factors / self.divisor).astype(np.float32), np.diff(block.indptr))
        block.data += 1
        np.log(block.data, out=block.data)
        block.data *= np.float32(1 / np.log(2))

    def to_linear(self, values: np.ndarray) -> np.ndarray:
        """TPM. Values that came as logs are taken to have had the same divisor."""
        return np.maximum(np.exp(values * np.float32(np.log(self.log_base))) - 1, 0) * np.float32(self.divisor)
