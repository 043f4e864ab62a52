"""The bundled gene sets that lists are named after: marker signatures, gene families, GO, Reactome and chromosomes.

All but the chromosomes are human. Another species' genes stand in the sets of their human orthologs.
"""

from dataclasses import replace

import pandas as pd

from genekin.core.journal import used_release
from genekin.core.species import HUMAN, MOUSE, SPECIES
from genekin.knowledge import store
from genekin.knowledge.gene_sets import GeneSets, stored_sets
from genekin.knowledge.names import gene_names
from genekin.knowledge.orthologs import orthologs_in

# The table that scripts/build_naming_sets.py writes.
NAMING_SETS = "human_naming_sets"
# The categories of the marker signatures and of the chromosomes.
SIGNATURE = "marker signature"
CHROMOSOME = "chromosome"
_PROTEIN_CODING_GENES = 20_000


def marker_signatures(species: str, genes: pd.Index) -> GeneSets:
    """The signatures of cell types and states, with a row for each of `genes`."""
    used_release("marker signatures", "genekin's own, model-written")
    table = pd.read_csv(store.MARKER_SIGNATURES, sep="\t", keep_default_na=False)
    terms = table[["name"]].assign(category=SIGNATURE).set_axis(table["name"].to_numpy())
    own_genes: dict[str, list[str]] = {}
    for symbol, gene in zip(_human_symbols(species, genes), genes, strict=True):
        own_genes.setdefault(symbol, []).append(gene)
    markers = []
    for human_markers, mouse_markers in zip(table["genes"], table["mouse_genes"], strict=True):
        listed = [gene for symbol in human_markers.split() for gene in own_genes.get(symbol, ())]
        if species == MOUSE:
            listed.extend(mouse_markers.split())
        markers.append(listed)
    return GeneSets.of(terms, markers).on(genes)


def public_sets(species: str, genes: pd.Index) -> GeneSets:
    """The families, GO terms and pathways that have a plain name, with a row for each of `genes`.

    A set's category says where it is from, and its `genome_share` is its share of the human protein-coding genes.
    """
    table = store.read_table(NAMING_SETS)
    used_release("names of gene lists", store.release_of(table))
    sets = stored_sets(table)
    sets = replace(sets, terms=sets.terms.assign(genome_share=sets.sizes / _PROTEIN_CODING_GENES))
    return replace(sets.on(_human_symbols(species, genes)), genes=genes)


def chromosome_sets(species: str, genes: pd.Index) -> GeneSets:
    """The genes of each chromosome, where positions are known. In tumours they rise and fall with its copy number."""
    chromosomes = gene_names(species).facts(genes)["chromosome"].to_numpy()
    on_chromosome = genes.groupby(chromosomes)
    names = [f"Chromosome {chromosome} genes" for chromosome in on_chromosome]
    terms = pd.DataFrame({"name": names, "category": CHROMOSOME}, index=names)
    return GeneSets.of(terms, [list(members) for members in on_chromosome.values()]).on(genes)


def _human_symbols(species: str, genes: pd.Index) -> pd.Index:
    """The human counterpart of each gene. Where no ortholog is known, that is the gene's own symbol in capitals."""
    if species == HUMAN:
        return genes
    capitals = genes.str.upper()
    if species not in SPECIES:
        return capitals
    orthologs = pd.Index(orthologs_in(HUMAN, genes, species))
    return orthologs.where(orthologs.notna(), capitals)
