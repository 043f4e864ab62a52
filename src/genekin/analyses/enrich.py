"""Enrichment of a gene list."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from genekin.analyses.entry import run_info, running, takes
from genekin.analyses.result import Result, table_property
from genekin.core.errors import InputError, listing
from genekin.core.journal import notice
from genekin.core.options import EnrichOptions, KnowledgeOptions
from genekin.core.stats import FDR
from genekin.differences.enrichment import enrich_lists
from genekin.knowledge.collections import collections_for
from genekin.knowledge.gene_lists import read_gene_list, read_symbols
from genekin.knowledge.gold import Knowledge
from genekin.knowledge.names import likely_species
from genekin.runs.enrichment import representatives


class EnrichResult(Result):
    """The gene sets that a list overlaps."""

    enrichment = table_property("enrichment", "Every set that the list overlaps, with its p, q and representative.")
    genes = table_property("genes", "Each gene of the list, and whether it is in the background.")

    def headline(self) -> pd.DataFrame:
        return representatives(self.enrichment).head(10)[["name", "source", "overlap", "size", "fold", "q"]]


@takes(EnrichOptions)
def enrich(genes: Any, **options: Any) -> EnrichResult:
    """Test a gene list for over-represented GO terms and pathways.

    Parameters
    ----------
    genes
        The names, or the path of a file that holds them.
    """
    chosen = EnrichOptions.of(options)
    with running(chosen):
        names = read_gene_list(genes, "the gene list")
        species = likely_species(names) if chosen.species == "auto" else chosen.species
        symbols, collections = read_symbols(names, species, "the gene list"), collections_for(chosen, species)
        if chosen.background is None:
            annotated = Knowledge(KnowledgeOptions()).hints(species).genes
            background = annotated.append([each.sets.genes for each in collections]).unique().sort_values()
            notice(
                "The background is every annotated gene. Give the genes that could have been found as "
                "--background: those that your tissue does not express inflate every p."
            )
        else:
            background = pd.Index(
                read_symbols(chosen.background, species, "the background").dropna().unique()
            ).sort_values()
        inside = symbols.isin(background)
        if not inside.any():
            raise InputError(
                f"None of the names ({listing(names, 3)}) is among the {len(background):,} background genes. Check "
                "the names, --species and --background."
            )
        if not inside.all():
            notice(
                f"{(~inside).sum():,} names are not in the background and were left out: "
                f"{listing(symbols.index[~inside])}."
            )
        listed = background.isin(symbols)
        notice(f"{listed.sum():,} genes were tested against a background of {len(background):,}.")
        table = enrich_lists(sparse.csr_array(listed[np.newaxis]), background, collections).drop(columns="list")
        given = pd.DataFrame(
            {"gene": symbols.fillna("").to_numpy(), "input_name": symbols.index, "tested": inside.to_numpy()}
        )
        read = dict.fromkeys(("unit", "assay", "cells_read", "cells_kept")) | {
            "species": species,
            "genes_read": len(names),
            "genes_kept": int(listed.sum()),
        }
        return EnrichResult(
            run_info("enrich", chosen, read, _verdict(table), background=len(background)),
            {"enrichment": table, "genes": given},
            {},
        )


def _verdict(table: pd.DataFrame) -> str:
    found = table[table["q"] <= FDR]
    if found.empty:
        return f"No gene set is enriched at {FDR:.0%} FDR."
    best = found.iloc[0]
    return (
        f"{len(found):,} gene sets are enriched at {FDR:.0%} FDR, {len(representatives(found)):,} once redundant "
        "ones are "
        f"folded. The strongest is {best['name']} ({best['overlap']} of its {best['size']} genes, q = {best['q']:.1e})."
    )
