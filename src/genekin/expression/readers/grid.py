"""What every reader returns: a matrix as it is stored, with the labels of both axes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial

import pandas as pd

from genekin.core.errors import InputError, listing
from genekin.expression.matrices import Matrix
from genekin.expression.readers.embeddings import EmbeddingReader


@dataclass(frozen=True)
class Grid:
    """One matrix of an input. A reader must give the first three fields, and may leave the rest open."""

    matrix: Matrix
    # For each axis, its names as the index, and any labels or further names as columns.
    rows: pd.DataFrame
    columns: pd.DataFrame
    # Where the format puts its genes, or None if it leaves that open.
    genes_in_rows: bool | None = None
    # The other matrices of the input, which --layer may name.
    other_layers: tuple[str, ...] = ()
    # The unit that the format or a heading states: "counts", "tpm", "fpkm" or "log".
    stated_unit: str | None = None
    # For a table with several columns for each sample: the one that was read, such as "TPM".
    measure: str | None = None
    # For an object with several matrices: the name of this one, and the call that opens one of `other_layers`.
    layer: str | None = None
    open_layer: Callable[[str], "Grid"] | None = None
    # For a format that can hold a UMAP of the cells: the call that reads it.
    read_embedding: EmbeddingReader | None = None


# An object's matrices by name, each opened only when it is needed. The one to read by default comes first.
Layers = Mapping[str, Callable[[], Grid]]


def one_of(layers: Layers, layer: str | None, read_embedding: EmbeddingReader | None = None) -> Grid:
    """The matrix that --layer names, or else the first. `read_embedding` is given if all have the same cells."""
    name = choose_layer(layer or next(iter(layers), None), list(layers))
    others = tuple(other for other in layers if other != name)
    grid = layers[name]()
    return replace(
        grid,
        layer=name,
        other_layers=others,
        open_layer=partial(one_of, layers, read_embedding=read_embedding),
        read_embedding=read_embedding or grid.read_embedding,
    )


def choose_layer(layer: str | None, available: list[str]) -> str:
    """The name of the matrix to read, which must be among those available."""
    name = layer or "X"
    if name not in available:
        raise InputError(f"The input has no matrix {name!r}. Give --layer, from: {listing(available)}.")
    return name
