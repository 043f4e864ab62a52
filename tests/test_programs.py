"""Finding, keeping and scoring gene programs."""

from dataclasses import replace

import anndata
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from program_recurrence import halves_of, recurring
from scipy import sparse, stats
from synthetic import MODULE_GENES, MODULES, cells_of, frame_of, log_values, planted_cells, raised_cells, real_symbols

import genekin as gk
from genekin.gene_programs import finder
from genekin.gene_programs.ambient import is_ambient
from genekin.gene_programs.factors import Factors
from genekin.gene_programs.nuisance import Nuisance
from genekin.gene_programs.positions import is_one_locus
from genekin.gene_programs.quarters import Quarters, clip
from genekin.knowledge.names import gene_names


def programs_of(data, modules=None, **options):
    """Small gene sets spare each run the loading of GO."""
    sets = modules or {"some genes": real_symbols(400)[:20].tolist()}
    return gk.programs(data, gene_sets=sets, quiet=True, **options)


def members_of(result):
    members = result.genes[result.genes["member"]]
    return {program: set(rows["gene"]) for program, rows in members.groupby("program")}


def program_with(result, genes):
    """The row of the program that has most of these genes, or None if none has half of them."""
    shared = {program: len(own & set(genes)) for program, own in members_of(result).items()}
    if not shared or max(shared.values()) < len(genes) / 2:
        return None
    return result.programs.set_index("program").loc[max(shared, key=shared.get)]


def counts_from(rates, rng, genes=None, **obs):
    var = pd.DataFrame(index=real_symbols(rates.shape[1]) if genes is None else genes)
    labels = pd.DataFrame(obs, index=[f"cell_{cell}" for cell in range(len(rates))])
    return anndata.AnnData(sparse.csr_matrix(rng.poisson(rates).astype(np.float32)), labels, var)


def flat_rates(rng, cells, genes):
    return np.tile(np.exp(rng.normal(-0.3, 0.6, genes)), (cells, 1))


@pytest.fixture(scope="module")
def found(planted, modules):
    return programs_of(planted, modules)


def test_planted_modules_are_found_whole_and_nothing_else(found, planted):
    expected = [set(planted.var_names[planted.var["module"] == number]) for number in range(MODULES)]
    assert len(found.programs) == MODULES
    for genes in members_of(found).values():
        assert max(len(genes & module) / len(genes | module) for module in expected) > 0.8
    assert sorted(found.programs["name"]) == [f"module{number}" for number in range(MODULES)]
    assert (found.programs["donors"] == 6).all()
    assert not found.programs["technical"].any()
    assert found.genes.groupby("program").size().min() >= 30


def test_correlations_are_those_of_least_squares_residuals(planted):
    cells = cells_of(planted)
    donors = pd.factorize(cells.obs["donor"])[0]
    cells = replace(cells, batches=donors)
    quarters = Quarters.of(cells, Nuisance.of(cells))
    values = clip(cells.matrix(), cells).toarray().astype(float)
    log_depth = np.log(np.asarray(planted.X.sum(axis=1)).ravel())
    in_half = np.isin(quarters.quarter_of_cell, (0, 2))
    residuals = []
    for donor in range(6):
        own = in_half & (donors == donor)
        powers = np.vander(log_depth[own] - log_depth.mean(), 4)
        residuals.append(values[own] - powers @ np.linalg.lstsq(powers, values[own])[0])
    expected = np.corrcoef(np.vstack(residuals).T) - np.eye(len(cells.genes))
    correlation = quarters.correlation((0, 2))
    assert_allclose(correlation.off_diagonal, expected, atol=2e-4)
    assert correlation.freedom == in_half.sum() - 6 * 4


def test_the_rotation_recovers_sparse_sources_from_their_blends():
    rng = np.random.default_rng(0)
    sources = np.kron(np.eye(5), np.ones((20, 1))) + rng.normal(0, 0.05, (100, 5))
    vectors = np.linalg.qr(sources @ rng.normal(size=(5, 5))).Q
    rotated = Factors(np.ones(5), vectors).rotated()
    assert np.corrcoef(rotated.T, sources.T)[:5, 5:].max(axis=0).min() > 0.98


@pytest.mark.parametrize("seed", range(3))
def test_depth_and_each_donors_gene_means_give_no_program(seed):
    rng = np.random.default_rng(seed)
    donors = np.arange(1500) % 5
    means = np.exp(rng.normal(-0.5, 1.2, 800) + rng.normal(0, 0.7, (5, 800)))
    adata = counts_from(means[donors] * np.exp(rng.normal(0, 0.8, (1500, 1))), rng, donor=donors)
    result = programs_of(adata, groupby="donor", group="0", donor="donor")
    assert result.programs.empty
    assert result.verdict.startswith("No program recurs")


