"""Putting genes into groups. No grouping sees the cells' labels, so a test of the groups stays valid.

- `network` takes communities of the protein network, in which an edge weighs more if its two genes are co-expressed
  and have the same partners. Every gene of a group thus has an edge in it, and adds to its activity.
- `mixture` is DiffGE's: the components of a Gaussian mixture over the genes' expression in the cells. It parts genes
  by their level as well as by their pattern, and does not look at the network.
- `combined` keeps the mixture's components that are small enough to name and have a protein edge. The other genes go
  to communities of the network. It suits a network that is too sparse to have communities of its own.
"""

import numpy as np
from scipy import sparse

from genekin.core.memory import check_fits
from genekin.designs.keyed import draws_by_values
from genekin.expression.cells import Cells
from genekin.expression.footprint import streaming_bytes
from genekin.gene_groups.activity import GeneGroups
from genekin.gene_groups.edge_correlations import edge_correlations
from genekin.gene_groups.edge_loops import shared_partners
from genekin.gene_groups.louvain import louvain
from genekin.gene_groups.mixture import fit_mixture

# The sizes of a group that can be named: smaller communities are dropped, and larger ones are split again.
SMALLEST = 5
LARGEST = 100
# Genes are grouped in as many cells as hold this many non-zero values.
_GROUPED_VALUES = 15_000_000
# This is added to each edge's correlation. Most correlations in single cells are far smaller and mostly noise, so where
# the cells say little the network's own shape decides, and other cells of the same tissue give nearly the same groups.
_PRIOR_CORRELATION = 0.1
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
    values, depth = _values_to_group(cells)
    if grouping == "mixture":
        return fit_mixture(values, components).component_of_gene
    if grouping == "combined":
        of_gene = _nameable_components(fit_mixture(values, components).component_of_gene, adjacency)
    else:
        of_gene = np.full(len(cells.genes), -1)
    # Taking all ungrouped genes for one group gives the edges among them.
    ungrouped_edges = edges_within(adjacency, np.where(of_gene < 0, 0, -1))
    weights = _weighted_network(values, depth, adjacency, ungrouped_edges)
    for community in _communities(weights, np.arange(len(of_gene))):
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


def _values_to_group(cells: Cells) -> tuple[sparse.csr_array, np.ndarray]:
    """Return the log values and the depths of a bounded number of cells.

    The cells are chosen and ordered by their own values. Any order of the input thus gives the same sums to the last
    digit, which matters because a rounding error can move a gene to another group.
    """
    most_cells = int(_GROUPED_VALUES / cells.genes["detected"].sum())
    chosen = cells.take(np.argsort(draws_by_values(cells), kind="stable")[:most_cells])
    assert chosen.sort_key is not None and chosen.depth is not None
    order = np.argsort(chosen.sort_key, kind="stable")
    return chosen.matrix()[order], chosen.depth[order]


def _nameable_components(component_of_gene: np.ndarray, adjacency: sparse.csr_array) -> np.ndarray:
    """Ungroup the genes of components that are too large to name, or that have no protein edge to be active on."""
    components = GeneGroups(component_of_gene, edges_within(adjacency, component_of_gene))
    is_kept = (components.sizes <= LARGEST) & (components.edge_counts > 0)
    return np.where(is_kept[component_of_gene], component_of_gene, -1)


def _weighted_network(
    values: sparse.csr_array, depth: np.ndarray, adjacency: sparse.csr_array, edges: np.ndarray
) -> sparse.csr_array:
    """Return the symmetric weights of these edges, without those whose genes clearly go against each other.

    An edge weighs (its genes' depth-regressed correlation + a constant) * (the cosine of their neighbourhoods), where
    a gene's neighbourhood is itself and its partners. The cosine keeps a hub from tying unrelated complexes together.
    """
    weights = edge_correlations(values, depth, edges) + np.float32(_PRIOR_CORRELATION)
    is_positive = weights > 0
    first, second = edges[is_positive].T
    in_both = shared_partners(adjacency.indptr, adjacency.indices, first, second) + 2
    lengths = np.sqrt(np.diff(adjacency.indptr) + 1, dtype=np.float32)
    weights = weights[is_positive] * in_both / (lengths[first] * lengths[second])
    one_way = sparse.csr_array((weights, (first, second)), shape=adjacency.shape)
    return one_way + one_way.T


def _communities(weights: sparse.csr_array, genes: np.ndarray) -> list[np.ndarray]:
    """Return the genes of each Louvain community. One that is too large to name is split again, if it can be.

    `genes` are those of the rows of `weights`.
    """
    community_of_gene = louvain(weights)
    communities = []
    for number in np.flatnonzero(np.bincount(community_of_gene) >= SMALLEST):
        rows = np.flatnonzero(community_of_gene == number)
        if LARGEST < len(rows) < len(genes):
            communities += _communities(weights[rows][:, rows], genes[rows])
        else:
            communities.append(genes[rows])
    return communities
