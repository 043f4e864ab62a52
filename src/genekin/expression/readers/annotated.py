"""AnnData: in memory, or streamed from h5ad or zarr."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from genekin.core.errors import InputError, listing, reading
from genekin.expression.matrices import InMemory, Matrix, OnDisk, open_store
from genekin.expression.readers.grid import Grid


def from_anndata(adata: Any, layer: str | None) -> Grid:
    layers = {name: name for name in adata.layers if name is not None}
    available = ["X"] * (adata.X is not None) + [*layers] + ["raw"] * (adata.raw is not None)
    name = choose_layer(layer, available)
    holder = adata.raw if name == "raw" and name not in layers else adata
    array = adata.layers[name] if name in layers else holder.X
    others = tuple(other for other in available if other != name)
    if adata.isbacked and name not in layers:
        stored = read_annotated(Path(adata.filename), name)
        if not adata.is_view and stored.matrix.shape[:: -1 if stored.genes_in_rows else 1] == array.shape:
            return _grid(stored.matrix, adata.obs, holder.var, bool(stored.genes_in_rows), others)
    if hasattr(array, "compute"):
        array = array.compute()
    elif hasattr(array, "to_memory"):
        array = array.to_memory()
    by_column = sparse.issparse(array) and array.format == "csc"
    array = (array.T if by_column else array).tocsr() if sparse.issparse(array) else np.asarray(array)
    return _grid(InMemory(array), adata.obs, holder.var, by_column, others)


def read_annotated(path: Path, layer: str | None) -> Grid:
    """The current layout is read directly: importing anndata takes as long as a small run's arithmetic."""
    with open_store(path) as store:
        if "obs" not in store or "var" not in store:
            raise InputError(f"{path} is not an AnnData file: it has no obs and var. Write it again with anndata.")
        if "encoding-type" not in store["obs"].attrs:
            return _read_early_layout(path, layer)
        keys = {"X": "X"} if "X" in store else {}
        keys |= {"raw": "raw/X"} if "raw" in store and hasattr(store["raw"], "keys") else {}
        keys |= {name: f"layers/{name}" for name in (store["layers"] if "layers" in store else ())}
        name = choose_layer(layer, list(keys))
        node = store[keys[name]]
        obs, var = _frame(store["obs"]), _frame(store["raw/var" if keys[name] == "raw/X" else "var"])
        by_column = node.attrs.get("encoding-type") == "csc_matrix"
        shape = (len(var), len(obs)) if by_column else (len(obs), len(var))
        matrix = OnDisk.at(path, keys[name], node, shape)
    return _grid(matrix, obs, var, by_column, tuple(other for other in keys if other != name))


def choose_layer(layer: str | None, available: list[str]) -> str:
    name = layer or "X"
    if name not in available:
        raise InputError(f"The input has no matrix {name!r}. Give --layer, from: {listing(available)}.")
    return name


def _grid(matrix: Matrix, obs: pd.DataFrame, var: pd.DataFrame, by_column: bool, others: tuple[str, ...]) -> Grid:
    return Grid(matrix, var, obs, True, others) if by_column else Grid(matrix, obs, var, False, others)


def _read_early_layout(path: Path, layer: str | None) -> Grid:
    import anndata

    with reading(path, "an h5ad file"), warnings.catch_warnings(action="ignore"):
        return from_anndata(anndata.read_zarr(path) if path.is_dir() else anndata.read_h5ad(path), layer)


def _frame(group: Any) -> pd.DataFrame:
    columns = {str(name): _column(group, name) for name in group.attrs["column-order"]}
    return pd.DataFrame(columns, index=pd.Index(_column(group, group.attrs["_index"]), dtype=object))


def _column(group: Any, name: str) -> Any:
    node = group[name]
    if hasattr(node, "shape"):
        if "categories" in node.attrs:  # anndata 0.7
            return pd.Categorical.from_codes(node[...], values_of(group[f"__categories/{name}"]))
        return values_of(node)
    if "codes" in node:
        return pd.Categorical.from_codes(node["codes"][...], _column(node, "categories"))
    return pd.Series(values_of(node["values"]), dtype=object).mask(node["mask"][...]).to_numpy()


def values_of(array: Any) -> np.ndarray:
    """An HDF5 or zarr array, with its text decoded."""
    if array.dtype.kind not in "OSUT":
        return array[...]
    return np.asarray(array.asstr("utf-8")[...] if hasattr(array, "asstr") else array[...], dtype=object)
