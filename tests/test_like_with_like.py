"""`compare` tells a change of co-expression from a change in the mix of cells, and says which it compared."""

import re

import anndata
import numpy as np
import pandas as pd
import pytest
from null_differences import differences_in, discoveries
from nulls import skewed_mix
from planted_rewiring import planted_marrow, recovered
from scipy import sparse, stats
from synthetic import frame_of, planted_cells, rewired_cells

import genekin as gk
from genekin.core.options import KnowledgeOptions
from genekin.knowledge.gold import gold_standard

ON_AND_OFF = 399


def two_types(cells=3000, seed=0):
    """In type a, three genes follow another module than in type b, two modules are high, and one gene is on."""
    adata = rewired_cells(cells=cells)
    adata.obs = adata.obs.rename(columns={"kind": "cell_type"})
    counts = adata.X.toarray()
    in_b = (adata.obs["cell_type"] == "b").to_numpy()
    rng = np.random.default_rng(seed)
    counts[:, 180:240] = rng.poisson(np.where(in_b[:, None] == (np.arange(60) < 30), 4, 0.1))
    counts[:, ON_AND_OFF] = rng.poisson(np.where(in_b, 0, 0.25))
    adata.X = sparse.csr_matrix(counts)
    return adata


def compare(data, modules, groupby="kind", **options):
    return gk.compare(data, groupby=groupby, annotations=modules, quiet=True, **options)


def rewired_genes(result):
    return set(result.genes.query("status == 'rewired'")["gene"])


@pytest.fixture(scope="module")
def types():
    return two_types()


@pytest.fixture(scope="module")
def mixed(types):
    return skewed_mix(types, np.random.default_rng(0), ["a"])


@pytest.mark.parametrize("keeps_types", [True, False], ids=["given", "withheld"])
def test_a_skewed_mix_gives_no_discovery(types, modules, keeps_types):
    gold = gold_standard(KnowledgeOptions(annotations=modules), "human")
    made = (skewed_mix(types, np.random.default_rng(seed), ["a"], keeps_types=keeps_types) for seed in range(20))
    assert np.count_nonzero(discoveries(made, gold)) <= 2


def test_unmatched_the_same_mix_passes_for_rewiring_and_the_verdict_warns(mixed, modules):
    result = compare(mixed, modules, within="none")
    assert set(mixed.var_names[:3]) <= rewired_genes(result)
    assert "may be one of their mix" in result.verdict


def test_a_gene_that_falls_as_a_program_rises_is_said_to_oppose_it(modules):
    adata = planted_cells(3000)
    counts = adata.X.toarray()
    activity = stats.zscore(np.log1p(counts[:, :30].sum(axis=1) / counts.sum(axis=1) * 400))
    in_a = (adata.obs["kind"] == "a").to_numpy()
    noise = np.random.default_rng(0).normal(size=len(counts))
    counts[:, 398] = np.random.default_rng(1).poisson(3 * np.exp(0.6 * np.where(in_a, -activity, noise)))
    adata.X = sparse.csr_matrix(counts)
    verdict = compare(adata, modules).verdict
    assert re.search(f"{adata.var_names[398]} opposes P[^.]* more in a than in b", verdict)


def test_the_mix_is_a_finding_of_its_own(mixed, modules):
    result = compare(mixed, modules)
    assert result.option("within") == "cell_type"
    assert "within cell_type (3,000 cells of 8 donors, paired" in result.verdict
    assert set(result.genes["status"]) == {"no clear change"}
    shares = (mixed.obs["cell_type"] == "a").groupby([mixed.obs["donor"], mixed.obs["kind"]]).mean().unstack()
    row = result.composition.set_index("cell_type").loc["a"]
    assert row[["share_group", "share_versus"]].tolist() == pytest.approx(shares.mean().tolist())
    angles = np.arcsin(np.sqrt(shares))
    assert stats.ttest_rel(angles["a"], angles["b"]).pvalue / 5 < row["p"] < 1e-5
    assert "The mix of cell_type differs" in result.verdict


def test_shuffled_labels_show_no_change_of_mix(types, modules):
    found = []
    for seed in range(4):
        shuffled = skewed_mix(types[:800], np.random.default_rng(seed), ["a"], share=0.5, keeps_types=seed % 2)
        found.append((compare(shuffled, modules).composition["q"] <= 0.05).any())
    assert sum(found) <= 1


