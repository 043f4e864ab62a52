"""`similar`: its candidates, its test of the seeds, and the runs that it can answer from."""

from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from synthetic import MODULE_GENES, frame_of, module_edges, planted_cells, real_symbols

import genekin as gk
from genekin.knowledge.orthologs import orthologs_in
from genekin.report.methods import methods_paragraph
from genekin.report.page import page_of
from genekin.similar_genes.likeness import Likeness
from genekin.similar_genes.random_sets import RandomSets
from genekin.similar_genes.ranking import rank_genes

TESTS = Path(__file__).parent
SEEDS = 8


def module(adata, number):
    return adata.var_names[adata.var["module"] == number].tolist()


def by_expression(data, genes, **options):
    return gk.similar(data, genes=genes, expression_only=True, quiet=True, **options)


def finds_the_rest(result, members):
    return set(result.candidates["gene"].head(len(members) - SEEDS)) == set(members[SEEDS:])


@pytest.fixture(scope="module")
def joined(planted):
    return gk.similar(planted, genes=module(planted, 0)[:SEEDS], quiet=True)


@pytest.fixture(scope="module")
def saved_model(planted, modules, tmp_path_factory):
    """The folder of a predict run of the model."""
    run = gk.predict(planted, annotations=modules, expression_only=True, quiet=True)
    return run.save(tmp_path_factory.mktemp("runs") / "model")


def test_a_planted_module_is_found_with_its_reasons(planted):
    members = module(planted, 0)
    result = by_expression(planted, members[:SEEDS])
    assert finds_the_rest(result, members)
    assert len(result.candidates) == 200
    assert result.candidates["score"].is_monotonic_decreasing
    is_member = result.candidates["gene"].isin(members)
    assert result.candidates["reason"][is_member].str.startswith("co-expressed here with").all()
    assert (result.candidates["supporting_genes"][~is_member] == "").all()
    assert (result.seeds["left_out_rank"] <= MODULE_GENES - SEEDS + 1).all()
    assert result.queries["p"].item() == 0.001
    assert "The 8 seeds hang together" in result.verdict
    assert result.info["knowledge"] == {}


def test_a_stray_seed_is_named(planted, voted):
    stray = module(planted, 5)[0]
    result = by_expression(voted, [*module(planted, 0)[:SEEDS], stray])
    assert result.seeds["left_out_rank"].idxmax() == SEEDS
    assert f"candidates of their own: {stray}." in result.verdict


def test_a_score_is_the_sum_of_its_parts(joined):
    parts = joined.candidates[["score_expression", "score_networks", "score_families"]]
    assert np.allclose(parts.sum(axis=1), joined.candidates["score"])
    assert (parts.max() > 0).all()


def test_proteins_find_what_expression_cannot(planted):
    adata = planted.copy()
    adata.var_names = [*adata.var_names[:-6], "MCM2", "MCM3", "MCM4", "MCM5", "MCM6", "MCM7"]
    adata = adata[:, ~adata.var_names.duplicated(keep="last")].copy()
    result = gk.similar(adata, genes=["MCM2", "MCM3", "MCM4", "MCM5"], quiet=True)
    first = result.candidates.iloc[0]
    assert set(result.candidates["gene"][:2]) == {"MCM6", "MCM7"}
    assert set(first["interacting_genes"].split(", ")) == {"MCM2", "MCM3", "MCM4", "MCM5"}
    assert "shares a domain" in first["reason"]
    assert "expression alone does not show that" in result.verdict
    without = gk.similar(adata, genes=["MCM2", "MCM3"], with_ppi=False, quiet=True)
    assert "interacting_genes" not in without.candidates
    assert "MCM" in without.candidates["gene"][0]


def test_an_own_network_is_used_and_one_of_other_genes_refused(planted, voted):
    members = module(planted, 0)
    first = gk.similar(voted, genes=members[:SEEDS], ppi=module_edges(planted), quiet=True).candidates.iloc[0]
    assert set(first["interacting_genes"].split(", ")) == set(members[:6])
    others = real_symbols(1000).difference(planted.var_names)
    with pytest.raises(gk.InputError, match="No edge of the protein network joins the kept genes"):
        gk.similar(voted, genes=members, ppi=pd.DataFrame({"a": others[:20], "b": others[20:40]}), quiet=True)


