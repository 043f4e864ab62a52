"""Choosing, from all of a gene's scores, the few that stand furthest above their terms' base rates."""

import numpy as np
import pandas as pd

from genekin.evaluation.task import Task
from genekin.prediction.shortlist_kernels import best_lifts, informative_terms

TERMS_PER_GENE = 10
LEAST_LIFT, LEAST_PROBABILITY = 2, 0.05
# An ancestor adds nothing if a listed descendant has this share of its probability.
_EXPLAINED = 0.6
# A plain ratio would favour terms of two or three genes, whose scores are noise. Adding this many genes to
# both the score and the base rate holds them back.
_PRIOR_GENES = 20


class VoteShortlist:
    """A sink for voting scores."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self._terms = np.full((len(task.fold), TERMS_PER_GENE), -1, np.int32)
        self._lifts = np.ones((len(task.fold), TERMS_PER_GENE), np.float32)
        self._others = len(task.fold) - 1
        self._prior = np.float32(_PRIOR_GENES / self._others)
        self._base_rates = (task.sets.sizes / self._others).astype(np.float32)

    def __call__(self, genes: np.ndarray, scores: np.ndarray) -> None:
        best_lifts(scores, genes, self._base_rates, self._prior, self._terms, self._lifts)

    def table(self) -> pd.DataFrame:
        genes, places = np.nonzero(self._terms >= 0)
        terms, lifts = self._terms[genes, places], self._lifts[genes, places].astype(float)
        base_rates = self._base_rates[terms].astype(float)
        scores = lifts * (base_rates + self._prior) - self._prior
        return _table(genes, terms, scores, np.full(len(genes), np.nan), base_rates, lifts)


class ModelShortlist:
    """A sink for the model: each gene's specific, probable terms, without the ancestors that add nothing."""

    def __init__(self, task: Task) -> None:
        self._lineage = task.lineage
        self._base_rates = np.maximum(task.training_labels.sum(axis=0), 0.5) / len(task.training)
        self._floors = np.maximum(LEAST_LIFT * self._base_rates, LEAST_PROBABILITY).astype(np.float32)
        self._terms = np.full((len(task.fold), TERMS_PER_GENE), -1, np.int32)
        self._scores, self._probabilities = np.zeros((2, *self._terms.shape))

    def __call__(self, genes: np.ndarray, scores: np.ndarray, probabilities: np.ndarray) -> None:
        lineage = self._lineage.indptr, self._lineage.indices
        terms = informative_terms(
            probabilities, len(genes), self._floors, self._base_rates, *lineage, _EXPLAINED, TERMS_PER_GENE
        )
        lanes = np.arange(len(genes))[:, None]
        self._terms[genes], self._scores[genes], self._probabilities[genes] = (
            terms,
            scores[terms, lanes],
            probabilities[terms, lanes],
        )

    def table(self) -> pd.DataFrame:
        listed = self._terms >= 0
        terms, probabilities = self._terms[listed], self._probabilities[listed]
        base_rates = self._base_rates[terms]
        return _table(
            np.nonzero(listed)[0], terms, self._scores[listed], probabilities, base_rates, probabilities / base_rates
        )


def _table(*columns: np.ndarray) -> pd.DataFrame:
    """Genes and terms are positions. Genes ascend, and each one's best term comes first."""
    return pd.DataFrame(dict(zip(("gene", "term", "score", "probability", "base_rate", "lift"), columns, strict=True)))
