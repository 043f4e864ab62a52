"""What the model learns from, whatever the cells: the training genes' annotations."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from genekin.core.threads import blas_per_thread, each
from genekin.evaluation.task import Task
from genekin.knowledge.gene_sets import GeneSets
from genekin.knowledge.ontology import incidence
from genekin.prediction.model.ridge import label_precision

# What an annotation takes as a target, in all the layouts that the model adds to those of the task.
BYTES_PER_TARGET = 40
# What a label counts for that has only other evidence than the gold standard's, such as electronic.
_OTHER_EVIDENCE = 0.5
# A regression costs the cube of its genes, so the training genes are split into parts of about this many at most.
PART_GENES = 3700


@dataclass(frozen=True)
class Part:
    """Some whole folds of the training genes, which get regressions of their own."""

    span: slice  # among the training genes
    folds: list[slice]  # within the part
    precision: np.ndarray  # its genes x its genes; P in ridge.py


@dataclass(frozen=True)
class TrainingLabels:
    """The labels that expression is fitted to: those of a task's training genes, in the order of `task.training`."""

    task: Task
    targets: sparse.csr_array  # learnable terms x training genes
    parts: list[Part]

    @classmethod
    def of(cls, task: Task, all_annotations: GeneSets) -> "TrainingLabels":
        """`all_annotations` also has the other aspects of GO, which say which genes are annotated alike."""
        sets = task.for_learning.sets
        genes = sets.genes[task.training]
        targets = sparse.csr_array(graded_labels(sets, all_annotations, genes, sets.terms.index, _OTHER_EVIDENCE).T)
        annotated = all_annotations.on(genes)
        aspects = annotated.terms["category"].to_numpy()

        def part(folds: list[slice]) -> Part:
            span = slice(folds[0].start, folds[-1].stop)
            within = [slice(fold.start - span.start, fold.stop - span.start) for fold in folds]
            return Part(span, within, label_precision(annotated.members[span], aspects))

        with blas_per_thread():
            return cls(task, targets, each(part, _folds_of_parts(task)))


def _folds_of_parts(task: Task) -> list[list[slice]]:
    """Say where each fold stands among the training genes, and gather the folds into parts of about equal size."""
    ends = np.cumsum([len(genes) for genes in task.folds]).tolist()
    folds = [slice(end - len(genes), end) for genes, end in zip(task.folds, ends, strict=True)]
    # With its only fold hidden, a part would have nothing left to learn from.
    most = max(len(folds) // 2, 1)
    count = min(math.ceil(len(task.training) / PART_GENES), most)
    return [[folds[number] for number in numbers] for numbers in np.array_split(range(len(folds)), count)]


def graded_labels(
    gold: GeneSets, all_annotations: GeneSets, genes: pd.Index, terms: pd.Index, other_evidence: float
) -> sparse.csr_array:
    """Give genes x terms: 1 in the gold standard, and `other_evidence` where only `all_annotations` has the pair."""
    certain = membership(gold, genes, terms).astype(np.float32)
    return certain.maximum(membership(all_annotations, genes, terms) * np.float32(other_evidence))


def membership(sets: GeneSets, genes: pd.Index, terms: pd.Index) -> sparse.csr_array:
    """Say which of these genes have which of these terms. The sets must have every one of the terms."""
    rows = sets.genes.get_indexer(genes)
    known = np.flatnonzero(rows >= 0)
    by_gene = incidence(known, rows[known], (len(genes), len(sets.genes))) @ sets.members
    members = by_gene[:, sets.terms.index.get_indexer(terms)]
    members.sort_indices()
    return members
