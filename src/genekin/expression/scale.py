"""Putting raw values on the log scale, and back."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse

TPM_TOTAL = 1e6
# A single cell has about 100,000 transcripts and not a million, so TPM overstates the step from undetected to
# detected. Dividing by this corrects for that (Tirosh et al. 2016, Science 352:189).
SINGLE_CELL_DIVISOR = 10
# Stands in for the total of an empty cell, so that nothing is divided by zero.
_LEAST_TOTAL = 1e-30


@dataclass(frozen=True)
class Scale:
    """How raw values become log2(TPM / divisor + 1). Values that came as logs are left as they are."""

    unit: str
    assay: str
    divisor: int  # 1 for bulk samples, otherwise SINGLE_CELL_DIVISOR
    gene_factor: np.ndarray  # 1 / length in kilobases for read counts, otherwise 1
    to_tpm: float | None = None  # one factor for all cells; None rescales each cell to a million
    log_base: float = 2
    per_gene_length: bool = False  # whether `gene_factor` comes from the genes' lengths

    @property
    def formula(self) -> str:
        """The scale of the values that analyses see, as notices and run.json name it."""
        if self.unit == "log":
            return "as given"
        return "log2(TPM + 1)" if self.divisor == 1 else f"log2(TPM/{self.divisor} + 1)"

    @property
    def is_umi_counts(self) -> bool:
        """Whether the raw values count molecules."""
        return self.unit == "counts" and self.assay == "umi"

    def in_log_tpm(self) -> Self:
        """The scale log2(TPM + 1), whatever the assay."""
        return replace(self, divisor=1)

    def to_log(self, block: sparse.csr_array, totals: np.ndarray) -> None:
        """Put a block on the log scale, in place.

        The block already has the gene factors, and `totals` are its rows' sums over all genes, kept or not.
        """
        if self.unit == "log":
            return
        factors = np.full(len(totals), self.to_tpm) if self.to_tpm else TPM_TOTAL / np.maximum(totals, _LEAST_TOTAL)
        block.data *= np.repeat((factors / self.divisor).astype(np.float32), np.diff(block.indptr))
        block.data += 1
        np.log(block.data, out=block.data)
        block.data *= np.float32(1 / np.log(2))

    def to_linear(self, values: np.ndarray) -> np.ndarray:
        """Turn log values back into TPM. Values that came as logs are taken to have had the same divisor."""
        return np.maximum(np.exp(values * np.float32(np.log(self.log_base))) - 1, 0) * np.float32(self.divisor)
