"""Genes are alike if their proteins share domains, a gene group, or similar sequences.

For each of the three, a gene is the vector of its families, in which a family of n of all N genes weighs log(N / n), so
that a rare one says more. The kernel is the weighted sum of the cosines between those vectors.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from genekin.core.species import SPECIES
from genekin.knowledge.families import Families, protein_families
from genekin.knowledge.ontology import incidence

# The weight of each cosine. They were chosen, with those of the networks, by the accuracy of hidden genes.
_WEIGHTS = {"domains": 0.5, "groups": 0.3, "homologs": 0.5}


@dataclass(frozen=True)
class ProteinFamilies:
    families: dict[str, Families]
    name = "protein families"
    column = "family_genes"

    @classmethod
    def of(cls, species: str) -> "ProteinFamilies | None":
        return cls(protein_families(species)) if species in SPECIES else None

    @property
    def genes(self) -> pd.Index:
        return pd.Index(np.concatenate([own.genes for own in self.families.values()])).unique()

    def contents(self) -> list[np.ndarray]:
        kinds = self.families.values()
        return [array for own in kinds for array in (own.genes.to_numpy(str), own.members.indptr, own.members.indices)]

    def vectors(self, genes: pd.Index) -> sparse.csr_array:
        """Genes x families, such that the product of two genes' rows is the kernel."""
        # A family's rarity is judged among all genes, whichever are asked for.
        everyone = genes.append(self.genes.difference(genes))
        parts = [_unit_vectors(own, everyone) * np.sqrt(_WEIGHTS[kind]) for kind, own in self.families.items()]
        return sparse.hstack(parts, format="csr", dtype=np.float32)[: len(genes)]

    def on(self, genes: pd.Index, training_count: int) -> "_Cosines":
        vectors = self.vectors(genes)
        return _Cosines(vectors, vectors[:training_count].T.tocsr())


@dataclass(frozen=True)
class _Cosines:
    vectors: sparse.csr_array  # genes x families
    of_training: sparse.csr_array  # families x training genes

    def kernel(self, genes: np.ndarray) -> np.ndarray:
        return (self.vectors[genes] @ self.of_training).toarray()

    def partners(self, genes: np.ndarray) -> np.ndarray:
        """The genes that share any family."""
        return (self.vectors[genes] @ self.of_training).astype(bool).toarray()


def _unit_vectors(families: Families, genes: pd.Index) -> sparse.csr_array:
    count = len(families.genes)
    members = incidence(genes.get_indexer(families.genes), np.arange(count), (len(genes), count)) @ families.members
    rarity = np.log(len(genes) / np.maximum(members.sum(axis=0), 1))
    vectors = members @ sparse.diags_array(rarity)
    lengths = np.sqrt(np.maximum(vectors.power(2).sum(axis=1), 1e-12))
    return sparse.diags_array(1 / lengths) @ vectors
