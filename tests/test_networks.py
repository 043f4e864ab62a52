import pickle

import anndata
import networkx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse, stats
from synthetic import as_cells, cells_of, log_values

import genekin as gk
from genekin.networks.ranking import FULL_WEIGHT, rank
from genekin.networks.scatter import Scatter
from genekin.networks.similarity import Similarities
from genekin.networks.triangle import Triangle


def random_values(seed, cells, genes, density):
    rng = np.random.default_rng(seed)
    values = rng.integers(1, 9, (cells, genes)) * (rng.random((cells, genes)) < density) / 2
    values[:2] = [[0.5], [0]]
    return values


@given(st.integers(0, 99), st.sampled_from([20, 200, 1700]), st.integers(5, 150), st.sampled_from([0.1, 0.9]))
def test_correlations_equal_scipy(seed, cells, genes, density):
    values = random_values(seed, cells, genes, density)
    similarities = Similarities(as_cells(values))
    assert_allclose(similarities("pearson").square(1), np.corrcoef(values.T), atol=1e-5)
    assert_allclose(similarities("spearman").square(1), stats.spearmanr(values).statistic, atol=1e-5)


def test_spearman_places_zero_between_negative_and_positive_logs():
    values = random_values(0, 80, 20, 0.7) - 1.5 * (np.random.default_rng(1).random((80, 20)) < 0.2)
    assert_allclose(Similarities(as_cells(values))("spearman").square(1), stats.spearmanr(values).statistic, atol=1e-5)


def test_batches_are_centred_apart():
    values, batches = random_values(0, 3300, 70, 0.2), np.arange(3300) % 3
    values[batches == 1] *= 3
    centred = values - pd.DataFrame(values).groupby(batches).transform("mean").to_numpy()
    assert_allclose(Similarities(as_cells(values), batches)("pearson").square(1), np.corrcoef(centred.T), atol=1e-5)


def test_a_million_cells_lose_no_digits():
    values = random_values(0, 1000, 30, 0.2)
    values[:, :3] += 10
    block = (sparse.csr_array(values.astype(np.float32)), np.zeros(1000, int))
    assert_allclose(Scatter.of([block] * 1000, 30, 1).correlation().square(1), np.corrcoef(values.T), atol=5e-5)


@given(st.integers(0, 99), st.sampled_from([1e-6, 1, 1e4]), st.booleans())
def test_ranks_equal_scipy_with_ties_and_undefined_pairs(seed, scale, absolute):
    rng = np.random.default_rng(seed)
    values = (np.round(rng.lognormal(0, 2, 4950) - 1, 1) * scale).astype(np.float32)
    values[rng.random(4950) < 0.1] = np.nan
    twice = np.tile(np.abs(values) if absolute else values, 2)
    expected = np.nan_to_num(stats.rankdata(twice, nan_policy="omit") / (~np.isnan(twice)).sum())[:4950]
    weights = rank(Triangle(100, values), absolute).packed / FULL_WEIGHT
    assert_allclose(weights, expected, atol=5e-4)
    assert pd.Series(weights).groupby(values).nunique().max() == 1


def test_cells_survive_pickling(planted):
    cells = cells_of(planted)
    assert (pickle.loads(pickle.dumps(cells)).matrix() != cells.matrix()).nnz == 0


def test_edges_are_each_genes_strongest(planted):
    edges = gk.network(planted, top_k=3, quiet=True).edges
    correlation = log_values(planted).corr()
    expected = {frozenset([gene, other]) for gene in correlation for other in correlation[gene].nlargest(4).index[1:]}
    assert set(map(frozenset, edges[["gene_a", "gene_b"]].to_numpy())) == expected
    assert len(edges) == len(expected)


@pytest.mark.parametrize("suffix", ["tsv", "graphml", "h5ad"])
def test_network_files(planted, tmp_path, suffix):
    network = gk.network(planted, quiet=True)
    path, top = network.save(tmp_path / f"network.{suffix}"), network.edges.iloc[0]
    weight = {
        "tsv": lambda: pd.read_csv(path, sep="\t")["weight"][0],
        "graphml": lambda: networkx.read_graphml(path).edges[top["gene_a"], top["gene_b"]]["weight"],
        "h5ad": lambda: anndata.read_h5ad(path)[top["gene_a"], top["gene_b"]].X.item(),
    }
    assert weight[suffix]() == pytest.approx(1)
    with pytest.raises(gk.InputError, match="--overwrite"):
        network.save(path)
