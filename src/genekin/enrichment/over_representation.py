"""The table of the gene sets that are over-represented in gene lists."""

import numpy as np
import pandas as pd
from scipy import sparse

from genekin.core.journal import record_resolved, record_step
from genekin.core.memory import check_fits
from genekin.core.stats import FDR
from genekin.core.texts import joined, named
from genekin.enrichment.folding import fold_terms
from genekin.enrichment.hypergeometric import genes_of, overlap_tests
from genekin.knowledge.collections import Collection
from genekin.knowledge.ontology import lineage, nearest_ancestors

COLUMNS = ["term", "name", "category", "overlap", "size", "fold", "p", "q", "genes", "source", "representative"]
# The memory for each membership of a gene in a set, each row of the result, and each gene that a row names.
_BYTES_PER_MEMBER = 10
_BYTES_PER_ROW = 400
_BYTES_PER_HIT = 50


def enrich_lists(
    lists: sparse.csr_array, background: pd.Index, collections: list[Collection], highest_q: float = 1
) -> pd.DataFrame:
    """Test each row of lists x background genes against each collection of gene sets.

    The result has a row for each list and term that overlap at a low enough q, with each list's best term first. Its
    columns are `list`, which is a row of `lists`, and those of `COLUMNS`.
    """
    tables = [_enrich_in(collection, lists, background, highest_q) for collection in collections]
    return pd.concat(tables).sort_values(["list", "p", "size", "term"], ignore_index=True)


def listed_parents(listed: pd.Series, collections: list[Collection]) -> pd.DataFrame:
    """Set each of the listed terms beside its nearest listed ancestors, in the columns term and parent."""
    tables = []
    for collection in collections:
        ids = collection.sets.terms.index
        places = np.flatnonzero(ids.isin(listed))
        terms, parents = nearest_ancestors(collection.sets.parents, places).nonzero()
        tables.append(pd.DataFrame({"term": named(places[terms], ids), "parent": named(places[parents], ids)}))
    return pd.concat(tables, ignore_index=True)


def record_enrichment(background: pd.Index, background_from: str, collections: list[Collection]) -> None:
    """Record what the lists were tested against, and where that background came from."""
    names = [collection.name for collection in collections]
    record_step("enrichment", background=len(background), background_from=background_from, collections=names)
    record_resolved(gene_sets=names)


def _enrich_in(collection: Collection, lists: sparse.csr_array, background: pd.Index, highest_q: float) -> pd.DataFrame:
    """Test the lists against one collection, name each overlap's genes (its hits), and fold redundant terms."""
    _check_memory(collection)
    sets = collection.sets.on(background)
    smallest, largest = collection.sizes
    is_tested = (sets.sizes >= smallest) & (sets.sizes <= largest)
    # Ancestors are found first, since two tested terms may be related through one that is not tested.
    ancestors = lineage(sets.parents, is_tested)[:, is_tested]
    sets = sets.with_terms(is_tested)
    found = overlap_tests(lists, sets, highest_q)
    _check_memory(collection, rows=len(found), hits=found["overlap"].sum())

    terms = found["term"].to_numpy()
    hit_names = np.empty(len(found), object)
    representatives = terms.copy()
    for number, rows in found.groupby("list").indices.items():
        listed = np.sort(genes_of(lists, number))
        hits = sets.members[listed].T.tocsr()[terms[rows]]  # this list's terms x its genes
        hit_names[rows] = _hit_names(hits, background[listed])
        if collection.is_nested:
            representatives[rows] = _representatives(found.iloc[rows], hits, ancestors)

    table = sets.terms.iloc[terms].rename_axis("term").reset_index().join(found.drop(columns="term"))
    table = table.assign(
        genes=hit_names, source=collection.name, representative=named(representatives, sets.terms.index)
    )
    return table[["list", *COLUMNS]]


def _hit_names(hits: sparse.csr_array, symbols: pd.Index) -> np.ndarray:
    """Join the symbols of each row's hits into one text."""
    hits.sort_indices()
    row_count = hits.shape[0]
    row_of_hit = np.repeat(np.arange(row_count), np.diff(hits.indptr))
    return joined(row_of_hit, named(hits.indices, symbols), row_count)


def _representatives(found: pd.DataFrame, hits: sparse.csr_array, ancestors: sparse.csr_array) -> np.ndarray:
    """Return the term that stands for each row of one list. Only significant terms are folded."""
    best_first = np.lexsort([found["size"], found["p"]])
    significant = best_first[found["q"].to_numpy()[best_first] <= FDR]
    representatives = found["term"].to_numpy(copy=True)
    terms = representatives[significant]
    representatives[significant] = terms[fold_terms(hits[significant], ancestors[terms][:, terms])]
    return representatives


def _check_memory(collection: Collection, rows: int = 0, hits: int = 0) -> None:
    sets = collection.sets
    check_fits(
        _BYTES_PER_MEMBER * sets.members.nnz + _BYTES_PER_ROW * rows + _BYTES_PER_HIT * hits,
        f"Testing the {len(sets.terms):,} gene sets of {collection.name}",
        "Give fewer sets with --gene-sets",
    )
