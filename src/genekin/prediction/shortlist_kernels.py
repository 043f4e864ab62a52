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


@kernel
def informative_terms(
    probabilities: np.ndarray, lanes: int, floors: np.ndarray, base_rates: np.ndarray, indptr: np.ndarray,
    ancestors: np.ndarray, explained: float, count: int,
) -> np.ndarray:  # fmt: skip
    """For each lane, the terms above their floors with the most information, p log(p / base rate); -1 for none.

    A term is left out if a listed descendant has more than the share `explained` of its probability.
    """
    considered = 6 * count
    terms, bits = np.full((lanes, considered), -1, np.int32), np.zeros((lanes, considered), np.float32)
    for term in range(len(probabilities)):
        row, above = probabilities[term], 0
        for lane in range(lanes):
            above += row[lane] >= floors[term]
        for lane in range(lanes if above else 0):
            if row[lane] >= floors[term]:
                gain = np.float32(row[lane] * np.log(row[lane] / base_rates[term]))
                if gain > bits[lane, considered - 1]:
                    insert_best(bits[lane], terms[lane], gain, term)
    chosen, covered = np.full((lanes, count), -1, np.int32), np.zeros(len(probabilities), np.float32)
    for lane in range(lanes):
        own, depths, listed = terms[lane], np.zeros(considered, np.float32), 0
        deepest_first = np.full(considered, -1, np.int32)
        for at in range(considered):
            if own[at] >= 0:
                insert_best(depths, deepest_first, np.float32(indptr[own[at] + 1] - indptr[own[at]]), at)
                covered[own[at]] = 0
        for place in deepest_first:
            if place < 0:
                break
            term, probability = own[place], probabilities[own[place], lane]
            if covered[term] > explained * probability:
                own[place] = -1
                continue
            for ancestor in ancestors[indptr[term] : indptr[term + 1]]:
                covered[ancestor] = max(covered[ancestor], probability)
        for term in own:
            if term >= 0 and listed < count:
                chosen[lane, listed] = term
                listed += 1
    return chosen
