"""Genes are alike if their proteins have the same neighbours in a network.

With A a network's adjacency with self-loops, and D its degrees, S = D^-1/2 A D^-1/2 is one step of a walk. S^2 is the
overlap of two genes' one-step neighbourhoods, and S^4 that of their two-step ones. Each is scaled to a unit diagonal,
and the kernel is their weighted sum over the networks. Odd powers would not be positive semi-definite.
"""

from dataclasses import dataclass
from functools import reduce

import numpy as np
import pandas as pd
from scipy import sparse

from genekin.core.lanes import LANES
from genekin.core.linear import PanelMultiplier
from genekin.core.options import ProteinOptions
from genekin.core.species import SPECIES
from genekin.core.threads import each, spans
from genekin.knowledge.proteins import Proteins, physical_interactions, protein_network

# The weight of each overlap. They were chosen, with those of the families, by the accuracy of hidden genes.
_WEIGHT = 1.5
# What a walk on a network takes for each edge.
BYTES_PER_EDGE = 70


@dataclass(frozen=True)
class Network:
    """A network, and how it is walked."""

    proteins: Proteins
    # A heavier self-loop makes a direct link count for more than a shared neighbour.
    self_loop: float = 1
    # In a dense network of screens, two steps reach nearly everything, and say little.
    uses_two_steps: bool = True


@dataclass(frozen=True)
class ProteinNetworks:
    networks: list[Network]
    name = "protein networks"
    column = "interacting_genes"

    @classmethod
    def of(cls, options: ProteinOptions, species: str) -> "ProteinNetworks | None":
        """The user's own network, or else STRING and the curated physical interactions."""
        if options.ppi is not None:
            return cls([Network(protein_network(options, species))])
        if species not in SPECIES:
            return None
        physical = Network(physical_interactions(species), self_loop=3, uses_two_steps=False)
        return cls([Network(protein_network(options, species)), physical])

    @property
    def genes(self) -> pd.Index:
        return pd.Index(np.concatenate([network.proteins.genes for network in self.networks])).unique()

    def contents(self) -> list[np.ndarray]:
        proteins = [network.proteins for network in self.networks]
        return [array for own in proteins for array in (own.genes.to_numpy(str), own.edges)]

    def on(self, genes: pd.Index, training_count: int) -> "_Walks":
        return _Walks([_Walk(network, genes, training_count) for network in self.networks])


class _Walk:
    """One network's part of the kernel."""

    def __init__(self, network: Network, genes: pd.Index, training_count: int) -> None:
        adjacency = network.proteins.adjacency(genes)
        self._training = slice(0, training_count)
        self.links = adjacency[:, self._training]
        self._step = walk_step(adjacency, network.self_loop)
        self._walk = PanelMultiplier(self._step)
        # The diagonal of S^2 is the squared length of each row of S, and that of S^4 likewise of S^2.
        self._near_factors = _inverse_root(self._step.power(2).sum(axis=1))
        self._far_factors = None
        if network.uses_two_steps:
            self._far_factors = np.concatenate(each(self._training_far_factors, spans(training_count, LANES)))

    def kernel(self, genes: np.ndarray) -> np.ndarray:
        """For at most 64 genes."""
        lanes = slice(0, len(genes))
        near = self._walk.panel(self._step[genes])
        total = near[self._training, lanes] * self._near_factors[self._training, None] * self._near_factors[genes]
        if self._far_factors is not None:
            far = self._walk.times(self._walk.times(near))
            total += far[self._training, lanes] * self._far_factors[:, None] * _inverse_lengths(near)[lanes]
        return np.ascontiguousarray(_WEIGHT * total.T)

    def _training_far_factors(self, span: slice) -> np.ndarray:
        near = self._walk.panel(self._step[span])
        return _inverse_lengths(near)[: span.stop - span.start]


@dataclass(frozen=True)
class _Walks:
    walks: list[_Walk]

    def kernel(self, genes: np.ndarray) -> np.ndarray:
        return reduce(np.add, (walk.kernel(genes) for walk in self.walks))

    def partners(self, genes: np.ndarray) -> np.ndarray:
        """The genes that are linked directly in any of the networks."""
        return np.logical_or.reduce([walk.links[genes].toarray() for walk in self.walks])


def walk_step(adjacency: sparse.csr_array, self_loop: float) -> sparse.csr_array:
    """S. A node without an edge gets no self-loop, so that it is like no other."""
    is_linked = np.diff(adjacency.indptr) > 0
    step = adjacency + sparse.diags_array((self_loop * is_linked).astype(np.float32))
    damping = _inverse_root(np.maximum(step.sum(axis=1), 1))
    step.data *= damping[step.indices]
    step.data *= np.repeat(damping, np.diff(step.indptr))
    return step


def _inverse_lengths(panel: np.ndarray) -> np.ndarray:
    return _inverse_root(np.einsum("ij,ij->j", panel, panel))


def _inverse_root(squares: np.ndarray) -> np.ndarray:
    return (1 / np.sqrt(np.maximum(squares, 1e-12))).astype(np.float32)
