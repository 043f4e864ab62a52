"""How alike two genes are, by each kind of evidence.

Each kind gives every gene a profile, and two genes' likeness is the product of their profiles. The kinds' weights are
inside the profiles, so that likeness by all the evidence is a plain sum. The weights were chosen on GO, Reactome and
Hallmark sets in `kang_8donors`, `brca_wu` and `tcga_coadread`. Learning them from each query's seeds did no better.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from genekin.core.linear import unit_rows
from genekin.prediction.sources.expression import least_correlation
from genekin.prediction.sources.protein_families import ProteinFamilies
from genekin.prediction.sources.protein_networks import ProteinNetworks, walk_step
from genekin.prediction.sources.source import ReferenceSource
from genekin.similar_genes.coexpression import Coexpression
from genekin.similar_genes.likeness_loops import add_pair_products
from genekin.similar_genes.network_regions import network_places

# What shared coordinates and shared nearest neighbours weigh.
_COORDINATES_WEIGHT = 0.09
_NEIGHBOURS_WEIGHT = 0.18
# What shared partners weigh in each protein network.
_PARTNERS_WEIGHT = 0.5
# What a shared region weighs in the first network, which is STRING or the user's own. In the dense network of single
# experiments, every region is near every other.
_REGION_WEIGHT = 0.2
_FAMILIES_WEIGHT = 0.3
# The likeness beyond which more of it counts for less and less (see `ranking`).
_NETWORKS_SATURATION = 0.15
_FAMILIES_SATURATION = 0.05
# Two genes that are not nearest neighbours are still called co-expressed if their coordinates have this cosine.
_COEXPRESSED_COSINE = 0.7


@dataclass(frozen=True)
class Likeness:
    """One kind of evidence. Genes are positions, and a gene's profile is its row of both matrices together."""

    name: str
    sparse_profiles: sparse.csr_array
    dense_profiles: np.ndarray
    links: sparse.csr_array  # genes x anything: a row's entries are the partners or families known for its gene
    link_counts: list[np.ndarray]  # how much each of a reference's databases knows of each gene
    saturation: float | None

    def rows(self, genes: np.ndarray) -> np.ndarray:
        """The likeness of these genes to all genes."""
        rows = (self.sparse_profiles[genes] @ self._by_feature).toarray()
        if self.dense_profiles.size:
            rows += self.dense_profiles[genes] @ self.dense_profiles.T
        return rows

    def mean_within(self, sets: np.ndarray) -> np.ndarray:
        """The mean likeness of two different genes of each row of `sets`."""
        sums = _dense_pair_products(self.dense_profiles, sets)
        profiles = self.sparse_profiles
        # With fixed types, the loop is compiled only once.
        indptr = profiles.indptr.astype(np.int64)
        columns = profiles.indices.astype(np.int32, copy=False)
        add_pair_products(sums, sets, indptr, columns, profiles.data, np.zeros(profiles.shape[1], np.float32))
        size = sets.shape[1]
        return sums / (size * (size - 1) / 2)

    def is_linked(self, genes: np.ndarray, others: np.ndarray) -> np.ndarray:
        """Which pairs, as genes x others, are so plainly linked that one can be named as the other's evidence."""
        return self.links[others][:, genes].T.toarray()

    @cached_property
    def _by_feature(self) -> sparse.csr_array:
        return self.sparse_profiles.T.tocsr()


@dataclass(frozen=True)
class _ByExpression(Likeness):
    directions: np.ndarray  # the coordinates at unit length; zero for a gene that has no neighbour beyond chance

    def is_linked(self, genes: np.ndarray, others: np.ndarray) -> np.ndarray:
        cosines = self.directions[genes] @ self.directions[others].T
        return super().is_linked(genes, others) | (cosines >= _COEXPRESSED_COSINE)


@dataclass(frozen=True)
class _ByFamilies(Likeness):
    def is_linked(self, genes: np.ndarray, others: np.ndarray) -> np.ndarray:
        return (self.links[genes] @ self.links[others].T).toarray()


