"""One reader for each format, chosen by the name of the file or the type of the object."""

import os
from pathlib import Path
from typing import Any

import pandas as pd

from genekin.core.errors import InputError
from genekin.core.tables import suffix_of
from genekin.expression.readers.annotated import from_anndata, read_annotated
from genekin.expression.readers.frame import from_frame
from genekin.expression.readers.grid import Grid
from genekin.expression.readers.text import read_text


def read_grid(data: Any, layer: str | None) -> Grid:
    if hasattr(data, "obs") and hasattr(data, "var"):
        return from_anndata(data, layer)
    if isinstance(data, pd.DataFrame):
        return _without_layers(from_frame(data), layer)
    if not isinstance(data, str | os.PathLike):
        raise InputError(f"A {type(data).__name__} has no gene names. Give an AnnData, a DataFrame or a path.")
    path = Path(data).expanduser()
    if not path.exists():
        raise InputError(f"{path} does not exist. Check the path.")
    if path.is_file() and not path.stat().st_size:
        raise InputError(f"{path} is empty. Download or export it again.")
    if suffix_of(path) == ".h5ad":
        return read_annotated(path, layer)
    return _without_layers(read_text(path), layer)


def _without_layers(grid: Grid, layer: str | None) -> Grid:
    if layer is not None:
        raise InputError(f"This input holds one matrix, and no layer {layer!r}. Leave out --layer.")
    return grid
