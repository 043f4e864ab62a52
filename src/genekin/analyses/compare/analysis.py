"""The steps of `compare`, in order.

It asks three questions. Which genes follow a program in one group and not in like cells of another (`differences`)? Do
the groups differ in their mix of cells (`composition`)? And which known functions does each group's co-expression
recall, as in Yuan et al. (`recall`)?

--method, --network, --cells and --min-cells bear on the last question only.
"""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from genekin.analyses.common.assessment import Assessor
from genekin.analyses.common.entry import run_info
from genekin.analyses.common.footprint import check_networks
from genekin.analyses.common.study_record import record_method
from genekin.analyses.common.tables import parents_table
from genekin.analyses.common.tissue_programs import can_overlap
from genekin.analyses.compare.compared_groups import ComparedGroups, settle_groups, too_few_shared
from genekin.analyses.compare.composition import Composition, compare_mixes, no_composition
from genekin.analyses.compare.differences import Differences, find_differences
from genekin.analyses.compare.genes import genes_table, hits_table
from genekin.analyses.compare.like_cells import LikeCells
from genekin.analyses.compare.recall_study import evaluate_groups, no_study, study_recall
from genekin.analyses.compare.result import CompareResult
from genekin.analyses.compare.verdict import on_composition, on_differences, on_hits
from genekin.core.errors import InputError
from genekin.core.journal import notice, record_resolved, record_step, timed
from genekin.core.options import CompareOptions
from genekin.core.side_job import side_job
from genekin.core.stats import FDR
from genekin.core.wording import cells_word
from genekin.designs.footprint import check_tests, testing_bytes
from genekin.evaluation.task import Task
from genekin.knowledge.gene_sets import GeneSets
from genekin.knowledge.gold import Knowledge


def run_compare(data: Any, options: CompareOptions) -> CompareResult:
    """Settle the groups, evaluate each beside random groups and baselines, and test the differences between them."""
    knowledge = Knowledge(options)
    batched = _batched_by_strata(options)
    compared = settle_groups(data, batched, knowledge.own_names)
    pool = compared.pool
    assessor = _assessor(compared, batched, knowledge)
    check_tests(pool)

    sets = knowledge.gold(pool.species).on(pool.genes.index)
    if assessor is None:
        like = _like_cells(compared, options)
        study = no_study(compared.why_unevaluated or too_few_shared(compared.genes))
        differences, composition = _run_tests(compared, like, sets)
    else:
        spare = _check_evaluation(compared, assessor) - testing_bytes(pool)
        overlap = can_overlap(pool, spare)
        with side_job(partial(_like_cells, compared, options), overlap) as like_cells:
            evaluated = evaluate_groups(compared, assessor)
            like = like_cells()
        overlap = overlap and like is not None and like.most_slopes_bytes() <= spare
        with side_job(partial(_run_tests, compared, like, sets), overlap) as tests:
            study = study_recall(compared, like, assessor, evaluated)
            differences, composition = tests()

    tables = {
        "summary": study.tables["summary"],
        "differences": differences.pairs,
        "genes": genes_table(compared, differences),
        "composition": composition.table,
        **study.tables,
        "cells": compared.counts,
    }
    details = study.details | {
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
        "null_match": study.null_match,
    }
    info = run_info("compare", options, pool.describe(), " ".join([*sentences, study.verdict]), **findings)
    return CompareResult(info, tables, details)


def _like_cells(compared: ComparedGroups, options: CompareOptions) -> LikeCells | None:
    return None if compared.design is None else LikeCells.of(compared.pool, compared.design, options)


@timed("differences")
def _run_tests(compared: ComparedGroups, like: LikeCells | None, sets: GeneSets) -> tuple[Differences, Composition]:
    requested = pd.Index([] if compared.names is None else compared.names["gene"], dtype=object)
    differences = find_differences(like, sets, requested)
    if like is None or compared.design is None:
        return differences, no_composition()
    return differences, compare_mixes(compared.pool, compared.design, like)


def _assessor(compared: ComparedGroups, options: CompareOptions, knowledge: Knowledge) -> Assessor | None:
    """Set up the evaluation. The result is None if there can be none."""
    if compared.why_unevaluated:
        return None
    pool = compared.pool
    try:
        return Assessor.of(compared.genes, pool.species, options, knowledge)
    except InputError:
        if compared.design is None:
            raise
        # If the annotations do not suit all the genes either, they are at fault, and this says so.
        Task.of(knowledge.gold(pool.species), pool.genes.index, options.seed)
        return None


def _check_evaluation(compared: ComparedGroups, assessor: Assessor) -> float:
    """Check that the evaluation fits in memory, record it, and return the bytes that it leaves."""
    options = assessor.options
    genes = compared.genes
    groups = compared.groups
    largest = max(groups.values(), key=len).with_genes(genes)
    spare = check_networks(largest, [options.network], assessor.task, model=options.method == "model")
    notice(f"{len(genes):,} genes pass the filters in each of the {len(groups)} groups; all metrics are on those.")
    record_step("filter_genes", rule="shared", kept=len(genes), of=len(compared.pool.genes))
    record_method(options, groups.values())
    return spare


def _batched_by_strata(options: CompareOptions) -> CompareOptions:
    """Without --batch, let the strata of --within serve as batches, in the networks that can have them."""
    can_have_batches = options.network.removesuffix("_abs") in ("pearson", "spearman")
    if options.batch or not options.within_column or not can_have_batches:
        return options
    record_resolved(batch=options.within_column)
    return replace(options, batch=options.within_column)
