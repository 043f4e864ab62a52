"""The pages of all commands, used as a reader would: counts, Back, facts, filters, search and figures."""

import re
import subprocess
import sys
from dataclasses import replace
from functools import cache
from io import BytesIO
from pathlib import Path
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread
from nulls import skewed_mix
from pages import LAPTOP, PHONE, assert_readable, browser, download_of, downloaded, opened, search  # noqa: F401
from playwright.sync_api import expect
from screens import screened_demo
from synthetic import module_edges, planted_cells, rewired_cells
from test_groups import cells_of_two_types

import genekin as gk
from genekin.knowledge import store
from genekin.knowledge.ontology import stored_ontology
from genekin.report import tested_pairs
from genekin.runs.steps import Design

# ruff: noqa: F811

TESTS = Path(__file__).parent
# The figures of compare and groups are measured in the tests of their own runs.
COMMANDS = ["predict", "programs", "similar", "sweep", "enrich"]
# The first link of each kind that the page, or the open view, has.
FIRST_LINK = """(kind) => document.querySelector(`main a[href^="#${kind}="]`)?.getAttribute("href")"""
REPLICATION = ["MCM2", "MCM3", "MCM4", "MCM5", "PCNA", "KIAA0101", "RRM2", "RALB"]


@cache
def saved(name):
    return gk.load(TESTS / name)


@pytest.fixture(scope="module")
def compared(modules):
    """Fifty cells have no kind, and so are kept but not compared. One named gene has an old name, and one is absent."""
    adata = rewired_cells(cells=900, donors=6)[:, :150].copy()
    adata.obs["kind"] = [*[None] * 50, *adata.obs["kind"][50:]]
    adata.var_names = ["KIAA0101", *adata.var_names[1:]]
    return gk.compare(adata, groupby="kind", annotations=modules, genes=["KIAA0101", "ALB"], quiet=True)


@pytest.fixture(scope="module")
def many_labels(modules):
    """Labels with long names, which mean nothing."""
    adata = planted_cells(cells=600, donors=3)[:, :90].copy()
    adata.obs["kind"] = [f"L{cell // 3 % 10} of a very long list of labels" for cell in range(len(adata))]
    return gk.compare(adata, groupby="kind", annotations=modules, quiet=True)


@pytest.fixture(scope="module")
def bulk(modules):
    adata = planted_cells(cells=80)[:, :90].copy()
    adata.X = adata.X * 200
    del adata.obs["donor"]
    return gk.compare(adata, groupby="kind", assay="bulk", annotations=modules, quiet=True)


@pytest.fixture(scope="module")
def no_signal(planted, modules):
    adata = planted[:200].copy()
    adata.X = np.random.default_rng(0).poisson(1, adata.shape).astype(np.float32)
    return gk.predict(adata, annotations=modules, method="vote", quiet=True)


@pytest.fixture(scope="module")
def many_groups(planted, modules):
    """Each module's protein edges are cut into three groups. The labels mean nothing."""
    genes = planted.var_names
    edges = pd.DataFrame([(genes[at - at % 10], genes[at]) for at in range(240) if at % 10])
    return gk.groups(planted, groupby="kind", ppi=edges, gene_sets=modules, quiet=True)


@pytest.fixture(scope="module")
def enriched():
    return gk.enrich({"S phase": REPLICATION, "few": ["ISG15", "MX1", "nonsense"]}, quiet=True)


def table_in(place, name):
    return place.locator(f"[data-table={name}]")


def saved_rows(page, table):
    return pd.read_csv(downloaded(page, table.get_by_role("button", name="Download")), sep="\t")


def top_of(element):
    return element.bounding_box()["y"]


def assert_all_views_readable(page):
    assert_readable(page)
    for kind in ("gene", "program", "group", "term"):
        address = page.evaluate(FIRST_LINK, kind)
        if address:
            page.evaluate("(address) => { location.hash = address; }", address)
            expect(page.locator("#view")).to_be_visible()
            expect(page.locator("#view")).not_to_contain_text(re.compile("no such|undefined|NaN"))
            assert_readable(page)


# No row is hidden silently.


