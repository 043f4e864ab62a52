"""The permutation test of the entropy gap, with the permutations' own estimate of the false discovery rate."""

import numpy as np
import pandas as pd

from genekin.designs.relabelling import relabelled_units
from genekin.designs.units import Kind
from genekin.gene_groups.entropy import entropy_gap

# Gaps that differ by less than this share are tied. The same labelling in another order must count as a tie.
_TIE = 1e-9


def permutation_test(shares: np.ndarray, replicates: pd.DataFrame, kind: Kind) -> tuple[np.ndarray, np.ndarray]:
    """Return the p and the q of each group's entropy gap.

    `shares` is replicates x groups, and `replicates` gives each row's donor, label, stratum and weight. The gaps are
    taken under the real labels and under each relabelling. An abundant or noisy group has large gaps under any labels,
    so each group's gaps are divided by their mean, which puts all groups on one scale. A group's p is the share of the
    labellings, the real one included, in which its gap is at least its real gap.
    """
    strata = replicates["stratum"].to_numpy()
    weights = replicates["weight"].to_numpy()
    # Where the relabellings are too many to list, always the same ones stand for them, so that a p needs no seed.
    relabellings = relabelled_units(replicates, kind, np.random.default_rng(0))
    gaps = [entropy_gap(shares, replicates["label"].to_numpy(), strata, weights)]
    gaps += [entropy_gap(shares, labels, strata, weights) for labels in relabellings]
    scaled = np.array(gaps) / np.maximum(np.mean(gaps, axis=0), 1e-300)
    real = scaled[0]
    thresholds = real * (1 - _TIE)
    p = (scaled >= thresholds).mean(axis=0)
    q = _false_discovery_rates(scaled, real, thresholds)
    return p, np.clip(q, p, 1)


def _false_discovery_rates(scaled: np.ndarray, real: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """Return each group's q, from the scaled gaps of labellings x groups.

    Selecting all groups whose gap reaches a threshold has the estimated false discovery rate

        (mean number of groups that reach it in a labelling) / (number that reach it under the real labels),

    and a group's q is the lowest rate among the thresholds that select it. This is the estimate of SAM (Tusher,
    Tibshirani and Chu 2001, PNAS 98:5116). It pools the groups' permutations, so unlike Benjamini-Hochberg it can be
    small when few donors keep every p above 0.05 / groups.
    """
    reaching = scaled.size - np.searchsorted(np.sort(scaled, axis=None), thresholds)
    expected = reaching / len(scaled)
    selected = (real >= thresholds[:, None]).sum(axis=1)
    rates = expected / selected
    lowest_first = np.argsort(thresholds)
    q = np.empty(len(rates))
    q[lowest_first] = np.minimum.accumulate(rates[lowest_first])
    return q