def test_a_saved_run_gives_the_answer_of_the_data(planted, joined, saved_model, cli, tmp_path):
    done = cli("similar", saved_model, "--genes", ",".join(module(planted, 0)[:SEEDS]), "-o", tmp_path / "out")
    assert done.exit_code == 0
    loaded = gk.load(tmp_path / "out", expect=gk.SimilarResult)
    for name, table in joined.tables.items():
        pd.testing.assert_frame_equal(loaded.tables[name], table, check_dtype=False, atol=1e-5)
    paragraph = methods_paragraph(loaded, page_of(loaded).methods)
    assert "We read 600 human cells" in paragraph
    assert "within each donor (6 of them)" in paragraph
    assert cli("similar", saved_model, "--genes", "TP53", "-o", saved_model, "--overwrite").exit_code == 2


def test_a_vote_run_gives_the_answer_of_the_pooled_data(planted, voted):
    seeds = module(planted, 1)[:SEEDS]
    from_run = by_expression(voted, seeds)
    pd.testing.assert_frame_equal(from_run.candidates, by_expression(planted, seeds, batch="none").candidates)
    assert any("pooled any donors" in notice for notice in from_run.notices)


@pytest.mark.parametrize("number", [1, 2])
def test_an_old_run_answers_from_its_neighbours(number):
    run = gk.load(TESTS / f"format{number}/predict")
    annotations = run.table("annotations")
    members = annotations["gene"][annotations["term"] == annotations["term"][0]].tolist()
    result = by_expression(run, members[:SEEDS])
    assert result.candidates["gene"].head(10).isin(members).all()
    assert any("only each gene's nearest neighbours" in notice for notice in result.notices)


def test_what_a_run_cannot_answer_is_refused(planted, modules, voted):
    seeds = module(planted, 0)
    with pytest.raises(gk.InputError, match="acts on expression data"):
        by_expression(voted, seeds, subset={"kind": "a"})
    with pytest.raises(gk.InputError, match="A sweep run holds no co-expression"):
        by_expression(TESTS / "format2/sweep", seeds)
    with pytest.raises(gk.InputError, match="cannot be pooled"):
        by_expression([voted, planted], seeds)
    by_information = gk.predict(
        planted[:100, :100].copy(), annotations=modules, method="vote", network="mi", quiet=True
    )
    with pytest.raises(gk.InputError, match="voted on the mi network"):
        by_expression(by_information, seeds)


def test_no_order_and_no_seed_changes_the_candidates(planted, joined):
    rng = np.random.default_rng(0)
    shuffled = planted[rng.permutation(planted.n_obs), rng.permutation(planted.n_vars)].copy()
    again = gk.similar(shuffled, genes=module(planted, 0)[:SEEDS][::-1], seed=7, quiet=True).candidates
    assert again["gene"][:20].tolist() == joined.candidates["gene"][:20].tolist()
    assert np.allclose(again["score"], joined.candidates["score"], atol=1e-4)


