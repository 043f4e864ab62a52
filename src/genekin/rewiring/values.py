"""The values that a contrast is measured on, matched between its labels in depth and in each gene's level.

A shallower cell, or a lower gene, has weaker correlations, which would pass for rewiring. So the deeper label is
thinned to the other's depth, and each gene to its level in the lower label. To thin a count c at the rate r is to draw
k from Binomial(c, r). Nothing is drawn here, since the value of a count is

    v = 1 - t^k,   for which   E[t^k] = (1 - r + r t)^c   exactly.

Like a logarithm, v rises ever more slowly with the count, and t is set by the count that the cell's depth would lead
one to expect. The draws of two genes are independent, so their expected values have the covariance that the mean over
all draws would have. Only a gene's own variance needs more: that of its draws, which is also exact.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from genekin.core.linear import with_data
from genekin.core.threads import each, spans
from genekin.designs.depth import matching_rates
from genekin.designs.held_counts import IMPLIED_SHARE, HeldCounts
from genekin.designs.matching import Matched, indicator

# The value reaches 1 - 1/e at this count, plus this many times the expected one.
_SATURATING_COUNT = 1.5
_TIMES_EXPECTED = 2
# A gene is tested if both labels together keep this many of its molecules.
_FEWEST_MOLECULES = 20
# A bulk sample detects a gene from this many TPM on. Below lie a few stray reads, which follow depth and protocol.
_LEAST_LEVEL_IN_BULK = 1
# In bulk, a gene is tested if this share of the samples of each label detect it.
_LEAST_DETECTED_IN_BULK = 0.5
_CELLS_AT_ONCE = 512


@dataclass(frozen=True)
class MatchedValues:
    """Cells x genes, for the cells of a `Matched`."""

    expected: sparse.csr_array  # E[v]
    draw_variances: sparse.csr_array  # Var[v], which is zero where nothing is thinned
    log_depth: np.ndarray
    is_tested: np.ndarray  # for each gene
    # Labels x genes, in like cells before the genes are matched: the mean share of a cell's molecules, or the mean
    # linear value of bulk samples, and the share that detect the gene.
    levels: np.ndarray
    detected: np.ndarray


def matched_values(counts: HeldCounts, matched: Matched) -> MatchedValues:
    """Match the counts of the matched cells. Bulk samples keep their log values."""
    values = counts.values
    weights = matched.table["weight"].to_numpy()
    labels = matched.codes("label")
    averager = indicator(labels, weights / np.bincount(labels, weights)[labels])
    if counts.how == "none":
        linear = np.float32(counts.log_base) ** values.data - 1
        levels = (averager @ with_data(values, linear)).toarray()
        detected = (averager @ with_data(values, (linear >= _LEAST_LEVEL_IN_BULK).astype(np.float32))).toarray()
        no_draws = sparse.csr_array(values.shape, dtype=np.float32)
        is_tested = (detected >= _LEAST_DETECTED_IN_BULK).all(axis=0)
        return MatchedValues(values, no_draws, np.log(counts.depth), is_tested, levels, detected)

    detected = (averager @ with_data(values, np.ones(values.nnz, np.float32))).toarray()
    groups = matched.table.groupby("group")[["block", "label"]].first()
    cell_rates = matching_rates(counts.depth, matched.codes("group"), groups, weights)
    if counts.how == "implied_counts":
        cell_rates *= IMPLIED_SHARE
    depth = counts.depth * cell_rates
    # A side is one label of one block.
    sides = 2 * matched.codes("block") + labels
    side_count = 2 * (matched.codes("block").max() + 1)
    side_depths = np.maximum(np.bincount(sides, weights * depth, side_count), 1e-9)
    side_levels = (indicator(sides, weights * cell_rates / side_depths[sides], side_count) @ values).toarray()
    lower_levels = np.repeat(np.minimum(side_levels[::2], side_levels[1::2]), 2, axis=0)
    gene_rates = lower_levels / np.maximum(side_levels, np.finfo(np.float32).tiny)
    expected, draw_variances = _moments(values, sides, cell_rates, depth, gene_rates, lower_levels)
    return MatchedValues(
        expected=expected,
        draw_variances=draw_variances,
        log_depth=np.log(depth),
        is_tested=np.bincount(sides, depth, side_count) @ lower_levels >= _FEWEST_MOLECULES,
        levels=(averager @ sparse.diags_array(1 / counts.depth.astype(np.float32)) @ values).toarray(),
        detected=detected,
    )


def _moments(
    counts: sparse.csr_array,
    sides: np.ndarray,
    cell_rates: np.ndarray,
    depth: np.ndarray,
    gene_rates: np.ndarray,
    levels: np.ndarray,
) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Return E[v] and Var[v] of each stored count. `gene_rates` and `levels` are sides x genes."""
    expected = np.empty(counts.nnz, np.float32)
    variances = np.empty(counts.nnz, np.float32)

    def fill(cells: slice) -> None:
        entries = slice(counts.indptr[cells.start], counts.indptr[cells.stop])
        lengths = np.diff(counts.indptr[cells.start : cells.stop + 1])
        places = np.repeat(sides[cells] * counts.shape[1], lengths) + counts.indices[entries]
        rates = np.repeat(cell_rates[cells].astype(np.float32), lengths) * gene_rates.ravel().take(places)
        expected_counts = np.repeat(depth[cells].astype(np.float32), lengths) * levels.ravel().take(places)
        t = np.exp(-1 / (np.float32(_SATURATING_COUNT) + _TIMES_EXPECTED * expected_counts))
        mean = np.exp(counts.data[entries] * np.log(1 - rates * (1 - t)))
        mean_square = np.exp(counts.data[entries] * np.log(1 - rates * (1 - t * t)))
        expected[entries] = 1 - mean
        variances[entries] = mean_square - mean * mean

    each(fill, spans(counts.shape[0], _CELLS_AT_ONCE))
    return with_data(counts, expected), with_data(counts, variances)
