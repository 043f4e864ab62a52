"""Scanning a block of scores for each gene's best terms."""

import numpy as np

from genekin.core.jit import kernel
from genekin.networks.neighbour_kernels import insert_best


@kernel
def best_lifts(
    scores: np.ndarray,
    genes: np.ndarray,
    base_rates: np.ndarray,
    prior: float,
    terms: np.ndarray,
    lifts: np.ndarray,
) -> None:
    """Fill each gene's descending list of (score + prior) / (base rate + prior), where it beats what is there."""
    floors = np.ones(len(genes), np.float32)
    for term in range(len(scores)):
        row, scale, beaten = scores[term], np.float32(1) / (base_rates[term] + prior), 0
        for lane in range(len(genes)):
            beaten += (row[lane] + prior) * scale > floors[lane]
        for lane in range(len(genes) if beaten else 0):
            lift = (row[lane] + prior) * scale
            if lift > floors[lane]:
                insert_best(lifts[genes[lane]], terms[genes[lane]], lift, term)
                floors[lane] = lifts[genes[lane], -1]
