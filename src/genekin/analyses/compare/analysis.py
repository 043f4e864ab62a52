"""The steps of `compare`, in order.

It asks three questions. Which genes follow a program in one group and not in like cells of another (`differences`)? Do
the groups differ in their mix of cells (`composition`)? And which known functions does each group's co-expression
recall, as in Yuan et al. (`recall`)?

--method, --network, --cells and --min-cells bear on the last question only.
"""

from dataclasses import replace
from typing import Any

import pandas as pd

from genekin.analyses.common.assessment import Assessor
from genekin.analyses.common.entry import run_info
from genekin.analyses.common.footprint import check_networks
from genekin.analyses.common.study_record import record_method
from genekin.analyses.common.tables import curves_table, metrics_table, parents_table
from genekin.analyses.compare import recall
from genekin.analyses.compare.compared_groups import random_groups, settle_groups
from genekin.analyses.compare.composition import compare_mixes, no_composition
from genekin.analyses.compare.differences import find_differences
from genekin.analyses.compare.genes import genes_table, hits_table
from genekin.analyses.compare.inputs import CURVE_BASELINE
from genekin.analyses.compare.like_cells import LikeCells
from genekin.analyses.compare.result import CompareResult
from genekin.analyses.compare.verdict import on_composition, on_differences, on_hits, on_recall
from genekin.core.executor import run_each
from genekin.core.journal import record_resolved, timed
from genekin.core.options import CompareOptions
from genekin.core.stats import FDR
from genekin.core.wording import cells_word
from genekin.designs.footprint import check_tests
from genekin.designs.sides import rest_name
from genekin.knowledge.gold import Knowledge


def run_compare(data: Any, options: CompareOptions) -> CompareResult:
    """Settle the groups, evaluate each beside random groups and baselines, and test the differences between them."""
    knowledge = Knowledge(options)
    batched = _batched_by_strata(options)
    compared = settle_groups(data, batched, knowledge.own_names)
    pool = compared.pool
    groups = compared.groups
    assessor = Assessor.of(compared.genes, pool.species, batched, knowledge)
    task = assessor.task
    largest = max(groups.values(), key=len)
    check_networks(largest.with_genes(compared.genes), [options.network], task, model=options.method == "model")
    check_tests(pool)

    record_method(options, groups.values())
    with timed("evaluation"):
        real_then_random = [*groups.values(), *random_groups(compared, options.seed)]
        evaluations = run_each(assessor, real_then_random, "Evaluating groups")
        real = {name: next(evaluations) for name in groups}
        recalled_by_chance = [evaluation.recalled for evaluation in evaluations]
        baselines = assessor.baselines(largest)
    sets = knowledge.gold(pool.species).on(pool.genes.index)
    like = None if compared.design is None else LikeCells.of(pool, compared.design, options)
    with timed("differences"):
        requested = pd.Index([] if compared.names is None else compared.names["gene"], dtype=object)
        differences = find_differences(like, sets, requested)
        composition = no_composition()
        if like is not None and compared.design is not None:
            composition = compare_mixes(pool, compared.design, like)

    sizes = {name: len(cells) for name, cells in groups.items()}
    summary = recall.summary_table(task, sizes, real, recalled_by_chance)
    accuracy = recall.accuracy_tables(task, real)
    tables = {
        "summary": summary,
        "differences": differences.pairs,
        "genes": genes_table(pool.genes, compared.detected, compared.levels, differences),
        "composition": composition.table,
        "recalled": recall.recalled_table(task, real),
        "tests": recall.wilcoxon_table(accuracy, compared.bulk, rest_name(compared.counts["group"])),
        "baselines": metrics_table(baselines),
        "cells": compared.counts,
    }
    details = accuracy | {
        "curves": curves_table(real | {CURVE_BASELINE: baselines[CURVE_BASELINE]}),
        "by_donor": differences.by_donor,
        "composition_by_donor": composition.by_donor,
        "designs": differences.designs,
        "terms": sets.terms[["name"]].assign(size=sets.sizes).rename_axis("term").reset_index(),
        "parents": parents_table(sets),
    }
    if like is not None:
        tables["programs"] = differences.programs
        details["program_genes"] = like.tissue.genes_table()
    sentences = [*on_differences(differences, like), *on_composition(composition, cells_word(pool.scale.assay))]
    if compared.names is not None:
        tables["hits"] = hits_table(compared.names, pool, tables["genes"], differences.pairs)
        sentences.append(on_hits(tables["hits"]))
    findings = {
        "discoveries": int((differences.pairs["q"] <= FDR).sum()),
        "tested_pairs": int(differences.designs["pairs"].sum()),
        "shared_genes": len(compared.genes),
        "composition_column": composition.column,
    }
    info = run_info("compare", options, pool.describe(), " ".join([*sentences, on_recall(summary)]), **findings)
    return CompareResult(info, tables, details)


def _batched_by_strata(options: CompareOptions) -> CompareOptions:
    """Without --batch, let the strata of --within serve as batches, in the networks that can have them."""
    can_have_batches = options.network.removesuffix("_abs") in ("pearson", "spearman")
    if options.batch or not options.within_column or not can_have_batches:
        return options
    record_resolved(batch=options.within_column)
    return replace(options, batch=options.within_column)
