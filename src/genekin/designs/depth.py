"""Matching depth before a comparison, since a shallower cell detects fewer genes and has noisier values.

Depth is a cell's total count. To *thin* a count c at the rate r is to draw from Binomial(c, r), which is what
sequencing the cell to r times its depth would have given.

UMI counts, also those recovered from normalised or log values, are thinned to the lowest label's depth at the same
quantile. Other values cannot be traced back to molecules. They become implied counts, and then every label is thinned
well below the lowest, so that all share the same sampling noise and the errors of the implied counts do not favour
one. Bulk samples are not thinned.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse

from genekin.core.journal import record_step
from genekin.core.threads import each, spans
from genekin.designs.counts import imply_counts, recover_counts
from genekin.designs.units import Units
from genekin.expression.cells import Cells

# A unit's depths are summarised by these quantiles.
_QUANTILES = np.linspace(0, 1, 101)
# Implied counts are thinned to this share of the lowest label's depth.
_IMPLIED_SHARE = 0.6
# Each run of this many values has a random stream of its own, so that the result does not depend on the threads.
_VALUES_PER_STREAM = 2**20


@dataclass(frozen=True)
class Molecules:
    """The depth-matched counts of the cells that are in units. Bulk samples keep their linear values."""

    counts: sparse.csr_array  # cells x genes
    totals: np.ndarray  # each cell's sum of count times worth, over all genes of the input
    unit: np.ndarray  # each cell's unit
    worth: np.ndarray  # what one count of each gene is worth; 1 unless the counts are implied

    def with_genes(self, genes: np.ndarray) -> "Molecules":
        """Keep these columns. The totals stay those of all genes."""
        return replace(self, counts=self.counts[:, genes], worth=self.worth[genes])

    def log_values(self, divisor: int) -> sparse.csr_array:
        """Return log2(TPM / divisor + 1), where TPM = 1e6 * count * worth / total."""
        values = self.counts.copy()
        factors = (1e6 / divisor / np.maximum(self.totals, 1e-9)).astype(np.float32)
        values.data = np.log2(values.data * self.worth[values.indices] * np.repeat(factors, np.diff(values.indptr)) + 1)
        return values


def read_linear(cells: Cells, units: Units) -> sparse.csr_array:
    """Read the linear values of the cells that are in units, over all genes of the input, since all add to depth."""
    return cells.take(np.flatnonzero(units.unit_of_cell >= 0)).linear_matrix()


def match_depth(linear: sparse.csr_array, cells: Cells, units: Units, rng: np.random.Generator) -> Molecules:
    """Thin the units' cells until the labels of each block are equally deep, and keep the genes of `cells`.

    `linear` comes from `read_linear`, and is overwritten.
    """
    unit = units.unit_of_cell[units.unit_of_cell >= 0]
    worth = np.ones(linear.shape[1], np.float32)
    is_umi_counts = cells.scale.unit == "counts" and cells.scale.assay == "umi"
    if cells.scale.assay == "bulk":
        record_step("match_depth", how="none")
    elif is_umi_counts or recover_counts(linear):  # where it succeeds, it has turned `linear` into counts
        record_step("match_depth", how="thinned")
        _thin_to_lowest_label(linear, unit, units.table, 1, rng)
    else:
        record_step("match_depth", how="implied_counts")
        worth = imply_counts(linear)
        _thin_to_lowest_label(linear, unit, units.table, _IMPLIED_SHARE, rng)
    molecules = Molecules(counts=linear, totals=linear @ worth.astype(float), unit=unit, worth=worth)
    return molecules.with_genes(cells.genes["column"].to_numpy())


def thin(counts: sparse.csr_array, rates: np.ndarray, rng: np.random.Generator) -> None:
    """Replace each stored count by a draw from Binomial(count, rate), in place. `rates` has one for each."""
    parts = spans(counts.nnz, _VALUES_PER_STREAM)
    streams = rng.spawn(len(parts))

    def thin_part(number: int) -> None:
        values = counts.data[parts[number]]
        own_rates = rates[parts[number]]
        lowered = np.flatnonzero(own_rates < 1)
        values[lowered] = streams[number].binomial(values[lowered].astype(np.int64), own_rates[lowered])

    each(thin_part, range(len(parts)))
    counts.eliminate_zeros()


def _thin_to_lowest_label(
    counts: sparse.csr_array, unit: np.ndarray, table: pd.DataFrame, share: float, rng: np.random.Generator
) -> None:
    """Round the counts, and thin them in place to this share of the lowest label's depth."""
    # A gene that was detected had at least one molecule.
    counts.data = np.maximum(np.rint(counts.data), 1)
    depth = np.maximum(counts.sum(axis=1), 1)
    rates = matching_rates(depth, unit, table) * share
    thin(counts, np.repeat(rates, np.diff(counts.indptr)), rng)


def matching_rates(
    depth: np.ndarray, unit: np.ndarray, table: pd.DataFrame, weights: np.ndarray | None = None
) -> np.ndarray:
    """Work out the rate that brings each cell to the depth of its block's lowest label.

    A unit's curve is its depth at each quantile. A label's curve in a block is the geometric mean of its units'
    curves; in a paired design it has only one. A cell that lies at the quantile u of its own unit gets the rate

        (the lowest label's curve at u) / (its own label's curve at u).

    With `weights`, the quantiles are those of the weighted cells.
    """
    quantile = _quantiles_in_units(depth, unit, np.ones(len(depth)) if weights is None else weights)
    by_depth = np.lexsort([depth, unit])
    of_units = np.split(by_depth, np.flatnonzero(np.diff(unit[by_depth])) + 1)
    # Each of these has a row for each unit, and a column for each quantile.
    curves = pd.DataFrame([np.interp(_QUANTILES, quantile[own], np.log(depth[own])) for own in of_units])
    label_curves = curves.groupby([table["block"], table["label"]]).transform("mean")
    lowest_curves = label_curves.groupby(table["block"]).transform("min")
    excess = (label_curves - lowest_curves).to_numpy()

    place = quantile * (len(_QUANTILES) - 1)
    below = np.minimum(place.astype(int), len(_QUANTILES) - 2)
    interpolated = (below + 1 - place) * excess[unit, below] + (place - below) * excess[unit, below + 1]
    return np.exp(-interpolated)


def _quantiles_in_units(depth: np.ndarray, unit: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Give each cell the share of its unit's weight that is shallower, with half of what is as deep."""
    cells = pd.DataFrame({"unit": unit, "depth": depth, "weight": weights})
    by_depth = cells.groupby(["unit", "depth"])["weight"]
    of_depth = by_depth.sum()
    in_units = of_depth.groupby("unit")
    quantiles = (in_units.cumsum() - of_depth / 2) / in_units.transform("sum")
    return quantiles.to_numpy()[by_depth.ngroup()]
