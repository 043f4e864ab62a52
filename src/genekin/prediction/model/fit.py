"""Fitting the model: held-out scores for every gene and term, their probabilities, and their evaluation.

With reference sources there are three sets of scores: by expression alone, by the reference alone, and by both. Each
is calibrated and evaluated on its own, so that a run can say who said what.

Genes are hidden in two ways, as in Yuan et al. With a whole fold hidden, a term's scores are comparable between genes,
and give AUROC and average precision. With each gene hidden alone, a gene gets the best scores that do not use its own
labels. Those are calibrated, listed, and judged by the gene-centric metrics.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from genekin.core.journal import track
from genekin.core.lanes import LANES
from genekin.core.threads import blas_per_thread, each, imap, spans
from genekin.evaluation.scorecard import Evaluation, Scorecard
from genekin.evaluation.task import Task
from genekin.prediction.model.calibration import Calibration
from genekin.prediction.model.held_scores import HeldScores
from genekin.prediction.model.join import Join
from genekin.prediction.model.scorer import Panel, Scorer

MODEL = "model"
EXPRESSION_ONLY = "model_expression_only"
REFERENCE_ONLY = "model_reference_only"
# Genes that are not training genes are scored this many at a time.
_OTHERS_AT_ONCE = 8 * LANES


@dataclass(frozen=True)
class Predictions:
    """What the model says of at most 64 genes. Each array is learnable terms x 64."""

    genes: np.ndarray
    scores: np.ndarray
    probabilities: np.ndarray
    by_expression: np.ndarray | None  # the probabilities by expression alone; None for genes that were not kept
    by_reference: np.ndarray | None  # and by the reference alone; None if the model has no reference


# Some genes' scores by each method.
Scores = dict[str, Panel]
# Called from several threads.
ModelSink = Callable[[Predictions], None]


class Fit:
    """One fit of the model to a task. Without a join, the model is expression alone."""

    def __init__(self, task: Task, scorer: Scorer, join: Join | None = None, further_genes: int = 0) -> None:
        """`further_genes` is the number of genes after the task's own, which only the reference can score."""
        self._task = task.for_learning
        self._scorer = scorer
        self._join = join
        self._further_genes = len(task.fold) + np.arange(further_genes)
        self._by_expression = MODEL if join is None else EXPRESSION_ONLY
        methods = [MODEL] if join is None else [MODEL, EXPRESSION_ONLY, REFERENCE_ONLY]
        self._cards = {method: Scorecard(task, scored=task.learnable) for method in methods}
        self._calibrations = {
            method: Calibration(self._task, are_log_odds=method != self._by_expression, further_genes=further_genes)
            for method in methods
        }

    def evaluate(self, sink: ModelSink | None = None) -> dict[str, Evaluation]:
        """Evaluate each method on the training genes. With a sink, score all the other genes too."""
        folds = range(len(self._task.folds))
        with blas_per_thread():
            # Each step is done for all folds before the next, since a fold's next step is fitted on the others.
            scored = track(imap(self._score_by_expression, folds), "Scoring held-out genes", len(folds))
            by_expression = dict(enumerate(scored))
            if self._join is not None:
                self._join.fit()
            # Each fold's scores are let go as soon as the next step has used them.
            held_out = dict(enumerate(each(lambda fold: self._join_and_count(fold, *by_expression.pop(fold)), folds)))
            each(Calibration.prepare, self._calibrations.values())
            each(lambda fold: self._calibrate_fold(fold, held_out.pop(fold), sink), folds)
            if sink is not None:
                self._score_others(sink)
        return {method: card.finish() for method, card in self._cards.items()}

    def _score_by_expression(self, fold: int) -> tuple[np.ndarray, HeldScores]:
        """A fold's scores with all of it hidden, and with each gene hidden alone."""
        with_fold_hidden, panels = self._scorer.held_out(fold)
        if self._join is not None:
            by_gene = [panel.scores[:, lane] for panel in panels for lane in range(len(panel.genes))]
            self._join.sample(fold, self._task.folds[fold], by_gene)
        held = HeldScores(len(panels), self._task.labels.shape[1])
        for panel in panels:
            held.append(panel)
        return with_fold_hidden, held

    def _join_and_count(self, fold: int, fold_hidden: np.ndarray, by_expression: HeldScores) -> dict[str, HeldScores]:
        self._cards[self._by_expression].add_fold(fold, fold_hidden)
        if self._join is not None:
            joined = self._join.scores_with_fold_hidden(fold, fold_hidden)
            self._cards[MODEL].add_fold(fold, joined.with_expression)
            self._cards[REFERENCE_ONLY].add_fold(fold, joined.reference_only)
        held_out = {
            method: HeldScores(len(by_expression), self._task.labels.shape[1])
            for method in self._cards
            if method != self._by_expression
        }
        for own in by_expression:
            for method, panel in self._by_each_method(own, fold).items():
                self._calibrations[method].count(fold, panel.genes, panel.scores)
                if method in held_out:
                    held_out[method].append(panel)
        return held_out | {self._by_expression: by_expression}

    def _calibrate_fold(self, fold: int, held_out: dict[str, HeldScores], sink: ModelSink | None) -> None:
        tables = {method: calibration.fit(fold) for method, calibration in self._calibrations.items()}
        for panels in zip(*held_out.values(), strict=True):
            scores = dict(zip(held_out, panels, strict=True))
            probabilities = self._calibrated(scores, tables)
            for method, panel in scores.items():
                self._cards[method].add_genes(panel.genes, probabilities[method])
            if sink is not None:
                sink(self._predictions(scores, probabilities))

    def _score_others(self, sink: ModelSink) -> None:
        """Score the kept genes that are in no fold, and then the genes that were not kept."""
        tables = {method: calibration.fit(None) for method, calibration in self._calibrations.items()}

        def score(genes: np.ndarray) -> None:
            for panel in self._scorer.outside(genes):
                scores = self._by_each_method(panel, None)
                sink(self._predictions(scores, self._calibrated(scores, tables)))

        others = np.flatnonzero(self._task.fold < 0)
        each(score, [others[span] for span in spans(len(others), _OTHERS_AT_ONCE)])
        no_expression = np.zeros((self._task.labels.shape[1], LANES), np.float32)
        for span in spans(len(self._further_genes), LANES):
            panel = self._by_each_method(Panel(self._further_genes[span], no_expression), None)[REFERENCE_ONLY]
            probabilities = self._calibrated({REFERENCE_ONLY: panel}, tables)[REFERENCE_ONLY]
            sink(Predictions(panel.genes, panel.scores, probabilities, by_expression=None, by_reference=probabilities))

    def _by_each_method(self, by_expression: Panel, fold: int | None) -> Scores:
        if self._join is None:
            return {MODEL: by_expression}
        genes = by_expression.genes
        joined = self._join.scores(genes, fold, by_expression.scores)
        return {
            MODEL: Panel(genes, joined.with_expression),
            EXPRESSION_ONLY: by_expression,
            REFERENCE_ONLY: Panel(genes, joined.reference_only),
        }

    def _calibrated(self, scores: Scores, tables: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        return {
            method: self._calibrations[method].apply(tables[method], panel.genes, panel.scores)
            for method, panel in scores.items()
        }

    def _predictions(self, scores: Scores, probabilities: dict[str, np.ndarray]) -> Predictions:
        panel = scores[MODEL]
        return Predictions(
            genes=panel.genes,
            scores=panel.scores,
            probabilities=probabilities[MODEL],
            by_expression=probabilities[self._by_expression],
            by_reference=probabilities.get(REFERENCE_ONLY),
        )