def test_every_view_of_compare_says_how_many_pairs_were_tested_and_shown(opened, compared, monkeypatch):
    monkeypatch.setattr(tested_pairs, "STRONGEST_PAIRS", 40)
    page = opened(replace(compared))
    pairs = compared.differences
    held = pairs[(pairs.index < 40) | ~pairs["gene"].duplicated() | (pairs["gene"] == "PCLAF")]
    main_text = page.locator("section", has=page.get_by_role("heading", name="Tested pairs")).locator("p").first
    expect(main_text).to_contain_text(f"{len(pairs):,} pairs were tested. This page holds {len(held):,}")
    expect(main_text).to_contain_text(f"The other {len(pairs) - len(held):,} are in differences.tsv")
    for column in ("gene", "program", "group", "term"):
        name = held.loc[held[column] != "", column].iloc[-1]
        tested = (pairs[column] == name).sum()
        shown = (held[column] == name).sum()
        page.evaluate("(address) => { location.hash = address; }", f"#{column}={name}")
        expected = f"Pairs tested: {tested}. Shown here: {shown}. The other {tested - shown} are in differences.tsv."
        expect(page.locator("#view .pairs")).to_have_text(expected)
        expect(table_in(page.locator("#view"), "differences").locator(".count")).to_contain_text(f"of {shown}")
    search(page, "KIAA0101")
    expect(page.locator("#view .pairs")).to_contain_text("All are shown.")


def test_a_file_that_lists_only_some_tested_pairs_is_not_said_to_have_all(opened, compared):
    findings = compared.info["findings"] | {"tested_pairs": 2_000_000}
    page = opened(replace(compared, info=compared.info | {"findings": findings}))
    search(page, "P1")
    listed = f"Of the 2,000,000 pairs that were tested, differences.tsv lists {len(compared.differences):,}."
    expect(page.locator("#view .pairs")).to_contain_text(listed)
    expect(page.locator("#view .pairs")).not_to_contain_text("Pairs tested")


@pytest.mark.parametrize("name", ["format1/compare", "format2/compare"])
def test_older_comparisons_speak_of_terms_and_include_descendants(opened, name):
    result = saved(name)
    parents = pd.DataFrame({"term": ["module1"], "parent": ["module0"]})
    page = opened(replace(result, details=result.details | {"parents": parents}))
    assert "program" not in page.locator("main").inner_text()
    search(page, "module0")
    tested = result.differences["term"].isin(["module0", "module1"]).sum()
    expect(page.locator("#view .pairs")).to_have_text(f"Pairs tested: {tested}. All are shown.")
    expect(page.locator("#view .term-links a")).to_have_text(["module1"])
    search(page, result.genes["gene"][0])
    expect(page.locator("#view [data-name=go_graph]")).to_be_visible()
    assert_readable(page)


def test_captions_count_what_is_drawn_and_folded_terms_can_be_reached(opened, enriched):
    page = opened(enriched)
    table = enriched.enrichment
    is_folded = table["representative"] != table["term"]
    expect(table_in(page, "enrichment").locator(".count")).to_contain_text(
        f"of {(~is_folded).sum():,}, filtered from {len(table):,} (redundant: no)"
    )
    folded = table[is_folded].iloc[0]
    search(page, folded["term"])
    expect(page.locator("#view h2")).to_have_text(folded["name"])
    expect(page.locator(f"#view p a[href='#term={folded['representative'].replace(':', '%3A')}']")).to_be_visible()
    search(page, "few")
    count = len(table[~is_folded].query("group == 'few' and q <= 0.05"))
    figure = page.locator("#view figure")
    expect(figure.locator("circle")).to_have_count(min(count, 20))
    expect(figure).to_contain_text(f"All enriched sets ({count})" if count <= 20 else f"The first 20 of {count}")
    assert_readable(page)


@pytest.mark.parametrize(("command", "finding"), [("enrich", "q"), ("similar", "q"), ("sweep", "auroc")])
def test_a_phone_shows_the_finding_of_a_table_without_scrolling(opened, command, finding):
    page = opened(saved(f"format3/{command}"))
    box = page.locator(f"th:has(button[title={finding}])").bounding_box()
    assert box["x"] + box["width"] <= PHONE["width"]


def test_each_of_several_lists_is_on_the_front_page(opened, enriched):
    page = opened(enriched)
    sets = enriched.enrichment.query("q <= 0.05 and term == representative").groupby("group", sort=False)
    lists = saved_rows(page, table_in(page, "groups")).set_index("group")
    assert lists["enriched_sets"].to_dict() == sets.size().to_dict()
    assert lists["term_name"].to_dict() == sets["name"].first().to_dict()
    table_in(page, "groups").get_by_role("link", name="few", exact=True).click()
    expect(page.locator("#view h2")).to_have_text("few")


