"""The embedding that a `programs` run keeps, its figures, and its page in real Chromium."""

import pickle
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from numpy.testing import assert_allclose
from pages import SCRIPT, assert_readable, browser, downloaded, opened, search  # noqa: F401
from playwright.sync_api import expect
from screens import screened_demo
from synthetic import MODULE_GENES, cells_of, raised_cells

import genekin as gk
from genekin.analyses.programs import embedding
from genekin.expression.readers import read_grid
from genekin.runs.programs import replicate_means
from genekin.runs.steps import FindPrograms

# ruff: noqa: F811

RARE_CELLS = 6


@pytest.fixture(scope="module")
def mapped():
    """Cells whose UMAP runs with module 0 from left to right, with an old gene name and a rare cell type."""
    adata = raised_cells()
    rng = np.random.default_rng(0)
    level = np.log1p(adata.X[:, :MODULE_GENES].toarray()).mean(axis=1)
    adata.obsm["X_tsne"] = rng.normal(size=(len(adata), 2))
    adata.obsm["X_UMAP"] = np.column_stack([level, rng.normal(size=len(adata))]).astype(np.float32)
    adata.obs["cell_type"] = rng.choice(["T $cell$", SCRIPT], len(adata))
    adata.obs.loc[adata.obs_names[:RARE_CELLS], "cell_type"] = "rare"
    adata.obs["age"] = 30 + 5.5 * adata.obs["donor"].str[1:].astype(int)
    adata.var_names = ["KIAA0101", *adata.var_names[1:]]
    return adata


@pytest.fixture(scope="module")
def run_on(modules):
    return lambda data, **options: gk.programs(data, gene_sets=modules, quiet=True, **options)


@pytest.fixture(scope="module")
def tested(mapped, run_on, tmp_path_factory):
    return gk.load(run_on(mapped, groupby="kind").save(tmp_path_factory.mktemp("programs") / "run"))


@pytest.fixture(scope="module")
def by_age(mapped, run_on):
    return run_on(mapped, groupby="age")


@pytest.fixture(scope="module")
def nothing(mapped, run_on):
    return run_on(mapped[:, mapped.var["module"] == mapped.var["module"].max()].copy(), groupby="kind", no_qc=True)


@pytest.fixture(scope="module")
def crowded(tested):
    """Sixty programs with long names, in 200 donors."""
    ids = [f"P{number}" for number in range(1, 61)]
    names = [f"{program} " + "Very long name of a program " * 4 for program in ids]

    def repeated(name):
        return tested.tables[name].iloc[[0] * len(ids)].assign(program=ids, name=names)

    donors = [f"A donor with a very long name indeed, number {number}" for number in range(200)]
    activity = pd.MultiIndex.from_product([ids, donors], names=["program", "label"]).to_frame(index=False)
    scores = np.random.default_rng(0).normal(size=len(activity))
    activity = activity.assign(kind="donor", column="donor", cells=50, score=scores, holds=scores > 0)
    tables = {"programs": repeated("programs"), "differences": repeated("differences"), "activity": activity}
    tables["genes"] = pd.concat(tested.genes.head(30).assign(program=program) for program in ids)
    details = {name: table for name, table in tested.details.items() if name != "embedding"}
    return replace(tested, tables=tested.tables | tables, details=details, folder=None)


@pytest.fixture(autouse=True)
def closed_figures():
    yield
    pyplot.close("all")


def raised(result):
    return result.differences["program"][0]


@pytest.mark.parametrize("form", ["object", "table", "h5ad", "zarr", "by column"])
def test_the_umap_is_read_in_every_form(mapped, form, tmp_path):
    data = mapped.copy()
    if form == "table":
        data.obsm["X_UMAP"] = pd.DataFrame(data.obsm["X_UMAP"], data.obs_names, ["one", "two"])
    if form == "by column":
        data.X = data.X.tocsc()
    if form == "zarr":
        data.write_zarr(tmp_path / "cells.zarr")
    elif form != "object":
        data.write_h5ad(tmp_path / "cells.h5ad")
    cells = cells_of(next(tmp_path.iterdir(), data))
    kind, places = cells.source.read_embedding()
    assert kind == "UMAP"
    assert_allclose(places, mapped.obsm["X_UMAP"])
    assert pickle.loads(pickle.dumps(cells)).source.read_embedding is None


@pytest.mark.parametrize("name", ["seurat5", "experiment"])
def test_the_umap_of_an_r_object(name):
    folder = Path(__file__).parent / "rds"
    places = read_grid(folder / f"{name}_umap.rds", None).read_embedding().places
    assert places.tolist() == [[cell, -2 * cell] for cell in range(1, 13)]
    assert read_grid(folder / f"{name}.rds", None).read_embedding() is None


