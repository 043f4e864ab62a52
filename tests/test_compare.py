import anndata
import numpy as np
import pandas as pd
import pytest
from null_differences import discoveries
from nulls import NULLS, thinned
from numpy.testing import assert_allclose
from scipy import sparse, stats
from synthetic import MODULES, frame_of, planted_cells, rewired_cells

import genekin as gk
from genekin.core.options import KnowledgeOptions
from genekin.core.stats import benjamini_hochberg
from genekin.knowledge.gold import gold_standard


@pytest.fixture(scope="module")
def rewired():
    return rewired_cells()


@pytest.fixture(scope="module")
def compared(rewired, modules):
    return gk.compare(rewired, groupby="kind", annotations=modules, quiet=True)


def found(result):
    return {(row.gene, row.term, row.effect > 0) for row in result.differences.query("q <= 0.05").itertuples()}


def planted_changes(adata):
    return {
        (gene, term, sign) for gene in adata.var_names[:3] for term, sign in (("module0", True), ("module1", False))
    }


def test_a_planted_change_is_found_in_the_right_direction(rewired, compared):
    assert planted_changes(rewired) <= found(compared)
    assert len(found(compared)) <= 9
    first = compared.genes.set_index("gene").loc[rewired.var_names[0]]
    assert first["status"] == "rewired"
    assert set(rewired.var["module"][first["gained"].split(", ")]) == {0}
    assert set(rewired.var["module"][first["lost"].split(", ")]) == {1}


def test_unpaired_donors_find_it_too(modules):
    adata = rewired_cells(donors=12)
    adata.obs["donor"] = adata.obs["donor"] + adata.obs["kind"]
    result = gk.compare(adata, groupby="kind", group="a", versus="b", annotations=modules, quiet=True)
    assert "unpaired" in result.verdict
    assert planted_changes(adata) <= found(result)


def test_log_values_give_what_their_counts_give(rewired, modules, compared):
    logs = rewired.copy()
    logs.X = sparse.diags(1e4 / logs.X.sum(axis=1).A1).dot(logs.X).log1p().tocsr()
    again = gk.compare(logs, groupby="kind", annotations=modules, quiet=True)
    assert found(again) >= planted_changes(rewired)
    top = compared.differences.head(6).merge(again.differences, on=["gene", "term"])
    assert_allclose(top["effect_x"], top["effect_y"], atol=0.05)


@pytest.mark.parametrize("name", NULLS)
def test_nulls_give_no_discoveries(rewired, modules, name):
    gold = gold_standard(KnowledgeOptions(annotations=modules), "human")
    counts = discoveries((NULLS[name](rewired, np.random.default_rng(seed)) for seed in range(10)), gold, assay="umi")
    assert np.count_nonzero(counts) <= 2  # at the 5% that q promises, more happens in one such test of a hundred


def test_a_difference_in_cell_number_is_not_one_in_function(modules):
    adata, gold = planted_cells(cells=6000, donors=12), gold_standard(KnowledgeOptions(annotations=modules), "human")
    adata.X = sparse.csr_matrix(
        np.random.default_rng(0).binomial(adata.X.toarray().astype(int), 0.15).astype(np.float32)
    )
    adata.obs["kind"] = np.where(np.arange(6000) < 12 * 20, "a", "b")
    assert not discoveries([adata], gold, min_genes=10).any()


def test_within_keeps_composition_from_passing_for_regulation(modules):
    adata = rewired_cells(cells=4000)
    mostly_a = np.random.default_rng(0).random(4000) < np.where(adata.obs["kind"] == "a", 0.85, 0.15)
    adata.obs["condition"] = np.where(mostly_a, "treated", "control")
    options = {"groupby": "condition", "annotations": modules, "quiet": True}
    assert found(gk.compare(adata, within="none", **options))
    assert not found(gk.compare(adata, within="kind", **options))


def test_donors_as_groups_have_effects_and_no_p(planted, modules):
    result = gk.compare(planted, groupby="donor", annotations=modules, quiet=True)
    assert "no replicates" in result.verdict
    assert result.differences["effect"].notna().all()
    assert result.differences[["p", "q"]].isna().all().all()
    assert list(result.summary["group"]) == [*(f"d{number}" for number in range(6)), "all"]


def test_without_donors_the_claim_is_about_these_cells(rewired, modules):
    result = gk.compare(rewired, groupby="kind", donor="none", annotations=modules, quiet=True)
    assert "these cells only" in result.verdict
    assert planted_changes(rewired) <= found(result)


def test_the_verdict_names_a_label_that_is_too_small_and_what_could_have_been_seen(planted, modules):
    adata = planted.copy()
    adata.obs["kind"] = ["a"] * 295 + ["b"] * 295 + ["few"] * 10
    result = gk.compare(adata, groupby="kind", donor="none", annotations=modules, quiet=True)
    assert set(result.differences["group"]) == {"a", "b"}
    assert "beside the others: few." in result.verdict
    assert "had to change by about 0." in result.verdict


def test_small_groups_unlabelled_cells_and_on_off_genes(modules):
    adata = planted_cells()
    adata.obs["kind"] = ["a"] * 280 + ["b"] * 280 + ["tiny"] * 10 + [None] * 20 + ["unlabelled"] * 10
    counts = adata.X.toarray()
    counts[280:, 5] = 0
    adata.X = sparse.csr_matrix(counts)
    result = gk.compare(adata, groupby="kind", annotations=modules, quiet=True)
    assert any("tiny (10)" in notice for notice in result.notices)
    assert any(notice.startswith("30 cells have no kind") for notice in result.notices)
    assert result.genes.set_index("gene")["status"][adata.var_names[5]] == "on/off"
    assert adata.var_names[5] not in set(result.differences["gene"])


