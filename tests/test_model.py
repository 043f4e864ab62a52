import anndata
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse, stats
from scipy.special import logit
from synthetic import MODULES, planted_cells, write_gmt

import genekin as gk
from genekin.core.options import KnowledgeOptions
from genekin.evaluation.task import Task
from genekin.knowledge.gold import gold_standard
from genekin.knowledge.names import gene_names
from genekin.prediction.model import labels as label_module
from genekin.prediction.model.ridge import SMOOTHING_PENALTY, Ridge, label_precision
from genekin.prediction.model.scorer import Scorer
from genekin.prediction.sources.copy_number import own_chromosome_share, remove_copy_number


@pytest.fixture(scope="module")
def demo():
    return gk.demo(max_genes=2500, save_scores=True, quiet=True)


def refitted(kernel, cosines, labels, training, genes, penalty):
    """Both regressions, solved afresh on the training genes alone."""
    size, within = len(training), np.ix_(training, training)
    centred = labels[training] - labels[training].mean(axis=0)
    smoothed = cosines[within] @ np.linalg.solve(cosines[within] + SMOOTHING_PENALTY * np.eye(size), centred)
    system = np.block([[kernel[within] + penalty * np.eye(size), np.ones((size, 1))], [np.ones((1, size)), 0]])
    solution = np.linalg.solve(system, np.vstack([smoothed, np.zeros(labels.shape[1])]))
    return kernel[np.ix_(genes, training)] @ solution[:-1] + solution[-1] - smoothed.mean(axis=0)


@given(st.integers(0, 999))
def test_held_out_scores_equal_refitting(seed):
    rng = np.random.default_rng(seed)
    points, labels = rng.normal(size=(90, 4)), (rng.random((90, 12)) < 0.3) | (np.arange(12) == 0)
    kernel = np.exp(-((points[:, None] - points) ** 2).sum(axis=2) / 4)
    unit = labels / np.sqrt(labels.sum(axis=1, keepdims=True))
    known, folds = np.arange(80), [slice(0, 40), slice(40, 80)]
    ridge = Ridge(
        kernel[:80, :80].astype(np.float32), 2.0, label_precision(sparse.csr_array(labels[:80]), np.full(12, "")), folds
    )

    def expected(training, genes):
        return refitted(kernel, unit @ unit.T, labels, training, genes, 2.0)

    assert_allclose(ridge.outside(kernel[80:, :80]) @ labels[:80], expected(known, np.arange(80, 90)), atol=2e-5)
    assert_allclose(ridge.fold_hidden(1) @ labels[:80], expected(known[:40], known[40:]), atol=2e-5)
    gene = seed % 40
    assert_allclose(ridge.each_hidden(0)[[gene]] @ labels[:80], expected(np.delete(known, gene), [gene]), atol=2e-5)


def test_parts_are_averaged_and_none_has_seen_a_hidden_gene(planted, modules, monkeypatch):
    monkeypatch.setattr(label_module, "PART_GENES", 100)
    gold = gold_standard(KnowledgeOptions(annotations=modules), "human")
    task = Task.of(gold, planted.var_names, seed=0)
    training = task.training
    points = np.random.default_rng(0).normal(size=(planted.n_vars, 4))
    kernel = np.exp(-((points[:, None] - points) ** 2).sum(axis=2) / 4)
    fitted = label_module.TrainingLabels.of(task, gold)
    scorer = Scorer(fitted, lambda genes, span: kernel[np.ix_(genes, training[span])].astype(np.float32), penalty=3)
    labels = task.labels.toarray().astype(float)
    assert len(fitted.parts) == 3

    def expected(gene, hidden):
        scores = 0
        for part in fitted.parts:
            share = len(training[part.span]) / len(training)
            visible = np.setdiff1d(training[part.span], hidden)
            scores += share * refitted(kernel, labels @ labels.T, labels, visible, [gene], 3 * share)[0]
        return scores / np.linalg.norm(scores)

    genes = task.folds[5]
    with_fold_hidden, (panel,) = scorer.held_out(5)
    for ours, hidden in ((with_fold_hidden[:, 2], genes), (panel.scores[:, 2], genes[[2]])):
        assert_allclose(ours / np.linalg.norm(ours), expected(genes[2], hidden), atol=1e-3)


