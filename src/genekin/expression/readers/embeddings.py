"""The UMAP or t-SNE that an object holds beside its matrices."""

import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

# The usual name is preferred to one such as X_umap_harmony, and any UMAP to a t-SNE.
_NAMES = (
    ("UMAP", re.compile(r"(?i)(x_)?umap")),
    ("UMAP", re.compile(r"(?i).*umap.*")),
    ("t-SNE", re.compile(r"(?i)(x_)?t.?sne")),
    ("t-SNE", re.compile(r"(?i).*t.?sne.*")),
)


class Embedding(NamedTuple):
    """The cells' places in two dimensions."""

    kind: str  # UMAP or t-SNE
    places: np.ndarray  # cells x 2, with NaN for a cell that has no place


# Reads an input's embedding, if it has one. Most analyses never call it.
EmbeddingReader = Callable[[], Embedding | None]


def best_embedding(stored: Mapping[str, Any], read: Callable[[Any], Any] = np.asarray) -> Embedding | None:
    """Choose among an object's reductions by their names. `read` turns one into a matrix with a row for each cell."""
    for kind, pattern in _NAMES:
        for name in filter(pattern.fullmatch, sorted(stored)):
            values = np.asarray(read(stored[name]))
            if values.ndim == 2 and values.shape[1] >= 2 and values.dtype.kind in "fiu":
                return Embedding(kind, values[:, :2].astype(np.float32))
    return None