def test_each_of_several_queries_links_to_its_view(opened, planted):
    queries = {
        "first of two queries, which has a long name": list(planted.var_names[:5]),
        "second": list(planted.var_names[30:35]),
    }
    page = opened(gk.similar(planted, genes=queries, expression_only=True, quiet=True))
    assert table_in(page, "queries").locator("td").first.evaluate("(cell) => cell.scrollWidth <= cell.clientWidth")
    table_in(page, "queries").get_by_role("link", name="second").click()
    expect(page.locator("#view h2")).to_have_text("second")


def test_an_enriched_terms_view_has_its_listed_descendants(opened, enriched):
    ontology = stored_ontology(store.BUNDLE)
    graph = nx.from_scipy_sparse_array(ontology.parents.T, create_using=nx.DiGraph)
    ids = ontology.terms.index
    replication = "GO:0006260"
    below = ids[list(nx.descendants(graph, ids.get_loc(replication)))]
    expected = enriched.enrichment[enriched.enrichment["term"].isin(below)]
    assert expected["term"].nunique() > 5
    page = opened(enriched)
    search(page, replication)
    assert set(page.locator("#view .term-links a").all_text_contents()) == set(expected["name"])
    assert list(saved_rows(page, table_in(page.locator("#view"), "enrichment").last)["term"]) == list(expected["term"])


def test_a_group_that_is_not_selected_shows_its_enrichment(opened, many_groups):
    page = opened(many_groups)
    unselected = many_groups.groups.query("not selected")["group"]
    last = many_groups.enrichment[many_groups.enrichment["group"].isin(unselected)].drop_duplicates("group").iloc[-1]
    search(page, last["group"])
    expect(table_in(page.locator("#view"), "enrichment")).to_contain_text(last["name"])


def test_an_earlier_run_says_why_a_groups_enrichment_is_not_listed(opened, many_groups):
    findings = {key: many_groups.info["findings"][key] for key in ("design", "donors")}
    tables = many_groups.tables | {"enrichment": many_groups.enrichment.query("group == 'G1'")}
    page = opened(type(many_groups)(many_groups.info | {"findings": findings}, tables, many_groups.details))
    search(page, many_groups.groups.query("not selected")["group"].iloc[-1])
    expect(table_in(page.locator("#view"), "enrichment")).to_contain_text("It was not selected")


# The reader keeps their place.


def test_back_and_close_return_to_where_the_reader_was(opened, voted):
    page = opened(voted)
    page.set_viewport_size(LAPTOP)
    table = table_in(page, "predictions")
    table.get_by_label("Filter by known").select_option("yes")
    table.get_by_role("button", name="score", exact=True).click()
    table.get_by_role("button", name="Next").click()
    rows = table.locator("tbody").inner_text()
    links = table.locator("tbody td:first-child a")
    first, second = list(dict.fromkeys(links.all_inner_texts()))[:2]
    title = page.locator("#view h2")

    def open_from_table(gene):
        link = table.get_by_role("link", name=gene, exact=True).first
        link.evaluate("(link) => link.scrollIntoView({ block: 'center' })")
        place = top_of(table)
        link.click()
        expect(title).to_have_text(gene)
        expect(title).to_be_in_viewport()
        return place

    before_first = open_from_table(first)
    before_second = open_from_table(second)
    page.go_back()
    expect(title).to_have_text(first)
    assert top_of(table) == pytest.approx(before_second, abs=1)
    page.go_back()
    expect(title).to_be_hidden()
    assert top_of(table) == pytest.approx(before_first, abs=1)
    page.go_forward()
    # The gene that is open already comes back into sight.
    before_again = open_from_table(first)
    page.get_by_role("link", name="Close").click()
    assert top_of(table) == pytest.approx(before_again, abs=1)
    assert table.locator("tbody").inner_text() == rows


def test_back_restores_the_filter_order_and_page_of_a_view(opened, compared):
    page = opened(compared)
    search(page, "P1")
    table = table_in(page.locator("#view"), "differences")
    table.get_by_label("Filter by p", exact=True).fill("0.9")
    table.get_by_role("button", name="effect").click()
    table.get_by_role("button", name="Next").click()
    before = table.inner_text()
    link = table.locator("tbody a").first
    link.scroll_into_view_if_needed()
    place = top_of(table)
    link.click()
    page.go_back()
    expect(table.get_by_label("Filter by p", exact=True)).to_have_value("0.9")
    assert table.inner_text() == before
    assert top_of(table) == pytest.approx(place, abs=1)


# The page says what was done.