def test_the_mix_of_one_donor_gets_fishers_exact_test(types, modules):
    """On the arcsine scale, a type that a small label lacks by chance would have p < 0.0001."""
    adata = types[:1000].copy()
    adata.obs["cell_type"] = np.where(np.arange(1000) >= 950, "rare", adata.obs["cell_type"])
    adata.obs["kind"] = np.where(np.arange(1000) < 100, "small", "large")
    table = compare(adata, modules, donor="none").composition.set_index("cell_type")
    for name in ("a", "b", "rare"):
        counts = pd.crosstab(adata.obs["kind"], adata.obs["cell_type"] == name)
        assert table.at[name, "p"] == pytest.approx(stats.fisher_exact(counts).pvalue, rel=1e-4)
    assert table.at["rare", "p"] > 0.001


def test_without_types_the_mix_is_of_named_states(mixed, modules):
    result = compare(anndata.AnnData(mixed.X, mixed.obs[["donor", "kind"]], mixed.var), modules)
    assert "states that were found without the labels" in result.verdict
    assert result.composition["cell_type"].str.match(r"state \d+: ").all()
    assert (result.composition["q"] <= 0.05).mean() > 0.8


@pytest.mark.parametrize(
    ("groupby", "columns", "words"),
    [
        ("cell_type", ["cell_type"], "Cell types are being compared"),
        ("side", ["cell_type", "side"], "Cell types are being compared"),
        ("side", ["side"], "cannot tell whether"),
    ],
)
def test_labels_without_like_cells_are_taken_within_their_own(types, modules, groupby, columns, words):
    obs = types.obs.assign(side=types.obs["cell_type"])[["donor", *columns]]
    result = compare(anndata.AnnData(types.X, obs, types.var), modules, groupby)
    assert words in result.verdict
    assert set(types.var_names[:3]) <= rewired_genes(result)
    assert result.genes.set_index("gene")["status"][types.var_names[ON_AND_OFF]] == "on/off"


@pytest.mark.parametrize("columns", [["cell_type"], []], ids=["given", "withheld"])
def test_neither_the_seed_nor_the_order_or_names_of_cells_matter(mixed, modules, columns):
    adata = anndata.AnnData(mixed.X, mixed.obs[["donor", "kind", *columns]], mixed.var)
    shuffled = adata[np.random.default_rng(0).permutation(adata.n_obs)].copy()
    shuffled.obs_names = [f"renamed {number}" for number in range(adata.n_obs)]
    results = [compare(adata, modules), compare(shuffled, modules, seed=5)]
    for name, keys in {"differences": ["gene", "program"], "composition": ["cell_type"]}.items():
        first, second = (result.table(name).set_index(keys).sort_index() for result in results)
        pd.testing.assert_frame_equal(first, second, atol=2e-3)


def test_every_gene_meets_every_program_and_named_genes_get_an_answer(modules, tmp_path):
    adata = rewired_cells()
    counts = adata.X.toarray()
    counts[10:, 300] = 0
    adata.X = sparse.csr_matrix(counts)
    names = [*adata.var_names[[0, 350, 300]], "NOSUCHGENE1"]
    result = gk.load(compare(adata, modules, genes=names).save(tmp_path / "run"))
    assert len(result.differences) == 399 * len(result.programs)
    assert result.hits["status"].tolist() == ["rewired", "no clear change", "not tested", "unknown name"]
    own = result.differences[result.differences["gene"].isin(names)]
    assert result.hits["q_named"][0] == pytest.approx(stats.false_discovery_control(own["p"]).min(), rel=1e-3)
    assert f"rewired: {names[0]}" in result.verdict
    first = result.differences.iloc[0]
    assert first["term"] == first["name"] in ("module0", "module1")
    assert first["known"] == (first["term"] == "module0")
    assert result.explain(names[0], first["program"]).terms["program"].tolist() == [first["program"]]
    assert "No gene is known by this name" in str(result.explain("NOSUCHGENE1"))


@pytest.mark.parametrize("base", [2, np.e, 10])
def test_on_and_off_in_bulk_goes_by_linear_levels_whatever_the_base_of_the_logs(planted, modules, base):
    """Both genes are detected in one sample of label b. In it, the second makes up for all the others."""
    is_a = np.arange(80) < 40
    counts = np.random.default_rng(0).gamma(5, 200, (80, planted.n_vars))
    counts[~is_a, :2] = 0
    counts[-1, :2] = [1000, 40_000]
    tpm = pd.DataFrame(1e6 * counts / counts.sum(axis=1, keepdims=True), columns=planted.var_names).rename(index=str)
    obs = pd.DataFrame({"kind": np.where(is_a, "a", "b")}, tpm.index)
    result = compare(np.log1p(tpm) / np.log(base), modules, obs=obs, assay="bulk", unit="log")
    assert result.genes.query("status == 'on/off'")["gene"].tolist() == [planted.var_names[0]]


