"""Ranking genes by their mean likeness to some seeds, and ranking each seed by the others.

Nothing is fitted to the seeds. So leaving one out only takes its row away from the sum, and its rank is exactly the
one that it would get from a query without it.
"""

from dataclasses import dataclass

import numpy as np

from genekin.similar_genes.likeness import Likeness

# A query lists this many candidates.
CANDIDATES = 200


@dataclass(frozen=True)
class Ranking:
    """The answer to one query. Genes are positions."""

    candidates: np.ndarray  # best first
    scores: np.ndarray  # each candidate's mean likeness to the seeds, by all the evidence
    to_seeds: list[np.ndarray]  # for each kind of evidence, the likeness of the candidates to the seeds
    left_out_ranks: np.ndarray  # each seed's rank, from 1; NaN for a lone seed
    ranked: int  # the number of genes among which a seed that is left out is ranked


def rank_genes(kinds: list[Likeness], seeds: np.ndarray, may_be_listed: np.ndarray) -> Ranking:
    """Rank the genes under the mask `may_be_listed`, but for the seeds."""
    rows = [kind.rows(seeds) for kind in kinds]
    total = np.sum(rows, axis=0)
    scores = total.sum(axis=0, dtype=np.float64)
    others = np.setdiff1d(np.flatnonzero(may_be_listed), seeds)
    candidates = others[np.argsort(-scores[others], kind="stable")[:CANDIDATES]]
    left_out_ranks = np.full(len(seeds), np.nan)
    if len(seeds) > 1:
        for number, seed in enumerate(seeds):
            without = scores - total[number]
            # A tie counts against the seed.
            left_out_ranks[number] = 1 + np.count_nonzero(without[others] >= without[seed])
    return Ranking(
        candidates=candidates,
        scores=scores[candidates] / len(seeds),
        to_seeds=[own[:, candidates].T for own in rows],
        left_out_ranks=left_out_ranks,
        ranked=len(others) + 1,
    )
