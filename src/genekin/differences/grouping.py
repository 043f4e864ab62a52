"""Putting genes into groups. No grouping sees the cells' labels."""

import random

import numpy as np
from scipy import sparse

from genekin.differences.association import standardised
from genekin.differences.association_kernels import pair_products
from genekin.differences.mixture import fit_mixture
from genekin.expression.cells import Cells

SMALLEST, LARGEST = 5, 100
_CLUSTERED_VALUES, _CORRELATED_CELLS = 15_000_000, 5000


class _InOrder(random.Random):
    """Has Louvain visit the genes in their own order, so that the seed does not change the groups."""

    def shuffle(self, _: object) -> None:
        pass


def group_genes(cells: Cells, adjacency: sparse.csr_array, grouping: str, components: int) -> np.ndarray:
    """Each gene's group, or -1.

    `combined` keeps the mixture's components that are small enough to name and have a protein edge: those are tight
    programmes, whether or not the network knows them well. The other genes go to communities of the network.
    """
    groups = np.full(len(cells.genes), -1)
    if grouping != "network":
        groups = fit_mixture(cells.evenly(int(_CLUSTERED_VALUES / cells.genes["detected"].sum())).matrix(), components)[
            0
        ]
    if grouping == "mixture":
        return groups
    if grouping == "combined":
        edges = np.bincount(groups[edges_within(adjacency, groups)[:, 0]], minlength=groups.max() + 1)
        groups = np.where(((np.bincount(groups) <= LARGEST) & (edges > 0))[groups], groups, -1)
    for community in _communities(
        cells.evenly(_CORRELATED_CELLS), edges_within(adjacency, np.where(groups < 0, 0, -1))
    ):
        groups[community] = groups.max() + 1
    return np.unique(np.append(groups, -1), return_inverse=True)[1][:-1] - 1


def edges_within(adjacency: sparse.csr_array, groups: np.ndarray) -> np.ndarray:
    """Pairs of genes, each once."""
    first, second = sparse.triu(adjacency).nonzero()
    return np.column_stack([first, second])[(groups[first] == groups[second]) & (groups[first] >= 0)].astype(np.int64)


def _communities(cells: Cells, edges: np.ndarray) -> list[list[int]]:
    """Louvain, on edges weighted by positive depth-regressed correlation, and again inside large communities."""
    import networkx as nx

    if not len(edges):
        return []
    linked, ends = np.unique(edges, return_inverse=True)
    blocks = list(cells.with_genes(cells.genes.index[linked]).blocks())
    scaled = standardised(
        sparse.vstack([block.values for block in blocks]), np.concatenate([block.depth for block in blocks])
    )
    weights = pair_products(scaled, scaled, *np.ascontiguousarray(ends.reshape(-1, 2).T))
    graph = nx.Graph()
    graph.add_weighted_edges_from(
        (int(a), int(b), float(weight)) for (a, b), weight in zip(edges, weights, strict=True) if weight > 0
    )

    def split(part: nx.Graph) -> list[list[int]]:
        pieces = nx.community.louvain_communities(part, seed=_InOrder())
        return [
            community
            for piece in pieces
            for community in (
                split(graph.subgraph(sorted(piece)).copy()) if LARGEST < len(piece) < len(part) else [sorted(piece)]
            )
        ]

    return [community for community in split(graph) if len(community) >= SMALLEST] if graph else []
