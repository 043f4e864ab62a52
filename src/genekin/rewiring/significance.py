"""From the units' excess slopes to each label's correlation, and to the test of their difference across donors."""

from dataclasses import dataclass

import numpy as np

from genekin.designs.matching import Matched
from genekin.designs.random_effects import DonorEstimates, across_donors
from genekin.rewiring.slopes import Slopes

# A correlation is taken to vary this much between donors, which keeps the largest donor from outweighing the rest.
_DONOR_VARIANCE = 0.001
# Correlations are clipped here, since Fisher's z is infinite at 1.
_STRONGEST_CORRELATION = 0.99


@dataclass(frozen=True)
class Significance:
    """Genes x programs. A z is Fisher's, of the correlation if the program varied alike under both labels."""

    z_group: np.ndarray
    z_versus: np.ndarray
    errors: np.ndarray
    p: np.ndarray  # NaN if there are no replicates
    least_q: np.ndarray


def compare_slopes(slopes: Slopes, matched: Matched) -> Significance:
    """Test whether each gene follows each program as closely under both labels, with donors as the replicates."""
    shape = slopes.pooled.shape
    excess = slopes.excess.reshape(len(slopes.excess), -1)
    variances = slopes.variances.reshape(excess.shape)
    # Label 0 is `group` and label 1 is `versus`.
    in_group = matched.units["label"].to_numpy() == 0
    if matched.paired:
        of_difference = variances[in_group] + variances[~in_group]
        weights = 1 / (of_difference + np.float32(2 * _DONOR_VARIANCE))
        donors = DonorEstimates(excess[in_group] - excess[~in_group], of_difference, weights, arms=None)
        weights_of_labels = (weights, weights)
    else:
        weights = 1 / (variances + np.float32(_DONOR_VARIANCE))
        donors = DonorEstimates(excess, variances, weights, arms=np.where(in_group, 1, -1))
        weights_of_labels = (weights[in_group], weights[~in_group])
    z_group, z_versus = (
        fisher_z(slopes.pooled, np.average(excess[of_label], axis=0, weights=own).reshape(shape))
        for of_label, own in zip((in_group, ~in_group), weights_of_labels, strict=True)
    )
    if matched.kind == "descriptive":
        unknown = np.full(shape, np.nan)
        return Significance(z_group, z_versus, errors=unknown, p=unknown, least_q=np.zeros(shape))
    cells_of_label = matched.table.groupby("label")["group"].agg(["size", "nunique"])
    tested = across_donors(donors, cell_freedom=(cells_of_label["size"] - cells_of_label["nunique"] - 1).min())
    return Significance(z_group, z_versus, *(each.reshape(shape) for each in (tested.errors, tested.p, tested.least_q)))


def fisher_z(pooled: np.ndarray, excess: np.ndarray) -> np.ndarray:
    """Return Fisher's z of a gene whose slope is the pooled one plus the excess, and whose noise stays as it is.

    That z is asinh(r / sqrt(1 - r^2)), in which the numerator is the slope and the denominator the noise.
    """
    noise = np.sqrt(1 - np.minimum(pooled**2, _STRONGEST_CORRELATION**2))
    return np.arcsinh((pooled + excess) / noise)
