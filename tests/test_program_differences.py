"""The tests of program scores against labels and traits, with the planted modules standing in for programs."""

import anndata
import numpy as np
import pandas as pd
import pytest
from nulls import as_tpm
from scipy import sparse, stats
from synthetic import MODULES, planted_cells

import genekin as gk
from genekin.analyses.programs.differences import program_differences
from genekin.core.errors import InputError
from genekin.core.journal import keeping
from genekin.core.options import ProgramsOptions
from genekin.designs import comparable
from genekin.designs.expected_depth import CellDepths, expected_logs
from genekin.designs.score_test import joined_p
from genekin.expression.opening import open_cells
from genekin.expression.traits import trait_of
from genekin.report.methods.design import program_test_sentences

DONORS = 12
NAMES = [f"module{number}" for number in range(MODULES)]


@pytest.fixture(scope="module")
def tissue():
    """Two cell types, which differ in module 0, in donors that have an arm and an age. No label means anything."""
    adata = planted_cells(cells=2400, donors=DONORS)
    rng = np.random.default_rng(1)
    donor = np.arange(adata.n_obs) % DONORS
    adata.obs["cell_type"] = rng.choice(["T", "monocyte"], adata.n_obs)
    adata.obs["arm"] = np.where(donor < DONORS / 2, "case", "control")
    adata.obs["age"] = rng.normal(60, 12, DONORS).round(1)[donor]
    adata.obs["pseudotime"] = rng.random(adata.n_obs)
    return scaled(adata, 0, np.where(adata.obs["cell_type"] == "T", 0.3, 1))


def thinned(adata, rates):
    counts = np.random.default_rng(2).binomial(adata.X.toarray().astype(int), rates)
    return anndata.AnnData(sparse.csr_matrix(counts, dtype=np.float32), adata.obs.copy(), adata.var)


def scaled(adata, module, rate_of_cell):
    """Lower one module's counts, by a rate for each cell."""
    return thinned(adata, np.where(adata.var["module"] == module, np.asarray(rate_of_cell)[:, None], 1))


def labelled(adata, **columns):
    return anndata.AnnData(adata.X, adata.obs.assign(**columns), adata.var)


def scored(adata, **keywords):
    options = ProgramsOptions(no_qc=True, **{"assay": "umi"} | keywords)
    cells = open_cells(adata, options)
    module = adata.var["module"][cells.genes["input_name"]].to_numpy()
    weights = (module[:, None] == np.arange(MODULES)).astype(np.float32)
    weights /= (cells.matrix() @ weights).std(axis=0)
    return cells, cells.matrix() @ weights, lambda values: values @ weights, options


def differences(adata, **keywords):
    return program_differences(*scored(adata, **keywords))


def discoveries(result):
    return result.table.loc[result.table["q"] <= 0.05, "program"].tolist()


def least_squares(y, x, *others):
    """The coefficient of x, and its two-sided p."""
    design = np.column_stack([x, np.ones(len(x)), *others]).astype(float)
    coefficients = np.linalg.lstsq(design, y, rcond=None)[0]
    freedom = len(y) - design.shape[1]
    variances = ((y - design @ coefficients) ** 2).sum(axis=0) / freedom * np.linalg.inv(design.T @ design)[0, 0]
    return coefficients[0], 2 * stats.t.sf(np.abs(coefficients[0]) / np.sqrt(variances), freedom)


@pytest.fixture(scope="module")
def cohort():
    adata = planted_cells(cells=60)
    rng = np.random.default_rng(3)
    adata.obs = adata.obs[["kind"]].assign(age=rng.normal(60, 12, 60), centre=rng.choice(list("xyz"), 60))
    return adata


def test_bulk_samples_give_ordinary_least_squares(cohort):
    centres = pd.get_dummies(cohort.obs["centre"], drop_first=True)
    age = cohort.obs["age"]
    is_a = cohort.obs["kind"] == "a"
    cases = [
        ({"groupby": "kind", "covariate": ["age", "centre"]}, "effect", (is_a, age, centres)),
        ({"groupby": "kind", "batch": "centre"}, "effect", (is_a, centres)),
        ({"groupby": "age", "covariate": "kind"}, "slope", (age, is_a)),
    ]
    for options, column, regressors in cases:
        arguments = scored(cohort, assay="bulk", **options)
        table = program_differences(*arguments).table.sort_values("program")
        effects, p = least_squares(arguments[1].astype(float), *regressors)
        np.testing.assert_allclose(table[column], effects, rtol=1e-6)
        np.testing.assert_allclose(table["p"], p, rtol=1e-6)


