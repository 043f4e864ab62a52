"""The cells that a run keeps for drawing its scores on the data's own UMAP."""

import numpy as np
import pandas as pd

from genekin.analyses.common.tissue_programs import TissuePrograms
from genekin.expression.cells import Cells
from genekin.expression.labels import labels_of

# More cells than this only cover each other in a figure, and make the report larger.
MOST_CELLS = 10_000
# The map is cut into this many squares along each axis, and each square gets its share of the drawn cells.
_SQUARES = 40


def embedding_table(cells: Cells, scores: np.ndarray, tissue: TissuePrograms) -> pd.DataFrame | None:
    """Some cells' names, places, cell types and scores, or None if the input has no UMAP or t-SNE."""
    embedding = cells.source.read_embedding() if cells.source.read_embedding else None
    if embedding is None:
        return None
    places = embedding.places[cells.rows]
    placed = np.flatnonzero(np.isfinite(places).all(axis=1))
    if not len(placed):
        return None
    assert cells.sort_key is not None
    # The key itself rises with depth. Its hash shuffles the cells, whatever their order in the input.
    shuffled = placed[np.argsort(pd.util.hash_array(cells.sort_key[placed]), kind="stable")]
    cell_types = _cell_types(cells, tissue)
    drawn = shuffled[_spread(places[shuffled], cell_types[shuffled])]
    described = {
        "cell": cells.obs.index[drawn].astype(str),
        "embedding": embedding.kind,
        "x": places[drawn, 0],
        "y": places[drawn, 1],
        "cell_type": cell_types[drawn],
    }
    return pd.DataFrame(described).join(pd.DataFrame(scores[drawn], columns=tissue.ids))


def _cell_types(cells: Cells, tissue: TissuePrograms) -> np.ndarray:
    """Each cell's type, or an empty text."""
    columns = tissue.activity.loc[tissue.activity["kind"] == "cell type", "column"]
    if columns.empty:
        return np.full(len(cells), "", object)
    labels = labels_of(cells.obs, columns.iloc[0], "--within")
    return np.array([*labels.categories, ""], object)[labels.codes]


def _spread(places: np.ndarray, cell_types: np.ndarray) -> np.ndarray:
    """The positions of the first cells of every cell type and every part of the map, so that rare ones stay visible."""
    columns, rows = (pd.cut(axis, _SQUARES, labels=False) for axis in places.T)
    turns = np.minimum(_turns(rows * _SQUARES + columns), _turns(cell_types))
    return np.sort(np.argsort(turns, kind="stable")[:MOST_CELLS])


def _turns(labels: np.ndarray) -> np.ndarray:
    """When each cell's turn comes, if the labels give one cell each in every round."""
    by_label = pd.Series(labels).groupby(labels, sort=False)
    return (by_label.cumcount() * by_label.ngroups + by_label.ngroup()).to_numpy()
