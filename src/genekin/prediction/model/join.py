"""Joining the sources: how much each counts is learnt from how well it predicts held-out genes.

    logit P(gene has term) = logit(base rate) + weights . predictors

is a logistic regression on held-out scores (stacking; Wolpert 1992). `join_loops.py` lists the predictors. One set of
weights uses them all, and another leaves out those of expression, which gives the reference alone. Each fold's genes
get weights and base rates from the other folds, so a gene's own labels are in neither.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import logit

from genekin.core.threads import each
from genekin.evaluation.task import Task
from genekin.prediction.model.join_loops import EXPRESSION_PREDICTORS, predictors
from genekin.prediction.model.logistic import logistic_fit
from genekin.prediction.model.reference import Reference

# The weights are fitted on at most this many genes of each fold,
_GENES_OF_A_FOLD = 256
# and on about this many of those genes' pairs,
_PAIRS_OF_A_FOLD = 12_000
# among which a pair that is neither true nor well scored is this much less likely to be drawn.
_DULL_PAIR_CHANCE = 0.02
_WELL_SCORED = 0.35
# A term that most genes have says nothing of how to find a rare one, and is left out where there are rarer ones.
_BROADEST = 0.3
# A light penalty, which keeps the weights finite where a few sets are predicted perfectly.
_SHRINKING = 0.3


class BaseRates(NamedTuple):
    """Each term's share of some training genes, in the forms that the predictors use."""

    rates: np.ndarray
    logits: np.ndarray
    scales: np.ndarray  # one over the standard deviation of its labels


@dataclass(frozen=True)
class Pairs:
    """A sample of (gene, term) pairs, to fit the weights on."""

    predictors: np.ndarray  # pairs x predictors
    offsets: np.ndarray  # the logit of each pair's base rate
    counts: np.ndarray  # how many pairs each stands for
    is_true: np.ndarray


@dataclass(frozen=True)
class JoinedScores:
    """Log odds ratios over the base rate, terms x genes."""

    reference_only: np.ndarray
    with_expression: np.ndarray


