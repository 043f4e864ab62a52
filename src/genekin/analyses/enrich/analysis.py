"""The steps of `enrich`, in order."""

from typing import Any

import pandas as pd

from genekin.analyses.common.background import read_background
from genekin.analyses.common.entry import run_info
from genekin.analyses.enrich.result import EnrichResult
from genekin.core.errors import InputError, listing
from genekin.core.journal import notice, record_resolved
from genekin.core.options import EnrichOptions
from genekin.core.stats import FDR
from genekin.core.texts import named
from genekin.enrichment.over_representation import enrich_lists, listed_parents, record_enrichment
from genekin.knowledge.collections import Collection, collections_for
from genekin.knowledge.gene_lists import GeneLists, read_gene_lists, read_symbols, significant_genes
from genekin.knowledge.gold import annotated_genes
from genekin.knowledge.names import likely_species
from genekin.knowledge.ontology import incidence
from genekin.runs.enrichment import representatives

_NOTHING = f"No gene set is enriched at {FDR:.0%} FDR."


def run_enrich(genes: Any, options: EnrichOptions) -> EnrichResult:
    """Read the gene lists, settle their background, and test each list against the gene sets."""
    given = read_gene_lists(genes, "the gene list")
    names = significant_genes(given, "the gene list")
    species = options.species
    if species == "auto":
        species = likely_species(given.names)
        record_resolved(species=species)
    symbols = read_symbols(given.names, species, "the gene list")
    collections = collections_for(options, species)
    background, background_from = _background(options, given, symbols, species, collections)
    _check_overlap(symbols[names], background)
    record_enrichment(background, background_from, collections)

    members = _members_table(given, symbols, background)
    enrichment = _enrichment_table(members, background, collections)
    tested = members["gene"][members["tested"]].nunique()
    notice(f"{tested:,} genes were tested against a background of {len(background):,}.")
    if len(given.lists) == 1:
        enrichment = enrichment.drop(columns="group")
        members = members.drop(columns="group")
        verdict = _verdict_on_one(enrichment)
    else:
        notice(f"Each of {len(given.lists)} lists was tested on its own: {listing(members['group'].unique())}.")
        verdict = _verdict_on_several(enrichment, len(given.lists))
    # Every run describes its input by the same keys, and a gene list has no cells.
    read = {
        "unit": None,
        "assay": None,
        "cells_read": None,
        "cells_kept": None,
        "species": species,
        "genes_read": len(names),
        "genes_kept": tested,
    }
    info = run_info("enrich", options, read, verdict, background=len(background))
    details = {"parents": listed_parents(enrichment["term"], collections)}
    return EnrichResult(info, {"enrichment": enrichment, "genes": members}, details)


def _background(
    options: EnrichOptions, given: GeneLists, symbols: pd.Series, species: str, collections: list[Collection]
) -> tuple[pd.Index, str]:
    """Choose the background, and say where it came from.

    It is the user's own, or else the tested genes of a table of results, or else every annotated gene.
    """
    if options.background is not None:
        return read_background(options.background, species), "given"
    if given.tested is not None:
        notice("The background is the genes that the table has tested; --background names another.")
        return pd.Index(symbols[given.tested].dropna().unique()).sort_values(), "tested_rows"
    notice(
        "The background is every annotated gene. Give your expression data or a run as --background: genes that "
        "your tissue does not express inflate every p."
    )
    annotated = annotated_genes(species)
    return annotated.append([each.sets.genes for each in collections]).unique().sort_values(), "annotated"


def _check_overlap(symbols: pd.Series, background: pd.Index) -> None:
    """Report the names that are not in the background, and refuse a list that has no others."""
    outside = symbols.index[~symbols.isin(background)]
    if len(outside) == len(symbols):
        raise InputError(
            f"None of the names ({listing(outside, 3)}) is among the {len(background):,} background genes. Check "
            "the names, --species and --background."
        )
    if len(outside):
        notice(f"The background lacks {len(outside):,} of the names, so these were left out: {listing(outside)}.")


def _members_table(given: GeneLists, symbols: pd.Series, background: pd.Index) -> pd.DataFrame:
    """Make a row for each name of each list, with its symbol and whether it is tested."""
    rows = []
    for each in given.lists:
        rows += [(each.name, name) for name in each.genes]
    table = pd.DataFrame(rows, columns=["group", "input_name"])
    table.insert(1, "gene", table["input_name"].map(symbols.fillna("")))
    return table.assign(tested=table["gene"].isin(background))


def _enrichment_table(members: pd.DataFrame, background: pd.Index, collections: list[Collection]) -> pd.DataFrame:
    """Test each list on its own, and name the lists in the column `group`."""
    tested = members[members["tested"]]
    numbers, groups = pd.factorize(tested["group"])
    lists = incidence(numbers, background.get_indexer(tested["gene"]), (len(groups), len(background)))
    table = enrich_lists(lists, background, collections)
    table.insert(0, "group", named(table.pop("list"), groups))
    return table


def _verdict_on_one(table: pd.DataFrame) -> str:
    found = table[table["q"] <= FDR]
    if found.empty:
        return _NOTHING
    best = found.iloc[0]
    return (
        f"{len(found):,} gene sets are enriched at {FDR:.0%} FDR, {len(representatives(found)):,} once redundant ones "
        f"are folded. The strongest is {best['name']} ({best['overlap']} of its {best['size']} genes, "
        f"q = {best['q']:.1e})."
    )


def _verdict_on_several(table: pd.DataFrame, lists: int) -> str:
    best = table[table["q"] <= FDR].drop_duplicates("group")
    if best.empty:
        return _NOTHING
    strongest = listing((f"{row.name} in {row.group}" for row in best.itertuples()), 5)
    return f"{len(best)} of {lists} lists are enriched in a gene set at {FDR:.0%} FDR. The strongest: {strongest}."
