import pytest

import genekin as gk
from genekin.core.options import KnowledgeOptions
from genekin.knowledge.gold import gold_standard
from genekin.knowledge.names import gene_names, likely_species

OBO = """format-version: 1.2
data-version: releases/2020-01-01

[Term]
id: GO:0000001
name: root
namespace: biological_process

[Term]
id: GO:0000002
name: child
namespace: biological_process
alt_id: GO:0000020
is_a: GO:0000001 ! root
relationship: has_part GO:0000005 ! not an ancestor

[Term]
id: GO:0000003
name: regulator
namespace: biological_process
relationship: negatively_regulates GO:0000002 ! child

[Term]
id: GO:0000004
name: obsolete one
namespace: biological_process
is_obsolete: true
replaced_by: GO:0000003

[Term]
id: GO:0000005
name: part
namespace: biological_process
is_a: GO:0000001

[Term]
id: GO:0000006
name: activity
namespace: molecular_function
relationship: part_of GO:0000002

[Term]
id: GO:0000007
name: obsolete without successor
namespace: biological_process
is_obsolete: true
"""


def terms_by_gene(tmp_path, rows, **options):
    lines = [
        "\t".join(["DB", "1", gene, relation, f"GO:{term:07}", "ref", code, "", "P", *[""] * 8])
        for gene, relation, term, code in rows
    ]
    (tmp_path / "a.gaf").write_text("!gaf-version: 2.2\n" + "\n".join(lines) + "\n")
    (tmp_path / "a.obo").write_text(OBO)
    sets = gold_standard(
        KnowledgeOptions(annotations=tmp_path / "a.gaf", ontology=tmp_path / "a.obo", **options), "human"
    )
    return {
        gene: [int(term[3:]) for term in sets.terms.index[row]]
        for gene, row in zip(sets.genes, sets.members.toarray(), strict=True)
    }


def test_bundled_gold_standard():
    sizes = {
        aspect: gold_standard(KnowledgeOptions(aspect=aspect), "human").members.shape for aspect in ("BP", "MF", "CC")
    }
    assert sizes["BP"] == (12_467, 11_521)
    assert sizes["MF"] == pytest.approx((10_577, 4_396), abs=3)
    assert sizes["CC"] == pytest.approx((14_307, 1_605), abs=3)


def test_negations_alt_ids_obsolete_terms_and_other_aspects(tmp_path):
    rows = [
        ("TP53", "involved_in", 2, "IDA"), ("TP53", "involved_in", 20, "IMP"),
        ("TP53", "NOT|involved_in", 5, "IDA"), ("MYC", "NOT", 2, "IDA"),
        ("EGFR", "", 4, "IDA"), ("KRAS", "enables", 6, "IDA"), ("BRAF", "", 7, "IDA"), ("PTEN", "", 2, "IEA"),
    ]  # fmt: skip
    assert terms_by_gene(tmp_path, rows) == {"TP53": [1, 2], "EGFR": [1, 2, 3]}
    assert terms_by_gene(tmp_path, rows, evidence="iea") == {"PTEN": [1, 2]}
    assert terms_by_gene(tmp_path, rows, aspect="MF") == {"KRAS": [6]}


def test_a_mistyped_evidence_code_is_refused():
    with pytest.raises(gk.InputError, match="IDX: not a GO evidence code"):
        gold_standard(KnowledgeOptions(evidence="IDA,IDX"), "human")


@pytest.mark.parametrize(
    ("name", "symbol"),
    [
        ("ENSG00000141510.17", "TP53"), ("7157", "TP53"), ("TP53|7157", "TP53"), ("tp53", "TP53"), (" TP53 ", "TP53"),
        ("hg19_TP53", "TP53"), ("'TP53'", "TP53"), ("chr17:7565096-7590856_TP53_ENSG00000141510.11", "TP53"),
        ("SEPT2", "SEPTIN2"), ("2-Sep", "SEPTIN2"), ("Sep-02", "SEPTIN2"), ("2024-09-02", "SEPTIN2"),
        ("5-Mar", "MARCHF5"), ("HLA.DRA", "HLA-DRA"), ("NKX2-1", "NKX2-1"),
        ("2-Mar", "2-Mar"), ("QARS", "QARS"), ("RP11-34P13.7", "RP11-34P13.7"),
    ],
)  # fmt: skip
def test_names_are_matched_or_left_alone(name, symbol):
    assert gene_names("human").match([name]).symbols[0] == symbol


def test_an_alias_does_not_join_a_gene_that_is_present():
    assert list(gene_names("human").match(["HER2", "MYC"]).symbols) == ["ERBB2", "MYC"]
    assert list(gene_names("human").match(["HER2", "ERBB2"]).symbols) == ["HER2", "ERBB2"]


def test_row_numbers_are_not_entrez_ids():
    assert not gene_names("human").match([str(number) for number in range(500)]).found.any()


def test_mouse_goes_by_orthology_not_by_case():
    assert likely_species(["Trp53", "Actb", "Myc"]) == "mouse"
    human, mouse = (gold_standard(KnowledgeOptions(), species) for species in ("human", "mouse"))
    assert list(mouse.on(["Trp53"]).terms.index) == list(human.on(["TP53"]).terms.index)
