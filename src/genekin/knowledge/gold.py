"""The gold standard that the options ask for, in the symbols of the data's species."""

from functools import lru_cache
from pathlib import Path

import pandas as pd

from genekin.core.journal import notice, used_release
from genekin.core.options import KnowledgeOptions
from genekin.core.tables import suffix_of
from genekin.knowledge import store
from genekin.knowledge.gaf import read_gaf, stored_annotations
from genekin.knowledge.gene_sets import GeneSets, read_gmt
from genekin.knowledge.names import likely_species, symbols_in
from genekin.knowledge.ontology import read_obo, stored_ontology


def gold_standard(options: KnowledgeOptions, species: str) -> GeneSets:
    given = options.annotations
    if given is not None and suffix_of(given) == ".gmt":
        used_release("annotations", Path(given).name)
        return in_species(read_gmt(given), species)
    ontology = read_obo(options.ontology) if options.ontology else _stored_ontology(store.BUNDLE)
    annotations = read_gaf(given) if given else stored_annotations(store.BUNDLE, "human")
    used_release("ontology", ontology.release)
    used_release("annotations", f"{Path(given).name}, {annotations.release}" if given else annotations.release)
    sets = annotations.gene_sets(ontology, options.aspect, options.evidence)
    return sets if not given and species == "human" else in_species(sets, species)


def in_species(sets: GeneSets, species: str) -> GeneSets:
    if (own := likely_species(sets.genes, otherwise=species)) != species:
        notice(f"The gene sets are {own}, and reach the {species} genes through one-to-one orthologs.")
    return sets.renamed(symbols_in(species, sets.genes))


_stored_ontology = lru_cache(maxsize=1)(stored_ontology)


def annotated_names(options: KnowledgeOptions) -> pd.Index:
    """The gene names in the user's own annotations, as written there."""
    if options.annotations is None:
        return pd.Index([])
    if suffix_of(options.annotations) == ".gmt":
        return read_gmt(options.annotations).genes
    return read_gaf(options.annotations).rows["gene"].cat.categories
