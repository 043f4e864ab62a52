"""Genes grouped under terms: propagated GO annotations, pathways, or the user's own sets."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from genekin.knowledge import store
from genekin.knowledge.ontology import has_pairs, incidence


class SizeRange(NamedTuple):
    """The numbers of genes in the smallest and the largest set that count for some purpose."""

    smallest: int
    largest: int


@dataclass(frozen=True)
class GeneSets:
    """Which genes belong to which terms, and how the terms are nested."""

    genes: pd.Index
    terms: pd.DataFrame  # indexed by id: name, category
    members: sparse.csr_array  # genes x terms, true where the gene has the term
    parents: sparse.csr_array  # terms x terms, true where the column is a direct parent of the row

    @classmethod
    def of(cls, terms: pd.DataFrame, genes: list[list[str]]) -> Self:
        """Sets without a hierarchy, from each term's list of genes."""
        names = list(dict.fromkeys(chain.from_iterable(genes)))
        row_of = {gene: row for row, gene in enumerate(names)}
        rows = np.fromiter(map(row_of.__getitem__, chain.from_iterable(genes)), np.int32)
        columns = np.repeat(np.arange(len(terms), dtype=np.int32), [len(of_term) for of_term in genes])
        return cls(
            genes=pd.Index(np.array(names, dtype=object)),
            terms=terms,
            members=incidence(rows, columns, (len(names), len(terms))),
            parents=sparse.csr_array((len(terms), len(terms)), dtype=bool),
        )

    @property
    def sizes(self) -> np.ndarray:
        """The number of genes of each term."""
        # Unlike bincount, this makes no copy of the indices in 64 bits.
        sizes = np.zeros(len(self.terms), np.int64)
        np.add.at(sizes, self.members.indices, 1)
        return sizes

    def save(self, folder: Path, name: str, release: str) -> None:
        """Write the table that `stored_sets` reads: each term with its list of genes. Parents are not saved."""
        by_term = self.members.tocsc()
        genes = pa.ListArray.from_arrays(by_term.indptr, pa.array(self.genes[by_term.indices], pa.string()))
        columns = {"id": self.terms.index.tolist(), **self.terms.to_dict("list"), "genes": genes}
        store.write_table(columns, name, folder, release)

    def has(self, genes: np.ndarray, terms: np.ndarray) -> np.ndarray:
        """Whether `genes[i]` is a member of `terms[i]`, for each i. Both hold positions."""
        return has_pairs(self.members, genes, terms)

    def renamed(self, symbols: np.ndarray) -> Self:
        """The sets with a new name for each gene. Genes that get the same name are merged, and None drops a gene."""
        new_rows, names = pd.factorize(symbols)
        kept = np.flatnonzero(new_rows >= 0)
        new_by_old = incidence(new_rows[kept], kept, (len(names), len(symbols)))
        return replace(self, genes=pd.Index(names), members=new_by_old @ self.members).without_empty()

    def on(self, genes: Collection[str]) -> Self:
        """The sets with a row for each of these genes, annotated or not, and only the terms that any of them has."""
        old_rows = self.genes.get_indexer(pd.Index(genes))
        known = np.flatnonzero(old_rows >= 0)
        new_by_old = incidence(known, old_rows[known], (len(old_rows), len(self.genes)))
        placed = replace(self, genes=pd.Index(genes), members=new_by_old @ self.members)
        return placed.with_terms(placed.sizes > 0)

    def with_terms(self, kept: np.ndarray) -> Self:
        """Only the terms under this mask."""
        members = self.members if kept.all() else self.members[:, kept]
        members.sort_indices()
        return replace(self, terms=self.terms[kept], members=members, parents=self.parents[kept][:, kept])

    def without_empty(self) -> Self:
        """The sets without the genes that have no term, and the terms that have no gene."""
        annotated = np.diff(self.members.indptr) > 0
        members = self.members if annotated.all() else self.members[annotated]
        return replace(self, genes=self.genes[annotated], members=members).with_terms(self.sizes > 0)


def stored_sets(table: pa.Table) -> GeneSets:
    """The sets in a table that `GeneSets.save` wrote."""
    terms = table.drop_columns("genes").to_pandas().set_index("id")
    # Arrow numbers the genes, which spares making a Python string of every member.
    genes = pc.list_flatten(table["genes"]).combine_chunks().dictionary_encode()
    columns = pc.list_parent_indices(table["genes"]).to_numpy()
    return GeneSets(
        genes=pd.Index(genes.dictionary.to_numpy(zero_copy_only=False)),
        terms=terms,
        members=incidence(genes.indices.to_numpy(), columns, (len(genes.dictionary), len(terms))),
        parents=sparse.csr_array((len(terms), len(terms)), dtype=bool),
    )