def test_a_tsne_stands_in_and_pooled_inputs_have_no_embedding(mapped):
    data = mapped.copy()
    del data.obsm["X_UMAP"]
    assert cells_of(data).source.read_embedding().kind == "t-SNE"
    assert cells_of([mapped[:400].copy(), mapped[400:].copy()]).source.read_embedding is None


def test_few_cells_are_kept_in_any_order_with_their_own_places_and_the_rare_ones(mapped, run_on, monkeypatch):
    monkeypatch.setattr(embedding, "MOST_CELLS", 100)
    data = mapped.copy()
    data.obsm["X_UMAP"][-50:] = np.nan
    result = run_on(data, subset="donor!=d7")
    cells = result.table("embedding")
    assert len(cells) == 100
    assert (cells["cell_type"] == "rare").sum() == RARE_CELLS
    assert_allclose(cells[["x", "y"]], mapped[cells["cell"]].obsm["X_UMAP"])
    assert_allclose(cells["P1"], result.scores.loc[cells["cell"], "P1"])
    backwards = run_on(data[::-1].copy(), subset="donor!=d7").table("embedding")
    assert backwards["cell"].tolist() == cells["cell"].tolist()


def test_a_change_of_mix_is_not_drawn_as_a_change_of_score(tested):
    units = pd.DataFrame({"group": list("aabb"), "cell_type": list("TBTB"), "cells": [90, 10, 10, 90]})
    units = units.assign(program="P1", donor="d", trait=np.nan, score=[5, 0, 6, 1])
    means = replicate_means(replace(tested, details={"units": units}))
    assert_allclose(means["score"], [-0.5, 0.5])


def test_the_figures_show_the_runs_values(tested, by_age):
    program = raised(tested)
    by_donor = tested.activity.query("kind == 'donor'")
    ax = gk.pl.program_activity(tested, "donor")
    assert_allclose(ax.collections[0].get_array().ravel(), by_donor["score"])
    assert len(ax.lines[0].get_xdata()) == by_donor["holds"].sum()

    weights = tested.genes.loc[tested.genes["program"] == program, "weight"]
    assert_allclose([bar.get_width() for bar in gk.pl.program_genes(tested, program).patches], weights[:20])
    dots = gk.pl.program_umap(tested, program).collections[0]
    assert np.corrcoef(dots.get_offsets()[:, 0], dots.get_array())[0, 1] > 0.9
    effects = [x for bars in gk.pl.program_differences(tested).containers for x in bars[0].get_xdata()]
    assert_allclose(np.array(effects, float), tested.differences["effect"])

    *pairs, _ = gk.pl.program_by_donor(tested, program).lines
    assert len(pairs) == 8
    assert all(line.get_ydata()[1] > line.get_ydata()[0] for line in pairs)
    ages = gk.pl.program_by_donor(by_age).lines[0].get_xdata()
    assert_allclose(sorted(ages), 30 + 5.5 * np.arange(8))


def test_crowded_figures_clip_nothing(crowded, tested):
    drawn = [gk.pl.program_activity, gk.pl.program_differences, gk.pl.program_genes, gk.pl.program_by_donor]
    one_row = gk.pl.program_activity(tested, "donor", programs=["P1"])
    for ax in [*(draw(crowded) for draw in drawn), gk.pl.program_umap(tested), one_row]:
        ax.figure.draw_without_rendering()
        content = ax.figure.get_tightbbox()
        assert (content.min >= 0).all()
        assert (content.max <= ax.figure.get_size_inches()).all()


def test_figures_say_what_a_run_lacks(nothing, crowded):
    for draw in (gk.pl.program_activity, gk.pl.program_genes, gk.pl.program_umap, gk.pl.program_by_donor):
        assert draw(nothing).texts[0].get_text() == "This run found no program."
    with pytest.raises(gk.InputError, match="no UMAP"):
        gk.pl.program_umap(crowded)
    with pytest.raises(gk.InputError, match="no program 'P99'"):
        gk.pl.program_genes(crowded, "P99")


