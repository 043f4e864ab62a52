"""Over-representation of gene sets: the hypergeometric test, Benjamini-Hochberg, and folding redundant terms."""

import numpy as np
import pandas as pd
from scipy import sparse

from genekin.core.stats import FDR, benjamini_hochberg
from genekin.core.texts import joined, named
from genekin.knowledge.collections import Collection
from genekin.knowledge.ontology import lineage

COLUMNS = ["term", "name", "category", "overlap", "size", "fold", "p", "q", "genes", "source", "representative"]
# A term is folded under a better one whose hits it shares: most of them if the two are related, or nearly all.
_SHARED_IF_RELATED, _SHARED = 0.5, 0.8


def enrich_lists(
    lists: sparse.csr_array, background: pd.Index, collections: list[Collection], highest_q: float = 1
) -> pd.DataFrame:
    """`lists` is lists x background genes. A row for each list and term that overlap, with the column `list`."""
    tables = [_enrich(lists, background, collection, highest_q) for collection in collections]
    return pd.concat(tables).sort_values(["list", "p", "size", "term"], ignore_index=True)


def _enrich(lists: sparse.csr_array, background: pd.Index, collection: Collection, highest_q: float) -> pd.DataFrame:
    from scipy.stats import hypergeom

    sets = collection.sets.on(background)
    related = lineage(sets.parents)
    sized = (sets.sizes >= collection.sizes[0]) & (sets.sizes <= collection.sizes[1])
    sets, related = sets.with_terms(sized), related[sized][:, sized]
    overlaps, drawn = (lists.astype(np.int32) @ sets.members.astype(np.int32)).toarray(), np.diff(lists.indptr)
    rows, terms = np.nonzero(overlaps)
    cases, case_of_pair = np.unique(
        np.column_stack([overlaps[rows, terms], sets.sizes[terms], drawn[rows]]), axis=0, return_inverse=True
    )
    p = np.ones(overlaps.shape)
    p[rows, terms] = hypergeom.sf(cases[:, 0] - 1, len(background), cases[:, 1], cases[:, 2])[case_of_pair.ravel()]
    q = np.array([benjamini_hochberg(own) for own in p]).reshape(p.shape)
    rows, terms = np.nonzero((overlaps > 0) & (q <= highest_q))
    hits = sparse.csr_array(lists[rows].multiply(sets.members.T.tocsr()[terms]))
    hits.sort_indices()
    representative = terms.copy()
    for row in np.unique(rows) if collection.is_nested else ():
        found = np.flatnonzero((rows == row) & (q[rows, terms] <= FDR))
        found = found[np.lexsort([sets.sizes[terms[found]], p[row, terms[found]]])]
        representative[found] = terms[found][_fold(hits[found], related[terms[found]][:, terms[found]])]
    table = sets.terms.iloc[terms].rename_axis("term").reset_index()
    return table.assign(
        list=rows,
        overlap=overlaps[rows, terms].astype(np.int64),
        size=sets.sizes[terms],
        fold=overlaps[rows, terms] * len(background) / (drawn[rows] * sets.sizes[terms]),
        p=p[rows, terms],
        q=q[rows, terms],
        genes=joined(np.repeat(np.arange(len(rows)), np.diff(hits.indptr)), named(hits.indices, background), len(rows)),
        source=collection.name,
        representative=named(representative, sets.terms.index),
    )[["list", *COLUMNS]]


def _fold(hits: sparse.csr_array, lineages: sparse.csr_array) -> np.ndarray:
    """For terms ordered best first, the position of the term that stands for each."""
    counts = hits.astype(np.int32)
    shared = (counts @ counts.T).toarray()
    jaccard = shared / (np.diag(shared) + np.diag(shared)[:, None] - shared)
    alike = jaccard >= np.where((lineages + lineages.T).toarray(), _SHARED_IF_RELATED, _SHARED)
    stands_for = np.full(len(alike), -1)
    for term in range(len(alike)):
        if stands_for[term] < 0:
            stands_for[alike[term] & (stands_for < 0)] = term
    return stands_for
