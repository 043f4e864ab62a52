"""The report in real Chromium."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from pages import SCRIPT, assert_readable, browser, downloaded, opened, search  # noqa: F401
from playwright.sync_api import expect
from screens import expected_candidates, screened_demo
from synthetic import rewired_cells

import genekin as gk

# ruff: noqa: F811


def test_a_genes_view_and_a_terms_view(opened):
    result = screened_demo()
    page = opened(result)
    first = result.predictions.query("not known and supporting_genes != '' and interacting_genes != ''").iloc[0]
    search(page, first["gene"].lower())
    expect(page.locator("#view h2")).to_have_text(first["gene"])
    row = page.locator("#view [data-table$=_functions] tbody tr", has=page.get_by_text(first["name"], exact=True))
    for text in (
        first["status"],
        f"{first['probability']:.3f}",
        f"co-expressed here with {first['supporting_genes'].split(', ')[0]} (",
        f"binds or works with {first['interacting_genes']}",
    ):
        expect(row).to_contain_text(text)
    expect(page.locator("#view [data-name=neighbourhood] .genes circle")).to_have_count(15)
    drawn = len([text for text in gk.pl.dag(result, first["gene"]).texts if text.get_text()])
    expect(page.locator("#view [data-name=go_graph] a rect")).to_have_count(drawn)
    assert_readable(page)
    for name in ("go_graph", "precision_recall"):
        assert (
            ElementTree.parse(downloaded(page, page.locator(f"[data-name={name}] button")))
            .getroot()
            .tag.endswith("}svg")
        )
    search(page, first["term"])
    expect(page.locator("#view h2")).to_have_text(first["name"])
    expect(page.locator("#view")).to_contain_text("Candidates")
    page.fill("#search", "no such thing")
    expect(page.locator("#matches")).to_contain_text("Nothing here is named")


def test_a_genes_view_leads_with_what_is_known_and_answers_every_hit(opened):
    result = screened_demo()
    page = opened(result)
    known = result.known.query("gene == 'CDK4'")
    search(page, "CDK4")
    first_table = page.locator("#view table").first
    expect(first_table.locator("td:nth-child(1)")).to_have_text(list(known["name"]))
    expect(first_table.locator("td:nth-child(2)")).to_have_text(list(known["support"]))
    expect(page.locator("#view .caution")).to_have_count(0)
    for hit in result.hits.query("note != ''").itertuples():
        search(page, hit.input_name)
        expect(page.locator("#view h2")).to_have_text(hit.gene)
        expect(page.locator("#view .caution")).to_have_text(hit.note)
        expect(page.locator("[data-table=hits]")).to_contain_text(hit.note)
    search(page, "INS")
    expect(page.locator("#view [data-name=go_graph]")).to_contain_text("from the reference alone")


def candidates_shown(page, term):
    search(page, term)
    # A table without rows is a sentence, and has no button.
    expect(page.locator("#view [data-table]")).to_have_count(2)
    buttons = page.locator("#view").get_by_role("button", name="Download")
    return [pd.read_csv(downloaded(page, button), sep="\t") for button in buttons.all()]


def test_a_terms_view_has_the_same_candidates_as_python(opened):
    result = screened_demo()
    page = opened(result)
    others, known = candidates_shown(page, "GO:0006260")
    expected = result.candidates("GO:0006260").set_index("gene")
    shown = pd.concat([others, known]).set_index("gene")
    assert set(shown.index) == expected_candidates(result, "GO:0006260")
    assert set(known["gene"]) == set(expected.query("known").index)
    assert others["probability"].is_monotonic_decreasing
    assert list(shown["status"]) == list(expected["status"][shown.index])
    assert np.allclose(shown["probability"], expected["probability"][shown.index], atol=0.001)
    page.locator("#view summary").click()
    page.locator("#view .term-links").get_by_role("link", name="DNA-templated DNA replication", exact=True).click()
    expect(page.locator("#view h2")).to_have_text("DNA-templated DNA replication")


@pytest.mark.parametrize("kind", ["voting", "format 1"])
def test_the_views_of_runs_without_known_functions(opened, voted, kind):
    result = voted if kind == "voting" else gk.load(Path(__file__).parent / "format1/predict")
    page = opened(result)
    first = result.predictions.iloc[0]
    shown = candidates_shown(page, first["term"])[-1]
    assert list(shown["gene"]) == list(result.candidates(first["term"]).query("known")["gene"])
    search(page, first["gene"])
    expect(page.locator("#view tbody tr").first).to_contain_text("co-expressed here with")


def test_tables_sort_filter_and_download(opened, voted):
    page = opened(voted)
    table = page.locator("[data-table=predictions]")
    table.get_by_role("button", name="score", exact=True).click()
    expect(table.locator("tbody td").first).to_have_text(voted.predictions.nlargest(1, "score")["gene"].item())
    table.get_by_label("Filter predictions").fill("MODULE3")
    saved = pd.read_csv(downloaded(page, table.get_by_role("button", name="Download")), sep="\t")
    expected = voted.predictions.query("term == 'module3'").sort_values("score", ascending=False)
    assert list(saved.columns) == list(expected.columns)
    assert set(saved["gene"]) == set(expected["gene"])
    assert np.allclose(saved["score"], expected["score"], rtol=1e-4)


def test_compare_keeps_labels_as_text(opened, modules):
    adata = rewired_cells()[:, :150].copy()
    adata.obs["kind"] = adata.obs["kind"].map({"a": SCRIPT, "b": "=1+1"})
    page = opened(gk.compare(adata, groupby="kind", annotations=modules, quiet=True))
    search(page, adata.var_names[0])
    expect(page.locator("#view")).to_contain_text("rewired")
    expect(page.locator("#view [data-name=by_donor] circle title")).to_have_count(16)
    expect(page.locator("#view tbody tr").first).to_contain_text(SCRIPT)
    assert (
        "\n'=1+1\t"
        in downloaded(page, page.locator("[data-table=summary]").get_by_role("button", name="Download")).read_text()
    )


def test_groups_and_enrich_lead_from_a_gene_to_its_group_or_sets(opened):
    result = gk.load(Path(__file__).parent / "format2/groups")
    page = opened(result)
    search(page, result.genes.query("group == 'G1'")["gene"].iloc[0])
    page.locator("#view").get_by_role("link", name="G1").click()
    expect(page.locator("#view h2")).to_have_text("G1 module1")
    expect(page.locator("#methods")).to_contain_text("permuting labels within each donor")
    page = opened(gk.load(Path(__file__).parent / "format2/enrich"))
    search(page, "a1cf")
    expect(page.locator("#view tbody tr").first).to_contain_text("A1CF")


def test_similar(opened, planted, voted):
    genes = planted.var_names
    result = gk.similar(voted, genes={SCRIPT: genes[:8], "second": genes[30:38]}, expression_only=True, quiet=True)
    page = opened(result)
    first = result.candidates.query("query == 'second'").iloc[0]
    search(page, "second")
    expect(page.locator("#view [data-table=candidates] tbody tr").first).to_contain_text(first["reason"])
    search(page, genes[0])
    expect(page.locator("#view [data-table=seeds]")).to_contain_text(SCRIPT)


def test_a_sweep_of_an_earlier_release(opened):
    page = opened(gk.load(Path(__file__).parent / "format1/sweep"))
    expect(page.locator("figure")).to_have_count(4)


@pytest.mark.parametrize("options", [{"sizes": [30, 100], "repeats": 2}, {"over": "networks"}], ids=str)
def test_a_sweep_of_two_data_sets_shows_both(opened, planted, modules, options):
    halves = {"first lab": planted[:300].copy(), "second lab": planted[300:500].copy()}
    page = opened(gk.sweep(halves, annotations=modules, quiet=True, **options))
    figures = page.locator("figure")
    expect(figures).to_have_count(4)
    for name in halves:
        expect(figures.first).to_contain_text(name)
    assert_readable(page)


@pytest.mark.parametrize("analysis", [gk.sweep, gk.compare])
def test_the_header_of_several_data_sets_does_not_describe_the_first_alone(opened, planted, modules, analysis):
    labs = {"first lab": planted[:300].copy(), "second lab": planted[300:500, :-40].copy()}
    labs["second lab"].X = labs["second lab"].X.log1p()
    facts = opened(analysis(labs, annotations=modules, min_detected=0, quiet=True)).locator(".facts")
    expect(facts).to_contain_text("2 data sets")
    expect(facts).to_contain_text(f"{planted.n_vars - 40} shared genes")
    expect(facts).not_to_contain_text("300 cells")


def test_results_display_in_a_notebook(voted):
    shown = voted._repr_html_()
    assert "<table" in shown
    assert "term_frequency" in shown
