"""Choosing, from all of a gene's scores, the few that stand furthest above their terms' base rates."""

import numpy as np
import pandas as pd

from genekin.evaluation.task import Task
from genekin.prediction.shortlist_kernels import best_lifts

TERMS_PER_GENE = 10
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
        """Columns gene and term (as positions), score, probability, base_rate and lift."""
        genes, places = np.nonzero(self._terms >= 0)
        terms, lifts = self._terms[genes, places], self._lifts[genes, places].astype(float)
        base_rates = self._base_rates[terms].astype(float)
        scores = lifts * (base_rates + self._prior) - self._prior
        return pd.DataFrame(
            {
                "gene": genes,
                "term": terms,
                "score": scores,
                "probability": np.nan,
                "base_rate": base_rates,
                "lift": lifts,
            }
        )
