"""What is to be predicted, and how it is held out."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from genekin.core.errors import InputError
from genekin.knowledge.gene_sets import GeneSets, SizeRange
from genekin.knowledge.ontology import incidence, lineage

FOLDS = 10
# AUROC and average precision are averaged over the terms with this many genes, as in Yuan et al.
JUDGED_SIZES = SizeRange(smallest=20, largest=1000)
JUDGED_SIZES_TEXT = f"{JUDGED_SIZES.smallest:,} to {JUDGED_SIZES.largest:,}"
# With fewer annotated genes, some fold would be empty.
FEWEST_ANNOTATED = FOLDS
# The memory of one annotation of a kept gene, in all the layouts that the task, voting and the tables hold it in.
BYTES_PER_ANNOTATION = 50
# A term's only gene has no other to be predicted from.
_FEWEST_TO_LEARN = 2
# Flat sets that cover less than this share of the genes are tested against the genes outside them.
_NARROW_SHARE = 0.25
# Those outsiders fill the folds up to this many genes, which bounds the model's cost.
_MOST_WITH_OUTSIDERS = 10_000


@dataclass(frozen=True)
class Task:
    """The known terms of a network's genes, and the folds in which they are hidden to test a method.

    Genes and terms are named by their positions in `labels`. Every term of the network's genes counts in the metrics,
    as in CAFA, even one that no method could predict.
    """

    sets: GeneSets  # the gold standard, on the network's genes
    # Each term's information content in bits: log2(annotated genes / the term's genes), in the whole gold standard.
    information: np.ndarray
    fold: np.ndarray  # each gene's fold, or -1 if it is in none
    judged: np.ndarray  # the terms that term-centric metrics average over

    @classmethod
    def of(cls, gold: GeneSets, genes: pd.Index, seed: int) -> "Task":
        """Set the task of predicting a gold standard for these genes. The seed decides the folds."""
        sets = gold.on(genes)
        # Flat sets, such as those of a GMT file, have no hierarchy.
        is_flat = gold.parents.nnz == 0
        # In an ontology a gene's only term is the root, which says nothing. Among flat sets, one is a real label.
        fewest_terms = 1 if is_flat else 2
        in_folds = np.flatnonzero(np.diff(sets.members.indptr) >= fewest_terms)
        _check_predictable(sets, annotated=len(in_folds), kept=len(genes))

        rng = np.random.default_rng(seed)
        if is_flat and len(in_folds) < _NARROW_SHARE * len(genes):
            in_folds = _with_outsiders(in_folds, genes, rng)
        fold = np.full(len(genes), -1)
        fold[_shuffled(in_folds, genes, rng)] = np.arange(len(in_folds)) % FOLDS

        sizes_in_gold = gold.sizes[gold.terms.index.get_indexer(sets.terms.index)]
        smallest, largest = JUDGED_SIZES
        sizes = sets.sizes
        return cls(
            sets=sets,
            information=np.log2(len(gold.genes) / sizes_in_gold),
            fold=fold,
            judged=np.flatnonzero((sizes >= smallest) & (sizes <= largest)),
        )

    @property
    def labels(self) -> sparse.csr_array:
        """Genes x terms, with an entry where the gene has the term."""
        return self.sets.members

    @cached_property
    def learnable(self) -> np.ndarray:
        """The terms with enough genes to be learnt, and so to be listed as predictions."""
        return np.flatnonzero(self.sets.sizes >= _FEWEST_TO_LEARN)

    @cached_property
    def for_learning(self) -> "Task":
        """The same genes and folds, with the learnable terms alone."""
        return replace(
            self,
            sets=self.sets.with_terms(self.sets.sizes >= _FEWEST_TO_LEARN),
            information=self.information[self.learnable],
            judged=np.searchsorted(self.learnable, self.judged),
        )

    @cached_property
    def by_term(self) -> sparse.csc_array:
        """`labels`, stored so that a term's genes are together."""
        return self.labels.tocsc()

    @cached_property
    def annotated(self) -> np.ndarray:
        """The genes that have any term."""
        return np.flatnonzero(np.diff(self.labels.indptr))

    @cached_property
    def tested(self) -> np.ndarray:
        """The genes that gene-centric metrics average over: those that are in a fold and have a term."""
        return self.annotated[self.fold[self.annotated] >= 0]

    @cached_property
    def training(self) -> np.ndarray:
        """The genes that the model learns from: those of all folds, fold by fold."""
        return np.concatenate(self.folds)

    @cached_property
    def training_labels(self) -> sparse.csr_array:
        """`labels`, with an empty row for each gene that is not in `training`."""
        genes = len(self.fold)
        keep_training_rows = incidence(self.training, self.training, (genes, genes))
        return keep_training_rows @ self.labels

    @cached_property
    def base_rates(self) -> np.ndarray:
        """The share of the training genes that have each term. A term that none has counts half a gene."""
        return np.maximum(self.training_labels.sum(axis=0), 0.5) / len(self.training)

    @cached_property
    def lineage(self) -> sparse.csr_array:
        """Terms x terms, in which a term's row marks itself and all its ancestors."""
        return lineage(self.sets.parents)

    @cached_property
    def folds(self) -> list[np.ndarray]:
        """The genes of each fold, in ascending order."""
        return [np.flatnonzero(self.fold == fold) for fold in range(self.fold.max() + 1)]

    @cached_property
    def judged_members(self) -> list[sparse.csc_array]:
        """For each fold, the part of `labels` that is its genes x the judged terms."""
        judged = self.labels[:, self.judged]
        return [judged[genes].tocsc() for genes in self.folds]

    @cached_property
    def gene_of_label(self) -> np.ndarray:
        """The gene of each stored entry of `labels`."""
        return np.repeat(np.arange(self.labels.shape[0], dtype=np.int32), np.diff(self.labels.indptr))


def _check_predictable(sets: GeneSets, annotated: int, kept: int) -> None:
    """Refuse annotations that are too few to fill the folds, or to predict one gene from another."""
    if annotated < FEWEST_ANNOTATED:
        raise InputError(
            f"Only {annotated} of the {kept:,} kept genes have annotations, and at least "
            f"{FEWEST_ANNOTATED} are needed. Check that the gene names, --species and --annotations agree. "
            "To find more genes like a few, use genekin similar."
        )
    if sets.sizes.max() < _FEWEST_TO_LEARN:
        raise InputError(
            f"No term has two of the {kept:,} kept genes, so no gene can be predicted from another. "
            "Give --annotations with larger sets."
        )


def _with_outsiders(members: np.ndarray, genes: pd.Index, rng: np.random.Generator) -> np.ndarray:
    """Add random genes that are in no set.

    A set's negative examples are usually the members of the other sets. A few narrow sets have too few of those.
    """
    outsiders = np.setdiff1d(np.arange(len(genes)), members)
    room = max(_MOST_WITH_OUTSIDERS - len(members), 0)
    return np.concatenate([members, _shuffled(outsiders, genes, rng)[:room]])


def _shuffled(positions: np.ndarray, genes: pd.Index, rng: np.random.Generator) -> np.ndarray:
    """Shuffle some genes' positions. They are first sorted by name, so that the order of the input does not matter."""
    by_name = positions[np.argsort(genes[positions].to_numpy(dtype=object))]
    return rng.permutation(by_name)
