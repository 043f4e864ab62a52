"""The protein network: the bundled one, a STRING download, or any list of edges."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals
from scipy import sparse

from genekin.core.errors import InputError
from genekin.core.journal import record_step, used_release
from genekin.core.options import ProteinOptions
from genekin.core.species import HUMAN
from genekin.knowledge import store
from genekin.knowledge.edge_lists import ENDS, EdgeList, read_edges
from genekin.knowledge.gold import require_bundled
from genekin.knowledge.names import symbols_in
from genekin.knowledge.ontology import incidence

# A download of STRING keeps the links of this combined score or more, which STRING calls medium confidence.
LOWEST_STORED_SCORE = 400
_REMEDY = "Give a fuller network of this species with --ppi."


@dataclass(frozen=True)
class Proteins:
    """A protein network, as a list of edges between genes."""

    genes: pd.Index
    edges: np.ndarray  # pairs of positions in `genes`; a pair may occur more than once

    def adjacency(self, genes: pd.Index) -> sparse.csr_array:
        """The symmetric adjacency matrix of these genes."""
        ends = self._ends_in(genes)
        ends = ends[(ends >= 0).all(axis=1)]
        return incidence(ends.ravel(), ends[:, ::-1].ravel(), (len(genes), len(genes)))

    def require_joining(self, genes: pd.Index) -> Self:
        """Refuse a network that has no edge between two of these kept genes, and return any other."""
        if not (self._ends_in(genes) >= 0).all(axis=1).any():
            raise InputError(f"No edge of the protein network joins the kept genes. {_REMEDY}")
        return self

    def require_touching(self, genes: pd.Index, kind: str) -> None:
        """Refuse a network in which none of these genes has an edge. `kind` describes them, as "kept" does."""
        if not (self._ends_in(genes) >= 0).any():
            raise InputError(f"No edge of the protein network touches any of the {kind} genes. {_REMEDY}")

    def size(self) -> dict[str, int]:
        """The numbers of `genes` that have an edge and of `edges`, with each pair of different genes counted once."""
        first, second = self.edges.T
        pairs = incidence(np.minimum(first, second), np.maximum(first, second), (len(self.genes), len(self.genes)))
        has_itself = pairs.diagonal()
        ends = np.diff(pairs.indptr) + np.bincount(pairs.indices, minlength=len(self.genes))
        # An edge from a gene to itself gives it two ends, and does not count.
        return {"genes": int((ends > 2 * has_itself).sum()), "edges": int(pairs.nnz - has_itself.sum())}

    def _ends_in(self, genes: pd.Index) -> np.ndarray:
        """The edges between different genes, with each end as its position in `genes`, or -1."""
        edges = self.edges[self.edges[:, 0] != self.edges[:, 1]]
        return genes.get_indexer(self.genes).astype(np.int32)[edges]


def protein_network(options: ProteinOptions, species: str) -> Proteins:
    """The network that the options ask for, in the symbols of `species`."""
    if options.ppi is None:
        require_bundled(species, "a protein network", "Give one in your own names as --ppi")
        edge_list, release = _stored_edges(store.folder_of("string"), species, options.ppi_score)
    elif isinstance(options.ppi, pd.DataFrame):
        edge_list = read_edges(options.ppi, options.ppi_score)
        release = "a DataFrame"
    else:
        edge_list = read_edges(Path(options.ppi), options.ppi_score)
        release = Path(options.ppi).name
    proteins = _in_symbols(edge_list.pairs, species)
    used_release("protein network", release)
    record_step("protein_network", release=release, least_score=edge_list.least_score, **proteins.size())
    return proteins


def physical_interactions(species: str) -> Proteins:
    """The human interactions that BioGRID and IntAct have curated from papers, in the symbols of `species`.

    The table does not give an interaction's kind, so BioGRID's genetic ones cannot be told from the physical ones.
    """
    table = store.read_table("human_interactions")
    used_release("protein interactions", store.release_of(table))
    return _in_symbols(table.to_pandas(strings_to_categorical=True), species)


def _in_symbols(pairs: pd.DataFrame, species: str) -> Proteins:
    """Translate each distinct name once. Edges with an end that has no symbol in `species` are dropped."""
    # All the first ends, and then all the second ones.
    ends = union_categoricals([pairs[end].astype("category") for end in ENDS], sort_categories=True)
    gene_of_name, genes = pd.factorize(symbols_in(species, ends.categories, "The protein network is"))
    edges = gene_of_name.astype(np.int32)[ends.codes].reshape(2, -1).T
    return Proteins(pd.Index(genes), edges[(edges >= 0).all(axis=1)])


def _stored_edges(folder: Path, species: str, least_score: int) -> tuple[EdgeList, str]:
    """The edges and their release: the species' own where there are any, and otherwise the human ones.

    The bundled links have no scores, so `least_score` applies only to a download.
    """
    origin = species if store.has_table(f"{species}_ppi", folder) else HUMAN
    table = store.read_table(f"{origin}_ppi", folder)
    pairs = table.to_pandas(strings_to_categorical=True)
    release = store.release_of(table)
    if folder == store.BUNDLE:
        return EdgeList(pairs, least_score=None), release
    least = max(least_score, LOWEST_STORED_SCORE)
    return EdgeList(pairs[pairs["score"] >= least], least), f"{release}, links of score {least} or more"
