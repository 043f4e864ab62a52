"""The paper's part of `compare`: its random groups, its calibrated tests, and the figure of the mix."""

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from nulls import half_depth, relabelled, shuffled_within_donors, skewed_mix
from numpy.testing import assert_allclose
from scipy import sparse, stats
from synthetic import cells_of, planted_cells, rewired_cells

import genekin as gk
from genekin.analyses.compare.accuracy_tests import signed_rank_p
from genekin.analyses.compare.null_groups import deal_within


@pytest.fixture(scope="module")
def noisy():
    """Cells so shallow that no group's accuracy is perfect. Types x and y differ in which modules co-vary."""
    adata = planted_cells(cells=1200, donors=4)
    rng = np.random.default_rng(0)
    counts = rng.binomial(adata.X.toarray().astype(int), 0.25)
    is_x = rng.random(adata.n_obs) < 0.5
    counts[is_x, :120] = rng.permuted(counts[is_x, :120], axis=0)
    adata.X = sparse.csr_matrix(counts.astype(np.float32))
    adata.obs["cell_type"] = np.where(is_x, "x", "y")
    return adata


def compare(adata, modules, **options):
    return gk.compare(adata, **{"groupby": "kind", "annotations": modules, "min_genes": 5, "quiet": True} | options)


def mostly_x(adata, rng):
    return skewed_mix(adata, rng, ["x"])


@pytest.mark.parametrize("null", [shuffled_within_donors, half_depth, mostly_x])
def test_p_values_hold_where_only_chance_depth_or_mix_differs(noisy, modules, null):
    tests = pd.concat(compare(null(noisy, np.random.default_rng(seed)), modules).tests for seed in range(3))
    assert (tests["p"] <= 0.05).mean() <= 0.05
    assert (tests["p"] <= 0.25).mean() <= 0.3
    if null is not shuffled_within_donors:
        assert (tests["p_wilcoxon"] <= 0.05).mean() > 0.2


def test_a_loss_of_all_co_expression_is_found(planted, modules):
    counts = planted.X.toarray()
    in_a = (planted.obs["kind"] == "a").to_numpy()
    counts[in_a] = np.random.default_rng(0).permuted(counts[in_a], axis=0)
    adata = relabelled(planted, planted.obs["kind"], sparse.csr_matrix(counts))
    tests = compare(adata, modules, within="none").tests.set_index(["group", "measure"])
    assert tests["p"]["b", "auroc"] < 0.05
    assert tests["p"]["a", "auroc"] > 0.5


def test_the_null_shows_what_a_skewed_mix_gives(noisy, modules):
    adata = mostly_x(noisy, np.random.default_rng(0))
    matched = compare(adata, modules)
    shares = matched.summary.set_index("group")
    unmatched = compare(adata, modules, within="none").summary.set_index("group")
    real = shares["specific_gene_share"]["b"]
    assert abs(shares["specific_gene_share_null"]["b"] - real) < abs(unmatched["specific_gene_share_null"]["b"] - real)
    assert "is no finding" in matched.verdict
    assert "specific_gene_share" not in matched.headline()


def test_labels_that_cannot_be_matched_say_so(noisy, modules):
    assert "shows no change of function" in compare(noisy, modules, groupby="cell_type").verdict
    arms = relabelled(noisy, np.where(noisy.obs["donor"].isin(["d0", "d1"]), "a", "b"))
    assert "whole donors" in compare(arms, modules).verdict


def test_a_deal_keeps_each_stratum_s_labels_and_mixes_them():
    rng = np.random.default_rng(0)
    strata = rng.integers(5, size=3000)
    labels = rng.integers(3, size=3000)
    dealt = deal_within(labels, strata, rng.random(3000))
    assert_allclose(pd.crosstab(strata, dealt), pd.crosstab(strata, labels))
    assert_allclose(pd.crosstab(labels, dealt, normalize="index"), 1 / 3, atol=0.03)


def test_the_signed_rank_test_equals_scipy():
    differences = np.random.default_rng(0).integers(-4, 6, 300).astype(float)
    assert signed_rank_p(differences) == pytest.approx(stats.wilcoxon(differences, alternative="greater").pvalue)


@pytest.mark.parametrize("cells", [None, 300])
def test_the_tables_do_not_depend_on_the_cells_order_or_names(noisy, modules, cells):
    shuffled = noisy[np.random.default_rng(0).permutation(noisy.n_obs)].copy()
    shuffled.obs_names = [f"other_{number}" for number in range(noisy.n_obs)]
    first = compare(noisy, modules, cells=cells)
    second = compare(shuffled, modules, cells=cells)
    for name in ("summary", "recalled", "tests"):
        pd.testing.assert_frame_equal(first.table(name), second.table(name), atol=0.005)


def test_the_seed_moves_only_the_folds(noisy, modules):
    first = compare(noisy, modules)
    second = compare(noisy, modules, seed=5)
    pd.testing.assert_frame_equal(first.summary.filter(like="specific"), second.summary.filter(like="specific"))
    # Only AUROC is taken in folds.
    without_folds = first.tests["measure"] != "auroc"
    assert_allclose(first.tests["p"][without_folds], second.tests["p"][without_folds], atol=0.02)


def test_a_draw_of_cells_follows_the_seed_and_not_the_order(planted):
    def names(adata, seed):
        return set(cells_of(adata).drawn(100, np.random.default_rng(seed)).obs.index)

    assert names(planted, 0) == names(planted[::-1].copy(), 0)
    assert len(names(planted, 0) & names(planted, 1)) < 35


def test_labels_too_small_to_evaluate_are_still_tested_for_rewiring(modules, tmp_path):
    adata = rewired_cells()
    result = gk.load(compare(adata, modules, min_cells=5000).save(tmp_path / "run"))
    assert set(result.genes.set_index("gene")["status"][adata.var_names[:3]]) == {"rewired"}
    assert "accuracy was not evaluated" in result.verdict
    assert result.tests.empty


@pytest.mark.parametrize(("labels", "min_cells"), [(100, None), (12, 5)])
def test_many_small_labels_get_an_answer(planted, modules, labels, min_cells):
    adata = relabelled(planted[: 6 * labels], [f"label {cell % labels}" for cell in range(6 * labels)])
    result = compare(adata, modules, min_cells=min_cells)
    assert result.cells["group"].nunique() == labels
    assert "too small to test" in result.verdict


def test_the_figure_of_the_mix_has_each_donor_s_share(noisy, modules):
    adata = mostly_x(noisy, np.random.default_rng(0))
    ax = gk.pl.composition(compare(adata, modules))
    shares = pd.crosstab([adata.obs["kind"], adata.obs["donor"]], adata.obs["cell_type"], normalize="index")
    drawn = np.asarray(ax.collections[0].get_offsets())
    assert [label.get_text() for label in ax.get_yticklabels()] == ["x", "y"]
    assert_allclose(np.sort(drawn[drawn[:, 1] < 0.5, 0] ** 2), np.sort(shares["x"]["a"]), atol=0.02)
    assert [text.get_text()[:4] for text in ax.texts] == ["q = ", "q = "]
    pyplot.close(ax.figure)
