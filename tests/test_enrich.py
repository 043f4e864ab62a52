import json

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from servers import serving
from synthetic import real_symbols

import genekin as gk
from genekin.knowledge import kegg

INTERFERON = [
    "ISG15",
    "MX1",
    "MX2",
    "OAS1",
    "OAS2",
    "OAS3",
    "IFIT1",
    "IFIT2",
    "IFIT3",
    "IRF7",
    "STAT1",
    "RSAD2",
    "IFI6",
]


def test_p_and_q_equal_scipy(planted, modules):
    genes = planted.var_names
    query = genes[np.r_[0:20, 30:35, 60:240:30, 300:330]]
    table = gk.enrich(query, gene_sets=modules, background=genes, quiet=True).enrichment.sort_values("term")
    overlaps = planted.var.loc[query, "module"].value_counts().sort_index()[:8]
    expected = [
        stats.fisher_exact([[k, len(query) - k], [30 - k, 400 - 30 - len(query) + k]], "greater").pvalue
        for k in overlaps
    ]
    assert_allclose(table["p"], expected)
    assert_allclose(table["q"], stats.false_discovery_control(expected))
    assert table["genes"].iloc[1] == ", ".join(sorted(genes[30:35]))


def test_a_query_equal_to_its_background_has_p_of_one():
    genes = [*INTERFERON, *real_symbols(300), "NOT_A_GENE"]
    assert (gk.enrich(genes, background=genes, quiet=True).enrichment["p"] == 1).all()


def test_random_lists_are_not_enriched():
    genes, rng = real_symbols(3000), np.random.default_rng(0)
    runs = [
        gk.enrich(rng.choice(genes, 80, replace=False), background=genes, gene_sets="GO", quiet=True) for _ in range(8)
    ]
    assert sum(not run.verdict.startswith("No gene set") for run in runs) <= 1


def test_interferon_genes_are_named_and_redundant_terms_folded(cli, tmp_path):
    (tmp_path / "genes.txt").write_text("\n".join(INTERFERON))
    assert cli("enrich", tmp_path / "genes.txt", "-o", tmp_path / "run").exit_code == 0
    table = gk.load(tmp_path / "run").enrichment.set_index("name")
    assert table.loc["Interferon alpha/beta signaling", "category"] == "Immune System"
    virus = table.loc[["defense response to virus", "response to virus"]]
    assert virus["representative"].nunique() == 1
    assert table.set_index("term")["p"][virus["representative"].iloc[0]] <= virus["p"].min()


def test_mouse_lists_work_and_say_how():
    result = gk.enrich(["Mcm2", "Mcm3", "Mcm4", "Mcm5", "Mcm6", "Mcm7", "Cdc45", "Pcna", "Cdt1"], quiet=True)
    assert result.info["input"]["species"] == "mouse"
    assert any("orthologs" in notice for notice in result.notices)
    assert result.enrichment["name"][:8].str.contains("eplicat").any()
    assert result.enrichment["term"].str.startswith("R-MMU").any()


def test_unknown_names_are_refused():
    with pytest.raises(gk.InputError, match="None of the names"):
        gk.enrich(["foo", "bar"], quiet=True)


def test_kegg_is_fetched_on_request_once(monkeypatch, tmp_path):
    entrez = [9636, 4599, 4600, 4938, 4939, 4940]
    classes = {
        "children": [
            {"name": "Human Diseases", "children": [{"name": "Viral", "children": [{"name": "05164  Influenza A"}]}]}
        ]
    }
    files = {
        "/list/pathway/hsa": b"hsa05164\tInfluenza A - Homo sapiens (human)\nhsa00010\tGlycolysis\n",
        "/link/pathway/hsa": "".join(f"hsa:{gene}\tpath:hsa05164\n" for gene in entrez).encode(),
        "/get/br:br08901/json": json.dumps(classes).encode(),
    }
    monkeypatch.setenv("GENEKIN_CACHE", str(tmp_path))
    monkeypatch.setattr(kegg, "_PAUSE", 0)
    with serving(files) as (address, asked):
        monkeypatch.setenv("GENEKIN_KEGG_URL", address)
        gk.enrich(INTERFERON, quiet=True)
        assert not asked
        rows = [gk.enrich(INTERFERON, gene_sets="kegg", quiet=True).enrichment.iloc[0] for _ in range(2)]
    assert len(asked) == 3
    assert rows[1][["term", "name", "category", "overlap"]].tolist() == ["hsa05164", "Influenza A", "Human Diseases", 6]
