import anndata
import islam
import numpy as np
import pandas as pd
import pytest
from nulls import MYELOID, NULLS, skewed_mix, thinned
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture
from synthetic import module_edges, planted_cells, raised_cells

import genekin as gk
from genekin.gene_groups.entropy import entropy_gap
from genekin.gene_groups.mixture import VARIANCE_FLOOR, fit_mixture
from genekin.knowledge.own_sets import read_gmt


@pytest.fixture(scope="module")
def raised():
    return raised_cells()


@pytest.fixture(scope="module")
def options(raised, modules):
    return {"groupby": "kind", "ppi": module_edges(raised), "gene_sets": modules, "components": 8, "quiet": True}


@pytest.fixture(scope="module")
def found(raised, options):
    return gk.groups(raised, **options)


def members(result, group="G1"):
    return set(result.genes["gene"][result.genes["group"] == group])


@pytest.mark.parametrize("grouping", ["combined", "mixture", "network"])
@pytest.mark.parametrize("design", ["paired", "unpaired", "cells"])
def test_a_planted_module_is_found(raised, options, grouping, design):
    adata = raised.copy()
    adata.obs["donor"] = {
        "paired": adata.obs["donor"],
        "unpaired": adata.obs["donor"] + adata.obs["kind"],
        "cells": "one",
    }[design]
    result = gk.groups(adata, grouping=grouping, **options)
    first = result.groups.iloc[0]
    assert result.info["findings"]["design"] == design
    assert (first["name"], first["selected"], first["highest_in"]) == ("module0", True, "b")
    assert set(adata.var["module"][result.genes["gene"][:20]]) == {0}


def test_two_donors_are_consistent_and_not_significant(raised, options):
    result = gk.groups(raised, subset=["donor=d0", "donor=d1"], **options)
    assert result.groups.iloc[0][["p", "selected", "consistent"]].tolist() == [0.5, False, True]
    assert "descriptive" in result.verdict
    assert result.enrichment["name"][0] == "module0"


@pytest.mark.parametrize("name", ["shuffled_within_donors", "donors_in_random_arms", "half_depth", "half_depth_in_tpm"])
def test_nulls_select_nothing(options, name):
    adata = planted_cells(cells=1200, donors=12)
    made = (NULLS[name](adata, np.random.default_rng(seed)) for seed in range(5))
    assert (
        sum(
            gk.groups(null, assay="umi", seed=seed, **options).groups["selected"].any()
            for seed, null in enumerate(made)
        )
        <= 1
    )


def test_shuffled_cells_without_donors_select_nothing(planted, options):
    made = (NULLS["shuffled_within_donors"](planted, np.random.default_rng(seed)) for seed in range(5))
    assert sum(gk.groups(null, donor="none", **options).groups["selected"].any() for null in made) <= 1


def test_within_keeps_composition_from_passing_for_regulation(options):
    adata = raised_cells(cells=3000)
    adata.obs["condition"] = np.where(
        np.random.default_rng(0).random(3000) < np.where(adata.obs["kind"] == "a", 0.8, 0.2), "x", "y"
    )
    by_condition = options | {"groupby": "condition"}
    assert gk.groups(adata, **by_condition).groups["selected"].any()
    assert not gk.groups(adata, within="kind", **by_condition).groups["selected"].any()


def cells_of_two_types(cells=2400):
    """The type T has eight times as much of modules 0, 1 and 2, and the type B has markers outside the network."""
    adata = planted_cells(cells, donors=8)
    is_t = (adata.obs["kind"] == "a").to_numpy()
    adata.obs["cell_type"] = np.where(is_t, "T", "B")
    adata = lowered(adata, is_t, modules=[8], rate=1 / 8)
    return lowered(adata, ~is_t, modules=[0, 1, 2], rate=1 / 8)


def lowered(adata, cells, modules, rate):
    counts = adata.X.toarray()
    chosen = np.ix_(cells, adata.var["module"].isin(modules))
    counts[chosen] = np.random.default_rng(2).binomial(counts[chosen].astype(int), rate)
    return anndata.AnnData(sparse.csr_matrix(counts), adata.obs, adata.var)