def test_the_page_leads_from_the_differences_to_a_program_and_its_genes(opened, tested):
    page = opened(tested)
    program = raised(tested)
    expect(page.locator("#part-1 h2")).to_have_text("Differences")
    by_donor = tested.activity.query("kind == 'donor'")
    expect(page.locator("[data-name=programs_by_donor] .squares rect")).to_have_count(len(by_donor))
    expect(page.locator("[data-name=programs_by_donor] .squares circle")).to_have_count(int(by_donor["holds"].sum()))

    page.locator("#part-1 td a").first.click()
    expect(page.locator("#view h2")).to_have_text(f"{program} module0")
    expect(page.locator("#view [data-table=genes]")).to_contain_text(f"of {(tested.genes['program'] == program).sum()}")
    expect(page.locator(f"[data-name={program}_against_kind] polyline")).to_have_count(8)
    assert_readable(page)
    saved = ElementTree.parse(downloaded(page, page.locator(f"#view [data-name={program}_UMAP] button")))
    assert {f"{program} module0", "UMAP 1", "rare"} <= set(saved.getroot().itertext())

    for typed, title in {"KIAA0101": "PCLAF", "module0": f"{program} module0", "p2": "P2 module"}.items():
        search(page, typed)
        expect(page.locator("#view h2")).to_contain_text(title)
    search(page, "PCLAF")
    expect(page.locator("#view td a").first).to_have_text(program)


def test_a_technical_program_is_marked_among_the_differences(opened, tested):
    programs = tested.programs.assign(technical=tested.programs["program"] == "P2")
    page = opened(replace(tested, tables=tested.tables | {"programs": programs}))
    marked = page.locator("#part-1 tr", has_text="may be technical")
    expect(marked.locator("td:first-child")).to_have_text(["P2"])


def test_the_methods_follow_the_steps(opened, tested):
    (step,) = tested.steps_of(FindPrograms)
    methods = opened(tested).locator("#methods")
    expected = [f"{step.factors} in all", f"which left {step.kept}.", "within each donor (8", "paired within 8 donors"]
    for words in [*expected, "Hyvärinen", "Pastur", "model-written marker lists"]:
        expect(methods).to_contain_text(words)


def test_a_crowded_page_is_readable_and_says_what_a_figure_leaves_out(opened, crowded):
    page = opened(crowded)
    expect(page.locator("[data-name=differences_by_kind]")).to_contain_text("The first 20 of the table's 60 rows.")
    search(page, "P1")
    expect(page.locator("[data-name=P1_by_donor] circle title")).to_have_count(200)
    assert_readable(page)


def test_a_bulk_page_with_a_trait(opened, mapped, run_on):
    samples = mapped[:150].copy()
    samples.obs = pd.DataFrame({"age": np.linspace(20, 80, len(samples))}, samples.obs_names)
    page = opened(run_on(samples, groupby="age", assay="bulk"))
    search(page, "P1")
    expect(page.locator("[data-name=P1_against_age] circle")).to_have_count(len(samples))
    assert_readable(page)
    assert "cells" not in page.locator("main").inner_text()


def test_cohorts_of_samples_are_not_called_cell_types(opened, mapped, run_on):
    samples = mapped[:150].copy()
    samples.obs = samples.obs[["kind"]].assign(cohort=np.resize(["lung", "colon", "skin"], len(samples)))
    page = opened(run_on(samples, groupby="kind", within="cohort", assay="bulk"))
    search(page, "P1")
    expect(page.locator("[data-name=P1_effects]")).to_contain_text("colon")
    expect(page.locator("#part-1")).to_contain_text("in one cohort alone")
    assert "cell" not in " ".join(page.locator("#view, #part-1").all_inner_texts())


def test_heat_maps_share_one_scale(opened, tested):
    maps = opened(tested).locator("[data-name^=programs_by_]")
    highest = maps.locator("text", has_text="≥").all_text_contents()
    assert len(highest) == 3
    assert len(set(highest)) == 1


def test_a_page_without_programs(opened, nothing):
    page = opened(nothing)
    assert nothing.programs.empty
    expect(page.locator("#part-1")).to_contain_text("nothing was scored, tested")
    expect(page.locator("figure, table")).to_have_count(0)
    expect(page.locator("#methods")).to_contain_text("[Marchenko]")


def test_the_page_of_predict_leads_from_a_gene_to_its_program(opened):
    result = screened_demo()
    genes = result.table("program_genes")
    leader = genes.loc[genes["weight"].idxmax()]
    page = opened(result)
    search(page, leader["gene"])
    page.locator("#view").get_by_role("link", name=leader["program"], exact=True).click()
    count = (genes["program"] == leader["program"]).sum()
    expect(page.locator("#view [data-table=program_genes]")).to_contain_text(f"of {count}")
    expect(page.locator("#methods")).to_contain_text("Gene programs were sought")
