"""Putting genes into groups. No grouping sees the cells' labels, so a test of the groups stays valid.

- `mixture` is DiffGE's: the components of a Gaussian mixture over the genes' expression in the cells.
- `network` takes communities of the protein network, in which each edge weighs its genes' co-expression.
- `combined` keeps the mixture's components that are small enough to name and have a protein edge. Those are tight
  programmes, whether or not the network knows them well. The other genes go to communities of the network.
"""

import numpy as np
import pandas as pd
from scipy import sparse

from genekin.core.memory import check_fits
from genekin.expression.cells import Cells
from genekin.expression.footprint import streaming_bytes
from genekin.gene_groups.activity import GeneGroups
from genekin.gene_groups.edge_correlations import edge_correlations
from genekin.gene_groups.louvain import louvain
from genekin.gene_groups.mixture import fit_mixture

# The sizes of a group that can be named: smaller communities are dropped, and larger ones are split again.
SMALLEST = 5
LARGEST = 100
# The mixture is fitted to cells that hold at most this many non-zero values.
_CLUSTERED_VALUES = 15_000_000
# Edges are weighted by their correlation in at most this many cells.
_CORRELATED_CELLS = 5000
# The memory for each protein edge: its two ends and its weight, in the layouts that Louvain's method needs.
_BYTES_PER_EDGE = 70


def check_grouping(cells: Cells, adjacency: sparse.csr_array) -> None:
    """Refuse a protein network that is too large to find communities in. That is over before the tests begin."""
    edges = adjacency.nnz // 2
    check_fits(
        _BYTES_PER_EDGE * edges + streaming_bytes(cells),
        f"Grouping genes along {edges:,} protein edges",
        "Give fewer edges with --ppi or, for a STRING download or links file, a higher --ppi-score",
    )


def group_genes(cells: Cells, adjacency: sparse.csr_array, grouping: str, components: int) -> np.ndarray:
    """Return each gene's group, numbered from zero, or -1. `adjacency` is the protein network on the kept genes."""
    if grouping == "mixture":
        return _mixture_components(cells, components)
    if grouping == "combined":
        of_gene = _nameable_components(_mixture_components(cells, components), adjacency)
    else:
        of_gene = np.full(len(cells.genes), -1)
    # Taking all ungrouped genes for one group gives the edges among them.
    ungrouped_edges = edges_within(adjacency, np.where(of_gene < 0, 0, -1))
    for community in _communities(cells.evenly(_CORRELATED_CELLS), ungrouped_edges):
        of_gene[community] = of_gene.max() + 1
    # Dropped components have left gaps in the numbers.
    is_grouped = of_gene >= 0
    _, of_gene[is_grouped] = np.unique(of_gene[is_grouped], return_inverse=True)
    return of_gene


def edges_within(adjacency: sparse.csr_array, group_of_gene: np.ndarray) -> np.ndarray:
    """Return the edges whose two genes are in one group, each once, as rows of two genes."""
    groups = group_of_gene.astype(np.int32)
    first = np.repeat(np.arange(len(groups), dtype=np.int32), np.diff(adjacency.indptr))
    second = adjacency.indices
    inside = (first < second) & (groups[first] == groups[second]) & (groups >= 0)[first]
    return np.column_stack([first[inside], second[inside]])


def _mixture_components(cells: Cells, components: int) -> np.ndarray:
    values_per_cell = cells.genes["detected"].sum()
    clustered = cells.evenly(int(_CLUSTERED_VALUES / values_per_cell))
    return fit_mixture(clustered.matrix(), components).component_of_gene


def _nameable_components(component_of_gene: np.ndarray, adjacency: sparse.csr_array) -> np.ndarray:
    """Ungroup the genes of components that are too large to name, or that have no protein edge to be active on."""
    components = GeneGroups(component_of_gene, edges_within(adjacency, component_of_gene))
    is_kept = (components.sizes <= LARGEST) & (components.edge_counts > 0)
    return np.where(is_kept[component_of_gene], component_of_gene, -1)


def _communities(cells: Cells, edges: np.ndarray) -> list[np.ndarray]:
    """Return the genes of each Louvain community. One that is too large to name is split again, if it can be."""
    if not len(edges):
        return []
    weights, genes = _positive_network(cells, edges)

    def split(part: np.ndarray, own_weights: sparse.csr_array) -> list[np.ndarray]:
        community_of_gene = louvain(own_weights)
        communities = []
        for number in np.unique(community_of_gene):
            piece = part[community_of_gene == number]
            if LARGEST < len(piece) < len(part):
                piece = _visiting_order(piece, genes)
                places = genes.get_indexer(piece)
                communities += split(piece, weights[places][:, places])
            elif len(piece) >= SMALLEST:
                communities.append(piece)
        return communities

    return split(genes.to_numpy(), weights)


def _positive_network(cells: Cells, edges: np.ndarray) -> tuple[sparse.csr_array, pd.Index]:
    """Weigh the edges by their depth-regressed correlation, and drop those where it is not positive.

    The result is the symmetric weights, and the genes of their rows, which are in order of first appearance.
    """
    blocks = list(cells.blocks())
    values = sparse.vstack([block.values for block in blocks], format="csr")
    depth = np.concatenate([block.depth for block in blocks])
    correlations = edge_correlations(values, depth, edges)
    is_positive = correlations > 0
    ends, genes = pd.factorize(edges[is_positive].ravel())
    ends = ends.astype(np.int32)
    first, second = ends.reshape(-1, 2).T
    one_way = sparse.csr_array((correlations[is_positive], (first, second)), shape=(len(genes), len(genes)))
    return one_way + one_way.T, pd.Index(genes)


def _visiting_order(piece: np.ndarray, genes: pd.Index) -> np.ndarray:
    """Put the genes of a community in the order in which they are visited when it is split.

    Any order gives valid communities, but each gives slightly different ones. This order keeps the groups the same
    from release to release: that of a Python set of integers, which depends on no seed, or that of the whole network
    for a community that has half of its genes.
    """
    if 2 * len(piece) < len(genes):
        return np.array(list(set(np.sort(piece).tolist())))
    return genes[genes.isin(piece)].to_numpy()
