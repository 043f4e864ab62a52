"""What a prediction tells of one gene or term: explanations, hits, candidates and annotations."""

from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from screens import HITS, expected_candidates, screened_demo
from synthetic import log_values, planted_cells

import genekin as gk


@pytest.fixture(scope="module")
def demo():
    return screened_demo()


@pytest.fixture(scope="module")
def hits(demo):
    return demo.hits.set_index("input_name")


def flat(explanation):
    return " ".join(str(explanation).split())


def test_explain_names_neighbours_with_their_correlations(cli, planted, voted, tmp_path):
    gene = planted.var_names[0]
    explanation = voted.explain(gene.lower(), "module0")
    correlation = log_values(planted).corr()[gene].drop(gene)
    expected = correlation[planted.var_names[1:30]].nlargest(5)
    assert list(explanation.neighbours["neighbour"]) == list(expected.index)
    assert_allclose(explanation.neighbours["correlation"], expected, atol=1e-5)
    assert cli("explain", voted.save(tmp_path / "run"), gene, "module0").stdout.strip() == str(explanation)
    assert "AUROC" in str(explanation)
    assert cli("explain", tmp_path / "run", "NOSUCHGENE").exit_code == 2


def test_explain_answers_for_a_term_that_is_not_listed(planted, modelled):
    assert "not listed" in str(modelled.explain(planted.var_names[0], "module5"))


def test_hits_have_a_row_for_every_name(modules):
    adata = planted_cells()
    counts, names = adata.X.toarray(), adata.var_names
    adata.obs["kind"] = ["rare"] * 30 + ["common"] * 570
    counts[:, 398], counts[:, 399] = np.arange(600) < 6, 0
    adata.X = sparse.csr_matrix(counts)
    closest = log_values(adata).corr()[names[0]].nlargest(2).index[1]
    given = [names[0].lower(), closest, names[398], names[399], "XIST", "QARS", "nonsense"]
    hits = gk.predict(adata, annotations=modules, genes=given, groupby="kind", quiet=True).hits
    assert list(hits["input_name"]) == given
    assert list(hits["status"][3:]) == ["not detected", "not in the data", "ambiguous name", "unknown name"]
    assert hits["functions"][0].startswith("module0")
    assert hits["kin"][0].startswith(closest)
    assert hits["status"][2] in ("predicted", "kept, no prediction")
    assert hits["expressed_in"][2] == "rare (20.0%)"


def test_annotate_survives_h5ad(planted, modelled, tmp_path):
    adata = planted.copy()
    modelled.annotate(adata)
    adata.write_h5ad(tmp_path / "a.h5ad")
    again = anndata.read_h5ad(tmp_path / "a.h5ad")
    assert (again.var.query("module == 3")["genekin_term"] == "module3").all()
    assert (again.var.query("module == 3")["genekin_status"] == "known").all()
    assert len(again.uns["genekin_predict"]["known"]) == len(modelled.known)
    assert len(again.uns["genekin_predict"]["predictions"]) == len(modelled.predictions)


def test_annotate_finds_symbols_in_a_column(planted, modelled):
    adata = anndata.AnnData(planted.X, planted.obs, planted.var.reset_index(names="feature_name").rename(index=str))
    modelled.annotate(adata)
    assert (adata.var.query("module == 3")["genekin_term"] == "module3").all()


def test_the_go_graph_shows_every_listed_term(demo):
    rows = demo.predictions[demo.predictions["gene"] == demo.predictions["gene"][0]]
    labels = [text.get_text() for text in gk.pl.dag(demo, rows["gene"][0]).texts]
    assert sum(label.endswith(")") and "(0." in label for label in labels) == len(rows)


def test_explain_leads_with_the_known_functions_and_then_the_others(demo):
    gene = demo.known.groupby("gene")["support"].nunique().idxmax()
    known = demo.known[demo.known["gene"] == gene]
    new = demo.predictions[(demo.predictions["gene"] == gene) & ~demo.predictions["known"]]
    text = flat(demo.explain(gene))
    places = [text.index(f"{row.name} ({row.term}): {row.support}") for row in known.itertuples()]
    places += [text.index(f"{row.name} ({row.term}): {row.status}") for row in new.itertuples()]
    assert set(known["support"]) == {"supported here", "no support here"}
    assert places == sorted(places)
    assert list(demo.explain(gene).known["term"]) == list(known["term"])


def test_explain_words_each_kind_of_evidence(demo):
    rows = demo.predictions.query("not known and interacting_genes != '' and family_genes != '' and expressed")
    row = rows.query("supporting_genes != ''").iloc[0]
    text = flat(demo.explain(row["gene"], row["term"]))
    assert f"Co-expressed here with {row['supporting_genes'].split(', ')[0]} (" in text
    assert f"Binds or works with {row['interacting_genes']}." in text
    assert f"Shares a domain, family or class with {row['family_genes']}." in text
    assert f"Expression alone gives {row['probability_expression_only']:.2f}." in text
    row = rows.query("supporting_genes == ''").iloc[0]
    assert "Co-expression: no support here" in flat(demo.explain(row["gene"], row["term"]))


