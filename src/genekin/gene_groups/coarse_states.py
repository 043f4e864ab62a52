"""Coarse cell states, which stand in for cell types where those are not known."""

import numpy as np
from scipy import sparse

from genekin.core.linear import with_data
from genekin.core.threads import spans
from genekin.designs.held_counts import HeldCounts
from genekin.designs.states import States
from genekin.designs.units import Units
from genekin.expression.source import BLOCK_CELLS

# There is a state for each so many cells of the average unit, within these bounds.
_CELLS_PER_STATE = 8
_FEWEST_STATES = 6
_MOST_STATES = 16
# States are found on this many principal components of this many genes.
_COMPONENTS = 15
_VARIABLE_GENES = 500
# A gene that varies less than this is constant but for rounding.
_LEAST_DEVIATION = 1e-3


def coarse_states(counts: HeldCounts, genes: np.ndarray, units: Units, responses: np.ndarray) -> np.ndarray:
    """Return each cell's state, by k-means on the leading components of the most variable of these genes.

    The cells must be in an order of their own. `responses` is cells x scores of what the labels do to every cell. Those
    are regressed out first, since the states would otherwise part by label and leave no like cells to compare.
    """
    if not len(genes):
        return np.zeros(len(counts.depth), np.int64)
    values = _variable_genes(counts, genes)
    # Full scaling would raise the noise of rare genes, and none would leave the states to a few abundant ones.
    values /= np.sqrt(np.maximum(values.std(axis=0), _LEAST_DEVIATION))
    trend = np.column_stack([np.ones(len(values)), responses]).astype(np.float32)
    values -= trend @ (np.linalg.pinv(trend) @ values)
    axes = np.linalg.eigh(values.T @ values).eigenvectors[:, -_COMPONENTS:]
    count = int(np.clip(units.table["cells"].mean() / _CELLS_PER_STATE, _FEWEST_STATES, _MOST_STATES))
    return States.of(values @ axes, sort_key=np.arange(len(values)), count=count).codes


def _variable_genes(counts: HeldCounts, genes: np.ndarray) -> np.ndarray:
    """Return cells x genes of log counts at the median depth, for the genes with the most variance for their mean."""
    factors = (np.median(counts.depth) / counts.depth).astype(np.float32)
    sums = np.zeros(counts.values.shape[1])
    squares = np.zeros(counts.values.shape[1])
    for span in spans(len(factors), BLOCK_CELLS):
        logs = _logs(counts.values[span], factors[span])
        sums += np.bincount(logs.indices, logs.data, len(sums))
        squares += np.bincount(logs.indices, logs.data**2, len(sums))
    # The variance over the mean is the mean square over the mean, less the mean.
    dispersions = np.divide(squares, sums, out=np.zeros_like(sums), where=sums > 0) - sums / len(factors)
    chosen = genes[np.argsort(-dispersions[genes], kind="stable")[:_VARIABLE_GENES]]
    return _logs(counts.values[:, chosen], factors).toarray()


def _logs(counts: sparse.csr_array, factors: np.ndarray) -> sparse.csr_array:
    """Return log(1 + count * its cell's factor)."""
    logs = np.log1p(counts.data * np.repeat(factors, np.diff(counts.indptr)))
    return with_data(counts, logs)
