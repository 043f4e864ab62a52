"""`genekin data`, against a local server."""

import gzip
import lzma
import socket

import pandas as pd
import pytest
from servers import serving
from test_knowledge import OBO
from test_signatures import run_examples

import genekin as gk
from genekin.core.options import GroupsOptions, KnowledgeOptions
from genekin.knowledge import download
from genekin.knowledge.edge_lists import read_string_links
from genekin.knowledge.gaf import Annotations, read_gaf, stored_annotations
from genekin.knowledge.gold import gold_standard
from genekin.knowledge.ontology import read_obo
from genekin.knowledge.proteins import protein_network


def gaf(*genes):
    rows = [
        "\t".join(["DB", "1", gene, "involved_in", "GO:0000002", "ref", "IDA", "", "P", *[""] * 8]) for gene in genes
    ]
    return gzip.compress("\n".join(["!gaf-version: 2.2", "!date-generated: 2030-01-02T03:04", *rows]).encode())


def string_files(taxon, *genes):
    links = f"protein1 protein2 combined_score\n{taxon}.P0 {taxon}.P1 900\n{taxon}.P0 {taxon}.P2 500\n"
    info = "#string_protein_id\tpreferred_name\n" + "".join(f"{taxon}.P{at}\t{gene}\n" for at, gene in enumerate(genes))
    return {
        f"/download/protein.{kind}.v12.5/{taxon}.protein.{kind}.v12.5.txt.gz": gzip.compress(text.encode())
        for kind, text in (("links", links), ("info", info))
    }


HUMAN_GAF, MOUSE_GAF = "/annotations/gaf/HUMAN-uniprot.gaf.gz", "/annotations/gaf/MOUSE-mod.gaf.gz"
FILES = {
    "/ontology/go-basic.obo": OBO.encode(), HUMAN_GAF: gaf("TP53", "MYC"), MOUSE_GAF: gaf("Trp53", "Kras"),
    **string_files(9606, "TP53", "MDM2", "MYC"), **string_files(10090, "Trp53", "Mdm2", "Myc"),
}  # fmt: skip


