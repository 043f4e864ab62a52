"""Keeping copy number from passing for function.

In tumours a gained or lost segment moves all its genes together. Where a gene's nearest neighbours lie on its own
chromosome far more often than by chance, the mean of its chromosomal neighbours is regressed out of every gene.
Where they do not, the correction only adds noise, and is left out.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from genekin.core.journal import notice, record_step
from genekin.core.lanes import LANES
from genekin.core.threads import blas_per_thread, each, spans
from genekin.networks.neighbour_loops import top_columns
from genekin.prediction.sources.copy_number_loops import subtract_windows

# Copy number shows if this many nearest neighbours are on a gene's own chromosome this many times as often as chance.
_NEAREST = 10
_TIMES_CHANCE = 2
# A gene's segment is this many genes around it.
_WINDOW = 100
# With fewer genes of known position, a window would span whole chromosomes.
_FEWEST_PLACED = 1000
_ROWS_AT_ONCE = 512
# Of a gene that its window explains almost wholly, this much variance is taken to be left.
_LEAST_VARIANCE = 1e-4


class _Windows(NamedTuple):
    """The regressions of one chromosome's genes on their windows."""

    genes: np.ndarray  # in their order along it
    firsts: np.ndarray  # where each one's window starts among them
    slopes: np.ndarray
    residual_variances: np.ndarray


def remove_copy_number(correlation: np.ndarray, facts: pd.DataFrame) -> None:
    """Correct a square correlation matrix in place. `facts` has each gene's chromosome and start.

    The residuals are a linear map L of the genes, so their covariance is L R L', and the cells are not needed again.
    """
    chromosomes = pd.factorize(facts["chromosome"])[0]
    placed = chromosomes[chromosomes >= 0]
    if len(placed) < _FEWEST_PLACED:
        return
    chance = float(((np.bincount(placed) / len(placed)) ** 2).sum())
    before = own_chromosome_share(correlation, chromosomes)
    if before < _TIMES_CHANCE * chance:
        record_step("copy_number", corrected=False, own_chromosome_share=before, chance=chance, share_after=before)
        return
    _regress_out_windows(correlation, _in_order(chromosomes, facts["start"].to_numpy()))
    after = own_chromosome_share(correlation, chromosomes)
    record_step("copy_number", corrected=True, own_chromosome_share=before, chance=chance, share_after=after)
    notice(
        f"{before:.0%} of genes' nearest neighbours were on their own chromosome (chance is {chance:.0%}), a sign of "
        f"copy number. It was regressed out for the model, which leaves {after:.0%}."
    )


def own_chromosome_share(correlation: np.ndarray, chromosomes: np.ndarray) -> float:
    """Give the share of genes' nearest neighbours that are on their own chromosome. -1 is no known chromosome."""
    blocks = each(lambda span: top_columns(correlation[span], _NEAREST + 1), spans(len(correlation), _ROWS_AT_ONCE))
    neighbours = np.concatenate(blocks)[:, 1:]  # the first is the gene itself
    own = chromosomes[:, None]
    theirs = chromosomes[neighbours]
    return float((own == theirs)[(own >= 0) & (theirs >= 0)].mean())


def _in_order(chromosomes: np.ndarray, starts: np.ndarray) -> list[np.ndarray]:
    """Give each chromosome's genes, in their order along it."""
    order = np.lexsort([starts, chromosomes])
    return [order[chromosomes[order] == chromosome] for chromosome in range(chromosomes.max() + 1)]


def _regress_out_windows(correlation: np.ndarray, by_chromosome: list[np.ndarray]) -> None:
    """Turn R into L R L', with a unit diagonal. L takes each standardised gene to its residual on its window's sum."""
    with blas_per_thread():
        fits = each(partial(_fit_windows, correlation), by_chromosome)
    variances = np.ones(len(correlation), np.float32)
    for fit in fits:
        variances[fit.genes] = fit.residual_variances
    factors = 1 / np.sqrt(np.maximum(variances, _LEAST_VARIANCE))

    def take_residuals(rows: np.ndarray) -> None:
        """Multiply a few rows by L', and their columns by the factors."""
        by_gene = np.ascontiguousarray(rows.T)
        for fit in fits:
            subtract_windows(by_gene, fit.genes, fit.firsts, fit.slopes, _WINDOW + 1)
        by_gene *= factors[:, None]
        rows[:] = by_gene.T

    for side in (correlation, correlation.T):
        each(take_residuals, [side[span] for span in spans(len(side), LANES)])


def _fit_windows(correlation: np.ndarray, genes: np.ndarray) -> _Windows:
    """Regress each gene of one chromosome on the sum of the others around it. At the ends the window shifts in."""
    places = np.arange(len(genes))
    firsts = np.clip(places - _WINDOW // 2, 0, max(len(genes) - _WINDOW - 1, 0))
    is_around = (places >= firsts[:, None]) & (places <= firsts[:, None] + _WINDOW) & (places != places[:, None])
    within = correlation[genes].take(genes, axis=1)
    covariances = is_around.astype(np.float32) @ within
    window_variances = (covariances * is_around).sum(axis=1)
    with_own_window = np.diag(covariances)
    slopes = with_own_window / np.maximum(window_variances, 1e-6)
    residual_variances = np.diag(within) - 2 * slopes * with_own_window + slopes**2 * window_variances
    return _Windows(genes, firsts, slopes, residual_variances)
