"""AnnData: in memory, or streamed from h5ad or zarr.

Files are read without `anndata.io.read_elem`. Importing anndata takes over a third of a second, as long as a small
run's arithmetic, and `read_elem` refuses the files of any later anndata than the one that is installed. anndata itself
reads only the layouts that are not known here.
"""

import warnings
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from genekin.core.errors import InputError, reading, understanding
from genekin.expression.matrices import InMemory, Matrix, OnDisk, open_store
from genekin.expression.readers.embeddings import Embedding, best_embedding
from genekin.expression.readers.grid import Grid, one_of

# The versions of anndata's encoding of a table that are read here. The last came with anndata 0.14.
_TABLE_VERSIONS = ("0.1.0", "0.2.0", "0.3.0")


def from_anndata(adata: Any, layer: str | None) -> Grid:
    """X, a layer or .raw of an AnnData. Its values are not copied."""
    names = [name for name in adata.layers if name is not None]
    if adata.X is not None:
        names.insert(0, "X")
    if adata.raw is not None:
        names.append("raw")
    layers = {name: partial(_in_object, adata, name) for name in names}
    return one_of(layers, layer, lambda: best_embedding(adata.obsm))


def _in_object(adata: Any, name: str) -> Grid:
    """One matrix of an object. That of a backed object is streamed from its file, if the two still agree."""
    is_layer = name in adata.layers
    holder = adata.raw if name == "raw" and not is_layer else adata
    array = adata.layers[name] if is_layer else holder.X
    is_logged = name == "X" and "log1p" in adata.uns
    if adata.isbacked and not is_layer and not adata.is_view:
        stored = read_annotated(Path(adata.filename), name)
        by_column = bool(stored.genes_in_rows)
        if stored.matrix.shape == (array.shape[::-1] if by_column else array.shape):
            return _grid(stored.matrix, adata.obs, holder.var, by_column, is_logged)
    if hasattr(array, "compute"):  # a Dask array
        array = array.compute()
    elif hasattr(array, "to_memory"):
        array = array.to_memory()
    if not sparse.issparse(array):
        return _grid(InMemory(np.asarray(array)), adata.obs, holder.var, by_column=False, is_logged=is_logged)
    by_column = array.format == "csc"
    return _grid(InMemory((array.T if by_column else array).tocsr()), adata.obs, holder.var, by_column, is_logged)


def read_annotated(path: Path, layer: str | None) -> Grid:
    """X, a layer or .raw of an h5ad file or a zarr store. Its values stay on disk."""
    with open_store(path) as store, understanding(path, "AnnData"):
        if "obs" not in store or "var" not in store:
            raise InputError(f"{path} is not an AnnData file: it has no obs and var. Write it again with anndata.")
        version = store["obs"].attrs.get("encoding-version")
        if version not in _TABLE_VERSIONS:
            return _read_with_anndata(path, layer, is_newer=version is not None)
        keys = {"X": "X"} if _holds(store, "X") else {}
        if _holds(store, "raw") and _holds(store["raw"], "X"):
            keys["raw"] = "raw/X"
        keys |= {name: f"layers/{key}" for name, key in _members(store, "layers").items()}
        obs = _frame(store["obs"])
        is_logged = "log1p" in _members(store, "uns")
    layers = {name: partial(_in_file, path, key, obs, is_logged) for name, key in keys.items()}
    return one_of(layers, layer, partial(_embedding_in_file, path))


def _embedding_in_file(path: Path) -> Embedding | None:
    with open_store(path) as store, understanding(path, "AnnData"):
        return best_embedding(_members(store, "obsm"), lambda key: _dense_values(store["obsm"][key]))


def _dense_values(node: Any) -> Any:
    """An entry of obsm that is an array or a table. Nothing else holds the places of cells."""
    if hasattr(node, "shape"):
        return node[...]
    return _frame(node) if node.attrs.get("encoding-type") == "dataframe" else None


def _in_file(path: Path, key: str, obs: pd.DataFrame, is_logged: bool) -> Grid:
    with open_store(path) as store, understanding(path, "AnnData"):
        node = store[key]
        var = _frame(store["raw/var" if key == "raw/X" else "var"])
        by_column = node.attrs.get("encoding-type") == "csc_matrix"
        shape = (len(var), len(obs)) if by_column else (len(obs), len(var))
        return _grid(OnDisk.at(path, key, node, shape), obs, var, by_column, is_logged and key == "X")


def _grid(matrix: Matrix, obs: pd.DataFrame, var: pd.DataFrame, by_column: bool, is_logged: bool) -> Grid:
    """A matrix that is compressed `by_column` is read as its transpose, which has the genes in rows."""
    rows, columns = (var, obs) if by_column else (obs, var)
    return Grid(matrix, rows, columns, genes_in_rows=by_column, stated_unit="log" if is_logged else None)


def _read_with_anndata(path: Path, layer: str | None, is_newer: bool) -> Grid:
    """The layouts from before anndata 0.7 and after 0.14, which are read whole."""
    import anndata

    with reading(path, "an h5ad file"), warnings.catch_warnings(action="ignore"):
        try:
            adata = anndata.read_zarr(path) if path.is_dir() else anndata.read_h5ad(path)
        except Exception as error:
            if not is_newer or isinstance(error, OSError | MemoryError):
                raise
            raise InputError(
                f"The layout of {path} is newer than genekin and the installed anndata know. Upgrade either."
            ) from error
    return from_anndata(adata, layer)


def _holds(group: Any, key: str) -> bool:
    """Whether the group has this member, and it is not a stored None."""
    return key in group and group[key].attrs.get("encoding-type") != "null"


def _members(store: Any, key: str) -> dict[str, str]:
    """The names in a mapping such as `layers`, each with the key that it is stored under."""
    if not _holds(store, key):
        return {}
    group = store[key]
    if group.attrs.get("encoding-version") == "0.2.0":
        return {name: f"item_{at}" for at, name in enumerate(_listed_names(group, "dict", "keys"))}
    return {name: name for name in group}


def _listed_names(group: Any, kind: str, key: str) -> list[str]:
    """Since anndata 0.14 members are stored by number, and their names in an attribute or an array."""
    attribute = f"{kind}:{key}"
    return [str(name) for name in (group.attrs[attribute] if attribute in group.attrs else _column(group, key))]


def _frame(group: Any) -> pd.DataFrame:
    """obs or var. Before anndata 0.14 a column is stored under its name, and since then under its number."""
    if "column-order" in group.attrs:
        columns = [(str(name), name) for name in group.attrs["column-order"]]
        index = _column(group, group.attrs["_index"])
    else:
        columns = [(name, f"column_{at}") for at, name in enumerate(_listed_names(group, "df", "columns"))]
        if "df:index" in group.attrs:
            index = _column(group, columns.pop(int(group.attrs["df:index"]))[1])
        else:
            index = range(group.attrs["df:shape"][0])
    return pd.DataFrame({name: _column(group, key) for name, key in columns}, index=pd.Index(index, dtype=object))


def _column(group: Any, name: str) -> Any:
    """A plain array, a categorical column, or one with a mask of missing values."""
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
    return np.asarray(array.asstr("utf-8", "replace")[...] if hasattr(array, "asstr") else array[...], dtype=object)
