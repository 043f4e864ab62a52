"""Build the sets that gene lists are named after: python scripts/build_naming_sets.py DATA_FOLDER

Run it after build_bundle.py, whose GO and Reactome it uses. It gathers the gene families, GO terms and pathways that
have a plain name. GO is stored propagated, so that naming does not have to load the ontology.
"""

import sys
from pathlib import Path

import pandas as pd
from build_reference import in_symbols

from genekin.enrichment.set_names import is_plain, printable
from genekin.knowledge import store
from genekin.knowledge.collections import ASPECT_NAMES
from genekin.knowledge.gaf import stored_annotations
from genekin.knowledge.gene_sets import GeneSets, stored_sets
from genekin.knowledge.naming_sets import NAMING_SETS
from genekin.knowledge.ontology import stored_ontology

# A smaller set cannot cover a list beyond chance, and the name of a larger one says little.
SMALLEST = 3
LARGEST = 800
# Reactome lists every subunit of a complex in each pathway that uses it, so that the ribosome is a third of "Axon
# guidance". Pathways that hold half of one of these HGNC groups are left out. GO has the complexes themselves.
MACHINES = ["L ribosomal proteins", "Proteasome", "Histones", "Nucleoporins", "Tubulins"]


def rows_of(sets: GeneSets) -> pd.DataFrame:
    """The sets' terms, each with the list of its genes."""
    by_term = sets.members.T.tolil().rows
    return sets.terms.assign(genes=[sorted(sets.genes[members]) for members in by_term])


def families(data: Path) -> pd.DataFrame:
    table = in_symbols(pd.read_parquet(data / "knowledge/reference/human_hgnc_groups.parquet"), ["gene"])
    rows = table.groupby("group_id").agg(name=("group", "first"), genes=("gene", lambda genes: sorted(set(genes))))
    return rows.set_axis("HGNC:" + rows.index.astype(str)).assign(category="HGNC gene group")


def pathways(reactome: pd.DataFrame, groups: pd.DataFrame) -> pd.DataFrame:
    """The pathways whose genes are mostly about their own subject."""
    # A disease's pathway is largely the host's own machinery.
    reactome = reactome[reactome["category"] != "Disease"]
    for machine in groups.set_index("name").loc[MACHINES, "genes"].map(set):
        subunits = reactome["genes"].map(machine.intersection).map(len)
        reactome = reactome[subunits < len(machine) / 2]
    return reactome.assign(category="Reactome")


def main(data: Path) -> None:
    ontology = stored_ontology(store.BUNDLE)
    go = rows_of(stored_annotations(store.BUNDLE, "human").gene_sets(ontology, None, "all"))
    go["category"] = go["category"].replace(ASPECT_NAMES)
    reactome_table = store.read_table("human_reactome")
    groups = families(data)
    reactome = pathways(rows_of(stored_sets(reactome_table)), groups)

    rows = pd.concat([groups, go, reactome])
    rows["name"] = rows["name"].map(printable)
    rows = rows[rows["name"].map(is_plain) & rows["genes"].map(len).between(SMALLEST, LARGEST)]
    release = f"GO {ontology.release}, Reactome {store.release_of(reactome_table)}, HGNC gene groups of 2016-12"
    GeneSets.of(rows[["name", "category"]], rows["genes"].tolist()).save(store.BUNDLE, NAMING_SETS, release)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