def test_a_run_without_programs_is_saved_loaded_and_annotates(tmp_path):
    rng = np.random.default_rng(0)
    adata = counts_from(flat_rates(rng, 200, 400), rng, kind=np.arange(200) % 2 == 0)
    loaded = gk.load(programs_of(adata, groupby="kind").save(tmp_path / "run"))
    assert {"program", "name", "genes", "top_genes", "stability", "technical", "highest_in"} <= set(loaded.programs)
    assert loaded.differences.empty
    assert loaded.scores.shape == (200, 0)
    loaded.annotate(adata)
    assert (adata.var["genekin_program"] == "").all()


def test_neither_the_seed_nor_the_order_or_names_of_cells_matter(found, planted, modules):
    rng = np.random.default_rng(0)
    order = rng.permutation(planted.n_obs)
    shuffled = planted[order, rng.permutation(planted.n_vars)].copy()
    shuffled.obs_names = [f"renamed_{cell}" for cell in range(planted.n_obs)]
    again = programs_of(shuffled, modules, seed=7)
    for name in ("programs", "genes", "activity"):
        pd.testing.assert_frame_equal(again.table(name), found.table(name), atol=1e-4)
    assert_allclose(again.scores, found.scores.iloc[order], atol=1e-3)


def test_a_gene_may_be_in_two_programs():
    rng = np.random.default_rng(0)
    factors = rng.normal(0, 0.7, (800, 2))
    rates = np.full((800, 400), 2.0)
    rates[:, :30] *= np.exp(factors[:, [0]])
    rates[:, 25:55] *= np.exp(factors[:, [1]])
    adata = counts_from(rates, rng)
    first, second = members_of(programs_of(adata)).values()
    assert first & second == set(adata.var_names[25:30])