@pytest.fixture
def update(monkeypatch, tmp_path, cli):
    monkeypatch.setenv("GENEKIN_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(download, "BACKOFF_SECONDS", 0)

    def run(address, *options):
        monkeypatch.setenv("GENEKIN_GO_URL", address)
        monkeypatch.setenv("GENEKIN_STRING_URL", address)
        return cli("data", "update", *options)

    return run


def test_the_docstrings_example_runs(update, monkeypatch):
    with serving(FILES) as (address, _):
        monkeypatch.setenv("GENEKIN_GO_URL", address)
        run_examples(gk.data.update)


def releases():
    return gk.data.status().set_index("knowledge")["release"]


def test_an_update_retries_is_used_is_recorded_and_can_be_undone(update, cli):
    with serving(FILES, failures=[503, "cut"]) as (address, _):
        assert update(address).exit_code == 0
    assert releases()[["ontology", "mouse annotations", "mouse protein network"]].tolist() == [
        "2020-01-01",
        "2030-01-02",
        "STRING v12.5",
    ]
    assert set(gold_standard(KnowledgeOptions(), "mouse").genes) == {"Trp53", "Kras"}
    assert [len(protein_network(GroupsOptions(ppi_score=score), "mouse").edges) for score in (700, 400)] == [1, 2]
    assert gk.enrich(["TP53"], quiet=True).info["knowledge"]["ontology"] == "2020-01-01"
    assert "downloaded" in cli("data", "status").stdout
    assert "downloaded" not in cli("data", "reset").stdout


@pytest.mark.parametrize(
    "broken", [None, b"<html>Not here</html>", gaf("Trp53")[:-20]], ids=["missing", "a web page", "cut short"]
)
def test_a_failed_update_leaves_the_earlier_release(update, tmp_path, broken):
    before = releases()
    with serving(FILES | {MOUSE_GAF: broken}) as (address, _):
        done = update(address)
    assert done.exit_code == 1
    assert "earlier" in done.stderr
    assert releases().equals(before)
    assert not list((tmp_path / "cache/knowledge").iterdir())


def test_offline_says_what_to_do(update):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        done = update(f"http://127.0.0.1:{unused.getsockname()[1]}")
    assert done.exit_code == 1
    assert all(word in done.stderr for word in ("offline", "HTTPS_PROXY", "--annotations"))


def test_a_proxy_is_honoured(update, monkeypatch):
    with (
        serving({}) as (site, asked_directly),
        serving({site + path: body for path, body in FILES.items()}) as (proxy, asked),
    ):
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("http_proxy", proxy)
        assert update(site, "--only", "go").exit_code == 0
    assert (len(asked), len(asked_directly)) == (3, 0)


def test_real_upstream_files(update, data, tmp_path):
    knowledge = data / "knowledge"
    files = {
        "/ontology/go-basic.obo": gzip.decompress((knowledge / "go/2024-09/go-basic.obo.gz").read_bytes()),
        HUMAN_GAF: gzip.compress((knowledge / "upstream_samples/goa_human.2023-04.head.gaf").read_bytes()),
        MOUSE_GAF: gzip.compress(lzma.decompress((knowledge / "go/upstream-2019-01/goa_mouse.gaf.xz").read_bytes()), 1),
    }
    with serving(files) as (address, _):
        assert update(address, "--only", "go").exit_code == 0
    assert len(gold_standard(KnowledgeOptions(), "mouse").genes) == pytest.approx(8988, rel=0.03)
    assert releases()["mouse annotations"].startswith("2019-01")
    assert read_obo(knowledge / "upstream_samples/go.2019-01-27.head.obo").release == "2019-01-27"
    assert read_gaf(knowledge / "go/upstream-2019-01/goa_human.gaf.xz").rows["gene"].nunique() == pytest.approx(
        19_684, abs=30
    )
    links, info = knowledge / "upstream_samples/9606.protein.links.detailed.v12.0.head.txt", tmp_path / "info.txt"
    with pytest.raises(gk.InputError, match="names none of the proteins"):
        read_string_links(links, knowledge / "upstream_samples/9606.protein.info.v12.0.excerpt.txt", 0)
    info.write_text("9606.ENSP00000000233\tARF5\n9606.ENSP00000356607\tRALGPS2\n")
    assert read_string_links(links, info, 0).to_numpy().tolist() == [["ARF5", "RALGPS2", 173]]


def gaf_row(symbol, database="UniProtKB", kind="protein", taxon="taxon:9606"):
    fields = [database, "1", symbol, "involved_in", "GO:0000002", "ref", "IDA", "", "P", "", "", kind, taxon]
    return "\t".join([*fields, *[""] * 4])


GENES = {"TP53", "MYC", "EGFR", "KRAS", "BRAF"}
MIXED_ROWS = [
    gaf_row("TP53"),
    gaf_row("MYC", kind="", taxon=""),
    gaf_row("EGFR", taxon="taxon:9606|taxon:11676"),
    gaf_row("KRAS", taxon="NCBITaxon:9606"),
    gaf_row("BRAF", kind="gene_product"),
    gaf_row("abl1_human", "ComplexPortal", "protein_complex"),
    gaf_row("mcm_complex", "PRO", "protein-containing complex"),
    gaf_row("URS0000000055_9606", "RNAcentral", "lnc_RNA"),
    gaf_row("URS00000000A1_9606", "", "", ""),
    gaf_row("tat", taxon="taxon:11676"),
]


def test_only_the_genes_of_a_gaf_are_kept(update, tmp_path):
    text = "\n".join(MIXED_ROWS)
    with serving(FILES | {HUMAN_GAF: gzip.compress(text.encode())}) as (address, _):
        assert update(address, "--only", "go").exit_code == 0
    assert set(gold_standard(KnowledgeOptions(), "human").genes) == GENES
    (tmp_path / "own.gaf").write_text(text)
    own = KnowledgeOptions(annotations=tmp_path / "own.gaf")
    assert set(gold_standard(own, "human").genes) == GENES
    assert set(gold_standard(own, "mouse").genes) == {"Trp53", "Myc", "Egfr", "Kras", "Braf"}


def test_a_gaf_of_two_species_gives_each_its_own_rows(tmp_path):
    (tmp_path / "a.obo").write_text(OBO)
    rows = [gaf_row("TP53"), gaf_row("MYC"), gaf_row("Kras", taxon="taxon:10090")]
    (tmp_path / "a.gaf").write_text("\n".join(rows))
    options = KnowledgeOptions(annotations=tmp_path / "a.gaf", ontology=tmp_path / "a.obo")
    assert set(gold_standard(options, "human").genes) == {"TP53", "MYC"}
    assert set(gold_standard(options, "mouse").genes) == {"Kras"}


def test_a_download_that_was_stored_without_taxa_loses_what_is_not_a_gene(tmp_path):
    symbols = [row.split("\t")[2] for row in MIXED_ROWS]
    rows = pd.DataFrame({"gene": symbols, "term": "GO:0000002", "evidence": "IDA"}, dtype="category")
    Annotations(rows, "2030-01-02").save(tmp_path, "human")
    assert set(stored_annotations(tmp_path, "human").rows["gene"].cat.categories) == GENES
