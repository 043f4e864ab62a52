"""The test of rewiring between two labels: which genes follow a program under one label and not under the other.

1. The cells come weighted, so that the labels have the same mix of cell types or states (`designs.matching`).
2. The labels are matched in depth, and each gene in its level, by expected values and not by draws (`values`).
3. Each gene's products with each program's score are summed in each donor and label (`moments`).
4. What the programs explain in all cells together is taken out, which leaves each unit's excess slope (`slopes`).
5. The labels' slopes are compared across donors (`significance`, `designs.random_effects`).

The caller pools the p-values of all its contrasts for Benjamini-Hochberg, and raises each q to its `least_q`.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from genekin.core.memory import check_fits
from genekin.designs.matching import Matched
from genekin.rewiring.moments import Centred, score_coefficients, unit_moments
from genekin.rewiring.significance import Significance, compare_slopes, fisher_z
from genekin.rewiring.slopes import Slopes
from genekin.rewiring.values import MatchedValues

# A program is tested only if the tested genes have this share of its weight. Otherwise one label lacks it.
_LEAST_WEIGHT_SHARE = 0.5
# For each unit, gene and program: its moments, its slope and variance, and what the test makes of those.
_BYTES_PER_SLOPE = 32


@dataclass(frozen=True)
class Contrast:
    """The outcome of one contrast. An effect is the z in `group` less the z in `versus`."""

    matched: Matched
    centred: Centred
    genes: np.ndarray  # the tested ones, as positions among the kept genes
    programs: np.ndarray  # likewise
    slopes: Slopes
    significance: Significance

    def unit_z(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Return units x pairs, for pairs of a row of `genes` and one of `programs`."""
        return fisher_z(self.slopes.pooled[rows, columns], self.slopes.excess[:, rows, columns])


def slopes_bytes(units: int, genes: int, programs: int) -> float:
    """Estimate the memory that the slopes of one contrast take."""
    return _BYTES_PER_SLOPE * units * genes * programs


def run_contrast(
    values: MatchedValues, matched: Matched, weights: sparse.csr_array, is_asked: np.ndarray
) -> Contrast | None:
    """Test the matched cells, whose values these are.

    `weights` is genes x programs, as they are scored. All are regressed out, and those that `is_asked` marks are
    tested. The result is None if the labels have too few genes in common to score any of them.
    """
    has_genes = values.is_tested @ weights >= _LEAST_WEIGHT_SHARE * weights.sum(axis=0)
    programs = np.flatnonzero(is_asked & has_genes & (values.is_tested @ weights > 0))
    if not len(programs):
        return None
    unit_count = len(matched.units)
    check_fits(
        slopes_bytes(unit_count, *weights.shape),
        f"Testing {weights.shape[0]:,} genes against {weights.shape[1]} programs in {matched.donor_count:,} donors",
        "Lower --max-genes, or give fewer donors with --subset",
    )
    centred = Centred.of(values, matched)
    coefficients = score_coefficients(centred, weights)
    genes = np.flatnonzero(values.is_tested)
    moments = unit_moments(centred, matched.codes("unit"), coefficients)
    slopes = Slopes.of(moments, coefficients, genes, programs, matched.paired)
    del moments
    return Contrast(matched, centred, genes, programs, slopes, compare_slopes(slopes, matched))
