"""Labels and batches as real studies have them: poor ones, many small ones, and ones named like our own rows."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from synthetic import frame_of, module_edges, planted_cells, raised_cells

import genekin as gk
from genekin.analyses.groups import search


def with_poor_labels(adata, poor):
    """`poor` gives each new label's number of cells, and how many of them keep enough genes to pass the filter."""
    counts = adata.X.toarray()
    kinds = adata.obs["kind"].to_numpy(dtype=object, copy=True)
    start = 0
    for name, (cells, passing) in poor.items():
        kinds[start : start + cells] = name
        counts[start + passing : start + cells, 5:] = 0
        start += cells
    adata.obs["kind"] = kinds
    adata.X = sparse.csr_matrix(counts)
    return adata


@pytest.fixture
def tested_units(monkeypatch):
    """The units that each run of `groups` tests."""
    seen = []
    select = search.select_by_test

    def recording(cells, groups, units, checks_mix):
        seen.append(units.table.assign(name=units.design.labels.categories[units.table["label"]]))
        return select(cells, groups, units, checks_mix)

    monkeypatch.setattr(search, "select_by_test", recording)
    return seen


def find_groups(adata, modules, **options):
    network = module_edges(adata)
    return gk.groups(adata, groupby="kind", ppi=network, gene_sets=modules, components=8, quiet=True, **options)


@pytest.mark.parametrize(
    ("poor", "donor"),
    [
        ({"debris": (50, 10)}, "donor"),
        ({"debris": (50, 30)}, "donor"),
        ({"debris": (200, 40)}, "none"),
        ({"debris": (100, 20), "platelets": (100, 25)}, "none"),
    ],
)
def test_a_small_poor_label_does_not_cost_the_others_their_cells(modules, tested_units, poor, donor):
    adata = with_poor_labels(raised_cells(cells=1650), poor)
    result = find_groups(adata, modules, donor=donor)
    assert tested_units[0].groupby("name")["cells"].sum().to_dict() == dict(
        adata.obs["kind"].value_counts()[["a", "b"]]
    )
    assert result.groups["name"][0].startswith("module0")
    assert result.groups.iloc[0][["selected", "highest_in"]].tolist() == [True, "b"]
    if donor == "none":
        assert any("debris (20% passed)" in notice for notice in result.notices)


@pytest.mark.parametrize(
    ("poor", "options", "share"),
    [((200, 160), {}, 0.8), ((1000, 400), {}, 0.4), ((200, 40), {"group": "debris"}, 0.2)],
    ids=["mostly passing", "large", "asked for"],
)
def test_a_poor_label_that_is_tested_meets_equally_filtered_cells(modules, tested_units, poor, options, share):
    find_groups(with_poor_labels(planted_cells(cells=1600), {"debris": poor}), modules, donor="none", **options)
    cells = tested_units[0].set_index("name")["cells"]
    assert cells["debris"] == poor[1]
    assert cells.drop("debris").sum() == pytest.approx(share * (1600 - poor[0]), rel=0.06)


def test_compare_keeps_the_cells_of_good_labels_beside_a_poor_one(modules):
    adata = with_poor_labels(planted_cells(cells=1650), {"debris": (50, 10)})
    designs = gk.compare(adata, groupby="kind", annotations=modules, quiet=True).table("designs")
    assert designs["group"].tolist() == ["a", "b"]
    assert designs["cells"].min() > 1550