def test_compare_names_its_groups_pairing_and_compared_cells(opened, compared):
    page = opened(compared)
    (design,) = compared.steps_of(Design)
    assert design.cells <= 850
    for words in ("kind: a and b", "paired within 6 donors", f"{design.cells} of 900 cells compared"):
        expect(page.locator(".facts")).to_contain_text(words)
    expect(page.locator("#methods")).to_contain_text(f"in {design.cells} cells, paired within 6 donors")
    expect(page.locator("#part-1 h2, #part-2 h2")).to_have_text(["Rewired genes", "The mix of cells"])
    rewired = compared.genes.query("status == 'rewired'")["gene"]
    assert len(rewired)
    expect(page.locator("#part-1 tbody td:first-child")).to_have_text(list(rewired))
    assert_all_views_readable(page)


def test_groups_gives_one_scale_and_no_option_that_played_no_part(opened, many_groups):
    text = opened(many_groups).locator("main").text_content()
    assert set(re.findall(r"log2\(TPM.*?\)", text)) == {"log2(TPM + 1)"}
    assert "groupby" in text
    assert "ppi_score" not in text


def test_a_group_that_may_be_composition_is_marked_wherever_it_is_shown(opened, modules):
    mixed = skewed_mix(cells_of_two_types(), np.random.default_rng(0), ["T"], keeps_types=False)
    result = gk.groups(mixed, groupby="kind", ppi=module_edges(mixed), gene_sets=modules, quiet=True)
    marked = result.groups.query("caution == 'may be composition'")["group"]
    assert 0 < len(marked) < len(result.groups)
    page = opened(result)
    for name in ("groups", "genes", "enrichment"):
        rows = saved_rows(page, table_in(page, name))
        assert set(rows.dropna(subset="caution")["group"]) == set(marked)
        expect(table_in(page, name).locator("mark").first).to_have_text("may be composition")
    group = marked.iloc[0]
    expect(page.locator("#part-1")).to_contain_text("it also had to change 1.25-fold")
    term = result.enrichment.query("group == @group")["term"].iloc[0]
    page.locator(f"#part-2 a[href='#term={term}']").click()
    expect(page.locator("#view mark")).to_have_text("may be composition")
    for name in (result.genes.query("group == @group")["gene"].iloc[0], group):
        search(page, name)
        expect(page.locator("#view .caution")).to_contain_text(f"{group} may be composition")
    for figure in (f"{group}_network", "activity"):
        expect(page.locator(f"#view [data-name={figure}] .title")).to_contain_text("may be composition")


# Filters and search.


def test_columns_filter_by_value(opened):
    result = screened_demo()
    page = opened(result)
    table = table_in(page, "predictions")
    table.get_by_label("Filter by status").select_option("new")
    table.get_by_label("Filter by probability", exact=True).fill("0.5")
    expected = result.predictions.query("status == 'new' and probability >= 0.5")
    expect(table.locator(".count")).to_contain_text(f"of {len(expected):,}, filtered from {len(result.predictions):,}")
    table.get_by_label("Filter by lift").fill("<20")
    assert list(saved_rows(page, table)["gene"]) == list(expected.query("lift < 20")["gene"])
    table.get_by_role("button", name="Show all").click()
    expect(table.locator(".count")).to_have_text(re.compile(f"12 of {len(result.predictions):,}$"))


def test_one_group_is_not_its_longer_namesakes_and_every_group_has_its_network(opened, many_groups):
    page = opened(many_groups)
    assert len(many_groups.groups) > 19
    table = table_in(page, "genes")
    genes = many_groups.genes.query("group == 'G1'")["gene"]
    table.get_by_label("Filter genes").fill("g1")
    expect(table.locator("tbody td:first-child")).to_have_text(list(genes))
    table.get_by_label("Filter genes").fill("")
    table.get_by_label("Filter by group").select_option("G1")
    expect(table.locator("tbody td:first-child")).to_have_text(list(genes))
    for group in many_groups.groups.iloc[[0, 6, -1]].itertuples():
        search(page, group.group)
        network = page.locator(f"#view [data-name={group.group}_network]")
        expect(network.locator(".genes circle")).to_have_count(group.genes)
        expect(network.locator(".edges line")).to_have_count(group.edges)
    assert_all_views_readable(page)


def test_search_finds_the_users_names_and_never_opens_another_gene(opened, enriched):
    page = opened(enriched)
    for typed in ("ALB", "MCM"):
        search(page, typed)
        expect(page.locator("#matches")).to_contain_text(f"Nothing here is named “{typed}”")
        expect(page.locator("#matches")).not_to_contain_text("RALB")
        expect(page.locator("#view")).to_be_hidden()
    for typed, title in {"kiaa0101": "PCLAF", "S phase": "S phase", "nonsense": "nonsense"}.items():
        search(page, typed)
        expect(page.locator("#view h2")).to_have_text(title)
    expect(page.locator("#view")).to_contain_text("It was not tested")


