"""Ranking genes by their likeness to some seeds, and ranking each seed by the others.

By each kind of evidence, a gene's part of the score is its mean likeness to the seeds. Reference evidence is extreme
within a complex or a family, and a plain mean would list little but the relatives of one seed. So for a kind that has
a saturation c, two things change. With K the likeness:

- K counts as c asinh(K / c), which is K while it is small and grows as its logarithm beyond c. Being somewhat like
  many seeds then beats being very like one.
- Seed s weighs 1 / (2c + the sum of its positive K to all seeds, itself included), so that several seeds of one
  complex count for little more than one.

A seed that is left out is also left out of the others' weights, so its rank is exactly the one that it would get from
a query without it.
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
    parts: np.ndarray  # candidates x kinds of evidence; a row's sum is the score
    to_seeds: list[np.ndarray]  # for each kind of evidence, the likeness of the candidates to the seeds
    left_out_ranks: np.ndarray  # each seed's rank, from 1; NaN for a lone seed
    ranked: int  # the number of genes among which a seed that is left out is ranked


def rank_genes(kinds: list[Likeness], seeds: np.ndarray, may_be_listed: np.ndarray) -> Ranking:
    """Rank the genes under the mask `may_be_listed`, but for the seeds."""
    rows = [kind.rows(seeds) for kind in kinds]
    # Kinds x choices of seeds x genes. The first choice is all the seeds, and each of the others leaves one out.
    parts = np.array([_parts(own, seeds, kind.saturation) for kind, own in zip(kinds, rows, strict=True)])
    scores = parts.sum(axis=0, dtype=np.float64)
    others = np.setdiff1d(np.flatnonzero(may_be_listed), seeds)
    candidates = others[np.argsort(-scores[0, others], kind="stable")[:CANDIDATES]]
    left_out_ranks = np.full(len(seeds), np.nan)
    if len(seeds) > 1:
        own_scores = np.take_along_axis(scores[1:], seeds[:, None], axis=1)
        # A tie counts against the seed.
        left_out_ranks[:] = 1 + np.count_nonzero(scores[1:, others] >= own_scores, axis=1)
    return Ranking(
        candidates=candidates,
        parts=parts[:, 0, candidates].T.astype(np.float64),
        to_seeds=[own[:, candidates].T for own in rows],
        left_out_ranks=left_out_ranks,
        ranked=len(others) + 1,
    )


def _parts(rows: np.ndarray, seeds: np.ndarray, saturation: float | None) -> np.ndarray:
    """One kind's part of every gene's score, for each choice of seeds. `rows` is the seeds' likeness to all genes."""
    is_chosen = np.ones((1, len(seeds)), np.float32)
    if len(seeds) > 1:
        is_chosen = np.vstack([is_chosen, 1 - np.eye(len(seeds), dtype=np.float32)])
    weights = is_chosen
    if saturation is not None:
        weights = is_chosen / (2 * saturation + is_chosen @ np.maximum(rows[:, seeds], 0))
        rows = saturation * np.arcsinh(rows / saturation)
    return (weights / weights.sum(axis=1, keepdims=True)) @ rows
