"""The steps of `predict`, in order."""

import json
from functools import partial
from typing import Any

import pandas as pd

from genekin.analyses.common.entry import run_info
from genekin.analyses.common.footprint import check_networks
from genekin.analyses.common.tables import curves_table, metrics_table
from genekin.analyses.common.tissue_programs import TissuePrograms, can_overlap, tissue_programs
from genekin.analyses.predict import tables
from genekin.analyses.predict.hits import hits_table, match_hits
from genekin.analyses.predict.methods import Outcome, by_model, by_voting, fit_reference
from genekin.analyses.predict.result import PredictResult
from genekin.core.h5ad import new_anndata
from genekin.core.journal import notice, record_step, timed
from genekin.core.options import PredictOptions
from genekin.core.side_job import side_job
from genekin.evaluation.task import FOLDS, JUDGED_SIZES, Task
from genekin.evaluation.verdict import judge_run
from genekin.expression.batches import with_batches
from genekin.expression.cells import Cells
from genekin.expression.inputs import named_inputs
from genekin.expression.opening import read_cells
from genekin.expression.quality import filtered, with_rare_genes
from genekin.knowledge.gene_lists import read_gene_list
from genekin.knowledge.gold import Knowledge
from genekin.knowledge.store import NEW_GENE_RECORD
from genekin.prediction.sources import reference_sources
from genekin.prediction.sources.expression import Expression
from genekin.runs.programs import membership_texts


def run_predict(data: Any, options: PredictOptions) -> PredictResult:
    """Read the cells, predict by the chosen method, and tabulate what it found."""
    knowledge = Knowledge(options)
    names = None if options.genes is None else read_gene_list(options.genes, "the --genes list")
    everything = read_cells(named_inputs(data), options, knowledge.own_names)
    hits = None if names is None else match_hits(names, everything)
    requested = [] if hits is None else [gene for gene in hits["gene"] if gene]
    cells = with_batches(filtered(everything, options, requested), options)
    with timed("knowledge"):
        task = Task.of(knowledge.gold(cells.species), cells.genes.index, options.seed)
    outcome, tissue = _predict(cells, task, options, knowledge, requested)
    verdict = judge_run(outcome.evaluations, outcome.baselines)
    if options.method == "model" and verdict.signal == "none":
        outcome.forget_coexpression()
    if options.method == "model" and not verdict.usable:
        # Probabilities that beat their base rates are luck, where no evidence predicts better than chance.
        outcome.predictions = outcome.predictions[:0]
        outcome.candidates = None
    public, details = _tables(outcome, cells, task, options)
    tables.point_to_similar(public["predictions"], task)
    info = run_info("predict", options, cells.describe(), verdict.text, signal=verdict.signal)
    if _is_as_on_record(options, cells, task):
        info["findings"]["new_gene_record"] = json.loads(NEW_GENE_RECORD.read_text())
    result = PredictResult(info, public, details)
    if hits is not None:
        result.tables["hits"] = hits_table(hits, everything, cells, options.groupby, outcome.similarity, result)
    if tissue is not None:
        _add_programs(result, tissue)
    if outcome.scores is not None:
        result._scores = new_anndata(outcome.scores, cells.genes[["input_name"]], task.sets.terms[["name"]])
    return result


def _predict(
    cells: Cells, task: Task, options: PredictOptions, knowledge: Knowledge, requested: list[str]
) -> tuple[Outcome, TissuePrograms | None]:
    """Run the chosen method, once it is known to fit in memory. The model's runs also find the tissue's programs."""
    is_model = options.method == "model"
    with timed("knowledge"):
        sources = reference_sources(options, cells.species) if is_model else []
    names = [Expression.name, *(source.name for source in sources)]
    record_step("predict", method=options.method, sources=names, folds=FOLDS, judged_sizes=[*JUDGED_SIZES])
    spare = check_networks(
        cells, [options.network], task, model=is_model, joined=bool(sources), keeps_scores=options.save_scores
    )
    if not is_model:
        return by_voting(cells, task, options), None
    if not sources and not options.expression_only:
        notice(f"genekin has no reference evidence for this species ({cells.species}), so expression stands alone.")
    # First, so that the memory of a new fit is free again before the cells are correlated.
    reference = fit_reference(sources, cells, task, options, knowledge, requested) if sources else None
    with_rare = with_rare_genes(cells, options)
    with side_job(partial(tissue_programs, with_rare, options), can_overlap(with_rare, spare)) as programs:
        return by_model(cells, task, options, knowledge, reference), programs()


def _add_programs(result: PredictResult, tissue: TissuePrograms) -> None:
    """Keep the programs with the run, and say in the tables of genes and hits which each gene belongs to."""
    result.tables["programs"] = tissue.table
    result.details["program_genes"] = tissue.genes_table()
    texts = membership_texts(result)
    for name in result.tables.keys() & {"genes", "hits"}:
        table = result.tables[name]
        table["programs"] = texts.reindex(table["gene"], fill_value="").to_numpy(object)


def _is_as_on_record(options: PredictOptions, cells: Cells, task: Task) -> bool:
    """Whether this is the kind of run whose track record on new genes was measured: the default one, on human genes."""
    has_all_sources = not options.expression_only and options.with_ppi is not False and options.ppi is None
    is_on_processes = task.sets.parents.nnz > 0 and options.aspect == "BP" and options.evidence is None
    return options.method == "model" and has_all_sources and is_on_processes and cells.species == "human"


def _tables(
    outcome: Outcome, cells: Cells, task: Task, options: PredictOptions
) -> tuple[dict[str, pd.DataFrame], dict[str, pd.DataFrame]]:
    """The tables that are saved as TSV, and those that explanations and figures draw on."""
    pairs = tables.pair_tables(outcome, task)
    chosen = outcome.evaluations[options.method]
    evaluations = outcome.evaluations | outcome.baselines
    public = pairs.public | {
        "metrics": metrics_table(evaluations),
        "genes": tables.genes_table(cells, task, chosen),
        "terms": tables.terms_table(task, chosen),
    }
    details = {"curves": curves_table(evaluations)} | pairs.details
    if options.method == "model":
        details["calibration"] = tables.calibration_table(chosen)
    return public, details | tables.knowledge_tables(task)