def test_search_tells_a_gene_in_no_program_from_one_that_was_not_kept(opened, planted, modules):
    adata = planted.copy()
    adata.var_names = [*adata.var_names[:-1], "KIAA0101"]
    result = gk.programs(adata, gene_sets=modules, quiet=True)
    assert "PCLAF" not in set(result.genes["gene"])
    page = opened(result)
    search(page, "ALB")
    expect(page.locator("#matches")).to_contain_text("No such gene passed this run's filters")
    search(page, "KIAA0101")
    expect(page.locator("#view h2")).to_have_text("PCLAF")
    expect(page.locator("#view")).to_contain_text("belongs to no program")


def test_search_of_a_run_without_its_kept_genes_gives_both_reasons(opened):
    result = saved("format3/programs")
    page = opened(result)
    search(page, result.genes["gene"][0][:-1])
    expect(page.locator("#matches")).to_contain_text("No program lists such a gene")
    expect(page.locator("#view")).to_be_hidden()


# Figures.


@pytest.mark.parametrize("command", COMMANDS)
def test_every_figure_of_every_page_can_be_read(opened, command):
    page = opened(saved(f"format3/{command}"))
    assert page.locator("figure").count()
    assert_all_views_readable(page)


@pytest.mark.parametrize("name", ["bulk", "no_signal", "many_labels"])
def test_the_figures_of_unusual_runs_can_be_read(opened, request, name):
    page = opened(request.getfixturevalue(name))
    assert_all_views_readable(page)
    if name == "bulk":
        expect(page.locator(".facts")).to_contain_text("80 samples compared")
        assert not re.search(r"\bcells\b", " ".join(page.locator("h2, h3, .lead, figure").all_inner_texts()))


def test_a_figure_that_a_phone_cuts_off_has_a_shadow_down_its_edge(opened, enriched):
    box = opened(enriched).locator("figure .scroll").first
    assert box.evaluate("(box) => box.scrollWidth > box.clientWidth + 20")
    picture = imread(BytesIO(box.screenshot()))
    assert np.median(picture[:, -3, :3]) < 0.95


def test_the_measurements_catch_faults(opened):
    page = opened(saved("format3/sweep"))
    page.evaluate("""() => {
      const [small, clipped] = document.querySelectorAll("figure .title");
      small.setAttribute("font-size", 5);
      clipped.setAttribute("x", -50);
    }""")
    with pytest.raises(AssertionError):
        assert_readable(page)


def test_a_sweep_takes_a_lower_smin_for_better(opened):
    page = opened(saved("format3/sweep"))
    expect(page.locator("#part-1")).to_contain_text("A lower Smin is better")
    page.get_by_role("button", name="smin").click()
    assert saved_rows(page, table_in(page, "sweep"))["smin"].dropna().is_monotonic_increasing


def test_a_sweeps_sizes_are_on_its_axis():
    result = saved("format3/sweep")
    labels = [label.get_text() for label in gk.pl.by_cells(result).get_xticklabels()]
    assert labels == [f"{size:,}" for size in sorted(result.table("sweep")["cells"].unique())]


def test_a_saved_figure_has_its_subject_title_axes_and_key(opened, compared):
    page = opened(compared)
    search(page, "PCLAF")
    expected = {
        "#view [data-name=by_donor]": ("PCLAF_by_donor.svg", "PCLAF with P", {"Correlation (Fisher's z)", "a", "b"}),
        "[data-name=volcano]": ("compare_volcano.svg", "Changes of genes", {"-log10 p", "other pairs"}),
    }
    for figure, (file_name, title, labels) in expected.items():
        download = download_of(page, page.locator(f"{figure} button"))
        texts = set(ElementTree.parse(download.path()).getroot().itertext())
        assert download.suggested_filename == file_name
        assert labels <= texts
        assert any(text.startswith(title) for text in texts)


def test_the_pages_that_the_browser_draws_do_not_import_matplotlib():
    program = (
        "import sys, genekin as gk; from genekin.report.page import render; "
        "[render(gk.load(folder)) for folder in sys.argv[1:]]; sys.exit('matplotlib' in sys.modules)"
    )
    folders = [TESTS / "format3" / command for command in ("programs", "predict")]
    subprocess.run([sys.executable, "-c", program, *folders], check=True)