class Join:
    """Call `sample` for every fold, then `fit`, and then `scores`. A fold of None is for genes outside all folds."""

    def __init__(self, task: Task, reference: Reference, seed: int) -> None:
        self._task = task
        self._reference = reference
        self._seed = seed
        self._parents = _mean_of_parents(task.sets.parents)
        self._rates = {fold: _base_rates(task, fold) for fold in [*range(len(task.folds)), None]}
        self._samples: dict[int, Pairs] = {}
        self._weights: dict[int | None, np.ndarray] = {}

    def sample(self, fold: int, genes: np.ndarray, expression: list[np.ndarray]) -> None:
        """Draw the pairs that stand for a fold. `expression` has each gene's held-out scores for all terms."""
        rng = np.random.default_rng([self._seed, fold])
        rates = self._rates[fold].rates
        is_used = (rates <= _BROADEST) | (rates.min() > _BROADEST)
        # Rare terms have few true pairs, and are the ones worth predicting, so each of their pairs counts for more.
        importance = np.sqrt(rates[is_used].mean() / rates)
        places = np.unique(np.linspace(0, len(genes) - 1, _GENES_OF_A_FOLD).astype(int))
        labels = self._task.labels[genes[places]].toarray()
        telling_share = labels[:, is_used].mean() + 2 * _DULL_PAIR_CHANCE
        thinning = min(1 / _DULL_PAIR_CHANCE, _PAIRS_OF_A_FOLD / (len(places) * is_used.sum() * telling_share))
        parts = []
        for place, is_true in zip(places, labels, strict=True):
            table = self._predictors(genes[place], fold, expression[place])
            is_telling = is_true | (table[0] > _WELL_SCORED)
            chances = np.minimum(np.where(is_telling, 1, _DULL_PAIR_CHANCE) * thinning, 1) * is_used
            drawn = np.flatnonzero(rng.random(len(rates), np.float32) < chances)
            counts = importance[drawn] / chances[drawn]
            parts.append(Pairs(table[:, drawn].T, self._rates[fold].logits[drawn], counts, is_true[drawn]))
        self._samples[fold] = _stacked(parts)

    def fit(self) -> None:
        """Fit the weights on all folds, and without each."""
        folds = sorted(self._samples)
        self._weights[None] = _fit_weights(_stacked([self._samples[fold] for fold in folds]), start=None)

        def fit_without(fold: int) -> None:
            others = _stacked([self._samples[other] for other in folds if other != fold])
            # The loss has one minimum, so where the search starts changes only how long it takes.
            self._weights[fold] = _fit_weights(others, start=self._weights[None])

        each(fit_without, folds)

    def scores(self, genes: np.ndarray, fold: int | None, expression: np.ndarray) -> JoinedScores:
        """Score genes that are each hidden alone. `expression` is a panel of their scores, and the results are too."""
        scores = np.zeros((2, expression.shape[1], len(expression)), np.float32)
        by_gene = np.ascontiguousarray(expression.T)
        for lane, gene in enumerate(genes):
            scores[:, lane] = self._weights[fold] @ self._predictors(gene, fold, by_gene[lane])
        return JoinedScores(*np.ascontiguousarray(scores.transpose(0, 2, 1)))

    def scores_with_fold_hidden(self, fold: int, expression: np.ndarray) -> JoinedScores:
        """Score a fold's genes with all of them hidden. `expression` and the results are judged terms x genes."""
        judged = self._task.judged
        by_gene = np.ascontiguousarray(expression.T)
        scores = np.empty((2, *by_gene.shape), np.float32)
        of_gene = np.zeros(self._task.labels.shape[1], np.float32)
        for place, gene in enumerate(self._task.folds[fold]):
            of_gene[judged] = by_gene[place]
            table = self._predictors(gene, fold, of_gene, hidden_fold=fold)
            scores[:, place] = (self._weights[fold] @ table).take(judged, axis=1)
        return JoinedScores(*scores.transpose(0, 2, 1))

    def _predictors(
        self, gene: int, fold: int | None, expression: np.ndarray, hidden_fold: int | None = None
    ) -> np.ndarray:
        """Predictors x terms, for one gene."""
        own = self._reference.neighbour_labels(gene, hidden_fold)
        return predictors(
            own.sums, own.totals, own.partner_counts, np.ascontiguousarray(expression), *self._rates[fold],
            *self._parents.coords, self._parents.data,
        )  # fmt: skip


def _fit_weights(pairs: Pairs, start: np.ndarray | None) -> np.ndarray:
    """Two rows of weights: for the reference alone, with zeros for expression, and for all predictors."""
    count = pairs.predictors.shape[1]
    weights = np.zeros((2, count), np.float32)
    for row, used in enumerate((count - EXPRESSION_PREDICTORS, count)):
        weights[row, :used] = logistic_fit(
            design=np.ascontiguousarray(pairs.predictors[:, :used], float),
            offsets=pairs.offsets,
            trials=pairs.counts,
            successes=pairs.counts * pairs.is_true,
            penalty=_SHRINKING * np.eye(used),
            start=None if start is None else start[row, :used],
        )
    return weights


def _stacked(parts: list[Pairs]) -> Pairs:
    return Pairs(
        predictors=np.concatenate([part.predictors for part in parts]),
        offsets=np.concatenate([part.offsets for part in parts]),
        counts=np.concatenate([part.counts for part in parts]),
        is_true=np.concatenate([part.is_true for part in parts]),
    )


def _base_rates(task: Task, without_fold: int | None) -> BaseRates:
    """Each term's share of the training genes outside a fold, kept half a gene away from 0 and from 1."""
    genes = task.training[task.fold[task.training] != without_fold]
    sizes = np.bincount(task.labels[genes].indices, minlength=task.labels.shape[1])
    rates = (np.clip(sizes, 0.5, len(genes) - 0.5) / len(genes)).astype(np.float32)
    return BaseRates(rates, logit(rates), 1 / np.sqrt(rates * (1 - rates)))


def _mean_of_parents(parents: sparse.csr_array) -> sparse.coo_array:
    """The matrix that gives each term the mean score of its parents, averaged with that of their parents."""
    mean = sparse.diags_array(1 / np.maximum(parents.sum(axis=1), 1)) @ parents
    # In the order of the parents, consecutive entries add to different terms, and so need not wait for each other.
    return sparse.csc_array((mean + mean @ mean) / 2, dtype=np.float32).tocoo()