@pytest.fixture(scope="module")
def bulk(planted):
    return frame_of(planted).groupby(np.arange(600) // 10).sum().rename(index="sample{}".format) * 200


@pytest.mark.parametrize("method", ["vote", "model"])
def test_a_mistyped_batch_is_refused_on_bulk_data(bulk, modules, method):
    obs = pd.DataFrame({"kind": ["a", "b"] * 30, "plate": np.repeat(["p1", "p2"], 30)}, bulk.index)
    options = {"assay": "bulk", "batch": "plat", "method": method, "annotations": modules, "quiet": True}
    with pytest.raises(gk.InputError, match="Did you mean 'plate'"):
        gk.sweep(bulk, obs=obs, **options)
    with pytest.raises(gk.InputError, match="Did you mean 'plate'"):
        gk.compare(bulk, obs=obs, groupby="kind", **options)
    with pytest.raises(gk.InputError, match="no column 'plat'"):
        gk.compare(bulk, bulk=bulk, **options)


def test_bulk_samples_beside_cells_need_not_have_their_batches(planted, bulk, modules):
    options = {"batch": "donor", "annotations": modules, "quiet": True}
    swept = gk.sweep({"cells": planted, "tumours": bulk}, sizes="30", repeats=1, **options)
    assert any(notice.startswith("tumours: The samples have no column 'donor'") for notice in swept.notices)
    assert gk.compare(planted, bulk=bulk, **options).summary["auroc"][:2].min() > 0.9


@pytest.mark.parametrize(("method", "batches"), [("vote", 30), ("vote", 250), ("model", 250)])
def test_small_draws_keep_the_batches_of_all_cells(modules, method, batches):
    adata = planted_cells(donors=batches)
    options = {"batch": "donor", "method": method, "annotations": modules, "quiet": True}
    rows = gk.sweep(adata, sizes="6,20", repeats=1, **options).sweep.query("method == @method")
    assert rows["cells"].tolist() == [6, 20, 600]
    assert rows["auroc"].iloc[-1] == pytest.approx(gk.predict(adata, **options).metrics["auroc"][0], abs=1e-3)
    assert rows["auroc"].notna().all()


def test_draws_are_centred_within_their_batches(modules):
    """Each batch has its own level of each module, and nothing else ties a module's genes together."""
    adata = planted_cells(donors=30)
    rng = np.random.default_rng(0)
    levels = np.exp(rng.normal(0, 1, (30, 9)))[np.arange(600) % 30][:, adata.var["module"]]
    adata.X = sparse.csr_matrix(rng.poisson(levels).astype(np.float32))
    options = {"sizes": "40", "repeats": 2, "annotations": modules, "quiet": True}
    assert gk.sweep(adata, **options).sweep["auroc"][:2].min() > 0.9
    assert gk.sweep(adata, batch="donor", **options).sweep["auroc"][:2].max() < 0.65


def test_a_group_with_one_sample_of_each_batch_is_refused(bulk, modules):
    obs = pd.DataFrame({"kind": ["a", "b"] * 30, "pair": np.arange(60) // 2}, bulk.index)
    with pytest.raises(gk.InputError, match="In the group a, nearly every pair"):
        gk.compare(bulk, obs=obs, groupby="kind", batch="pair", assay="bulk", annotations=modules, quiet=True)


def test_labels_that_are_named_like_our_own_stay_apart_from_them(bulk, modules, tmp_path):
    labels = ["all", "bulk", "gene", "rest", "shuffled", "term_frequency"]
    names = ["all (label)", "bulk", "gene", "rest", "shuffled", "term_frequency (label)"]
    adata = planted_cells(cells=900, donors=2)
    adata.obs["kind"] = np.repeat(labels, 150)
    adata.obs["donor"] = adata.obs["donor"].replace({"d0": "all"})
    run = gk.compare(adata, groupby="kind", bulk=bulk, annotations=modules, quiet=True)
    result = gk.load(run.save(tmp_path / "run"))
    assert result.summary["group"].tolist() == [*names, "bulk reference", "all"]
    assert set(result.table("curves")["series"]) == {*names, "bulk reference", "term_frequency"}
    assert set(result.tests["versus"]) == {"all others", "bulk reference"}
    assert set(result.differences["versus"]) == {"all others"}
    assert set(result.differences["group"]) == set(result.cells["group"]) == set(names)
    assert result.cells.query("donor == 'all'")["cells"].sum() == 450
    assert len(gk.pl.recalled_genes(result, "module0").get_yticklabels()) == 7


def test_an_input_named_all_stays_apart_from_the_last_row(planted, bulk, modules):
    for other in (planted[300:], bulk):
        result = gk.compare({"all": planted[:300], "aml": other}, annotations=modules, quiet=True)
        assert result.summary["group"].tolist() == ["all (label)", "aml", "all"]


@pytest.mark.parametrize(
    ("sides", "names"),
    [({"group": ["x", "y"], "versus": "x+y"}, ["x or y", "x+y"]), ({"group": "x"}, ["x", "all others"])],
)
def test_pooled_sides_are_not_named_like_a_label(planted, modules, sides, names):
    adata = planted.copy()
    adata.obs["kind"] = np.repeat(["x", "y", "x+y", "rest"], 150)
    result = gk.compare(adata, groupby="kind", annotations=modules, quiet=True, **sides)
    assert result.summary["group"].tolist() == [*names, "all"]
