"""The queries in --genes, and what becomes of each of their names."""

from typing import Any

import pandas as pd

from genekin.analyses.similar.tissue import NOT_KEPT, Tissue
from genekin.core.errors import InputError, listing
from genekin.core.journal import notice
from genekin.core.options import MOST_SEEDS
from genekin.knowledge.gene_lists import read_gene_lists, significant_genes
from genekin.runs.gene_notes import WHY_ABSENT
from genekin.runs.similar import USED

_KIND = "the --genes list"
# What a list without a name is called.
_UNNAMED = "seeds"
# Each query adds 200 rows to the run. This many hold all of Reactome or GO.
_MOST_QUERIES = 20_000
_REPEATED = "repeated"
_NOTES = WHY_ABSENT | {
    NOT_KEPT: "The predict run did not keep it. From the expression data, a seed is kept if three cells detect it.",
    _REPEATED: "An earlier name in this query is the same gene.",
    USED: "",
}


def read_queries(given: Any) -> pd.DataFrame:
    """Make a row for each name of each query, with the columns query and input_name."""
    found = read_gene_lists(given, _KIND)
    # Where the lists come from a test's results, this says which rows were taken.
    significant_genes(found, _KIND)
    rows = [(each.name or _UNNAMED, name) for each in found.lists for name in each.genes]
    table = pd.DataFrame(rows, columns=["query", "input_name"]).drop_duplicates(ignore_index=True)
    sizes = table.groupby("query", sort=False).size()
    too_long = sizes[sizes > MOST_SEEDS]
    if len(too_long):
        named = listing((f"{query} has {size:,}" for query, size in too_long.items()), 3)
        raise InputError(
            f"A query takes at most {MOST_SEEDS} genes, and {named}. Give --genes the most telling ones, or split them."
        )
    if len(sizes) > _MOST_QUERIES:
        raise InputError(f"--genes has {len(sizes):,} queries, and the limit is {_MOST_QUERIES:,}. Give fewer at once.")
    return table


def seeds_table(queries: pd.DataFrame, tissue: Tissue) -> pd.DataFrame:
    """Add each name's gene, its status, the share of cells that detect it, and a note on why it was not used."""
    table = queries.merge(tissue.names, how="left", on="input_name")
    is_repeat = (table["status"] == USED) & table.duplicated(["query", "gene"])
    table.loc[is_repeat, "status"] = _REPEATED
    table["note"] = table["status"].map(_NOTES) + table["suggestion"]
    _report(table)
    return table[["query", "gene", "input_name", "status", "detected", "note"]]


def _report(seeds: pd.DataFrame) -> None:
    """Name what was not used, and refuse a run that has no seed left."""
    unused = seeds[~seeds["status"].isin([USED, _REPEATED])].drop_duplicates("input_name")
    if unused.empty:
        return
    if not (seeds["status"] == USED).any():
        notes = " ".join(f"{row.input_name}: {row.note}" for row in unused.head(3).itertuples())
        raise InputError(f"None of the names in --genes can be a seed. {notes} Give genes that are expressed here.")
    for status, names in unused.groupby("status", sort=False)["input_name"]:
        notice(f"Not used as seeds ({status}): {listing(names)}.")