def test_very_many_genes_leave_no_part_with_a_single_fold(planted, modules, modelled, monkeypatch):
    monkeypatch.setattr(label_module, "PART_GENES", 10)
    result = gk.predict(planted, annotations=modules, quiet=True)
    ours, whole = (run.metrics.set_index("method").loc["model_expression_only"] for run in (result, modelled))
    assert ours["auroc"] == pytest.approx(whole["auroc"], abs=0.02)
    assert ours["average_precision"] == pytest.approx(whole["average_precision"], abs=0.05)


def test_a_genes_own_annotation_does_not_reach_its_scores(planted, modules, modelled, tmp_path):
    gene = planted.var_names[0]
    moved = modules.read_text().replace(f"\t{gene}\t", "\t").replace("module1\tplanted", f"module1\tplanted\t{gene}")
    (tmp_path / "moved.gmt").write_text(moved)
    again = gk.predict(planted, annotations=tmp_path / "moved.gmt", save_scores=True, quiet=True)
    before, after = (run.explain(gene).terms.iloc[0] for run in (modelled, again))
    assert (before["term"], before["known"], after["term"], after["known"]) == ("module0", True, "module0", False)
    assert after["score"] == pytest.approx(before["score"], rel=0.01)


def test_hidden_genes_get_their_module(planted, tmp_path):
    hidden = planted.var.query("module < @MODULES").iloc[::5]
    result = gk.predict(planted, annotations=write_gmt(planted, tmp_path / "some.gmt", hidden.index), quiet=True)
    first = result.predictions.drop_duplicates("gene").set_index("gene").loc[hidden.index]
    assert (first["term"] == "module" + hidden["module"].astype(str)).all()
    assert not first["known"].any()
    assert first["probability"].median() > 0.8


def test_one_small_set_is_judged_against_the_other_genes(planted, tmp_path):
    members = planted.var_names[planted.var["module"] == 0]
    (tmp_path / "one.gmt").write_text("\t".join(["mine", "", *members[:24]]) + "\n")
    result = gk.predict(planted, annotations=tmp_path / "one.gmt", quiet=True)
    assert set(members) <= set(result.predictions["gene"])
    assert result.predictions.query("not known")["gene"][:6].isin(members).sum() >= 5


@pytest.mark.parametrize("seed", range(5))
def test_shuffled_names_give_no_signal_and_no_rows(planted, modules, seed):
    shuffled = planted.copy()
    shuffled.var_names = np.random.default_rng(seed).permutation(planted.var_names)
    result = gk.predict(shuffled, annotations=modules, expression_only=True, quiet=True)
    assert result.verdict.startswith("No signal")
    assert result.predictions.empty


def test_the_patient_does_not_pass_for_function(modules):
    adata = planted_cells()
    rng, counts = np.random.default_rng(0), adata.X.toarray()
    shift = stats.zscore(rng.normal(0, 1, (6, MODULES + 1)))[np.arange(len(counts)) % 6][:, adata.var["module"]]
    ready = np.abs(rng.normal(5, 1, counts.shape) + shift)
    adata = anndata.AnnData(ready.astype(np.float32), adata.obs, adata.var)
    options = {"annotations": modules, "unit": "log", "assay": "full-length", "quiet": True}
    assert gk.predict(adata, **options).info["findings"]["signal"] == "none"
    assert gk.predict(adata, batch="none", **options).info["findings"]["signal"] == "clear"


def test_copy_number_is_regressed_out_only_where_it_shows():
    rng, count = np.random.default_rng(0), 2000
    facts = pd.DataFrame({"chromosome": np.arange(count) % 10, "start": np.arange(count)})
    clean = rng.normal(size=(100, count)) + rng.normal(size=(100, 49))[:, np.arange(count) % 49]
    gained = clean + 1.5 * rng.normal(size=(100, 10))[:, facts["chromosome"]]
    untouched, corrected = (np.corrcoef(values.T).astype(np.float32) for values in (clean, gained))
    assert own_chromosome_share(corrected, facts["chromosome"].to_numpy()) > 0.8
    for correlation in (untouched, corrected):
        remove_copy_number(correlation, facts)
    assert_allclose(untouched, np.corrcoef(clean.T), atol=1e-6)
    assert own_chromosome_share(corrected, facts["chromosome"].to_numpy()) < 0.15
    assert_allclose(corrected, corrected.T, atol=1e-5)


