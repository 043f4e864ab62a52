"""Naming lists of genes, such as programs and groups, as a biologist would."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from genekin.enrichment.coverage import Candidates, leading_genes
from genekin.enrichment.set_names import is_plain, name_from_genes, printable, told_apart
from genekin.knowledge.collections import Collection
from genekin.knowledge.gene_sets import GeneSets
from genekin.knowledge.naming_sets import CHROMOSOME, SIGNATURE, chromosome_sets, marker_signatures, public_sets

GENES = "genes"
MITOCHONDRIAL = "mitochondrial"
DISSOCIATION_STRESS = "dissociation stress"
REPEAT_READS = "reads of repeats"

# A set's fit is multiplied by its source's preference. Signatures have the names that papers use. A pathway often
# holds a whole complex beside its subject, and a molecular function seldom says what genes do together. A chromosome
# is the last resort, since the genes of a family often lie side by side.
_PREFERENCES = {SIGNATURE: 1.5, "Reactome": 0.85, "GO molecular function": 0.85, CHROMOSOME: 0.6}
# A set loses this share of its fit for each letter of its name, so that of two equal sets the shorter name wins.
_COST_PER_LETTER = 0.003
# A name with jargon is used only where it fits this much better than any plain one.
_JARGON_PREFERENCE = 0.7
# A set names a list only if it holds this much of the leading genes' weight. A signature lists only a cell type's
# best known markers, so less is asked of it, and of the user's sets, than of a database's set.
_LEAST_WEIGHT_OF_MARKERS = 0.15
_LEAST_WEIGHT = 0.35
# A database's set needs this fit too. So a broad one, of a twentieth of the genes, has to hold half of the weight.
_LEAST_FIT = 1.5
# The chance that a random list is covered by any set of one collection is held under this. It lets three markers at
# the top of a list name a rare cell type. The databases and chromosomes, which can do without that, are held tighter.
_CHANCE = 0.002
_CHANCE_IN_DATABASE = 0.0001

# Genes of the mitochondrial genome, as in MT-CO1, mt-Co1 and the fly's mt:CoI, and the nuclear copies of MT-RNR2.
_MITOCHONDRIAL_GENE = re.compile(r"mt[-:]|mtrnr2l", re.IGNORECASE)
# The genome has just 13 protein genes, so a list is judged by this many of its first genes, of which half must be such.
_MITOCHONDRIAL_LEAD = 10
# The signatures that technical programs are recognised by.
_MITOCHONDRIAL_GENES = "Mitochondrial genes"
_IMMEDIATE_EARLY = "Immediate-early genes"
_HEAT_SHOCK = "Heat shock"
_REPEAT_RICH = "Repeat-rich transcripts"


class _Choice(NamedTuple):
    """The set that describes a list best among some sets."""

    term: str
    name: str
    source: str
    covered: float
    score: float


@dataclass(frozen=True)
class _Source:
    """Sets to choose a name from. Their category is the source that is reported."""

    candidates: Candidates
    least_weight: float = 0
    least_fit: float = 0

    @classmethod
    def of_markers(cls, sets: GeneSets) -> Self:
        return cls(Candidates(sets, _CHANCE), _LEAST_WEIGHT_OF_MARKERS)

    @classmethod
    def of_database(cls, sets: GeneSets) -> Self:
        return cls(Candidates(sets, _CHANCE_IN_DATABASE), _LEAST_WEIGHT, _LEAST_FIT)

    def best(self, genes: Sequence[str]) -> _Choice | None:
        """The set with the best score among those that cover enough of the list, if any does."""
        coverage = self.candidates.coverage(genes)
        terms = self.candidates.sets.terms
        ids = terms.index.to_numpy()
        names = terms["name"].to_numpy()
        sources = terms["category"].to_numpy()
        choices = []
        for at in np.flatnonzero((coverage.weight >= self.least_weight) & (coverage.fit >= self.least_fit)):
            term = coverage.terms[at]
            score = coverage.fit[at] * _preference(names[term], sources[term])
            choices.append(_Choice(ids[term], names[term], sources[term], coverage.share[at], score))
        return _best_of(choices)


@dataclass(frozen=True)
class Namer:
    """Names lists of genes after the set that best covers their leading genes, or else after those genes."""

    _signatures: _Source
    _databases: list[_Source]
    _own_sets: list[_Source]

    @classmethod
    def of(cls, species: str, background: pd.Index, own_collections: Iterable[Collection] = ()) -> Self:
        """A namer for lists that are drawn from `background`, the symbols of the kept genes.

        `own_collections` may be all that `collections_for` gives: only the user's own are taken from it. Their plain
        sets come before any bundled name, while the terms of their GAF compete with the bundled ones.
        """
        background = background.unique()
        signatures = _Source.of_markers(marker_signatures(species, background))
        databases = [
            _Source.of_database(public_sets(species, background)),
            _Source.of_database(chromosome_sets(species, background)),
        ]
        own_sets = []
        for collection in own_collections:
            if not collection.is_own:
                continue
            sets = collection.sets.on(background)
            if collection.is_nested:
                terms = sets.terms.assign(name=sets.terms["name"].map(printable))
                databases.append(_Source.of_database(replace(sets, terms=terms)))
            else:
                terms = sets.terms.assign(category=collection.name)
                own_sets.append(_Source.of_markers(replace(sets, terms=terms)))
        return cls(signatures, databases, own_sets)

    def names(self, gene_lists: Iterable[Sequence[str]]) -> pd.DataFrame:
        """Give each list, whose leading gene comes first, a name that no other of these lists has.

        The columns are `name`, `source` and `covered`, the share of the leading genes that the named set holds. A list
        that is named by its genes has the source "genes", and covered 0.
        """
        lists = [leading_genes(genes) for genes in gene_lists]
        choices = [self._choose(genes) for genes in lists]
        table = pd.DataFrame(choices, columns=_Choice._fields).astype({"covered": float})
        table["name"] = told_apart(table["name"].tolist(), lists)
        return table[["name", "source", "covered"]]

    def technical_kind(self, genes: Sequence[str]) -> str:
        """Say which artefact a list's leading genes are typical of, or "" if none.

        Dissociation induces the immediate-early genes, often with heat shock genes. Heat shock alone is not flagged.
        """
        first = leading_genes(genes)[:_MITOCHONDRIAL_LEAD]
        mitochondrial = [gene for gene in first if _MITOCHONDRIAL_GENE.match(gene)]
        if mitochondrial and 2 * len(mitochondrial) >= len(first):
            return MITOCHONDRIAL
        best = self._best_bundled(genes)
        if best is None:
            return ""
        if best.term == _MITOCHONDRIAL_GENES:
            return MITOCHONDRIAL
        if best.term == _REPEAT_RICH:
            return REPEAT_READS
        if best.term not in (_IMMEDIATE_EARLY, _HEAT_SHOCK):
            return ""
        candidates = self._signatures.candidates
        enriched = candidates.sets.terms.index[candidates.coverage(genes).terms]
        return DISSOCIATION_STRESS if _IMMEDIATE_EARLY in enriched else ""

    def _choose(self, genes: list[str]) -> _Choice:
        own = _best_of(source.best(genes) for source in self._own_sets)
        by_genes = _Choice(term="", name=name_from_genes(genes), source=GENES, covered=0, score=0)
        return own or self._best_bundled(genes) or by_genes

    def _best_bundled(self, genes: Sequence[str]) -> _Choice | None:
        return _best_of(source.best(genes) for source in [self._signatures, *self._databases])


def best_go_terms(gene_lists: Iterable[Sequence[str]], sets: GeneSets, background: pd.Index) -> pd.DataFrame:
    """Find the term among `sets` that describes each list best, by the measure that names are chosen by.

    The columns are `term`, `name` (as the ontology has it) and `covered`. Any term that holds more of the leading genes
    than chance allows may be chosen. Where none does, `term` and `name` are empty.
    """
    source = _Source(Candidates(sets.on(background.unique()), _CHANCE))
    no_term = _Choice(term="", name="", source="", covered=0, score=0)
    choices = [source.best(genes) or no_term for genes in gene_lists]
    return pd.DataFrame(choices, columns=_Choice._fields).astype({"covered": float})[["term", "name", "covered"]]


def _preference(name: str, source: str) -> float:
    """The factor by which a set's source and wording change its fit."""
    preference = _PREFERENCES.get(source, 1.0) * (1 - _COST_PER_LETTER) ** len(name)
    return preference if is_plain(name) else preference * _JARGON_PREFERENCE


def _best_of(choices: Iterable[_Choice | None]) -> _Choice | None:
    """The choice with the highest score. Ties go by name, so that the order of the sets does not matter."""
    found = [choice for choice in choices if choice is not None]
    return min(found, key=lambda choice: (-choice.score, choice.name), default=None)