def test_a_hit_leads_with_its_known_functions(demo, hits):
    known = demo.known.query("gene == 'CDK4'").head(3)
    new = demo.predictions.query("gene == 'CDK4' and not known").head(3)
    expected = [f"{row.name} (known by experiment, {row.support})" for row in known.itertuples()]
    expected += [f"{row.name} ({row.probability:.0%}, {row.status})" for row in new.itertuples()]
    assert hits["functions"]["CDK4"].split("; ") == expected
    assert f"binds or works with {new['interacting_genes'].iloc[0]}" in hits["evidence"]["CDK4"]
    assert f"{new['probability_expression_only'].iloc[0]:.0%} by expression alone" in hits["evidence"]["CDK4"]
    assert any("1 unknown name" in notice for notice in demo.notices)


def test_every_hit_gets_an_answer(demo, hits, tmp_path):
    loaded = gk.load(demo.save(tmp_path / "run"))
    for name in HITS:
        assert hits["functions"][name] or hits["note"][name]
        assert hits["note"][name] in flat(loaded.explain(name))
    assert "no specific function likely enough" in hits["note"]["C1orf220"]
    assert "No gene is known by this name" in hits["note"]["nonsense"]


def test_a_hit_that_is_not_expressed_is_marked(demo, hits):
    assert "ALB" not in set(demo.genes["gene"])
    assert "reference alone)" in hits["functions"]["ENSG00000163631"]
    for name in ("ALB", "alb", "ENSG00000163631"):
        assert "from the reference alone" in flat(demo.explain(name))
        assert len(demo.explain(name).terms) > 0
    assert "reference alone" in gk.pl.dag(demo, "ALB").get_title(loc="left")
    adata = anndata.AnnData(var=pd.DataFrame(index=["ALB", "CDK4", "XIST"]))
    demo.annotate(adata)
    assert list(adata.var["genekin_reference_only"]) == [True, False, False]


@pytest.mark.parametrize("options", [{"expression_only": True}, {"method": "vote"}], ids=str)
def test_without_a_reference_a_hit_says_why_it_has_no_prediction(planted, modules, options):
    result = gk.predict(planted, annotations=modules, genes=[planted.var_names[0], "XIST"], quiet=True, **options)
    assert result.hits["functions"][0].startswith("module0 (known")
    assert "used no reference" in result.hits["note"][1]
    assert result.hits["note"][1] in flat(result.explain("XIST"))


def test_the_track_record_stands_only_beside_genes_with_no_known_function(demo):
    record = {"genes": 150, "first_term_true": 0.37, "observed_over_predicted": 0.62}
    result = gk.PredictResult(demo.info | {"findings": {"new_gene_record": record}}, demo.tables, demo.details)
    unstudied = demo.genes.query("known_terms == 0")["gene"].iloc[0]
    for figure in ("150 genes", "37%", "0.62 times"):
        assert figure in flat(result.explain(unstudied))
    assert "150 genes that" not in flat(result.explain("CDK4")) + flat(result.explain("INS"))
    result.info["findings"] = {}
    assert "genes that got" not in flat(result.explain(unstudied))


def test_candidates_include_those_of_the_descendants(demo):
    term = "GO:0006260"
    found = demo.candidates("DNA replication").set_index("gene")
    assert set(found.index) == expected_candidates(demo, term)
    assert len(found) > (demo.predictions["term"] == term).sum()
    assert found["probability"].is_monotonic_decreasing
    own = demo.table("candidates").query("term == @term")
    assert_allclose(found["probability"][own["gene"]], own["probability"], rtol=1e-5)
    assert list(found["status"][own["gene"]]) == list(own["status"])
    members = demo.table("annotations").query("term == @term")["gene"]
    kept = found[found.index.isin(demo.genes["gene"])]
    assert list(kept["known"]) == list(kept.index.isin(members))


def test_voting_and_format_1_have_their_listed_genes_as_candidates(voted):
    for result in (voted, gk.load(Path(__file__).parent / "format1/predict")):
        listed = result.predictions.query("term == 'module1'").set_index("gene")
        found = result.candidates("module1").set_index("gene")
        assert found["known"].to_dict() == listed["known"].to_dict()
        assert listed["lift"][found.index].is_monotonic_decreasing


def test_a_term_without_candidates_has_an_empty_table(demo):
    leaves = set(demo.terms["term"]) - set(demo.table("parents")["parent"])
    term = min(leaves - set(demo.table("candidates")["term"]) - set(demo.predictions["term"]))
    assert demo.candidates(term).empty


def test_the_curves_name_the_three_models(demo):
    labels = gk.pl.precision_recall(demo).get_legend_handles_labels()[1]
    assert labels[:3] == ["model", "model, expression alone", "model, reference alone"]


def test_a_hit_of_bulk_cohorts_is_placed_by_its_level_and_their_pooling_is_said(planted, modules):
    cohorts = np.repeat(["colon", "kidney"], 20)
    counts = np.random.default_rng(0).poisson(200, (40, planted.n_vars))
    counts[cohorts == "kidney", 0] *= 50
    frame = pd.DataFrame(counts, columns=planted.var_names).rename(index=str)
    obs = pd.DataFrame({"cohort": cohorts}, frame.index)
    options = {"obs": obs, "assay": "bulk", "annotations": modules, "method": "vote", "quiet": True}
    result = gk.predict(frame, genes=[frame.columns[0]], groupby="cohort", **options)
    assert result.hits["expressed_in"][0].startswith("kidney (mean log ")
    assert any("Give 'cohort' as `batch` to take" in notice for notice in result.notices)
    assert not any("pooled" in notice for notice in gk.predict(frame, batch="cohort", **options).notices)