def test_strata_of_bulk_samples_are_fixed_effects(cohort):
    arguments = scored(cohort, assay="bulk", groupby="kind", within="centre")
    table = program_differences(*arguments).table.sort_values("program")
    centres = pd.get_dummies(cohort.obs["centre"], drop_first=True)
    effects, p = least_squares(arguments[1].astype(float), cohort.obs["kind"] == "a", centres)
    np.testing.assert_allclose(table["effect"], effects, rtol=1e-6)
    np.testing.assert_allclose(2 * stats.t.sf(np.abs(table["effect"] / table["standard_error"]), 56), p, rtol=1e-6)


def test_paired_samples_give_the_paired_t_test(cohort):
    adata = labelled(cohort, donor=np.arange(60) // 2, kind=["a", "b"] * 30)
    arguments = scored(adata, assay="bulk", groupby="kind")
    result = program_differences(*arguments)
    scores = arguments[1].astype(float)
    assert result.kind == "paired"
    np.testing.assert_allclose(result.table.sort_values("program")["p"], stats.ttest_rel(scores[::2], scores[1::2])[1])


def test_a_few_pairs_do_not_cost_a_cohort_its_other_samples(cohort):
    donors = np.concatenate([np.arange(8) // 2, np.arange(8, 60)])
    result = differences(labelled(cohort, donor=donors, kind=["a", "b"] * 30), assay="bulk", groupby="kind")
    assert (result.kind, result.table["donors"][0]) == ("unpaired", 56)


@pytest.mark.parametrize(
    ("groupby", "options", "kind"),
    [
        ("kind", {}, "paired"),
        ("arm", {}, "unpaired"),
        ("kind", {"donor": "none"}, "cells"),
        ("age", {}, "unpaired"),
        ("pseudotime", {}, "paired"),
        ("pseudotime", {"donor": "none"}, "cells"),
    ],
)
def test_a_planted_change_leads_and_a_shuffled_column_gives_none(tissue, groupby, options, kind):
    column = tissue.obs[groupby]
    rising = column.rank(pct=True, method="dense") if column.dtype == float else column == column.min()
    result = differences(scaled(tissue, 3, 0.5 + 0.5 * rising), groupby=groupby, **options)
    first = result.table.iloc[0]
    assert (result.kind, result.within, first["program"]) == (kind, "cell_type", 3)
    assert first["q"] <= 0.05 and first["effect"] > 0
    assert "module3" in result.sentences(NAMES)[1]

    cells, scores, score, settings = scored(tissue, groupby=groupby, **options)
    rng = np.random.default_rng(4)
    false_runs = 0
    for _ in range(10):
        if kind == "unpaired":
            cells.obs[groupby] = np.resize(rng.permutation(column[:DONORS]), len(cells))
        else:
            cells.obs[groupby] = rng.permutation(column)
        false_runs += bool(discoveries(program_differences(cells, scores, score, settings)))
    assert false_runs <= 1


def test_a_change_in_one_cell_type_is_placed_there(tissue):
    is_lowered = (tissue.obs["kind"] == "b") & (tissue.obs["cell_type"] == "monocyte")
    result = differences(scaled(tissue, 2, np.where(is_lowered, 0.5, 1)), groupby="kind")
    assert result.table.loc[0, ["program", "highest_in", "changed_in"]].tolist() == [2, "a", "monocyte"]
    means = result.units.query("program == 2").groupby(["cell_type", "group"])["score"].mean()
    assert means["monocyte", "a"] - means["monocyte", "b"] == pytest.approx(result.table["strongest_effect"][0], 0.05)


def test_a_mix_of_cell_types_is_no_change(tissue):
    odds = np.where(tissue.obs["cell_type"] == "T", 0.75, 0.25)
    adata = labelled(tissue, kind=np.where(np.random.default_rng(5).random(len(odds)) < odds, "a", "b"))
    assert discoveries(differences(adata, groupby="kind")) == []
    assert discoveries(differences(adata, groupby="kind", within="none"))[0] == 0


@pytest.mark.parametrize("groupby", ["kind", "arm", "age", "pseudotime"])
@pytest.mark.parametrize("unit", ["counts", "log", "tpm"])
def test_depth_is_no_change(tissue, groupby, unit):
    ranks = tissue.obs[groupby].rank(method="dense")
    adata = thinned(tissue, np.where(ranks > ranks.mean(), 0.5, 1)[:, None])
    if unit == "log":
        adata.X = sparse.csr_matrix(np.log1p(adata.X.toarray() / adata.X.sum(axis=1).A * 1e4))
    elif unit == "tpm":
        adata = as_tpm(adata, np.random.default_rng(12))
    arguments = scored(adata, groupby=groupby, unit=unit)
    assert stats.pearsonr(ranks, arguments[1].sum(axis=1)).pvalue < 1e-20
    assert discoveries(program_differences(*arguments)) == []


@pytest.mark.parametrize("rate", [0.05, 0.3, 0.9, 1])
def test_expected_values_are_the_means_of_many_thinnings(rate):
    counts = np.array([1, 2, 5, 16, 17, 40, 300, *[2] * 1000])
    total = counts.sum()
    kept = np.random.default_rng(6).binomial(counts[:7], rate, (50_000, 7))
    totals = kept.sum(axis=1) + np.random.default_rng(7).binomial(2000, rate, 50_000)
    means = np.log1p(kept / totals[:, None] * 1e5).mean(axis=0)
    depths = CellDepths(np.array([total]), np.array([1e5 / total]))
    expected = expected_logs(sparse.csr_array(counts[None].astype(np.float32)), depths, np.array([rate], float))
    np.testing.assert_allclose(expected[:7], means, rtol=0.01, atol=0.02)


@pytest.mark.parametrize("most_cells", [10_000, 1000])
@pytest.mark.parametrize("groupby", ["kind", "pseudotime"])
def test_neither_order_nor_seed_matters(tissue, monkeypatch, most_cells, groupby):
    monkeypatch.setattr(comparable, "_MOST_CELLS", most_cells)
    adata = tissue if groupby == "kind" else tissue[tissue.obs["donor"] < "d2"].copy()
    shuffled = adata[np.random.default_rng(8).permutation(adata.n_obs)].copy()
    first = differences(adata, groupby=groupby).table
    pd.testing.assert_frame_equal(first, differences(shuffled, groupby=groupby, seed=9).table, atol=1e-4)
    assert first["cells"][0] <= most_cells


def test_a_covariate_explains_a_change_away(tissue):
    rng = np.random.default_rng(9)
    of_donor = np.resize(rng.normal(0, 0.4, DONORS), tissue.n_obs) + (tissue.obs["arm"] == "case") * 1.5
    of_cell = rng.normal(0, 1, tissue.n_obs) + (tissue.obs["kind"] == "a")
    for groupby, cause in [("arm", of_donor), ("kind", of_cell)]:
        adata = scaled(labelled(tissue, cause=cause), 1, np.clip(0.6 + 0.15 * (cause - cause.mean()), 0, 1))
        assert 1 in discoveries(differences(adata, groupby=groupby))
        assert 1 not in discoveries(differences(adata, groupby=groupby, covariate="cause"))


@pytest.mark.parametrize(("groupby", "options"), [("arm", {}), ("kind", {}), ("kind", {"donor": "none"}), ("age", {})])
def test_a_confounded_covariate_is_refused(tissue, groupby, options):
    adata = labelled(tissue, twin=tissue.obs[groupby])
    with pytest.raises(InputError, match=f"twin.* is confounded with {groupby}"):
        differences(adata, groupby=groupby, covariate="twin", **options)


def test_a_confounded_batch_is_reported(tissue):
    with keeping(quiet=True) as journal:
        result = differences(labelled(tissue, lane=tissue.obs["arm"]), groupby="arm", batch="lane")
    assert any("lane is confounded with arm" in text for text in journal.notices)
    pd.testing.assert_frame_equal(result.table, differences(tissue, groupby="arm").table)


@pytest.mark.parametrize("options", [{"groupby": "age"}, {"groupby": "arm", "covariate": "age"}])
def test_a_missing_value_drops_its_donor(tissue, options):
    adata = labelled(tissue, age=tissue.obs["age"].astype(str).mask(tissue.obs["donor"] == "d3", "[Not Available]"))
    with keeping(quiet=True) as journal:
        result = differences(adata, **options)
    assert result.table["donors"][0] == DONORS - 1
    assert "Donors that have no age take no part in tests: d3." in journal.notices


def test_several_labels_stand_against_the_rest_unless_sides_are_given(tissue):
    state = np.random.default_rng(10).choice(list("pqr"), tissue.n_obs)
    adata = scaled(labelled(tissue, state=state), 4, np.where(state == "q", 0.4, 1))
    table = differences(adata, groupby="state").table
    assert len(table) == 3 * MODULES
    assert table.loc[0, ["program", "group", "versus", "highest_in"]].tolist() == [4, "q", "rest", "rest"]
    assert discoveries(differences(adata, groupby="state", group="p", versus="r")) == []


def test_one_donor_in_an_arm_is_descriptive(tissue):
    result = differences(labelled(tissue, arm=np.where(tissue.obs["donor"] == "d0", "a", "b")), groupby="arm")
    assert result.kind == "descriptive"
    assert result.table["q"].isna().all() and result.table["effect"].notna().all()
    assert "descriptive" in result.sentences(NAMES)[0]


def test_too_few_cells_give_empty_tables(tissue):
    result = differences(tissue[:200].copy(), groupby="kind")
    assert result.table.empty and result.units.empty
    assert "Nothing could be tested" in result.sentences(NAMES)[0]


@pytest.mark.parametrize(
    ("name", "groupby", "within"),
    [
        ("cell_type", "kind", "cell_type"),
        ("predicted.celltype.l2", "kind", "predicted.celltype.l2"),
        ("leiden_0.5", "kind", "leiden_0.5"),
        ("seurat_clusters", "age", "seurat_clusters"),
        ("Annotation", "arm", "Annotation"),
        ("colour", "kind", None),
        ("cell_type", "cell_type", None),
        ("cell_type", "lineage", None),
    ],
)
def test_the_column_of_cell_types_is_found(tissue, name, groupby, within):
    adata = labelled(tissue, lineage=tissue.obs["cell_type"].map({"T": "lymphoid", "monocyte": "myeloid"}))
    adata.obs = adata.obs.rename(columns={"cell_type": name})
    with keeping(quiet=True) as journal:
        assert differences(adata, groupby=groupby).within == within
    assert journal.resolved["within"] == (within or "none")


AGES = [34, 51, 47, 66, 72, 58, 29]


@pytest.mark.parametrize(
    ("name", "values", "is_trait"),
    [
        ("x", AGES, True),
        ("x", [*map(str, AGES), "NA", "unknown", ""], True),
        ("x", pd.Categorical(map(str, AGES)), True),
        ("x", pd.array([*AGES, None], dtype="Int64"), True),
        ("x", [0, 0.1, 10], True),
        ("day", [0, 1, 2, 3], True),
        ("x", [0, 1, 2, 3], False),
        ("x", [0.0, 1.0, np.nan], False),
        ("x", [True, False], False),
        ("x", pd.Categorical([0, 6, 24]), False),
        ("x", pd.Categorical(AGES), False),
        ("x", pd.Categorical(range(30)), False),
        ("x", pd.Categorical(range(20, 80)), True),
        ("x", [*map(str, range(1, 9)), "X"], False),
        ("leiden", AGES, False),
        ("batch", AGES, False),
    ],
)
def test_numbers_are_a_trait_or_labels(name, values, is_trait):
    assert (trait_of(pd.DataFrame({name: values}), name, "--groupby") is not None) == is_trait


def test_a_word_among_numbers_is_named():
    with pytest.raises(InputError, match="'90\\+'"):
        trait_of(pd.DataFrame({"age": [*map(str, AGES), "90+"]}), "age", "--groupby")


@pytest.mark.parametrize("analysis", [gk.groups, gk.compare])
@pytest.mark.parametrize("groupby", ["age", "pseudotime"])
def test_the_other_comparisons_refuse_a_trait(tissue, analysis, groupby):
    with pytest.raises(InputError, match="`programs` regresses on a trait"):
        analysis(tissue, groupby=groupby, within="none", quiet=True)


def test_joined_p_is_uniform_and_ignores_tests_that_were_not_made():
    p = np.random.default_rng(11).random((6, 20_000))
    p[4] = np.nan
    assert stats.kstest(joined_p(p[0], p[1:]), "uniform").pvalue > 0.01
    np.testing.assert_allclose(joined_p(p[0], p[4:5]), p[0])


def test_a_saved_run_words_its_tests(tissue, tmp_path):
    gk.programs(tissue, groupby="age", covariate="arm", no_qc=True, quiet=True).save(tmp_path / "run")
    text = " ".join(program_test_sentences(gk.load(tmp_path / "run")))
    assert (
        "We regressed the scores on age within each cell_type, in 2,400 cells, across 12 donors (column donor), "
        "adjusting for arm." in text
    )
    assert "expectation under binomial thinning" in text and "Simes" in text


def test_no_side_is_called_higher_where_cell_types_change_in_opposite_ways(tissue):
    is_case = tissue.obs["arm"] == "case"
    opposed = scaled(tissue, 1, np.where(is_case == (tissue.obs["cell_type"] == "T"), 0.3, 1))
    result = differences(scaled(opposed, 2, np.where(is_case, 0.3, 1)), groupby="arm")
    assert {1, 2} <= set(discoveries(result))
    assert result.table.set_index("program")["highest_in"][[1, 2]].tolist() == ["mixed", "control"]
