"""The steps of `programs`, in order. The package `gene_programs` has the method itself."""

from typing import Any

import numpy as np
import pandas as pd

from genekin.analyses.common.background import read_background
from genekin.analyses.common.enriched_lists import enrich_found_lists
from genekin.analyses.common.entry import run_info
from genekin.analyses.common.tissue_programs import TissuePrograms, tissue_programs
from genekin.analyses.programs.differences import Differences, program_differences
from genekin.analyses.programs.embedding import embedding_table
from genekin.analyses.programs.other_cohorts import scale_of
from genekin.analyses.programs.result import ProgramsResult
from genekin.analyses.programs.verdict import programs_verdict
from genekin.core.journal import notice, record_step, timed
from genekin.core.memory import check_fits
from genekin.core.options import ProgramsOptions
from genekin.core.wording import cells_word
from genekin.enrichment.over_representation import listed_parents
from genekin.expression.batches import with_batches
from genekin.expression.cells import Cells
from genekin.expression.labels import check_column
from genekin.expression.opening import open_cells
from genekin.expression.quality import with_rare_genes
from genekin.knowledge.collections import Collection, collections_for, own_set_names

# For each cell and program: its score, the one at equal depth, and the copies that are made to save them.
_BYTES_PER_SCORE = 16


def run_programs(data: Any, options: ProgramsOptions) -> ProgramsResult:
    """Find, name and score the programs, and test them against --groupby if it is given."""
    cells = with_batches(_open(data, options), options)
    with timed("knowledge"):
        collections = collections_for(options, cells.species)
        background = None if options.background is None else read_background(options.background, cells.species)
    tissue = tissue_programs(cells, options, collections, options.within_column)
    check_fits(_BYTES_PER_SCORE * len(cells) * len(tissue.ids), "Scoring every cell", "Give --cells N")
    scorer = tissue.scorer()
    with timed("scoring"):
        scores = scorer.of_cells(cells)
    tables = {"programs": tissue.table, "genes": tissue.genes_table(), "activity": tissue.activity}
    kept_genes = cells.genes[["input_name", "detected"]].rename_axis("gene").reset_index()
    details = {"scoring": tissue.scoring_table(), "kept_genes": kept_genes}
    embedding = embedding_table(cells, scores, tissue)
    if embedding is not None:
        details["embedding"] = embedding
    with timed("enrichment"):
        tables["enrichment"] = _enrichment(tissue, cells, background, collections)
        details["parents"] = listed_parents(tables["enrichment"]["term"], collections)
    on_differences: list[str] = []
    findings: dict[str, Any] = {"scale": scale_of(cells)}
    if options.groupby:
        with timed("tests"):
            differences = program_differences(cells, scores, scorer, options)
        _add_differences(tables, details, differences, tissue)
        on_differences = differences.sentences(tissue.table["name"].tolist())
        findings["design"] = differences.kind
    tables["scores"] = pd.DataFrame(scores, columns=tissue.ids, copy=False)
    tables["scores"].insert(0, "cell", cells.obs.index.astype(str))
    verdict = " ".join([programs_verdict(tissue.table, len(cells), cells_word(cells.scale.assay)), *on_differences])
    return ProgramsResult(run_info("programs", options, cells.describe(), verdict, **findings), tables, details)


def _open(data: Any, options: ProgramsOptions) -> Cells:
    """Open the cells with the markers of rare cell types, and refuse a misnamed column before the work starts."""
    usual = open_cells(data, options, lambda: own_set_names(options))
    named = {"--within": [options.within_column], "--covariate": options.covariate}
    for flag, columns in named.items():
        for column in filter(None, columns):
            check_column(usual.obs, column, flag)
    cells = with_rare_genes(usual, options)
    if not cells.genes.index.equals(usual.genes.index):
        least = cells.genes["detected"].min()
        notice(
            f"So that rare cell types keep their markers, programs are sought in the {len(cells.genes):,} genes that "
            f"at least {least * len(cells):,.0f} {cells_word(cells.scale.assay)} detect."
        )
        record_step("filter_genes", rule="rare", kept=len(cells.genes), of=cells.genes_read, min_detected=least)
    return cells


def _enrichment(
    tissue: TissuePrograms, cells: Cells, background: pd.Index | None, collections: list[Collection]
) -> pd.DataFrame:
    genes, programs = np.nonzero(tissue.programs.is_member)
    members = pd.Series(programs, cells.genes.index[genes])
    table = enrich_found_lists(members, len(tissue.ids), cells.genes.index, background, collections)
    table.insert(0, "program", tissue.ids[table.pop("list").to_numpy(int)])
    return table


def _add_differences(
    tables: dict[str, pd.DataFrame], details: dict[str, pd.DataFrame], differences: Differences, tissue: TissuePrograms
) -> None:
    """Add the tests' tables, in which each program's number gives way to its id and name."""

    def named(table: pd.DataFrame) -> pd.DataFrame:
        programs = tissue.table[["program", "name"]].iloc[table["program"].to_numpy(int)].reset_index(drop=True)
        return programs.join(table.drop(columns="program").reset_index(drop=True))

    tables["differences"] = named(differences.table)
    if differences.within:
        tables["differences_by_cell_type"] = named(differences.by_cell_type)
    details["units"] = named(differences.units).drop(columns="name")
