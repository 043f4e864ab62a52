"""Whether seeds are more alike than random genes of their kind.

Abundant genes correlate better than scarce ones, and well-studied proteins have more known partners, so such genes
look alike whatever they do. The genes are therefore cut into strata of like expression and like numbers of partners
and families. A random set takes as many genes from each stratum as the seeds have there. This is a permutation test
within strata: for seeds that are themselves such a draw, p is uniform.
"""

from dataclasses import dataclass

import numpy as np

from genekin.similar_genes.likeness import Likeness

RANDOM_SETS = 999
# A stratum is halved while both halves would have this many genes. In smaller ones, a large complex would be compared
# mostly with itself.
_LEAST_STRATUM = 30
# How closely each trait is matched, relative to the others.
_TRAIT_WEIGHTS = {"expression": 2, "protein networks": 1, "protein families": 0.5}
# In the first network, STRING or the user's own, the genes with the most partners are those of large complexes,
# and so the most alike. Its count is matched this closely, and by its root, which tells hubs apart better than its log.
_FIRST_NETWORK_WEIGHT = 2
# Means that are closer than this differ only by the order in which they were added up.
_ROUNDING = 1e-6


@dataclass(frozen=True)
class Coherence:
    """The mean likeness of two seeds, beside that of random sets."""

    likeness: float
    likeness_random: float
    p: float

    @classmethod
    def of(cls, means: np.ndarray) -> "Coherence":
        """From the mean likeness within each set, of which the first is the seeds."""
        as_high = np.count_nonzero(means >= means[0] - _ROUNDING)
        return cls(likeness=float(means[0]), likeness_random=float(means[1:].mean()), p=as_high / len(means))


class RandomSets:
    """Draws sets that are like given seeds. A query's sets do not depend on which other queries there are."""

    def __init__(self, levels: np.ndarray, kinds: list[Likeness], seed: int) -> None:
        """`levels` is each gene's mean expression. The first of the kinds is expression, and the rest the reference."""
        self._kinds = kinds
        self._seed = seed
        self._strata = _strata(np.arange(len(levels)), _traits(levels, kinds))
        self._stratum_of = np.empty(len(levels), int)
        for number, genes in enumerate(self._strata):
            self._stratum_of[genes] = number
        self._shuffled: dict[int, np.ndarray] = {}

    def like(self, seeds: np.ndarray) -> np.ndarray:
        """Random sets x seeds."""
        strata, counts = np.unique(self._stratum_of[seeds], return_counts=True)
        return np.hstack([self._shuffles(number)[:, :count] for number, count in zip(strata, counts, strict=True)])

    def test(self, seeds: np.ndarray) -> tuple[Coherence, Coherence]:
        """Test two or more seeds by all the evidence, and by expression alone."""
        sets = np.vstack([seeds, self.like(seeds)]).astype(np.int32)
        means = [kind.mean_within(sets) for kind in self._kinds]
        return Coherence.of(np.sum(means, axis=0)), Coherence.of(means[0])

    def _shuffles(self, stratum: int) -> np.ndarray:
        """The stratum's genes in a random order, once for each random set."""
        if stratum not in self._shuffled:
            rng = np.random.default_rng([self._seed, stratum])
            copies = np.tile(self._strata[stratum].astype(np.int32), (RANDOM_SETS, 1))
            self._shuffled[stratum] = rng.permuted(copies, axis=1)
        return self._shuffled[stratum]


def _traits(levels: np.ndarray, kinds: list[Likeness]) -> np.ndarray:
    """Genes x traits: the level of expression, and how much each reference source knows of the gene."""
    # Values that the user has centred may have negative means, which have no logarithm.
    traits = [np.log(levels) if levels.min() > 0 else levels]
    weights = [_TRAIT_WEIGHTS["expression"]]
    for kind in kinds:
        for number, counts in enumerate(kind.link_counts):
            is_first_network = kind.name == "protein networks" and number == 0
            traits.append(np.sqrt(counts) if is_first_network else np.log1p(counts))
            weights.append(_FIRST_NETWORK_WEIGHT if is_first_network else _TRAIT_WEIGHTS[kind.name])
    return np.column_stack(traits) * weights / np.maximum(np.std(traits, axis=1), 1e-12)


def _strata(genes: np.ndarray, traits: np.ndarray) -> list[np.ndarray]:
    """Halve the genes at the median of the trait in which they differ most, for as long as they are enough."""
    if len(genes) < 2 * _LEAST_STRATUM:
        return [genes]
    widest = traits[genes].std(axis=0).argmax()
    ordered = genes[np.argsort(traits[genes, widest], kind="stable")]
    return [stratum for half in np.array_split(ordered, 2) for stratum in _strata(half, traits)]
