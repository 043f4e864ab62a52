"""The annotations that the options ask for, in the symbols of the data's species."""

from dataclasses import replace
from functools import cached_property, lru_cache

import pandas as pd

from genekin.core.errors import InputError
from genekin.core.journal import record_step, used_release
from genekin.core.options import EXPERIMENTAL_EVIDENCE, KnowledgeOptions
from genekin.core.species import HUMAN, OTHER, SPECIES
from genekin.core.text_files import suffix_of
from genekin.knowledge import store
from genekin.knowledge.gaf import Annotations, read_gaf, stored_annotations
from genekin.knowledge.gene_sets import GeneSets
from genekin.knowledge.names import likely_species, symbols_in
from genekin.knowledge.ontology import Ontology, read_obo, stored_ontology
from genekin.knowledge.orthologs import further_copies
from genekin.knowledge.own_sets import is_in_memory, name_of, read_own_sets

_stored_ontology = lru_cache(maxsize=1)(stored_ontology)
_stored_annotations = lru_cache(maxsize=2)(stored_annotations)


class Knowledge:
    """The annotations of one run: GO, or the user's own. Each file is read once, and only if it is needed."""

    def __init__(self, options: KnowledgeOptions) -> None:
        self.options = options
        self._folder = store.folder_of("go")
        self._gold_evidence = options.evidence or EXPERIMENTAL_EVIDENCE
        self._gold: dict[str, GeneSets] = {}

    def gold(self, species: str) -> GeneSets:
        """The gold standard, which predictions are judged on: one aspect, by default with experimental evidence."""
        if species not in self._gold:
            self._gold[species] = self._sets(species, self.options.aspect, self._gold_evidence)
        return self._gold[species]

    def for_enrichment(self, species: str) -> GeneSets:
        """The gold standard, in which every copy of a duplicated gene has its ortholog's terms.

        Predictions are not judged on this: a hidden gene's terms could be read off its copy.
        """
        return self._sets(species, self.options.aspect, self._gold_evidence, every_copy=True)

    def all_annotations(self, species: str) -> GeneSets:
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
        if is_in_memory(given) or suffix_of(given) == ".gmt":
            return read_own_sets(given)
        return read_gaf(given)

    @cached_property
    def _ontology(self) -> Ontology:
        return read_obo(self.options.ontology) if self.options.ontology else _stored_ontology(self._folder)

    def _sets(self, species: str, aspect: str | None, evidence: str, every_copy: bool = False) -> GeneSets:
        """The annotations as sets in the symbols of `species`. An `aspect` of None takes all three."""
        if isinstance(self._own, GeneSets):
            used_release("annotations", name_of(self.options.annotations))
            return in_species(self._own, species, every_copy=every_copy)
        if self._own:
            annotations = self._own.of_one_taxon(species)
            origin = annotations.stated_species()
            release = f"{name_of(self.options.annotations)}, {annotations.release}"
        else:
            require_bundled(species, "GO annotations", "Give its own GAF, or a GMT, as --annotations")
            origin = species if store.has_table(f"{species}_go", self._folder) else HUMAN
            annotations = _stored_annotations(self._folder, origin)
            release = annotations.release
        used_release("ontology", self._ontology.release)
        used_release("annotations", release)
        record_step("gene_ontology", aspect=self.options.aspect, evidence=self._gold_evidence)
        is_bundled = not self._own and self._folder == store.BUNDLE
        if is_bundled and not self.options.ontology:
            sets = _bundled_sets(origin, aspect, evidence)
        else:
            sets = annotations.gene_sets(self._ontology, aspect, evidence)
        if is_bundled and species == HUMAN:
            return sets  # They are in current symbols already.
        return in_species(sets, species, origin, every_copy)


@lru_cache(maxsize=4)
def _bundled_sets(species: str, aspect: str | None, evidence: str) -> GeneSets:
    """Propagate the bundled annotations, once in a process. All runs share the result, so none may change it."""
    return _stored_annotations(store.BUNDLE, species).gene_sets(_stored_ontology(store.BUNDLE), aspect, evidence)


def gold_standard(options: KnowledgeOptions, species: str) -> GeneSets:
    """The gold standard, for a caller that needs nothing else of `Knowledge`."""
    return Knowledge(options).gold(species)


def annotated_genes(species: str) -> pd.Index:
    """The genes that genekin has any GO annotation for. A species that is not bundled has none."""
    if species not in SPECIES:
        return pd.Index([], dtype=object)
    return Knowledge(KnowledgeOptions())._sets(species, None, "all", every_copy=True).genes


def in_species(sets: GeneSets, species: str, origin: str | None = None, every_copy: bool = False) -> GeneSets:
    """The sets in the current symbols of `species`. `origin` is the species of their genes, where that is known.

    Through orthologs a gene becomes one gene or, with `every_copy`, all the genes that share it as their ortholog.
    """
    translated = sets.renamed(symbols_in(species, sets.genes, "The annotation is", origin))
    if not every_copy or species not in SPECIES:
        return translated
    copies = further_copies(species)
    if copies.empty or (origin or likely_species(sets.genes, otherwise=species)) == species:
        return translated
    # Each copy gets the row of its better supported twin, under its own name.
    copies = copies[~copies.index.isin(translated.genes)]
    with_copies = translated.on([*translated.genes, *copies])
    return replace(with_copies, genes=translated.genes.append(copies.index)).without_empty()


def require_bundled(species: str, knowledge: str, remedy: str) -> None:
    """Stop if `knowledge` is wanted for a species that genekin has no genes of."""
    if species not in SPECIES:
        whose = "another species" if species == OTHER else species
        raise InputError(
            f"These are genes of {whose}, and genekin has {knowledge} only for {', '.join(SPECIES)}. {remedy}."
        )
