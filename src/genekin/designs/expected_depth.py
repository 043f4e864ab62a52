"""Matching depth without drawing: each log value becomes its expected value after thinning.

A score that is linear in the log values has the expected value that those give, so it can be compared between shallow
and deep cells with no seed and no added noise. Cells are read a block at a time, and only their scores are kept.

Values that cannot be traced back to molecules, such as TPM, cannot be thinned. But a gene's mean linear value does not
depend on depth, as its mean log value does. Such cells are therefore scored on linear values, which is also what the
expected log values come to as the thinning grows extreme.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse, special

from genekin.core.journal import record_step
from genekin.core.linear import with_data
from genekin.designs.counts import are_whole_counts, smallest_values
from genekin.designs.depth import matching_rates
from genekin.expression.cells import Block, Cells
from genekin.expression.scale import TPM_TOTAL, Scale

Score = Callable[[sparse.csr_array], np.ndarray]

# The expectation is summed exactly for counts up to this. Larger ones are rare, and are approximated.
_MOST_EXACT_COUNT = 16


@dataclass(frozen=True)
class CellDepths:
    """What each cell's log values stand for: value = log(1 + count * worth)."""

    molecules: np.ndarray  # the cell's total count
    worth: np.ndarray  # what one molecule adds inside the log


def _read_depths(cells: Cells) -> CellDepths | None:
    """Find each cell's depth, from UMI counts or from values that were normalised from them, or else return None."""
    molecules = np.ones(len(cells))
    worth = np.ones(len(cells))
    are_counts = np.ones(len(cells), bool)
    for block in cells.blocks():
        if cells.scale.is_umi_counts:
            molecules[block.span] = np.maximum(block.depth, 1)
            worth[block.span] = TPM_TOTAL / cells.scale.divisor / molecules[block.span]
            continue
        linear = _linear(block, cells.scale)
        # A normalised cell's smallest value is one molecule.
        smallest = smallest_values(linear)
        worth[block.span] = np.where(np.isfinite(smallest) & (smallest > 0), smallest, 1)
        linear.data /= _for_each_value(worth[block.span], linear)
        molecules[block.span] = np.maximum(np.rint(linear.sum(axis=1)), 1)
        are_counts[block.span] = are_whole_counts(linear.data)
    return CellDepths(molecules, worth) if are_counts.mean() > 0.5 else None


def scores_at_equal_depth(cells: Cells, unit: np.ndarray, stratum_of_unit: np.ndarray, score: Score) -> np.ndarray:
    """Return the cells' expected scores if every unit were as shallow as its stratum's shallowest, at each quantile.

    The labels play no part in this, so it serves for traits and covariates too, and depth adds no noise among donors.
    """
    depths = _read_depths(cells)
    if depths is None:
        record_step("match_depth", how="linear")
        blocks = _linear_blocks(cells)
    else:
        record_step("match_depth", how="expected")
        each_unit_apart = pd.DataFrame({"block": stratum_of_unit, "label": np.arange(len(stratum_of_unit))})
        blocks = _thinned_blocks(cells, depths, matching_rates(depths.molecules, unit, each_unit_apart))
    return np.concatenate([score(values) for values in blocks], dtype=np.float32)


def _thinned_blocks(cells: Cells, depths: CellDepths, rates: np.ndarray) -> Iterator[sparse.csr_array]:
    for block in cells.blocks():
        own = CellDepths(depths.molecules[block.span], depths.worth[block.span])
        values = _linear(block, cells.scale)
        values.data = np.rint(values.data / _for_each_value(own.worth, values))
        values.data = expected_logs(values, own, rates[block.span]) / _log_of_base(cells.scale)
        yield values


def _linear_blocks(cells: Cells) -> Iterator[sparse.csr_array]:
    """Yield the linear values, each gene scaled to the mean of its log values, so that it keeps its part in a score."""
    log_sums = np.zeros(len(cells.genes))
    linear_sums = np.zeros(len(cells.genes))
    for block in cells.blocks():
        genes = block.values.indices
        log_sums += np.bincount(genes, np.maximum(block.values.data, 0), len(log_sums))
        linear_sums += np.bincount(genes, _linear(block, cells.scale).data, len(log_sums))
    factors = np.divide(log_sums, linear_sums, out=np.zeros_like(log_sums), where=linear_sums > 0).astype(np.float32)
    for block in cells.blocks():
        values = _linear(block, cells.scale)
        values.data *= factors[values.indices]
        yield values


def expected_logs(counts: sparse.csr_array, depths: CellDepths, rates: np.ndarray) -> np.ndarray:
    """Return, for each stored count, its expected natural log value after its cell is thinned and normalised again.

    Of a count c in a cell of N molecules, k ~ Binomial(c, rate) remain, and about rate * (N - c) of the others. So

        value = log(1 + k * worth * N / (k + rate * (N - c))).

    The small counts, which are nearly all, are looked up in a table of expectations for each cell.
    """
    table = np.zeros((len(rates), _MOST_EXACT_COUNT + 1), np.float32)
    by_cell = CellDepths(depths.molecules[:, None], depths.worth[:, None])
    for count in range(1, _MOST_EXACT_COUNT + 1):
        kept = np.arange(1, count + 1)
        chances = special.binom(count, kept) * rates[:, None] ** kept * (1 - rates[:, None]) ** (count - kept)
        table[:, count] = (chances * _log_value(kept, count, by_cell, rates[:, None])).sum(axis=1)

    cell_of_value = np.repeat(np.arange(len(rates), dtype=np.int32), np.diff(counts.indptr))
    columns = np.minimum(counts.data, _MOST_EXACT_COUNT).astype(np.int32)
    expected = table.ravel().take(cell_of_value * table.shape[1] + columns)
    large = np.flatnonzero(counts.data > _MOST_EXACT_COUNT)
    cell = cell_of_value[large]
    of_large = CellDepths(depths.molecules[cell], depths.worth[cell])
    expected[large] = _approximate_logs(counts.data[large].astype(float), of_large, rates[cell])
    return expected


def _approximate_logs(counts: np.ndarray, depths: CellDepths, rates: np.ndarray) -> np.ndarray:
    """Take the chance that any molecule remains, times the log value of a gamma variable like the count that does."""
    detected = 1 - (1 - rates) ** counts
    mean = counts * rates / detected
    variance = (counts * rates * (1 - rates) + (counts * rates) ** 2) / detected - mean**2
    shape = mean**2 / np.maximum(variance, 1e-9)
    geometric_mean = mean * np.exp(special.digamma(shape)) / shape
    return detected * _log_value(geometric_mean, counts, depths, rates)


def _log_value(kept: np.ndarray, count: np.ndarray | int, depths: CellDepths, rates: np.ndarray) -> np.ndarray:
    others = rates * np.maximum(depths.molecules - count, 0)
    return np.log1p(kept * depths.worth * depths.molecules / (kept + others))


def _linear(block: Block, scale: Scale) -> sparse.csr_array:
    """Undo the log of a block's values."""
    values = block.values
    linear = np.expm1(np.maximum(values.data, 0) * _log_of_base(scale))
    return with_data(values, linear)


def _log_of_base(scale: Scale) -> np.float32:
    return np.float32(np.log(scale.log_base if scale.unit == "log" else 2))


def _for_each_value(of_cell: np.ndarray, values: sparse.csr_array) -> np.ndarray:
    return np.repeat(of_cell.astype(np.float32), np.diff(values.indptr))
