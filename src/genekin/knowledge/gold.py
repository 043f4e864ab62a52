"""The annotations that the options ask for, in the symbols of the data's species."""

from functools import cached_property, lru_cache
from pathlib import Path

import pandas as pd

from genekin.core.journal import used_release
from genekin.core.options import EXPERIMENTAL_EVIDENCE, KnowledgeOptions
from genekin.core.tables import suffix_of
from genekin.knowledge import store
from genekin.knowledge.gaf import Annotations, read_gaf, stored_annotations
from genekin.knowledge.gene_sets import GeneSets, read_gmt
from genekin.knowledge.names import symbols_in
from genekin.knowledge.ontology import Ontology, read_obo, stored_ontology

_stored_ontology = lru_cache(maxsize=1)(stored_ontology)


class Knowledge:
    """Reads each of the user's files once, and only if it is needed."""

    def __init__(self, options: KnowledgeOptions) -> None:
        self.options, self._folder = options, store.folder_of("go")
        self._gold: dict[str, GeneSets] = {}

    def gold(self, species: str) -> GeneSets:
        """What predictions are judged on."""
        if species not in self._gold:
            evidence = self.options.evidence or EXPERIMENTAL_EVIDENCE
            self._gold[species] = self._sets(species, self.options.aspect, evidence)
        return self._gold[species]

    def hints(self, species: str) -> GeneSets:
        """What the model may also learn from: every aspect and, unless it is restricted, every kind of evidence."""
        return self._sets(species, None, self.options.evidence or "all")

    def own_names(self) -> pd.Index:
        """The gene names in the user's own annotations, as written there."""
        if self._own is None:
            return pd.Index([])
        return self._own.genes if isinstance(self._own, GeneSets) else self._own.rows["gene"].cat.categories

    @cached_property
    def _own(self) -> GeneSets | Annotations | None:
        given = self.options.annotations
        if given is None:
            return None
        return read_gmt(given) if suffix_of(given) == ".gmt" else read_gaf(given)

    @cached_property
    def _ontology(self) -> Ontology:
        return read_obo(self.options.ontology) if self.options.ontology else _stored_ontology(self._folder)

    def _sets(self, species: str, aspect: str | None, evidence: str) -> GeneSets:
        if isinstance(self._own, GeneSets):
            used_release("annotations", Path(self.options.annotations).name)
            return in_species(self._own, species)
        annotations = self._own or stored_annotations(
            self._folder, species if store.has_table(f"{species}_go", self._folder) else "human"
        )
        origin = f"{Path(self.options.annotations).name}, " if self._own else ""
        used_release("ontology", self._ontology.release)
        used_release("annotations", origin + annotations.release)
        sets = annotations.gene_sets(self._ontology, aspect, evidence)
        return (
            sets if not self._own and (species, self._folder) == ("human", store.BUNDLE) else in_species(sets, species)
        )


def gold_standard(options: KnowledgeOptions, species: str) -> GeneSets:
    return Knowledge(options).gold(species)


def in_species(sets: GeneSets, species: str) -> GeneSets:
    return sets.renamed(symbols_in(species, sets.genes, "The annotation is"))