def test_copy_number_leaves_the_correlations_of_each_genes_residuals():
    rng = np.random.default_rng(0)
    # One chromosome is shorter than a window, and some genes have no known place.
    chromosomes = rng.permutation(np.repeat([0, 1, 2, 3, np.nan], [400, 400, 300, 30, 20]))
    facts = pd.DataFrame({"chromosome": chromosomes, "start": rng.permutation(len(chromosomes))})
    gains = rng.normal(size=(80, 5))[:, np.nan_to_num(chromosomes, nan=4).astype(int)]
    values = stats.zscore(rng.normal(size=gains.shape) + gains)
    residuals = values.copy()
    for _, on_chromosome in facts.sort_values("start").groupby("chromosome"):
        genes = on_chromosome.index
        for place, gene in enumerate(genes):
            first = max(min(place - 50, len(genes) - 101), 0)
            window = values[:, genes[first : first + 101].drop(gene)].sum(axis=1)
            residuals[:, gene] -= stats.linregress(window, values[:, gene]).slope * window
    correlation = np.corrcoef(values.T).astype(np.float32)
    remove_copy_number(correlation, facts)
    assert_allclose(correlation, np.corrcoef(residuals.T), atol=1e-4)


def test_a_parent_is_at_least_as_probable_as_its_child(demo):
    scores, edges = demo.scores.to_df(), demo.table("parents")
    assert len(edges) > 1000
    assert (scores[edges["parent"]].to_numpy() >= scores[edges["term"]].to_numpy()).all()


def test_probabilities_hold(demo):
    scores, known = demo.scores.to_df(), demo.table("annotations")
    truth = pd.crosstab(known["gene"], known["term"]).reindex(columns=scores.columns, fill_value=0)
    truth = truth[truth.sum(axis=1) > 1]
    predicted = scores.loc[truth.index].to_numpy()
    for low, high in [(0.05, 0.1), (0.1, 0.2), (0.2, 0.4), (0.4, 0.9)]:
        band = (predicted > low) & (predicted <= high)
        assert truth.to_numpy()[band].mean() == pytest.approx(predicted[band].mean(), rel=0.15)


def test_rows_are_few_specific_and_supported(demo):
    rows = demo.predictions
    assert rows.groupby("gene").size().max() <= 10
    assert (logit(rows["probability"]) - logit(rows["base_rate"]) >= np.log(2) - 1e-3).all()
    assert (rows[["supporting_genes", "interacting_genes", "family_genes"]] != "").any(axis=1).all()
    assert 0 < rows["gene"].nunique() < len(demo.genes)
    pairs = rows.merge(demo.table("parents").astype(str)).merge(
        rows, left_on=["gene", "parent"], right_on=["gene", "term"]
    )
    assert (pairs["probability_x"] <= 0.6 * pairs["probability_y"] + 1e-6).all()


def test_only_the_default_model_shows_its_record_on_new_genes(demo, modelled):
    record = demo.info["findings"]["new_gene_record"]
    unstudied = demo.predictions["gene"][~demo.predictions["gene"].isin(demo.table("annotations")["gene"])].iloc[0]
    assert f"true for {record['first_term_true']:.0%}" in str(demo.explain(unstudied))
    assert "new_gene_record" not in modelled.info["findings"]


def test_a_known_function_is_not_hidden_by_its_broad_ancestor(demo):
    supported = demo.known.query("support == 'supported here'")
    of_ribosome = supported[supported["gene"].str.fullmatch(r"RPL\d+")]
    assert of_ribosome["gene"].nunique() > 10
    assert "cytoplasmic translation" in set(of_ribosome["name"])
    lineage = demo.known.merge(demo.table("parents").astype(str)).query("support == 'supported here'")
    parents = lineage.merge(demo.known, left_on=["gene", "parent"], right_on=["gene", "term"])
    assert "no support here" not in set(parents["support_y"])


def test_a_genes_terms_are_listed_by_information(demo):
    rows = demo.predictions
    information = rows["probability"] * np.log(rows["probability"] / rows["base_rate"])
    assert (information.groupby(rows["gene"]).diff().dropna() < 1e-3).all()


@pytest.mark.parametrize("aspect", ["MF", "CC"])
def test_other_aspects(aspect):
    result = gk.demo(aspect=aspect, max_genes=1500, quiet=True)
    assert {"MF": "molecular_function", "CC": "cellular_component"}[aspect] in set(result.terms["name"])
    assert result.metrics["auroc"][0] > 0.58


def test_supporting_genes_in_tumours_are_not_chromosomal_neighbours(study):
    support = gk.predict(study("tcga_coadread"), max_genes=5000, quiet=True).table("support")
    own, theirs = (gene_names("human").facts(support[end])["chromosome"] for end in ("gene", "neighbour"))
    assert (own == theirs).mean() < 0.15
