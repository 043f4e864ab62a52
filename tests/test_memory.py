"""Large gene sets and protein networks: the same answers as plain methods give, in little memory."""

import tracemalloc

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from synthetic import cells_of

import genekin as gk
from genekin.core.memory import using_memory
from genekin.core.threads import using_threads
from genekin.enrichment.over_representation import enrich_lists
from genekin.gene_groups import grouping
from genekin.gene_groups.edge_correlations import edge_correlations
from genekin.gene_groups.grouping import check_grouping
from genekin.gene_groups.louvain import louvain
from genekin.knowledge.collections import Collection
from genekin.knowledge.gene_sets import GeneSets
from genekin.knowledge.ontology import incidence
from genekin.knowledge.proteins import Proteins
from genekin.prediction.sources.protein_networks import Network, ProteinNetworks


def peak_bytes(work):
    """The most that `work` allocates at once. It runs twice, so that imports and compiling are not counted."""
    work()
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def random_network(nodes, edges, seed=0):
    ends = np.random.default_rng(seed).integers(0, nodes, (edges, 2))
    ends = ends[ends[:, 0] != ends[:, 1]]
    return incidence(ends.ravel(), ends[:, ::-1].ravel(), (nodes, nodes))


def random_sets(genes, terms, size, is_nested=False):
    rows = np.random.default_rng(0).integers(0, len(genes), terms * size)
    members = incidence(rows, np.repeat(np.arange(terms), size), (len(genes), terms))
    table = pd.DataFrame({"name": "set", "category": ""}, index=[f"S{number}" for number in range(terms)])
    sets = GeneSets(genes, table, members, sparse.csr_array((terms, terms), dtype=bool))
    return Collection("many", sets, (1, 10**9), is_nested)


@pytest.fixture(scope="module")
def cells(planted):
    return cells_of(planted)


def plain_louvain(weights):
    """Louvain's method on a dense matrix, visiting the nodes in order. It returns each node's community."""
    count = len(weights)
    degrees = weights.sum(axis=1)
    community = np.arange(count)
    before = None
    while not np.array_equal(community, before):
        before = community.copy()
        for node in range(count):
            others = np.arange(count) != node
            links = np.bincount(community[others], weights[node, others], count)
            gains = links - degrees[node] * np.bincount(community[others], degrees[others], count) / degrees.sum()
            best = np.where(links > 0, gains, -np.inf).argmax()
            if links[best] > 0 and gains[best] > gains[community[node]]:
                community[node] = best
    used, community = np.unique(community, return_inverse=True)
    if len(used) == count:
        return community
    members = np.eye(len(used))[community]
    return plain_louvain(members.T @ weights @ members)[community]


def test_communities_are_as_modular_as_those_of_networkx():
    graph = nx.planted_partition_graph(8, 30, 0.3, 0.03, seed=0)
    community = louvain(nx.to_scipy_sparse_array(graph, dtype=float))
    ours = [set(np.flatnonzero(community == number)) for number in np.unique(community)]
    # The result depends on the order of the nodes, which networkx draws at random.
    theirs = [nx.community.modularity(graph, nx.community.louvain_communities(graph, seed=seed)) for seed in range(20)]
    assert nx.community.modularity(graph, ours) >= min(theirs)