def test_cell_types_are_used_unasked_except_by_the_papers_method(options):
    adata = skewed_mix(cells_of_two_types(), np.random.default_rng(0), ["T"])
    result = gk.groups(adata, **options)
    assert "within each cell_type" in result.verdict
    assert not result.groups["selected"].any()
    (design,) = [step for step in result.info["steps"] if step["step"] == "design"]
    assert design["cells"] == adata.n_obs
    assert gk.groups(adata, within="none", **options).groups["selected"].any()
    assert gk.groups(adata, method="paper", **options).info["resolved"]["within"] == "none"


def test_cell_types_that_are_too_small_to_compare_in_are_pooled(raised, options, found):
    adata = raised.copy()
    adata.obs["cell_type"] = (np.arange(adata.n_obs) // 16).astype(str)
    result = gk.groups(adata, **options)
    assert any("too small to compare" in notice for notice in result.notices)
    pd.testing.assert_frame_equal(result.groups, found.groups)


def test_without_cell_types_a_change_of_mix_is_marked_and_a_true_change_leads(options, tmp_path):
    mixed = skewed_mix(cells_of_two_types(), np.random.default_rng(0), ["T"], keeps_types=False)
    result = gk.groups(mixed, **options)
    assert set(result.groups.query("selected")["caution"]) == {"may be composition"}
    assert result.verdict.startswith("No group is shown to change")
    assert set(result.headline()["caution"]) == {"may be composition"}

    changed = gk.groups(lowered(mixed, mixed.obs["kind"] == "a", modules=[5], rate=0.3), **options)
    assert changed.groups.query("selected and caution == ''")["name"].tolist() == ["module5"]
    assert "G1 (module5" in changed.verdict
    assert changed.groups["caution"].tolist() == [""] * 5 + ["may be composition"] * 3
    folder = changed.save(tmp_path / "run")
    assert gk.load(folder).groups["caution"].tolist() == changed.groups["caution"].tolist()
    assert "possibly due to composition" in (folder / "report.html").read_text()


@pytest.mark.parametrize("rate", [0.5, 0.25, 0.1, 0.02])
def test_a_response_survives_the_check_and_lowers_no_other_group(options, rate):
    adata = planted_cells(2400, donors=8)
    result = gk.groups(lowered(adata, adata.obs["kind"] == "a", modules=[0], rate=rate), **options)
    assert result.groups.query("selected")[["group", "name", "caution"]].to_numpy().tolist() == [["G1", "module0", ""]]


@pytest.mark.parametrize("more", [{}, {"donor": "none"}, {"grouping": "combined"}, {"method": "paper"}])
def test_tables_depend_neither_on_the_order_or_names_of_cells_nor_on_the_seed(raised, options, more):
    adata = thinned(raised, np.random.default_rng(0), np.full(raised.n_vars, 0.5))
    adata.obs["kind"] = raised.obs["kind"]
    shuffled = adata[np.random.default_rng(1).permutation(adata.n_obs)].copy()
    shuffled.obs_names = [f"other{number}" for number in range(adata.n_obs)]
    first = gk.groups(adata, **options | more)
    second = gk.groups(shuffled, seed=7, **options | more)
    for name in ("groups", "genes", "activity", "edges", "enrichment"):
        pd.testing.assert_frame_equal(first.table(name), second.table(name), rtol=1e-4)


def plain_activity(adata, result):
    counts = adata.to_df()
    logs = np.log2(1e6 * counts.div(counts.sum(axis=1), axis=0) + 1)
    activity = pd.DataFrame(0.0, logs.index, result.groups["group"].tolist())
    for edge in result.edges.itertuples():
        activity[edge.group] += logs[edge.gene_a] * logs[edge.gene_b] / len(members(result, edge.group))
    return activity


def test_without_labels_the_papers_entropy_equals_a_plain_loop(raised, options):
    result = gk.groups(raised, **options | {"groupby": None, "components": 10})
    assert any("only the paper's method applies" in notice for notice in result.notices)
    activity = plain_activity(raised, result)
    shares = activity.div(activity.sum(axis=1), axis=0).where(activity > 0, 1)
    assert_allclose(result.groups["entropy"], -(shares * np.log(shares)).sum(), rtol=1e-4)
    assert result.groups["selected"].tolist() == [True] + [False] * 9
    assert result.genes["detected"].between(0.1, 0.9).all()


def test_the_entropy_gap_follows_its_formula():
    shares, labels = np.random.default_rng(0).dirichlet(np.ones(4), 6), np.array([0, 0, 0, 0, 1, 1])
    means = np.array([shares[:4].mean(axis=0), shares[4:].mean(axis=0)])
    expected = -means.mean(axis=0) * np.log(means.mean(axis=0)) + (means * np.log(means)).mean(axis=0)
    assert_allclose(entropy_gap(shares, labels, 0 * labels), expected)


def test_the_mixture_recovers_clusters_at_scikit_learns_likelihood():
    rng, true = np.random.default_rng(0), np.arange(300) % 5
    values = np.log2(rng.poisson(rng.gamma(1, 2, (80, 5))[:, true]) + 1.0)
    labels, likelihood = fit_mixture(sparse.csr_array(values.astype(np.float32)), 5)
    theirs = GaussianMixture(5, covariance_type="diag", reg_covar=VARIANCE_FLOOR, n_init=3, random_state=0).fit(
        values.T
    )
    assert adjusted_rand_score(true, labels) == 1
    assert likelihood == pytest.approx(theirs.score(values.T), abs=0.01)


def test_annotate_and_the_gmt_work_from_the_saved_run(raised, found, tmp_path):
    loaded, adata = gk.load(found.save(tmp_path / "run")), raised.copy()
    loaded.annotate(adata)
    adata.write_h5ad(tmp_path / "a.h5ad")
    assert_allclose(
        anndata.read_h5ad(tmp_path / "a.h5ad").obsm["genekin_activity"], plain_activity(raised, found), rtol=1e-4
    )
    sets = read_gmt(tmp_path / "run/groups.gmt")
    assert set(sets.genes[sets.members[:, [0]].toarray().ravel()]) == members(found)


def test_stability_and_roc(raised, options, tmp_path):
    reference = raised.var_names[:30]
    result = gk.groups(raised, method="paper", stability=True, reference=reference, **options)
    table = result.stability.groupby("share")
    assert table.size().to_dict() == dict.fromkeys([0.1, 0.3, 0.5, 0.7, 0.9], 10)
    assert 1 >= table["recall"].mean()[0.9] > table["recall"].mean()[0.1]
    assert "AUC" in (result.save(tmp_path / "run") / "report.html").read_text()


def test_a_string_download_is_named_by_its_info_file(raised, options, found, tmp_path):
    ids = {gene: f"9606.ENSP{number:011}" for number, gene in enumerate(raised.var_names)}
    links = [f"{ids[a]} {ids[b]} 900\n{ids[b]} {ids[a]} 900\n" for a, b in options["ppi"].to_numpy()]
    weak = [f"{ids[raised.var_names[0]]} {other} 150\n" for other in ids.values()]
    path = tmp_path / "9606.protein.links.v12.0.txt"
    path.write_text("".join(["protein1 protein2 combined_score\n", *links, *weak]))
    with pytest.raises(gk.InputError, match=r"protein\.info"):
        gk.groups(raised, **options | {"ppi": path})
    info = "".join(f"{protein}\t{gene}\t100\tA protein; it does, things.\n" for gene, protein in ids.items())
    (tmp_path / "9606.protein.info.v12.0.txt").write_text(
        "#string_protein_id\tpreferred_name\tprotein_size\tannotation\n" + info
    )
    pd.testing.assert_frame_equal(gk.groups(raised, **options | {"ppi": path}).groups, found.groups)


def test_interferon_comes_first_in_stimulated_blood(study):
    result = gk.groups(study("kang_ifnb"), groupby="condition", group="stim", versus="ctrl", quiet=True)
    assert result.groups.iloc[0][["highest_in", "consistent", "selected"]].tolist() == ["stim", True, False]
    assert len(members(result) & {"ISG15", "IFIT1", "IFIT3", "MX1", "IFI6", "ISG20", "IFIT2"}) >= 3
    assert result.enrichment.query("group == 'G1'")["name"][:3].str.contains("(?i)interferon").any()


@pytest.mark.parametrize("has_types", [True, False])
def test_the_interferon_group_is_whole_and_leads_eight_donors(study, has_types):
    adata = anndata.read_h5ad(study("kang_8donors"))
    if not has_types:
        del adata.obs["cell_type"]
    result = gk.groups(adata, groupby="condition", group="stim", versus="ctrl", quiet=True)
    first = result.groups.iloc[0]
    assert members(result) >= {"ISG15", "ISG20", "IFIT1", "IFIT3", "MX1", "IFI6", "OAS1"}
    assert first[["selected", "caution", "highest_in"]].tolist() == [True, "", "stim"]
    assert first["genes"] <= 150
    assert first["edges"] >= 20
    assert result.genes.query("group == 'G1'")["partners"].min() > 0
    selected = result.groups.query("selected")
    assert selected["fold"].min() >= 1.25
    assert selected["highest_in"][selected["name"].str.startswith("Ribosom")].nunique() <= 1


def test_a_skewed_mix_of_untreated_blood_leaves_no_unmarked_group(study):
    adata = anndata.read_h5ad(study("kang_8donors"))
    mixed = skewed_mix(adata[adata.obs["condition"] == "ctrl"].copy(), np.random.default_rng(0), MYELOID)
    assert not gk.groups(mixed, groupby="kind", quiet=True).groups["selected"].any()
    del mixed.obs["cell_type"]
    assert set(gk.groups(mixed, groupby="kind", quiet=True).groups.query("selected")["caution"]) == {
        "may be composition"
    }


@pytest.mark.parametrize("within", ["auto", "cohort"])
def test_tumours_lose_the_metabolism_of_their_tissue_and_gain_mitosis(study, within):
    result = gk.groups(study("tcga_three_cohorts"), groupby="status", within=within, quiet=True)
    group_of_gene = result.genes.set_index("gene")["group"]
    found = result.groups.set_index("group").loc[group_of_gene[["APOA1", "CDK1"]]]
    assert found[["selected", "highest_in"]].to_numpy().tolist() == [[True, "normal"], [True, "tumour"]]
    assert result.info["findings"]["design"] == "paired"
    assert not any("cells" in text for text in [result.verdict, *result.notices])


def test_shuffled_bulk_samples_select_nothing(study):
    adata = anndata.read_h5ad(study("tcga_three_cohorts"))
    adata.obs["status"] = np.random.default_rng(0).permutation(adata.obs["status"].to_numpy())
    result = gk.groups(adata, groupby="status", within="cohort", donor="none", quiet=True)
    assert not result.groups["selected"].any()


def test_cell_types_of_blood_differ(study):
    assert gk.groups(study("pbmc3k"), groupby="cell_type", quiet=True).groups["selected"][:10].all()


def test_accuracy_on_islam(data):
    adata = islam.cells()
    assert islam.auc(islam.truth(adata), islam.our_scores(adata)) >= 0.72
    assert 0.60 <= islam.auc(islam.truth(adata), islam.our_scores(adata, method="paper")) <= 0.66


def test_mouse_data_works_through_orthologs(study):
    result = gk.groups(study("islam"), groupby="cell_type", assay="umi", quiet=True)
    assert any("protein network is human" in notice for notice in result.notices)
    assert result.groups["selected"].any()
    assert gk.predict(study("islam"), max_genes=2000, quiet=True).info["findings"]["signal"] != "none"


def test_a_label_of_one_donor_is_not_a_finding(options):
    adata = raised_cells(cells=1800, donors=9)
    adata = adata[(adata.obs["kind"] == "b") == (adata.obs["donor"] == "d8")].copy()
    adata.obs["kind"] = adata.obs["donor"].map(lambda donor: "ABC"[int(donor[1]) // 4])
    result = gk.groups(adata, **options)
    assert not result.groups["selected"].any()
    assert any("single donor" in notice and "C" in notice for notice in result.notices)


def test_quality_control_of_a_shallow_label_is_not_a_finding(study):
    adata = anndata.read_h5ad(study("kang_ifnb"))
    made = (thinned(adata, np.random.default_rng(seed), np.full(adata.n_vars, 0.3)) for seed in range(4))
    options = {
        "groupby": "kind",
        "donor": "none",
        "min_genes": 126,
        "grouping": "network",
        "gene_sets": "Reactome",
        "quiet": True,
    }
    assert sum(gk.groups(null, **options).groups["selected"].any() for null in made) <= 1