def test_specific_shares_and_wilcoxon_tests_follow_from_the_tables(compared):
    recalled = compared.recalled.astype(str)
    pairs = {group: set(zip(own["gene"], own["term"], strict=True)) for group, own in recalled.groupby("group")}
    shares = [
        len({gene for gene, _ in some}) / (MODULES * 30)
        for some in (pairs["a"] - pairs["b"], pairs["b"] - pairs["a"], pairs["a"] ^ pairs["b"])
    ]
    assert_allclose(compared.summary["specific_gene_share"], shares)
    assert compared.summary["specific_gene_share_null"].notna().all()
    auprc = compared.table("gene_accuracy").pivot(index="gene", columns="group", values="auprc")
    ours = compared.tests.query("group == 'a' and measure == 'auprc'")["p_wilcoxon"].item()
    differing = (auprc["a"] - auprc["b"]).round(10).loc[lambda difference: difference != 0]
    assert ours == pytest.approx(stats.wilcoxon(differing, alternative="greater", method="approx").pvalue, rel=1e-3)


def test_files_and_bulk_are_groups(planted, modules):
    bulk = planted.to_df().groupby(np.arange(600) // 10).sum() * 200
    result = gk.compare({"first": planted[:300], "second": planted[300:]}, bulk=bulk, annotations=modules, quiet=True)
    assert result.summary[["group", "cells"]].to_numpy().tolist() == [
        ["first", 300],
        ["second", 300],
        ["bulk", 60],
        ["all", 660],
    ]
    assert (result.summary["auroc"][:3] > 0.9).all()
    assert set(result.differences["group"]) == {"first"}


def test_the_model_can_be_compared(planted, modules):
    result = gk.compare(planted, groupby="kind", method="model", annotations=modules, quiet=True)
    assert (result.summary["fmax"][:2] > 0.9).all()


def test_explain_and_figures_work_from_the_saved_run(cli, rewired, compared, tmp_path):
    gene, folder = rewired.var_names[0], compared.save(tmp_path / "run")
    assert "rewired" in cli("explain", folder, gene).stdout
    loaded = gk.load(folder)
    assert len(gk.pl.by_donor(loaded, gene).lines[0].get_xdata()) == 8
    assert gk.pl.recalled_genes(loaded, "module0").get_title("left").startswith("module0")
    adata = rewired.copy()
    loaded.annotate(adata)
    adata.write_h5ad(tmp_path / "a.h5ad")
    assert anndata.read_h5ad(tmp_path / "a.h5ad").var["genekin_status"][gene] == "rewired"


def test_q_values_equal_scipy():
    p = np.random.default_rng(0).random(200) ** 3
    assert_allclose(benjamini_hochberg(np.append(p, np.nan)), np.append(stats.false_discovery_control(p), np.nan))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "nothing to compare"),
        ({"groupby": "Kind"}, "Did you mean 'kind'"),
        ({"groupby": "kind", "group": "c"}, "no cell or sample has the label 'c'"),
        ({"groupby": "kind", "group": "a", "versus": "a"}, "in both"),
    ],
)
def test_faults_in_the_design_are_named(planted, options, message):
    with pytest.raises(gk.InputError, match=message):
        gk.compare(planted, quiet=True, **options)


def test_the_same_seed_gives_the_same_tables(rewired, modules, compared):
    again = gk.compare(rewired, groupby="kind", annotations=modules, threads=1, quiet=True)
    pd.testing.assert_frame_equal(again.differences.head(6), compared.differences.head(6), rtol=1e-2)


def test_depth_does_not_turn_genes_off(modules):
    adata = thinned(planted_cells(cells=2000), np.random.default_rng(0), np.full(400, 0.08))
    assert "on/off" not in set(gk.compare(adata, groupby="kind", annotations=modules, quiet=True).genes["status"])


def test_a_batch_that_is_one_group_is_flagged_and_constant_genes_are_left_out(planted, modules):
    logs = np.log1p(frame_of(planted))
    logs.iloc[(planted.obs["kind"] == "a").to_numpy(), 0] = 1.5
    obs = planted.obs.assign(run=planted.obs["kind"] + planted.obs["donor"])
    result = gk.compare(logs, obs=obs, groupby="kind", batch="run", annotations=modules, quiet=True)
    assert any("confounded" in notice for notice in result.notices)
    assert result.info["findings"]["shared_genes"] == 399
    assert result.summary["auroc"][:2].notna().all()


@pytest.mark.parametrize("deeper", ["input", "bulk"])
def test_no_gene_is_on_and_off_between_platforms(planted, modules, deeper):
    shallow = planted.copy()
    kept_shares = np.where(np.arange(planted.n_vars) < 50, 0.02, 1)
    thinned = np.random.default_rng(0).binomial(planted.X.toarray().astype(int), kept_shares)
    shallow.X = sparse.csr_matrix(thinned.astype(np.float32))
    options = {"annotations": modules, "min_detected": 0.005, "genes": [planted.var_names[0]], "quiet": True}
    if deeper == "bulk":
        bulk = frame_of(planted).groupby(np.arange(600) // 10).sum().rename(index="sample{}".format) * 200
        result = gk.compare(shallow, bulk=bulk, **options)
    else:
        logs = planted.copy()
        logs.X = logs.X.log1p()
        result = gk.compare({"shallow": shallow, "deep": logs}, **options)
    detected = result.genes.filter(like="detected_")
    assert ((detected.min(axis=1) < 0.05) & (detected.max(axis=1) > 0.3)).any()
    assert set(result.genes["status"]) == {"not tested"}
    assert result.hits["note"][0].startswith("No gene could be tested")
    assert "No gene could be tested" in str(result.explain(planted.var_names[0]))