def test_stray_reads_in_bulk_are_neither_tested_nor_on(planted, modules):
    is_a = np.arange(80) < 40
    tpm = np.random.default_rng(0).gamma(5, 200, (80, planted.n_vars))
    tpm[:, :2] /= 20_000
    tpm[~is_a, 1] = 0
    frame = pd.DataFrame(tpm, columns=planted.var_names).rename(index=str)
    frame.iloc[:, 2:32] *= np.random.default_rng(1).lognormal(size=(80, 1))
    obs = pd.DataFrame({"kind": np.where(is_a, "a", "b")}, frame.index)
    status = compare(frame, modules, obs=obs, assay="bulk", unit="tpm").genes.set_index("gene")["status"]
    assert status[planted.var_names[:3]].tolist() == ["not tested", "not tested", "no clear change"]


def test_bulk_samples_are_compared_and_shuffled_labels_give_nothing(modules):
    cells = rewired_cells(cells=500)
    bulk = pd.DataFrame(np.random.default_rng(0).poisson(50 * frame_of(cells) + 20), cells.obs_names, cells.var_names)
    obs = cells.obs[["kind"]]
    assert set(cells.var_names[:3]) <= rewired_genes(compare(bulk, modules, obs=obs, assay="bulk"))
    for seed in range(3):
        shuffled = obs.assign(kind=np.random.default_rng(seed).permutation(obs["kind"]))
        assert not rewired_genes(compare(bulk, modules, obs=shuffled, assay="bulk"))


def test_cells_without_programs_are_said_to_have_none(modules):
    adata = planted_cells()
    adata.X = sparse.csr_matrix(np.random.default_rng(0).poisson(1, adata.shape).astype(np.float32))
    result = compare(adata, modules)
    assert result.differences.empty
    assert "no program recurs" in result.verdict


def test_many_small_labels_turn_no_gene_off_by_chance(modules):
    adata = planted_cells(cells=640)
    adata.X = sparse.csr_matrix(
        np.random.default_rng(0).binomial(adata.X.toarray().astype(int), 0.2).astype(np.float32)
    )
    adata.obs["kind"] = [f"label {number % 40}" for number in range(640)]
    assert "on/off" not in set(compare(adata, modules, donor="none").genes["status"])


def test_a_treatment_rewires_interferon_genes(study):
    result = gk.compare(study("kang_8donors"), groupby="condition", quiet=True)
    assert len(rewired_genes(result)) >= 50
    assert {"ISG15", "IFI6", "MX1"} <= rewired_genes(result)
    assert (result.genes["status"] == "not tested").mean() < 0.02


def test_genes_made_to_follow_the_cell_cycle_are_found_under_a_skewed_mix(study):
    adata, genes = planted_marrow(anndata.read_h5ad(study("aml_vangalen")), strength=0.5, seed=0)
    found, others = recovered(adata, genes)
    assert found >= 18
    assert others <= 3


def test_tumours_are_compared_with_normal_tissue(study):
    result = gk.compare(study("tcga_three_cohorts"), groupby="status", within="cohort", max_genes=6000, quiet=True)
    assert "within cohort" in result.verdict
    assert result.differences["p"].notna().all()
    assert set(result.composition["cell_type"]) == set(anndata.read_h5ad(study("tcga_three_cohorts")).obs["cohort"])


def test_small_random_labels_rewire_no_gene_that_is_silent_where_a_rare_program_runs(study):
    """Markers of T cells are zero in all the erythroid or plasma cells of such a label, which is no lack of noise."""
    adata = anndata.read_h5ad(study("aml_vangalen"))
    gold = gold_standard(KnowledgeOptions(), "human")
    places = np.random.default_rng(0).permutation(adata.n_obs)
    like = None
    for donor, label_count, tested_labels in (("patient", 20, [2, 6]), ("none", 100, [13, 22])):
        numbers = places % label_count
        adata.obs["kind"] = [f"label {number}" if number in tested_labels else "others" for number in numbers]
        pairs, like = differences_in(adata, gold, like, donor=donor)
        assert {"GNLY", "SPTA1"} & set(pairs["gene"])
        assert pairs["p"].min() > 1e-7