@pytest.mark.parametrize("edge_count", [1500, 20_000])
def test_communities_equal_those_of_a_plain_loop(cells, monkeypatch, edge_count):
    monkeypatch.setattr(grouping, "LARGEST", 20)
    adjacency = random_network(400, edge_count)
    edges = np.column_stack(sparse.triu(adjacency).nonzero())
    depth = np.concatenate([block.depth for block in cells.blocks()])
    design = np.column_stack([np.ones(len(depth)), np.log(depth)])
    values = cells.matrix().toarray()
    weights = np.corrcoef((values - design @ np.linalg.lstsq(design, values)[0]).T)[edges[:, 0], edges[:, 1]]
    assert_allclose(edge_correlations(cells.matrix(), depth, edges), weights, atol=1e-5)
    network = np.zeros((400, 400))
    network[edges[:, 0], edges[:, 1]] = np.maximum(weights + 0.1, 0)
    neighbourhoods = (adjacency.toarray() != 0) + np.eye(400)
    neighbourhoods /= np.linalg.norm(neighbourhoods, axis=1, keepdims=True)
    network = (network + network.T) * (neighbourhoods @ neighbourhoods.T)

    def split(part):
        community = plain_louvain(network[np.ix_(part, part)])
        for number in np.unique(community):
            piece = sorted(part[community == number].tolist())
            if 20 < len(piece) < len(part):
                yield from split(np.array(piece))
            elif len(piece) >= grouping.SMALLEST:
                yield piece

    ours = grouping.group_genes(cells, adjacency, "network", 0)
    assert [np.flatnonzero(ours == group).tolist() for group in range(ours.max() + 1)] == list(split(np.arange(400)))


def test_grouping_takes_few_bytes_an_edge(cells):
    few = cells.evenly(50)
    adjacency = random_network(400, 200_000)
    assert peak_bytes(lambda: grouping.group_genes(few, adjacency, "network", 0)) < 100 * adjacency.nnz / 2


def test_enrichment_does_not_copy_the_list_for_each_set():
    genes = pd.Index([f"G{number}" for number in range(20_000)])
    listed = sparse.csr_array((np.arange(20_000) < 4000)[np.newaxis])
    collection = random_sets(genes, 4000, 20)
    assert peak_bytes(lambda: enrich_lists(listed, genes, [collection])) < 15e6


def test_thousands_of_enriched_terms_are_folded_without_a_square_of_them():
    genes = pd.Index([f"G{number}" for number in range(20_000)])
    listed = sparse.csr_array((np.arange(20_000) < 200)[np.newaxis])
    collection = random_sets(genes[:200], 3000, 10, is_nested=True)
    assert (enrich_lists(listed, genes, [collection])["q"] < 0.05).all()
    assert peak_bytes(lambda: enrich_lists(listed, genes, [collection])) < 30e6


def test_the_protein_kernel_equals_its_formula():
    adjacency = random_network(300, 500)
    linked = adjacency.toarray() + np.diag(adjacency.sum(axis=1) > 0).astype(float)
    degrees = np.maximum(linked.sum(axis=1), 1)
    step = linked / np.sqrt(np.outer(degrees, degrees))
    expected = np.zeros((300, 300))
    for power in (2, 4):
        reach = np.linalg.matrix_power(step, power)
        own = np.maximum(np.diag(reach), 1e-12)
        expected += 1.5 * reach / np.sqrt(np.outer(own, own))
    genes = np.arange(40, 100)
    assert_allclose(placed_network(adjacency, 75).kernel(genes), expected[genes, :75], atol=1e-4)


def placed_network(adjacency, training_count):
    names = pd.Index([f"gene{number}" for number in range(adjacency.shape[0])])
    proteins = Proteins(names, np.column_stack(adjacency.nonzero()))
    return ProteinNetworks([Network(proteins)]).on(names, training_count)


def test_the_protein_kernel_does_not_hold_genes_by_nodes():
    adjacency = random_network(10_000, 20_000)
    with using_threads(1):
        assert peak_bytes(lambda: placed_network(adjacency, 2000).kernel(np.arange(64))) < 30e6


def test_sets_and_edges_that_cannot_fit_are_refused(cells):
    genes = cells.genes.index
    everything = sparse.csr_array(np.ones((1, 400), bool))
    with using_memory("0.452GB"), pytest.raises(gk.InputError, match=r"5,000 gene sets of many needs .* fewer sets"):
        enrich_lists(everything, genes, [random_sets(genes, 5000, 50)])
    with using_memory("0.7GB"), using_threads(1):
        check_grouping(cells, random_network(5000, 10_000))
        with pytest.raises(gk.InputError, match=r"protein edges needs about .* `ppi_score`"):
            check_grouping(cells, random_network(20_000, 3_500_000))
