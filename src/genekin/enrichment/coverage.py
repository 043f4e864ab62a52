"""How well gene sets cover the leading genes of a list. Names, and the choice of a GO term, rest on this measure."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from genekin.enrichment.hypergeometric import LogChoose, log_choose_up_to
from genekin.knowledge.gene_sets import GeneSets

# A list is described by this many of its first genes.
LEADING_GENES = 30
# The gene at rank r, from 0, weighs 1 / (r + this). The first ten of thirty then hold about half of the weight.
_RANK_OFFSET = 10
# Two genes are no evidence of a theme, however small their set.
_LEAST_HITS = 3


def leading_genes(genes: Sequence[str]) -> list[str]:
    """The first genes of a list, each once."""
    return list(dict.fromkeys(genes))[:LEADING_GENES]


@dataclass(frozen=True)
class Coverage:
    """The sets that hold more of one list's leading genes than chance allows. Each array has a value for each."""

    terms: np.ndarray  # positions among the sets
    share: np.ndarray  # of the leading genes that the set holds
    weight: np.ndarray  # the same share, with the first genes counting most
    fit: np.ndarray  # weight x log(1 / the set's share of all genes): a small set says more than a large one


@dataclass(frozen=True)
class Candidates:
    """Gene sets that may describe a list. Their genes are the background, annotated or not."""

    sets: GeneSets
    chance: float  # the chance that any of the sets covers a random list is held under this

    def coverage(self, genes: Sequence[str]) -> Coverage:
        """Measure how each set covers a list. A leading gene that is not in the background is covered by none."""
        leading = leading_genes(genes)
        weights = 1 / (np.arange(len(leading)) + _RANK_OFFSET)
        weights /= weights.sum()
        rows = self.sets.genes.get_indexer(pd.Index(leading, dtype=object))
        is_known = rows >= 0
        members = self.sets.members[rows[is_known]]
        hits = np.bincount(members.indices, minlength=len(self._sizes))
        terms = np.flatnonzero(hits >= _LEAST_HITS)
        log_chances = self._log_chances(hits[terms], self._sizes[terms], int(is_known.sum()))
        terms = terms[np.exp(log_chances) * len(self._sizes) <= self.chance]
        weight = (weights[is_known] @ members)[terms]
        fit = -weight * np.log(self._breadths[terms])
        return Coverage(terms, hits[terms] / len(leading), weight, fit)

    def _log_chances(self, hits: np.ndarray, sizes: np.ndarray, drawn: int) -> np.ndarray:
        """Bound the chance that n genes, drawn from N, have k or more in a set of K: C(n, k) C(K, k) / C(N, k).

        The bound is close to the hypergeometric tail where that is small, and needs no import of scipy.stats.
        """
        background = len(self.sets.genes)
        return self._log_choose(drawn, hits) + self._log_choose(sizes, hits) - self._log_choose(background, hits)

    @cached_property
    def _log_choose(self) -> LogChoose:
        return log_choose_up_to(len(self.sets.genes))

    @cached_property
    def _breadths(self) -> np.ndarray:
        """Each set's share of the background, or its `genome_share` where the terms have one and it is larger.

        A broad term thus stays broad where few of its genes are kept, as in a panel.
        """
        return np.maximum(self._sizes / len(self.sets.genes), np.asarray(self.sets.terms.get("genome_share", 0)))

    @cached_property
    def _sizes(self) -> np.ndarray:
        return self.sets.sizes
