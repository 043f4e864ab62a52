"""The comparison of groups in Yuan et al.: what each recalls, what is specific to it, and the same for random groups.

A known pair of a gene and a term is *recalled* in a group if it is predicted there, at the threshold of Fmax. It is
*specific* to that group if some other group does not recall it.
"""

from collections.abc import Iterable
from statistics import median_low

import numpy as np
import pandas as pd

from genekin.analyses.common.tables import with_names
from genekin.evaluation.loops import STEPS
from genekin.evaluation.scorecard import Evaluation
from genekin.evaluation.task import Task

# The name of the summary's last row, which is about all groups together.
ALL = "all"


def summary_table(
    task: Task, sizes: dict[str, int], real: dict[str, Evaluation], null: dict[str, Evaluation]
) -> pd.DataFrame:
    """List each group's metrics, and its specific shares beside those of its random group.

    A random group recalls at its real group's threshold. One step between two groups' thresholds can give half of all
    genes a specific term, and the null has to show that too.
    """
    recalled_by_chance = [recalled_at(null[name], real[name].metrics["fmax_threshold"]) for name in real]
    rows = [{"group": name, "cells": sizes[name], **evaluation.metrics} for name, evaluation in real.items()]
    table = pd.DataFrame([*rows, {"group": ALL, "cells": sum(sizes.values())}])
    shares = specific_shares(task, [evaluation.recalled for evaluation in real.values()])
    return table.join(shares).join(specific_shares(task, recalled_by_chance).add_suffix("_null"))


def recalled_at(evaluation: Evaluation, threshold: float) -> np.ndarray:
    """Whether each known pair is predicted at this threshold."""
    return evaluation.label_steps >= round(threshold * STEPS)


def common_threshold(evaluations: Iterable[Evaluation]) -> float:
    """The middle one of the groups' thresholds of Fmax."""
    return median_low(evaluation.metrics["fmax_threshold"] for evaluation in evaluations)


def specific_shares(task: Task, recalled: list[np.ndarray]) -> pd.DataFrame:
    """Give the shares of genes and of terms that have a specific pair, in a row for each group and one for any group.

    `recalled` has each group's mask over the known pairs. The gene share is of the tested genes, and the term share
    is of the terms that some group recalls.
    """
    term_of_pair = task.labels.indices
    anywhere = np.logical_or.reduce(recalled)
    everywhere = np.logical_and.reduce(recalled)
    recalled_terms = max(len(np.unique(term_of_pair[anywhere])), 1)
    rows = []
    for own in [*recalled, anywhere]:
        is_specific = own & ~everywhere
        rows.append(
            {
                "specific_gene_share": len(np.unique(task.gene_of_label[is_specific])) / len(task.tested),
                "specific_term_share": len(np.unique(term_of_pair[is_specific])) / recalled_terms,
            }
        )
    return pd.DataFrame(rows)


def recalled_table(task: Task, real: dict[str, Evaluation]) -> pd.DataFrame:
    """List the known pairs that each group recalls, and whether each is specific."""
    recalled = np.array([evaluation.recalled for evaluation in real.values()])
    group, pair = np.nonzero(recalled)
    table = {
        "group": pd.Categorical.from_codes(group, list(real)),
        "gene": task.gene_of_label[pair],
        "term": task.labels.indices[pair],
        "specific": recalled.sum(axis=0)[pair] < len(real),
    }
    return with_names(pd.DataFrame(table), task.sets)


def accuracy_tables(task: Task, real: dict[str, Evaluation]) -> dict[str, pd.DataFrame]:
    """Tabulate, in each group, the figures of each tested gene and of each term that is judged or recalled."""
    terms_of_gene = {}
    genes_of_term = {}
    for name, evaluation in real.items():
        terms_of_gene[name], genes_of_term[name] = evaluation.recalled_counts(task)
    genes = task.tested
    terms = np.union1d(task.judged, np.flatnonzero(sum(genes_of_term.values())))
    by_gene = []
    by_term = []
    for name, evaluation in real.items():
        of_genes = {"auprc": evaluation.gene_auprc[genes], "recalled_terms": terms_of_gene[name][genes]}
        of_terms = {"auroc": evaluation.term_auroc[terms], "recalled_genes": genes_of_term[name][terms]}
        by_gene.append(pd.DataFrame({"group": name, "gene": genes, **of_genes}))
        by_term.append(pd.DataFrame({"group": name, "term": terms, **of_terms}))
    return {
        "gene_accuracy": with_names(pd.concat(by_gene, ignore_index=True), task.sets),
        "term_accuracy": with_names(pd.concat(by_term, ignore_index=True), task.sets),
    }
