"""Choosing which candidates are reported as programs."""

from dataclasses import dataclass

import numpy as np

from genekin.gene_programs.weights import is_leading, peaks

# A program is kept if two halves of the cells agree on this share of its leading genes. Noise gives about a tenth.
LEAST_STABILITY = 0.5
# Tightly correlated genes need only this share, since it is then a lack of cells that blurs their order in a half.
LEAST_STABILITY_IF_TIGHT = 1 / 3
_TIGHT_CORRELATION = 0.2
_FEWEST_MEMBERS = 5
# The genes that describe a program. One that shares this much of them with a stronger program repeats it.
LEADING_GENES = 30
_REPEATED_SHARE = 0.5
# The genes that fall as a candidate rises are a program too, if their peak is this share of its own, and at most this
# share of them are in any other. Of several cell types that exclude each other, the last has no factor to itself.
_OPPOSITE_PEAK_SHARE = 0.5
_OPPOSITE_OVERLAP = 0.2


@dataclass(frozen=True)
class Candidates:
    """The rotated factors and then their opposites, each a column of genes x candidates."""

    correlations: np.ndarray
    weights: np.ndarray
    is_member: np.ndarray
    stability: np.ndarray

    @property
    def leading(self) -> np.ndarray:
        """Whether each gene is among each candidate's leading members."""
        return is_leading(self.weights, LEADING_GENES) & self.is_member

    def recurring(self) -> np.ndarray:
        """Whether each candidate recurs in separate cells, and has genes enough."""
        is_tight = peaks(self.correlations) >= _TIGHT_CORRELATION
        is_stable = self.stability >= np.where(is_tight, LEAST_STABILITY_IF_TIGHT, LEAST_STABILITY)
        return is_stable & (self.is_member.sum(axis=0) >= _FEWEST_MEMBERS)

    def distinct(self, is_allowed: np.ndarray) -> list[int]:
        """The allowed candidates that repeat no other, the strongest first."""
        peak = peaks(self.weights)
        count = len(peak) // 2
        is_opposite = np.arange(len(peak)) >= count
        is_allowed = is_allowed & (~is_opposite | (peak >= _OPPOSITE_PEAK_SHARE * np.roll(peak, count)))
        leading = self.leading
        in_turn = np.lexsort([-peak, is_opposite])
        kept: list[int] = []
        for candidate in in_turn[is_allowed[in_turn]]:
            own = leading[:, candidate]
            if is_opposite[candidate]:
                is_new = self.is_member[own][:, kept].any(axis=1).mean() <= _OPPOSITE_OVERLAP
            else:
                is_new = (leading[own][:, kept].mean(axis=0) < _REPEATED_SHARE).all()
            if is_new:
                kept.append(candidate)
        return sorted(kept, key=lambda candidate: -peak[candidate])