def test_each_of_three_cell_types_has_a_program_though_they_span_two_factors():
    rng = np.random.default_rng(0)
    types = np.arange(900) % 3
    rates = flat_rates(rng, 900, 600)
    rates[:, :90] *= np.where(types[:, None] == np.arange(90) // 30, 4, 0.3)
    adata = counts_from(rates, rng, cell_type=[f"type {each}" for each in types])
    result = programs_of(adata)
    highest = [program_with(result, adata.var_names[30 * each : 30 * each + 30])["highest_in"] for each in range(3)]
    assert highest == ["type 0", "type 1", "type 2"]
    assert len(result.programs) == 3


def test_a_cell_type_of_one_cell_in_two_hundred_keeps_its_program():
    rng = np.random.default_rng(0)
    rates = flat_rates(rng, 3000, 500)
    rates[:, :25] = 0.002
    rates[:15, :25] = 3
    adata = counts_from(rates, rng)
    assert program_with(programs_of(adata), adata.var_names[:25]) is not None


def test_donors_are_centred_for_finding_but_not_for_scoring():
    adata = planted_cells(1200)
    counts = adata.X.toarray()
    counts[(adata.obs["donor"] == "d0").to_numpy(), :MODULE_GENES] *= 4
    counts[(adata.obs["donor"] == "d1").to_numpy(), 300:340] *= 6
    adata.X = sparse.csr_matrix(counts)
    result = programs_of(adata)
    assert program_with(result, adata.var_names[300:340]) is None
    by_donor = result.scores[program_with(result, adata.var_names[:MODULE_GENES]).name].groupby(adata.obs["donor"])
    plain = stats.zscore(stats.zscore(log_values(adata)[adata.var_names[:MODULE_GENES]].to_numpy()).mean(axis=1))
    assert_allclose(by_donor.mean(), pd.Series(plain, adata.obs_names).groupby(adata.obs["donor"]).mean(), atol=0.03)
    assert by_donor.mean().idxmax() == "d0"


def test_technical_programs_are_flagged():
    rng = np.random.default_rng(0)
    planted = {
        "mitochondrial": [
            "MT-CO1",
            "MT-CO2",
            "MT-CO3",
            "MT-ND1",
            "MT-ND2",
            "MT-ND4",
            "MT-ATP6",
            "MT-CYB",
            "MT-ND3",
            "MT-ND5",
        ],
        "ambient RNA": ["HBB", "HBA1", "HBA2", "HBD", "HBG1", "HBG2", "HBM"],
        "dissociation stress": ["FOS", "JUN", "JUNB", "EGR1", "FOSB", "ATF3", "DUSP1", "IER2", "ZFP36", "HSPA1A"],
    }
    others = real_symbols(400).difference(np.concatenate(list(planted.values())))
    planted["one donor (3)"] = others[:20].tolist()
    planted[""] = others[20:40].tolist()
    genes = pd.Index(np.concatenate([*planted.values(), others[40:]]))
    donors = np.arange(2000) % 4
    rates = flat_rates(rng, 2000, len(genes)) * 2
    for reason, own in planted.items():
        factor = rng.normal(0, 0.9, 2000)
        if reason.startswith("one donor"):
            factor = np.where(donors == 3, 1.5 * factor, 0)
        rates[:, genes.isin(own)] *= np.exp(factor)[:, None]
    result = programs_of(counts_from(rates, rng, genes, donor=donors))
    for reason, own in planted.items():
        program = program_with(result, own)
        assert (program["technical_reason"], program["technical"]) == (reason, reason != "")
    assert program_with(result, planted["one donor (3)"])["donors"] == 1


@pytest.mark.parametrize("chromosomes", [["7"], ["1", "5", "7", "12", "17"]])
def test_a_clone_with_other_copy_numbers_is_no_program(chromosomes):
    rng = np.random.default_rng(0)
    genes = real_symbols(2500)
    is_gained = gene_names("human").facts(genes)["chromosome"].isin(chromosomes).to_numpy()
    rates = flat_rates(rng, 600, len(genes))
    rates[:250, is_gained] *= 2
    module = np.flatnonzero(~is_gained)[::50][:30]
    rates[:, module] *= np.exp(rng.normal(0, 0.7, (600, 1)))
    result = programs_of(counts_from(rates, rng))
    assert len(result.programs) == 1
    assert program_with(result, genes[module]) is not None


def test_genes_that_were_not_correlated_can_still_be_members(planted, found, modules, monkeypatch):
    monkeypatch.setattr(finder, "informative_genes", lambda genes, assay: genes.index[::2])
    narrow = programs_of(planted, modules)
    for genes in members_of(found).values():
        assert len(genes & members_of(narrow)[program_with(narrow, genes).name]) >= 0.8 * len(genes)


def test_very_many_cells_are_sampled_for_finding_and_all_are_scored(planted, modules, monkeypatch):
    monkeypatch.setattr(finder, "MOST_CELLS", 300)
    result = programs_of(planted, modules)
    assert [step["cells"] for step in result.info["steps"] if step["step"] == "programs"] == [300]
    assert result.scores.shape == (600, MODULES)


def test_a_small_part_that_is_held_reads_the_same(planted):
    part = cells_of(planted).take(np.arange(5, 600, 7))
    held = part.for_rereading()
    assert held.source is not part.source
    for _ in range(2):
        assert (held.matrix() != part.matrix()).nnz == 0


def test_scores_are_weighted_sums_of_standardised_genes(found, planted):
    counts = frame_of(planted)
    logs = np.log2(1 + 1e5 * counts.div(counts.sum(axis=1), axis=0))
    standardised = (logs - logs.mean()) / logs.std(ddof=0)
    weights = found.genes.query("program == 'P1' and member").set_index("gene")["weight"]
    expected = standardised[weights.index] @ weights
    assert_allclose(found.scores["P1"], expected / expected.std(ddof=0), atol=1e-3)


def test_annotate_survives_a_saved_run_and_an_h5ad_file(found, planted, tmp_path):
    adata = planted.copy()
    adata.obs["genekin_P99"] = 0.0
    gk.load(found.save(tmp_path / "run")).annotate(adata)
    adata.write_h5ad(tmp_path / "cells.h5ad")
    back = anndata.read_h5ad(tmp_path / "cells.h5ad")
    assert_allclose(back.obs["genekin_P1"], found.scores["P1"], atol=1e-4)
    assert "genekin_P99" not in back.obs
    assert back.obsm["genekin_programs"].shape == (600, MODULES)
    assert back.var["genekin_program"].iloc[:MODULE_GENES].nunique() <= 2
    lines = (tmp_path / "run" / "programs.gmt").read_text().splitlines()
    assert {line.split("\t")[0]: set(line.split("\t")[2:]) for line in lines} == members_of(found)


def test_a_part_of_the_cohort_keeps_its_scores(found, planted):
    high = found.scores["P1"].nlargest(50).index
    assert_allclose(found.score(planted[high].copy()), found.scores.loc[high], atol=1e-4)


def logged(adata, total):
    counts = adata.X.toarray()
    values = np.log1p(counts / counts.sum(axis=1, keepdims=True) * total)
    return anndata.AnnData(sparse.csr_matrix(values), adata.obs, adata.var)


def test_logs_of_another_total_are_not_set_beside_the_runs(planted, modules):
    result = programs_of(logged(planted, 1e4), modules)
    high = result.scores["P1"].nlargest(100).index
    assert result.score(logged(planted[high], 1e4))["P1"].min() > 0.5
    assert_allclose(result.score(logged(planted[high], 1e6)).mean(), 0, atol=1e-3)


def test_counts_of_a_few_genes_are_not_set_beside_the_runs(found, planted):
    high = found.scores["P1"].nlargest(100).index
    panel = planted[high, sorted(members_of(found)["P1"] | members_of(found)["P2"])].copy()
    assert found.score(panel, unit="counts", assay="umi")["P1"].mean() == pytest.approx(0, abs=1e-3)


def test_scoring_reads_the_runs_layer(planted, modules):
    layered = logged(planted, 1e6)
    layered.layers["umis"] = planted.X
    result = programs_of(layered, modules, layer="umis")
    assert_allclose(result.score(layered), result.scores, atol=1e-4)


def test_abundant_genes_of_a_few_cells_are_not_ambient():
    rng = np.random.default_rng(0)
    in_all = rng.normal(size=1000)
    in_few = rng.normal(0, 0.3, 1000) + 6 * (np.arange(1000) < 15)
    symbols = pd.Index(["IGHG1", "IGKC", "JCHAIN", "MZB1"])
    assert is_ambient(symbols, np.ones((4, 2)), np.column_stack([in_all, in_few])).tolist() == [True, False]


def test_a_focal_amplicon_is_one_locus():
    facts = gene_names("human").facts
    assert is_one_locus(facts(pd.Index(["MDM4", "PIK3C2B", "PPP1R15B", "LRRN2", "SOX13", "ACTB", "EGFR"])))
    assert not is_one_locus(facts(pd.Index(["MDM4", "PIK3C2B", "TP53", "MYC", "CD3E", "ACTB", "EGFR"])))


def test_bulk_samples_are_scored_among_themselves(found, planted):
    by_score = found.scores["P1"].rank(method="first").sub(1) // 30
    bulk = frame_of(planted).groupby(by_score).sum()
    scores = found.score(bulk.set_axis([f"sample {each}" for each in range(20)]), assay="bulk")
    assert scores["P1"].corr(pd.Series(range(20), scores.index), method="spearman") > 0.95
    assert_allclose(scores.std(ddof=0), 1, atol=1e-3)


def test_a_program_whose_genes_are_lacking_has_no_scores(found, planted):
    scores = found.score(planted[:, ~planted.var_names.isin(members_of(found)["P1"])].copy(), unit="counts")
    assert scores["P1"].isna().all()
    assert scores["P2"].corr(found.scores["P2"]) > 0.99


def test_a_raised_program_leads_the_differences(modules):
    result = programs_of(raised_cells(), modules, groupby="kind")
    first = result.differences.iloc[0]
    assert (first["name"], first["highest_in"]) == ("module0", "b")
    assert first["q"] < 0.05
    assert "module0 is higher in b" in result.verdict


def test_predict_and_explain_name_a_genes_program_and_its_cell_type(modules, tmp_path):
    adata = raised_cells()
    adata.obs["cell_type"] = adata.obs["kind"]
    gene = adata.var_names[0]
    options = {"annotations": modules, "expression_only": True, "genes": [gene], "quiet": True}
    result = gk.load(gk.predict(adata, **options).save(tmp_path / "run"))
    alone = gk.programs(adata, gene_sets="Reactome", quiet=True)
    pd.testing.assert_frame_equal(result.programs, alone.programs, check_dtype=False, atol=1e-5)
    program = program_with(alone, adata.var_names[:MODULE_GENES])
    expected = f"{program.name} {program['name']} [highest in b]"
    assert result.genes.set_index("gene").loc[gene, "programs"] == expected
    assert result.hits["programs"].tolist() == [expected]
    assert expected in "\n".join(result.explain(gene).lines)
    assert "none of the tissue's programs" in str(result.explain(adata.var_names[-1]))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("aml_vangalen", "S phase|Mitosis|Erythroid|Cytotoxic|Plasma cell|MHC class II|primary granule"),
        ("kang_8donors", "Interferon response|Heat shock|ER stress"),
        ("pbmc3k", "Platelet"),
    ],
)
def test_textbook_programs_are_found_and_named(study, name, expected):
    table = gk.programs(study(name), gene_sets="Reactome", quiet=True).programs
    for words in expected.split("|"):
        assert table.loc[~table["technical"], "name"].str.contains(words).any(), words


def test_programs_recur_in_other_donors(study):
    halves = halves_of(anndata.read_h5ad(study("kang_8donors")), split=0)
    leading = [programs_of(half).genes.groupby("program")["gene"].agg(list).tolist() for half in halves]
    assert recurring(*leading) >= max(16, 0.7 * max(map(len, leading)))