def likenesses(coexpression: Coexpression, sources: list[ReferenceSource]) -> list[Likeness]:
    """The likeness of the tissue's genes by their expression, and then by each reference source."""
    kinds = [_by_expression(coexpression)]
    for source in sources:
        if isinstance(source, ProteinNetworks):
            kinds.append(_by_networks(source, coexpression.genes.index))
        elif isinstance(source, ProteinFamilies):
            kinds.append(_by_families(source, coexpression.genes.index))
    return kinds


def _by_expression(coexpression: Coexpression) -> Likeness:
    """Genes are alike if they have the same nearest neighbours, and if their coordinates point the same way."""
    neighbours = coexpression.neighbours.maximum(coexpression.neighbours.T).tocsr()
    highest = neighbours.max(axis=1).toarray().ravel()
    # A gene is its own neighbour, and one that is the neighbour of many says less of each.
    neighbourhoods = neighbours + sparse.diags_array(highest)
    neighbourhoods = neighbourhoods @ _inverse_roots(neighbourhoods.sum(axis=0))
    # Without centring, a gene that follows sequencing depth would be like every other.
    centred = coexpression.coordinates - coexpression.coordinates.mean(axis=0)
    least = least_correlation(coexpression.cell_count)
    return _ByExpression(
        name="expression",
        sparse_profiles=_at_weight(neighbourhoods, _NEIGHBOURS_WEIGHT),
        dense_profiles=np.ascontiguousarray(centred * np.sqrt(_COORDINATES_WEIGHT), np.float32),
        links=neighbours >= least,
        link_counts=[],
        saturation=None,
        directions=unit_rows(centred) * (highest >= least)[:, None],
    )


def _by_networks(source: ProteinNetworks, genes: pd.Index) -> Likeness:
    """Genes are alike if their proteins have the same partners, or lie in one region, among the tissue's genes."""
    profiles = []
    link_counts = []
    links = sparse.csr_array((len(genes), len(genes)), dtype=bool)
    for network in source.networks:
        adjacency = network.proteins.adjacency(genes)
        links += adjacency
        link_counts.append(np.diff(adjacency.indptr))
        profiles.append(_at_weight(walk_step(adjacency, network.self_loop), _PARTNERS_WEIGHT))
    places = network_places(source.networks[0].proteins, genes) * np.float32(np.sqrt(_REGION_WEIGHT))
    return Likeness(
        source.name, sparse.hstack(profiles, format="csr"), places, links, link_counts, _NETWORKS_SATURATION
    )


def _by_families(source: ProteinFamilies, genes: pd.Index) -> Likeness:
    profiles = source.vectors(genes) * np.float32(np.sqrt(_FAMILIES_WEIGHT))
    no_dense_profiles = np.zeros((len(genes), 0), np.float32)
    links = profiles.astype(bool)
    return _ByFamilies(source.name, profiles, no_dense_profiles, links, [np.diff(links.indptr)], _FAMILIES_SATURATION)


def _at_weight(profiles: sparse.csr_array, weight: float) -> sparse.csr_array:
    """Scale each row, so that the product of two is their cosine times the weight."""
    return (_inverse_roots(profiles.power(2).sum(axis=1) / weight) @ profiles).tocsr().astype(np.float32)


def _dense_pair_products(profiles: np.ndarray, sets: np.ndarray) -> np.ndarray:
    """Sum the products of all pairs in each set. The square of a sum has each pair twice, and each gene with itself."""
    starts = np.arange(0, sets.size + 1, sets.shape[1])
    members = sparse.csr_array((np.ones(sets.size, np.float32), sets.ravel(), starts), shape=(len(sets), len(profiles)))
    squares = np.square(members @ profiles).sum(axis=1, dtype=np.float64)
    return (squares - np.einsum("ij,ij->i", profiles, profiles)[sets].sum(axis=1, dtype=np.float64)) / 2


def _inverse_roots(values: np.ndarray) -> sparse.dia_array:
    return sparse.diags_array(1 / np.sqrt(np.maximum(values, 1e-12)))
