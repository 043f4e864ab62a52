"""Where in a protein network each gene lies, seen from further away than its own partners.

The genes of a broad process, such as the response to hypoxia, seldom share partners, but they lie in one region. With A
the adjacency with self-loops and D its degrees, S = (D + t)^-1/2 A (D + t)^-1/2 is one step of a walk. A gene's place
is its row of S^2 in the leading eigenvectors. Without t, every small island of the network would take an eigenvector
of its own (regularised spectral embedding; Qin and Rohe 2013, Advances in Neural Information Processing Systems 26).
"""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.linalg import aslinearoperator

from genekin.core.linear import leading_eigenvectors, unit_rows
from genekin.knowledge.proteins import Proteins

# More dimensions tell smaller regions apart.
_DIMENSIONS = 128
# t above.
_ADDED_DEGREE = 5
# The rounds of subspace iteration.
_ROUNDS = 3


def network_places(proteins: Proteins, genes: pd.Index) -> np.ndarray:
    """Genes x dimensions: directions, less their mean. A gene without an edge to another of these genes is at zero."""
    adjacency = proteins.adjacency(genes)
    linked = np.flatnonzero(np.diff(adjacency.indptr))
    if not len(linked):
        return np.zeros((len(genes), 0), np.float32)
    with_loops = adjacency[linked][:, linked] + sparse.eye_array(len(linked))
    damping = sparse.diags_array(1 / np.sqrt(with_loops.sum(axis=1) + _ADDED_DEGREE))
    step = aslinearoperator((damping @ with_loops @ damping).astype(np.float32))
    # The start is fixed for each protein, so that neither --seed nor the tissue's other genes move it.
    starts = np.random.default_rng(0).standard_normal((len(proteins.genes), _DIMENSIONS), np.float32)
    start = starts[proteins.genes.get_indexer(genes[linked])]
    values, vectors = leading_eigenvectors(step @ step, _DIMENSIONS, start, np.ones(len(linked), np.float32), _ROUNDS)
    directions = unit_rows(vectors * values)
    places = np.zeros((len(genes), len(values)), np.float32)
    places[linked] = directions - directions.mean(axis=0)
    return places
