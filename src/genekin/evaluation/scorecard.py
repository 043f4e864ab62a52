"""Every metric of one method, collected from its scores a block at a time. They follow Yuan et al. (PMC11830296).

*Gene-centric* metrics ask which terms a gene has, and use leave-one-out scores. At each threshold, let P be the terms
of a gene whose score reaches it, T the gene's true terms, and IC the summed information content of some terms:

    precision = |P and T| / |P|            averaged over the genes for which P is not empty
    recall    = |P and T| / |T|            averaged over all tested genes, as the next two are
    ru        = IC(T not P) / IC(P or T)   the remaining uncertainty
    mi        = IC(P not T) / IC(P or T)   the misinformation

Fmax is the highest harmonic mean of precision and recall over the thresholds, and Smin the lowest sqrt(ru^2 + mi^2),
as in CAFA (Jiang et al. 2016, Genome Biology 17:184). avgAUPRC is the area under the curve of precision on recall.

*Term-centric* metrics ask which genes a term has, and use scores made with a whole fold hidden. AUROC and average
precision are taken within each fold, and averaged first over the folds and then over the judged terms.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from genekin.evaluation.loops import (
    STEPS,
    TALLY_KINDS,
    TERM_BITS,
    TERMS,
    TRUE_TERM_BITS,
    TRUE_TERMS,
    count_by_threshold,
    rank_members,
)
from genekin.evaluation.task import Task

METRICS = ("fmax", "fmax_threshold", "smin", "avg_auprc", "auroc", "average_precision")
# From 1 down to 0, so that recall rises along a curve.
THRESHOLDS = np.arange(STEPS, -1, -1) / STEPS

# Least denominators, which turn 0 / 0 into 0.
_LEAST_BITS = 1e-12
_LEAST_PRECISION_PLUS_RECALL = 1e-300


@dataclass(frozen=True)
class Evaluation:
    """How well one method did. For a method that gave only folds' scores, the gene-centric parts are NaN or empty."""

    metrics: dict[str, float]  # a value for each name in METRICS
    curves: pd.DataFrame  # a row for each threshold: threshold, precision, recall, ru, mi
    gene_auprc: np.ndarray  # the area under each gene's own curve; NaN for a gene that is not tested
    term_auroc: np.ndarray  # NaN for a term that is not judged
    term_precision: np.ndarray  # each term's average precision; NaN likewise
    fold_auroc: np.ndarray  # each fold's mean over the judged terms
    recalled: np.ndarray  # for each stored entry of the task's labels, whether it reaches the threshold of Fmax
    label_steps: np.ndarray  # for each of those entries, the step of its score
    # A row for each step of the score from 0 up, and two columns: the gene-term pairs at that step, and the true ones
    # among them. The pairs at step 0 are not all counted.
    by_step: np.ndarray

    def recalled_counts(self, task: Task) -> tuple[np.ndarray, np.ndarray]:
        """Return the number of recalled terms of each gene, and the number of recalled genes of each term."""
        genes, terms = task.labels.shape
        of_each_gene = np.bincount(task.gene_of_label[self.recalled], minlength=genes)
        of_each_term = np.bincount(task.labels.indices[self.recalled], minlength=terms)
        return of_each_gene, of_each_term


