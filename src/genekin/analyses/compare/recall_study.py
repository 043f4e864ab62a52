"""The study of Yuan et al.: each group is evaluated beside a random group and the baselines, and tabulated."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from genekin.analyses.common.assessment import Assessor
from genekin.analyses.common.tables import curves_table, empty_table, metrics_table
from genekin.analyses.compare import accuracy_tests, recall
from genekin.analyses.compare.compared_groups import ComparedGroups
from genekin.analyses.compare.inputs import CURVE_BASELINE
from genekin.analyses.compare.like_cells import LikeCells
from genekin.analyses.compare.null_groups import NullMatch, null_groups
from genekin.core.executor import run_each
from genekin.core.journal import timed
from genekin.core.wording import cells_word
from genekin.designs.sides import rest_name
from genekin.evaluation.scorecard import METRICS, Evaluation
from genekin.runs.specific_shares import meaning_of_shares


@dataclass(frozen=True)
class RecallStudy:
    """What the study adds to a run."""

    tables: dict[str, pd.DataFrame]
    details: dict[str, pd.DataFrame]
    verdict: str
    null_match: NullMatch | None


class Evaluated(NamedTuple):
    """The evaluations that need no random groups."""

    groups: dict[str, Evaluation]
    baselines: dict[str, Evaluation]  # in the largest group


@timed("evaluation")
def evaluate_groups(compared: ComparedGroups, assessor: Assessor) -> Evaluated:
    """Evaluate the groups, and the baselines in the largest."""
    groups = compared.groups
    largest = max(groups, key=lambda name: len(groups[name]))
    of_largest, baselines = assessor.with_baselines(groups[largest])
    others = run_each(assessor, [cells for name, cells in groups.items() if name != largest], "Evaluating groups")
    return Evaluated({name: of_largest if name == largest else next(others) for name in groups}, baselines)


@timed("evaluation")
def study_recall(
    compared: ComparedGroups, like: LikeCells | None, assessor: Assessor, evaluated: Evaluated
) -> RecallStudy:
    """Evaluate a random group for each of the real ones, and tabulate both."""
    groups = compared.groups
    task = assessor.task
    real, baselines = evaluated
    random = null_groups(compared, like)
    null = dict(zip(groups, run_each(assessor, random.groups, "Evaluating random groups"), strict=True))

    summary = recall.summary_table(task, {name: len(cells) for name, cells in groups.items()}, real, null)
    accuracy = recall.accuracy_tables(task, real)
    rest = rest_name(compared.counts["group"])
    tables = {
        "summary": summary,
        "recalled": recall.recalled_table(task, real),
        "tests": accuracy_tests.tests_table(task, accuracy, real, null, compared.bulk, rest),
        "baselines": metrics_table(baselines),
    }
    details = accuracy | {"curves": curves_table(real | {CURVE_BASELINE: baselines[CURVE_BASELINE]})}
    # The bulk reference's random group can be like it in size only.
    match = random.match if compared.bulk is None else "size"
    verdict = on_recall(summary, real, match, cells_word(compared.pool.scale.assay))
    return RecallStudy(tables, details, verdict, match)


def no_study(reason: str) -> RecallStudy:
    """The study's tables without any group, where none could be evaluated."""
    shares = ["specific_gene_share", "specific_term_share", "specific_gene_share_null", "specific_term_share_null"]
    tables = {
        "summary": pd.DataFrame([{"group": recall.ALL, "cells": 0} | dict.fromkeys([*METRICS, *shares], np.nan)]),
        "recalled": empty_table(group="category", gene="category", term="category", specific=bool),
        "tests": empty_table(**accuracy_tests.COLUMNS),
        "baselines": empty_table(method=str, **dict.fromkeys(METRICS, float)),
    }
    details = {
        "gene_accuracy": empty_table(group=str, gene="category", auprc=float, recalled_terms=int),
        "term_accuracy": empty_table(group=str, term="category", auroc=float, recalled_genes=int),
        "curves": empty_table(threshold=float, precision=float, recall=float, ru=float, mi=float, series=str),
    }
    return RecallStudy(tables, details, f"The groups' accuracy was not evaluated: {reason}.", None)


def on_recall(summary: pd.DataFrame, real: dict[str, Evaluation], match: NullMatch, word: str) -> str:
    """Say that the specific share is no finding, and set it beside what the random groups give."""
    all_groups = summary.iloc[-1]
    sentences = [
        f"The 'specific' share of Yuan et al. is no finding: it is {all_groups['specific_gene_share']:.0%} of genes, "
        f"and {all_groups['specific_gene_share_null']:.0%} in random groups.",
        meaning_of_shares(match, word),
    ]
    if len({evaluation.metrics["fmax_threshold"] for evaluation in real.values()}) > 1:
        sentences.append("The groups' thresholds of Fmax differ, which by itself makes pairs specific.")
    return " ".join(sentences)
