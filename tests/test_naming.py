"""The names of gene lists: textbook lists, random ones, other species, and the user's own sets."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.stats import hypergeom

import genekin as gk
from genekin.core.options import GeneSetOptions, KnowledgeOptions
from genekin.enrichment.coverage import Candidates
from genekin.enrichment.naming import Namer, best_go_terms
from genekin.enrichment.set_names import is_plain, printable
from genekin.gene_groups.activity import GeneGroups
from genekin.gene_groups.leading_genes import genes_by_activity
from genekin.knowledge import store
from genekin.knowledge.collections import collections_for
from genekin.knowledge.gene_sets import GeneSets
from genekin.knowledge.gold import annotated_genes, gold_standard
from genekin.knowledge.names import gene_names

PROTEASOME = "PSMA1 PSMB5 PSMA4 PSMB2 PSMC3 PSMD4 PSMB6 PSMA7 PSMD8 PSMC5 POMP ADRM1"
ERYTHROID = "HBB HBA1 AHSP CA1 GYPA ALAS2 SLC4A1 HBD"
HEAT_SHOCK = "HSPA1A HSPA1B DNAJB1 HSPH1 HSPB1 HSP90AA1 BAG3 HSPE1"
IMMEDIATE_EARLY = "FOS JUN EGR1 FOSB ATF3 JUNB DUSP1 IER2"
UNRELATED = "TP53 ALB OR2T10 GAPDH SNAP25 KRT5"


@pytest.fixture(scope="module")
def background():
    mitochondrial = pd.Index(["MT-CO1", "MT-CO2", "MT-ND1", "MT-ND4", "MT-CYB"])
    return annotated_genes("human").union(mitochondrial)


@pytest.fixture(scope="module")
def namer(background):
    return Namer.of("human", background)


def name_of(namer, genes):
    return namer.names([genes.split()])["name"][0]


def plain_sets(genes_of_set):
    terms = pd.DataFrame({"name": list(genes_of_set), "category": ""}, index=list(genes_of_set))
    return GeneSets.of(terms, list(genes_of_set.values()))


@pytest.mark.parametrize(
    ("genes", "expected"),
    [
        (PROTEASOME, "Proteasome"),
        ("SPCS1 SPCS2 SEC11A SPCS3 SEC11C", "Signal peptidase complex"),
        ("PCNA MCM2 TYMS GINS2 FEN1 CDC6 MCM5 POLD3", "S phase"),
        ("TOP2A CCNB1 CDC20 PLK1 MKI67 CENPF KIF18A", "Mitosis"),
        ("MPO ELANE AZU1 PRTN3 CTSG", "Neutrophil primary granule"),
        ("HLA-DRA CD74 HLA-DPA1 HLA-DRB1 HLA-DQA1", "MHC class II"),
        ("NDRG1 VEGFA CA9 BNIP3 ADM SLC2A1", "Hypoxia"),
        ("NDUFA1 NDUFB2 NDUFS5 NDUFV1 NDUFA9 NDUFB8", "NADH"),
        (HEAT_SHOCK, "Heat shock"),
        (UNRELATED, "TP53/ALB/OR2T10"),
    ],
)
def test_textbook_lists_get_their_names(namer, genes, expected):
    assert name_of(namer, genes).startswith(expected)


def test_the_first_genes_count_most(namer):
    assert name_of(namer, f"{ERYTHROID} {HEAT_SHOCK}") == "Erythroid"
    assert name_of(namer, f"{HEAT_SHOCK} {ERYTHROID}") == "Heat shock"


def test_the_table_gives_the_source_and_the_covered_share(namer):
    table = namer.names([[*ERYTHROID.split(), "TP53", "no such gene"], UNRELATED.split()])
    assert table["source"].tolist() == ["marker signature", "genes"]
    assert table["covered"].tolist() == [0.8, 0]
    assert namer.names([]).columns.tolist() == ["name", "source", "covered"]


@pytest.mark.parametrize("kept", [2000, 15000])
def test_random_lists_are_named_by_their_genes(background, kept):
    rng = np.random.default_rng(0)
    genes = pd.Index(rng.choice(background, kept, replace=False))
    lists = [rng.choice(genes, size, replace=False) for size in [5, 10, 30, 300] * 100]
    assert set(Namer.of("human", genes).names(lists)["source"]) == {"genes"}


def test_only_overlaps_beyond_chance_are_candidates():
    genes = pd.Index([f"g{number}" for number in range(1000)])
    candidates = Candidates(plain_sets({"set": list(genes[:50])}).on(genes), chance=0.002)
    for hits in range(3, 15):
        coverage = candidates.coverage([*genes[:hits], *genes[100 : 130 - hits]])
        p = hypergeom.sf(hits - 1, 1000, 50, 30)
        if p > 0.002:
            assert not len(coverage.terms)
        if p < 0.0005:
            assert coverage.share.tolist() == [hits / 30]


def test_lists_that_are_alike_get_distinct_names(namer):
    erythroid = ERYTHROID.split()
    names = namer.names([erythroid, erythroid, erythroid[::-1], ["TP53"], ["TP53"]])["name"]
    assert names[:3].tolist() == ["Erythroid (HBB)", "Erythroid (HBA1)", "Erythroid (HBD)"]
    assert names.is_unique


def test_genes_of_one_chromosome_are_named_after_it(namer, background):
    on_eight = background[gene_names("human").facts(background)["chromosome"] == "8"]
    genes = np.random.default_rng(0).choice(on_eight, 40, replace=False)
    assert namer.names([genes])["name"][0] == "Chromosome 8 genes"


def test_own_sets_come_first_where_they_cover_the_list(background):
    options = GeneSetOptions(gene_sets=({"my_red_cells": ERYTHROID.split()[:4]}, "Reactome"))
    namer = Namer.of("human", background, collections_for(options, "human"))
    table = namer.names([ERYTHROID.split(), PROTEASOME.split()])
    assert (table["name"][0], table["source"][0]) == ("my_red_cells", "your sets")
    assert table["name"][1].startswith("Proteasome")


@pytest.mark.parametrize(
    ("species", "genes", "expected"),
    [
        ("mouse", "H2-Aa H2-Ab1 Cd74 H2-Eb1 H2-DMa", "MHC class II"),
        ("mouse", "Defa24 Defa17 Ang4 Lyz1 Defa30", "Paneth cell"),
        ("zebrafish", "psma1 psmb5 psma4 psmb2 psmc3 psmd8", "Proteasome"),
        ("chicken", "TOP2A CCNB2 CDC20 PLK1 CENPF", "Mitosis"),
    ],
)
def test_other_species_are_named_through_their_human_counterparts(species, genes, expected):
    others = [f"unknown{number}" for number in range(8000)]
    namer = Namer.of(species, pd.Index([*genes.split(), *others]))
    assert name_of(namer, genes).startswith(expected)


def test_a_background_of_unknown_genes_gives_names_by_genes():
    namer = Namer.of("other", pd.Index(["a", "b", "c", "d"]))
    assert name_of(namer, "d c b a") == "d/c/b"
    assert namer.technical_kind(["a", "b"]) == ""


@pytest.mark.parametrize(
    ("genes", "kind"),
    [
        ("MT-CO1 MT-ND4 MALAT1 MT-CYB MT-CO2 MT-ND1", "mitochondrial"),
        ("mt:CoI mt:ND4 mt:Cyt-b", "mitochondrial"),
        ("NDUFA1 NDUFB2 NDUFS5 NDUFV1 COX5B MT-ND1", ""),
        ("MT1X MT2A MT1E MT1G MT1F", ""),
        (IMMEDIATE_EARLY, "dissociation stress"),
        (f"{HEAT_SHOCK} FOS JUN EGR1 ATF3", "dissociation stress"),
        (HEAT_SHOCK, ""),
        ("MAB21L3 METTL21A PRR11 ABCC9 UGDH-AS1 TMEM212 ODF2L", "reads of repeats"),
        (f"{ERYTHROID} FOS JUN EGR1 ATF3", ""),
    ],
)
def test_technical_programs_are_recognised(namer, genes, kind):
    assert namer.technical_kind(genes.split()) == kind


def test_the_best_go_term_comes_from_the_given_sets(background):
    gold = gold_standard(KnowledgeOptions(), "human")
    lists = [["HMGCR", "SQLE", "FDFT1", "LSS", "MVK", "DHCR7", "CYP51A1", "DHCR24"], UNRELATED.split()]
    table = best_go_terms(lists, gold, background)
    assert re.fullmatch("(chole)?ster(ol|oid) biosynthetic process", table["name"][0])
    assert gold.terms.loc[table["term"][0], "name"] == table["name"][0]
    assert table["term"][1] == ""


def test_signatures_hold_current_symbols_under_distinct_plain_names():
    table = pd.read_csv(store.MARKER_SIGNATURES, sep="\t", keep_default_na=False)
    assert table["name"].is_unique
    assert table["name"].map(is_plain).all()
    assert set(table["kind"]) == {"lineage", "state"}
    for species, column in [("human", "genes"), ("mouse", "mouse_genes")]:
        symbols = " ".join(table[column]).split()
        assert set(symbols) <= set(store.read_table(f"{species}_genes")["symbol"].to_pylist())


@pytest.mark.parametrize(
    ("name", "printed"),
    [
        ("cholesterol biosynthetic process", "Cholesterol biosynthesis"),
        ("mRNA export from nucleus", "mRNA export from nucleus"),
        ("Transport to the Golgi and Subsequent Modification", "Transport to the Golgi and subsequent modification"),
    ],
)
def test_database_names_are_printed_in_sentence_case(name, printed):
    assert printable(name) == printed


def test_a_group_is_led_by_its_connected_and_expressed_genes():
    means = pd.Series({"hub": 2.0, "strong": 3.0, "weak": 1.0, "alone": 9.0, "x": 1.0, "w": 1.0, "ungrouped": 5.0})
    groups = GeneGroups(of_gene=np.array([0, 0, 0, 0, 1, 1, -1]), edges=np.array([[0, 1], [0, 2], [4, 5]]))
    assert genes_by_activity(groups, means) == [["hub", "strong", "weak", "alone"], ["w", "x"]]


def test_every_group_of_blood_cells_is_named(data):
    result = gk.groups(data / "expression/pbmc3k/pbmc3k.h5ad", groupby="cell_type", quiet=True)
    names = result.groups.set_index("group")["name"]
    group_of_gene = result.genes.set_index("gene")["group"]
    assert names.is_unique
    assert (names != "").all()
    assert names[group_of_gene["GNLY"]].startswith(("Cytotoxic", "NK"))
    assert names[group_of_gene["PSMD4"]].startswith("Proteasome")
