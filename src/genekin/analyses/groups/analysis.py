"""The steps of `groups`, in order. The package `gene_groups` has the method itself."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from genekin.analyses.common.background import read_background
from genekin.analyses.common.enriched_lists import enrich_found_lists
from genekin.analyses.common.entry import run_info
from genekin.analyses.groups.like_cells import needs_check_of_mix, read_design, unshared_cell_types
from genekin.analyses.groups.result import GroupsResult
from genekin.analyses.groups.search import GroupSearch
from genekin.analyses.groups.stability import stability_table
from genekin.analyses.groups.tables import groups_tables
from genekin.analyses.groups.verdict import groups_verdict
from genekin.core.errors import InputError
from genekin.core.journal import notice, record_resolved, record_step, timed
from genekin.core.options import GroupsOptions
from genekin.core.wording import cells_word
from genekin.designs.footprint import check_tests
from genekin.designs.units import UNIT_CELLS
from genekin.enrichment.naming import Namer
from genekin.enrichment.over_representation import listed_parents
from genekin.expression.cells import Cells
from genekin.expression.opening import open_cells
from genekin.gene_groups.activity import GeneGroups
from genekin.gene_groups.grouping import check_grouping
from genekin.gene_groups.leading_genes import genes_by_activity
from genekin.gene_groups.selection import Selection
from genekin.knowledge.collections import collections_for, own_set_names
from genekin.knowledge.gene_lists import read_symbols
from genekin.knowledge.proteins import protein_network

# The paper keeps the genes that are detected in at least the first share of the cells, and in under the second.
_PAPER_LEAST_DETECTED = 0.1
_PAPER_MOST_DETECTED = 0.9
# The grouping of each method, unless --grouping names another.
_DEFAULT_GROUPING = {"test": "network", "paper": "mixture"}


def run_groups(data: Any, options: GroupsOptions) -> GroupsResult:
    """Group the genes, select the groups that differ, and name them."""
    options = _with_possible_method(options)
    cells = _open(data, options)
    check_tests(cells)
    word = cells_word(cells.scale.assay)
    design = None
    if options.groupby:
        design = read_design(cells, options.groupby, options)
        compared = np.flatnonzero(design.is_compared)
        cells = cells.take(compared)
        design = design.take(compared)
    with timed("knowledge"):
        proteins = protein_network(options, cells.species)
        collections = collections_for(options, cells.species)
        background = None if options.background is None else read_background(options.background, cells.species)
        if options.reference is not None:
            reference = read_symbols(options.reference, cells.species, "the reference")

    adjacency = proteins.require_joining(cells.genes.index).adjacency(cells.genes.index)
    check_grouping(cells, adjacency)
    _describe_network(adjacency)
    search = GroupSearch(cells, design, adjacency, _grouping(options), options, needs_check_of_mix(design, options))
    groups, selection = _find(search)
    with timed("enrichment"):
        members = pd.Series(groups.of_gene, cells.genes.index)[groups.of_gene >= 0]
        enrichment = enrich_found_lists(members, len(groups.sizes), cells.genes.index, background, collections)
        namer = Namer.of(cells.species, cells.genes.index, collections)
        names = namer.names(genes_by_activity(groups, cells.genes["mean"]))

    tables = groups_tables(cells, groups, selection, names, enrichment)
    if options.reference is not None:
        tables["genes"]["reference"] = tables["genes"]["gene"].isin(reference)
    if options.stability and not selection.groups[["selected", "consistent"]].any(axis=None):
        notice(f"--stability was skipped: all the {word} find no group, so there is nothing to find again.")
    elif options.stability:
        with timed("stability"):
            tables["stability"] = stability_table(search, groups, selection)
    verdict = groups_verdict(tables["groups"], selection, word, unshared_cell_types(cells, design, options))
    findings = {"design": selection.kind, "donors": selection.donors, "enrichment_of_all_groups": True}
    info = run_info("groups", options, cells.describe(), verdict, **findings)
    return GroupsResult(info, tables, {"parents": listed_parents(enrichment["term"], collections)})


def _with_possible_method(options: GroupsOptions) -> GroupsOptions:
    if options.groupby or options.method == "paper":
        return options
    notice("Without --groupby there is nothing to test, so only the paper's method applies (--method paper).")
    record_resolved(method="paper")
    return replace(options, method="paper")


def _grouping(options: GroupsOptions) -> str:
    """Settle and record how the genes are grouped."""
    grouping = options.grouping or _DEFAULT_GROUPING[options.method]
    if options.grouping is None:
        record_resolved(grouping=grouping)
    components = None if grouping == "network" else options.components
    record_step("grouping", method=grouping, components=components, by_shared_partners=grouping != "mixture")
    return grouping


def _open(data: Any, options: GroupsOptions) -> Cells:
    """Open the cells on the paper's scale, log2(TPM + 1). The paper's method also gets the paper's filter of genes."""
    as_published = options.method == "paper" and not options.no_qc
    if as_published and options.min_detected is None:
        options = replace(options, min_detected=_PAPER_LEAST_DETECTED)
        record_resolved(min_detected=_PAPER_LEAST_DETECTED)
    cells = open_cells(data, options, lambda: own_set_names(options), in_log_tpm=True)
    if not as_published:
        return cells
    kept = cells.genes.index[cells.genes["detected"] < _PAPER_MOST_DETECTED]
    rule = f"detected in under {_PAPER_MOST_DETECTED:.0%} of {cells_word(cells.scale.assay)}"
    if len(kept) < options.components:
        raise InputError(f"The paper keeps genes {rule}, which leaves {len(kept)}. Give --no-qc.")
    notice(f"The paper's filter, {rule}, leaves {len(kept):,} genes.")
    record_step("filter_genes", rule="paper", kept=len(kept), of=len(cells.genes), max_detected=_PAPER_MOST_DETECTED)
    return cells.with_genes(kept)


def _describe_network(adjacency: sparse.csr_array) -> None:
    linked = np.count_nonzero(np.diff(adjacency.indptr))
    notice(
        f"{linked:,} of the {adjacency.shape[0]:,} genes are in the protein network, with {adjacency.nnz // 2:,} edges."
    )


def _find(search: GroupSearch) -> tuple[GeneGroups, Selection]:
    """Search all the cells, and refuse a search that leaves nothing to select from."""
    groups, selection = search.find()
    if not len(groups.edges):
        raise InputError(
            "No gene group has a protein edge inside it. Give a fuller network with --ppi, or more genes. For a sparse "
            "network, try --grouping combined."
        )
    if selection is None:
        enough = "a sample" if search.cells.scale.assay == "bulk" else f"{UNIT_CELLS} cells"
        raise InputError(
            f"No two labels have {enough} each in a donor, with a stratum of --within in common. Pool labels with "
            "--group, or give --donor none."
        )
    return groups, selection