def test_every_name_gets_a_row_that_says_what_became_of_it(planted, modules):
    adata = planted.copy()
    adata.var_names = [*adata.var_names[:-3], "MEIS1", "HOXA9", "PCLAF"]
    counts = adata.X.toarray()
    counts[:, -3] = np.arange(600) < 4
    counts[:, -2] = 0
    adata.X = sparse.csr_matrix(counts)
    names = ["MEIS1", "HOXA9", "KIAA0101", "PCLAF", "MIES1", "OR4F5"]
    result = by_expression(adata, {"mine": names, "lost": ["OR4F5"], "other": module(planted, 0)})
    seeds = result.seeds.query("query == 'mine'")
    assert seeds["input_name"].tolist() == names
    assert seeds["status"].tolist() == ["used", "not detected", "used", "repeated", "unknown name", "not in the data"]
    assert seeds["note"][4].endswith("Did you mean 'MEIS1'?")
    assert result.queries["seeds"].tolist() == [2, 0, MODULE_GENES]
    # It was kept only because it is a seed.
    assert "MEIS1" not in set(result.candidates["gene"])

    run = gk.predict(adata, annotations=modules, method="vote", genes=["HOXA9", "PLCAF"], quiet=True)
    assert run.hits["note"][1].endswith("Did you mean 'PCLAF'?")
    assert by_expression(run, names[:3]).seeds["status"].tolist() == ["not kept by the run", "not detected", "used"]
    with pytest.raises(gk.InputError, match=r"None of the names .* HOXA9: It is not expressed here"):
        by_expression(run, ["HOXA9"])


def test_one_seed_and_five_hundred_work_and_more_are_refused_unread(tmp_path):
    adata = planted_cells(cells=200, genes=750)
    lone = by_expression(adata, adata.var_names[:1])
    assert lone.candidates["gene"][:10].isin(module(adata, 0)).all()
    assert lone.queries["p"].isna().all()
    assert gk.load(lone.save(tmp_path / "lone")).verdict.startswith("There is one seed")
    many = by_expression(adata, adata.var_names[:500])
    assert many.seeds["left_out_rank"].notna().sum() == 500
    assert len(many.candidates) == 200
    with pytest.raises(gk.InputError, match="at most 500 genes, and seeds has 501"):
        by_expression("no such file.h5ad", adata.var_names[:501])
    with pytest.raises(gk.InputError, match="no seeds"):
        gk.similar(adata)


def test_each_set_of_a_gmt_gets_the_answer_that_it_gets_alone(planted, modules, voted):
    together = by_expression(voted, modules)
    alone = by_expression(voted, {"module3": module(planted, 3)})
    rows = together.candidates.query("query == 'module3'").reset_index(drop=True)
    pd.testing.assert_frame_equal(rows, alone.candidates)
    assert together.queries["likeness_random"][3] == alone.queries["likeness_random"][0]
    assert together.verdict.startswith("In 8 of 8 queries")


def test_bulk_mouse_and_unbundled_species(planted):
    members = module(planted, 0)
    bulk = by_expression(frame_of(planted)[:150], members[:SEEDS], assay="bulk", min_genes=10)
    assert finds_the_rest(bulk, members)
    assert "cells" not in " ".join([bulk.verdict, *bulk.notices, *page_of(bulk).methods])

    in_mouse = pd.Series(orthologs_in("mouse", planted.var_names, "human"), planted.var_names).dropna()
    mouse = planted[:, in_mouse.index].copy()
    mouse.var_names = in_mouse.to_numpy()
    members = in_mouse[in_mouse.index.isin(members)]
    result = gk.similar(mouse, genes=members.index[:SEEDS], quiet=True)
    assert finds_the_rest(result, members.tolist())

    other = planted.copy()
    other.var_names = [f"Smp_{number:06}" for number in range(other.n_vars)]
    members = module(other, 0)
    result = gk.similar(other, genes=members[:SEEDS], species="other", quiet=True)
    assert finds_the_rest(result, members)
    assert any("expression stands alone" in notice for notice in result.notices)


def test_annotate_survives_a_round_trip(planted, joined, tmp_path):
    adata = planted.copy()
    joined.annotate(adata)
    adata.write_h5ad(tmp_path / "cells.h5ad")
    var = anndata.read_h5ad(tmp_path / "cells.h5ad").var
    assert var.index[var["genekin_similar_seed"]].tolist() == module(planted, 0)[:SEEDS]
    assert var["genekin_similar_rank"][joined.candidates["gene"]].tolist() == list(range(1, 201))