class Scorecard:
    """Collects a method's scores through `add_genes` and `add_fold`, until `finish` turns them into metrics.

    It keeps tallies and not the scores, so these are never held whole. Threads may add different genes and folds at
    the same time. A method that scores only some of the task's terms names them as `scored`, and the others count as
    scored zero.
    """

    def __init__(self, task: Task, scored: np.ndarray | None = None) -> None:
        self.task = task
        genes, terms = task.labels.shape
        all_terms = np.arange(terms)
        self._row_of_term = all_terms if scored is None else pd.Index(scored).get_indexer(all_terms)
        self._tallies = np.zeros((genes, STEPS + 1, TALLY_KINDS))
        # The step of each true pair's score, or -1 until its gene is added.
        self._label_steps = np.full(task.labels.nnz, -1, np.int8)
        self._auroc = np.full((len(task.folds), len(task.judged)), np.nan)
        self._average_precision = np.full_like(self._auroc, np.nan)
        # Taken now, so that threads do not each compute it.
        self._judged_members = task.judged_members

    def add_genes(self, genes: np.ndarray, scores: np.ndarray) -> None:
        """Add the leave-one-out scores of some genes, as scored terms x genes. Further columns are ignored."""
        count_by_threshold(
            scores=scores,
            row_of_term=self._row_of_term,
            genes=genes,
            label_indptr=self.task.labels.indptr,
            label_terms=self.task.labels.indices,
            information=self.task.information,
            tallies=self._tallies,
            label_steps=self._label_steps,
        )

    def add_fold(self, fold: int, scores: np.ndarray) -> None:
        """Add the scores that were made with a whole fold hidden, as judged terms x the fold's genes."""
        members = self._judged_members[fold]
        rank_members(
            scores=np.ascontiguousarray(scores, np.float32),
            indptr=members.indptr,
            members=members.indices,
            auroc=self._auroc[fold],
            average_precision=self._average_precision[fold],
        )

    def finish(self) -> Evaluation:
        """Compute the metrics of all that has been added."""
        task = self.task
        term_auroc, term_precision = self._means_over_folds()
        metrics = dict.fromkeys(METRICS, np.nan)
        metrics["auroc"] = float(mean_defined(term_auroc, axis=0))
        metrics["average_precision"] = float(mean_defined(term_precision, axis=0))

        curves = pd.DataFrame()
        gene_auprc = np.full(len(task.fold), np.nan)
        recalled = np.zeros(task.labels.nnz, bool)
        genes_were_added = (self._label_steps >= 0).any()
        if genes_were_added:
            curves, tested_auprc = self._curves()
            gene_auprc[task.tested] = tested_auprc
            metrics.update(_gene_centric_metrics(curves))
            recalled = self._label_steps >= round(metrics["fmax_threshold"] * STEPS)

        return Evaluation(
            metrics=metrics,
            curves=curves,
            gene_auprc=gene_auprc,
            term_auroc=term_auroc,
            term_precision=term_precision,
            fold_auroc=mean_defined(self._auroc, axis=1),
            recalled=recalled,
            label_steps=self._label_steps,
            by_step=self._tallies[task.tested].sum(axis=0)[:, [TERMS, TRUE_TERMS]],
        )

    def _means_over_folds(self) -> tuple[np.ndarray, np.ndarray]:
        """Return every term's AUROC and average precision, over the folds that have both members and other genes."""
        both = np.stack([self._auroc, self._average_precision], axis=-1)
        by_term = np.full((2, self.task.labels.shape[1]), np.nan)
        by_term[:, self.task.judged] = mean_defined(both, axis=0).T
        auroc, average_precision = by_term
        return auroc, average_precision

    def _reaching(self, kind: int) -> np.ndarray:
        """Sum one kind of tally over the steps that reach each of THRESHOLDS, as tested genes x thresholds."""
        highest_step_first = self._tallies[self.task.tested, ::-1, kind]
        return np.ascontiguousarray(highest_step_first.cumsum(axis=1))

    def _curves(self) -> tuple[pd.DataFrame, np.ndarray]:
        """Return the curves averaged over the tested genes, and the area under each tested gene's own curve."""
        predicted = self._reaching(TERMS)
        predicted_bits = self._reaching(TERM_BITS)
        hits = self._reaching(TRUE_TERMS)
        hit_bits = self._reaching(TRUE_TERM_BITS)
        # At the last threshold, which is 0, every term is predicted and so every true term is a hit.
        predicted[:, -1] = len(self.task.information)
        predicted_bits[:, -1] = self.task.information.sum()
        true_terms = hits[:, -1:]
        true_bits = hit_bits[:, -1:]

        union_bits = np.maximum(true_bits + predicted_bits - hit_bits, _LEAST_BITS)
        with np.errstate(invalid="ignore"):
            precision = hits / predicted
            recall = hits / true_terms
        curves = {
            "threshold": THRESHOLDS,
            "precision": mean_defined(precision, axis=0),
            "recall": recall.mean(axis=0),
            "ru": ((true_bits - hit_bits) / union_bits).mean(axis=0),
            "mi": ((predicted_bits - hit_bits) / union_bits).mean(axis=0),
        }
        return pd.DataFrame(curves), _area_under_curve(recall, precision)


def _gene_centric_metrics(curves: pd.DataFrame) -> dict[str, float]:
    """Read Fmax, its threshold, Smin and avgAUPRC off the averaged curves."""
    precision = curves["precision"].to_numpy()
    recall = curves["recall"].to_numpy()
    harmonic_mean = 2 * precision * recall / np.maximum(precision + recall, _LEAST_PRECISION_PLUS_RECALL)
    best = np.nanargmax(harmonic_mean)
    return {
        "fmax": float(harmonic_mean[best]),
        "fmax_threshold": float(THRESHOLDS[best]),
        "smin": float(np.hypot(curves["ru"], curves["mi"]).min()),
        "avg_auprc": float(_area_under_curve(recall, precision)),
    }


def mean_defined(values: np.ndarray, axis: int) -> np.ndarray:
    """Average the values that are not NaN. Unlike `np.nanmean`, this gives no warning where all of them are."""
    with np.errstate(invalid="ignore"):
        return np.nansum(values, axis=axis) / (~np.isnan(values)).sum(axis=axis)


def _area_under_curve(recall: np.ndarray, precision: np.ndarray) -> np.ndarray:
    """Integrate precision over recall along the last axis, by the trapezoids whose two ends are both defined."""
    return np.nansum(np.diff(recall) * (precision[..., 1:] + precision[..., :-1]), axis=-1) / 2
