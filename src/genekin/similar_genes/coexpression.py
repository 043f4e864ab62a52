"""A tissue's co-expression in about a megabyte, which a `predict` run keeps for `similar`.

It has two parts. Each gene's nearest neighbours show its close partners, such as the rest of a complex. Its
coordinates show the broad programs that it follows.

The coordinates come from each gene's correlations with a few hundred landmarks, which are the best-detected genes and
so the least noisy. With Y those correlations, genes x landmarks, and Y = U S V' their singular value decomposition, the
coordinates are the leading columns of U S^0.2. That reads a sliver of the correlation matrix, and has no random step.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from genekin.core.linear import unit_rows
from genekin.core.tsv import significant
from genekin.expression.cells import Cells
from genekin.networks.network import Rows

# The networks whose similarities are correlations over all cells, and so can place genes.
CORRELATION_NETWORKS = ("pearson", "pearson_abs", "spearman", "spearman_abs")
# More landmarks place genes a little better, at a cost that grows with their square.
_LANDMARKS = 384
# Genes get this many coordinates, if there are so many cells and landmarks for each. Further ones would be noise.
_DIMENSIONS = 64
_CELLS_PER_DIMENSION = 2
_LANDMARKS_PER_DIMENSION = 4
# A dimension is scaled by this power of its singular value. At a higher one, the first few would hide the rest.
_SINGULAR_VALUE_POWER = 0.2
# A dimension whose squared singular value is below this share of the first's is rounding error.
_LEAST_SHARE = 1e-6
# The direction of a weakly correlated gene is mostly noise. So a gene's length is set to the root of its own over the
# median gene's, up to this.
_GREATEST_LENGTH = 1.6
# Coordinates are kept as whole numbers of steps, this many to a unit.
_STEPS = 4000


@dataclass(frozen=True)
class Coexpression:
    """The kept genes of a tissue, in the order of their names, so that no answer depends on the input's order."""

    genes: pd.DataFrame  # indexed by symbol: input_name, detected and mean
    neighbours: sparse.csr_array  # genes x genes: the positive correlations of each row's nearest neighbours
    coordinates: np.ndarray  # genes x dimensions; runs from before they were kept have no dimensions
    cell_count: int

    @classmethod
    def of(
        cls, genes: pd.DataFrame, neighbours: pd.DataFrame, coordinates: pd.DataFrame | None, cell_count: int
    ) -> "Coexpression":
        """Assemble it from tables as a run keeps them, in which genes go by their symbols."""
        genes = genes[["input_name", "detected", "mean"]].sort_index()
        # With only the digits that a run saves, the data and the run give one answer.
        genes = genes.assign(**{name: significant(genes[name].to_numpy(float)) for name in ("detected", "mean")})
        pairs = neighbours[neighbours["correlation"] > 0]
        places = (genes.index.get_indexer(pairs["gene"]), genes.index.get_indexer(pairs["neighbour"]))
        nearest = sparse.csr_array((pairs["correlation"].to_numpy(np.float32), places), shape=(len(genes), len(genes)))
        if coordinates is None:
            return cls(genes, nearest, np.zeros((len(genes), 0), np.float32), cell_count)
        steps = coordinates.set_index("gene").loc[genes.index].to_numpy(np.float32)
        return cls(genes, nearest, steps / np.float32(_STEPS), cell_count)


def coordinates_table(correlations: Rows, cells: Cells) -> pd.DataFrame:
    """Place the kept genes, which come best detected first. The table has the column gene, and one a dimension."""
    count = min(_LANDMARKS, len(cells.genes))
    to_landmarks = np.nan_to_num(correlations(slice(0, count)))
    # A landmark's correlation of 1 with itself is mostly its own noise, so that with its nearest neighbour stands in.
    np.fill_diagonal(to_landmarks, to_landmarks.max(axis=1))
    ascending = np.linalg.eigh(to_landmarks @ to_landmarks.T)
    supported = min(_DIMENSIONS, len(cells) // _CELLS_PER_DIMENSION, count // _LANDMARKS_PER_DIMENSION)
    squares = ascending.eigenvalues[::-1][: max(supported, 1)]
    squares = squares[squares > _LEAST_SHARE * squares[0]]
    directions = ascending.eigenvectors[:, ::-1][:, : len(squares)]
    # Y V is U S, so one power of S is already there.
    coordinates = to_landmarks.T @ directions * np.sqrt(squares) ** (_SINGULAR_VALUE_POWER - 1)

    lengths = np.linalg.norm(coordinates, axis=1, keepdims=True)
    new_lengths = np.minimum(np.sqrt(lengths / max(np.median(lengths), 1e-9)), _GREATEST_LENGTH)
    steps = np.rint(unit_rows(coordinates) * new_lengths * _STEPS).astype(np.int16)
    table = pd.DataFrame(steps, columns=[f"dimension_{number + 1}" for number in range(len(squares))])
    table.insert(0, "gene", cells.genes.index.to_numpy(dtype=object))
    return table