def test_the_figures_show_the_tables(joined):
    ax = gk.pl.candidates(joined, top=5)
    assert [label.get_text() for label in ax.get_yticklabels()] == joined.candidates["gene"][:5].tolist()
    assert sum(bar.get_width() for bar in ax.patches) == pytest.approx(joined.candidates["score"][:5].sum())
    assert list(gk.pl.seeds(joined).lines[0].get_xdata()) == sorted(joined.seeds["left_out_rank"])
    with pytest.raises(gk.InputError, match=r"no query 'seed'\. Did you mean 'seeds'"):
        gk.pl.seeds(joined, "seed")


def test_predict_points_to_similar_only_for_small_sets(planted, voted):
    run = gk.predict(planted, annotations={"mine": module(planted, 0)[:10]}, method="vote", quiet=True)
    assert any("genekin similar" in notice for notice in run.notices)
    assert not any("genekin similar" in notice for notice in voted.notices)


def biased_evidence(genes=1500):
    """Evidence without structure, in which abundant genes are alike, and so are those that have many partners."""
    rng = np.random.default_rng(0)
    levels = rng.lognormal(size=genes)
    study = rng.uniform(0.002, 0.05, genes)
    dense = np.column_stack([levels.argsort().argsort() / genes, rng.normal(0, 0.3, (genes, 8))]).astype(np.float32)
    links = sparse.csr_array(rng.random((genes, genes)) < study[:, None])
    no_sparse = sparse.csr_array((genes, 1), dtype=np.float32)
    no_dense = np.zeros((genes, 0), np.float32)
    kinds = [
        Likeness("expression", no_sparse, dense, links, [], saturation=None),
        Likeness("protein networks", links * np.float32(0.3), no_dense, links, [links.sum(axis=1)], 0.15),
    ]
    return kinds, levels, study


@pytest.mark.parametrize("favoured", ["none", "abundant", "studied"])
def test_random_seeds_give_a_uniform_p(favoured):
    kinds, levels, study = biased_evidence()
    weights = {"none": np.ones(len(levels)), "abundant": np.sqrt(levels), "studied": study}[favoured]
    rng = np.random.default_rng(1)
    random_sets = RandomSets(levels, kinds, seed=0)
    draws = [rng.choice(len(levels), 6, replace=False, p=weights / weights.sum()) for _ in range(150)]
    assert stats.kstest([random_sets.test(seeds)[0].p for seeds in draws], "uniform").pvalue > 0.01


def test_shuffled_names_do_not_hang_together(planted, voted):
    rng = np.random.default_rng(0)
    queries = by_expression(voted, {number: rng.choice(planted.var_names, 10) for number in range(100)}).queries
    assert stats.kstest(queries["p"], "uniform").pvalue > 0.01
    assert (queries["q"] > 0.05).all()


def test_the_mean_likeness_of_a_set_is_that_of_a_plain_loop():
    sets = np.array([[3, 40, 7, 900], [5, 6, 7, 8]])
    for kind in biased_evidence()[0]:
        expected = [np.mean([kind.rows(np.array([a]))[0, b] for a in own for b in own if a != b]) for own in sets]
        assert np.allclose(kind.mean_within(sets), expected, atol=1e-6)


def test_a_left_out_rank_is_the_rank_in_a_query_without_that_seed():
    kinds, levels, _ = biased_evidence(genes=180)
    everyone = np.ones(len(levels), bool)
    seeds = np.array([4, 20, 77, 101, 160])
    for seed, rank in zip(seeds, rank_genes(kinds, seeds, everyone).left_out_ranks, strict=True):
        assert rank_genes(kinds, seeds[seeds != seed], everyone).candidates.tolist().index(seed) + 1 == rank


def test_hox_genes_find_their_relatives_in_leukaemic_cells(study):
    seeds = ["HOXA3", "HOXA5", "HOXA7", "HOXA9", "HOXA10", "HOXB2", "HOXB3", "HOXB4", "HOXB6", "MEIS1"]
    result = by_expression(study("aml_vangalen"), seeds, subset={"malignant": "malignant"})
    assert (result.seeds["status"] == "used").all()
    assert {"HOXA6", "HOXA11", "HOXB-AS3", "PBX3"} <= set(result.candidates["gene"][:20])
