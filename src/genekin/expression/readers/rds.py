"""R's rds files: a matrix or data frame, a Seurat object, or a SingleCellExperiment.

Only the slots that are needed are converted, so that graphs, models and functions elsewhere in an object do not matter.
"""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from genekin.core.errors import InputError, listing, reading
from genekin.core.memory import check_fits
from genekin.core.texts import in_all
from genekin.expression.matrices import InMemory
from genekin.expression.readers.annotated import choose_layer
from genekin.expression.readers.frame import from_frame
from genekin.expression.readers.grid import Grid

_BYTES_PER_FILE_BYTE = 15


def read_rds(path: Path, layer: str | None) -> Grid:
    import rdata

    check_fits(
        path.stat().st_size * _BYTES_PER_FILE_BYTE,
        f"Reading {path.name} whole",
        "Convert it to h5ad, which is streamed",
    )
    with reading(path, "an rds file"), warnings.catch_warnings(action="ignore"):
        root = rdata.parser.parse_file(path, extension=".rds").object
        slots = _slots(root)
        if "meta.data" in slots:
            return _seurat(slots, layer)
        if "colData" in slots:
            return _experiment(slots, layer)
        choose_layer(layer, ["X"])
        if "data.frame" in _classes(root):
            return from_frame(_frame(_items(root), _text(slots["row.names"])))
        array, rows, columns = _matrix(root)
        if rows is None:
            raise InputError(f"The matrix in {path} has no row names. Set its dimnames in R, and save it again.")
        rows, columns = (
            pd.DataFrame(index=rows),
            pd.DataFrame(index=range(array.shape[1]) if columns is None else columns),
        )
        return Grid(InMemory(array.T), columns, rows)


def _seurat(slots: dict[str, Any], layer: str | None) -> Grid:
    """The RNA assay even if another is active, since integrated and SCT values are corrected ones."""
    assays, metadata = _items(slots["assays"]), slots["meta.data"]
    obs = _frame(_items(metadata), _text(_slots(metadata)["row.names"]))
    first = "RNA" if "RNA" in assays else _text(slots["active.assay"])[0]
    stored: dict[str, list[tuple[Any, str]]] = {}
    for name in sorted(assays, key=lambda name: name != first):
        assay = _slots(assays[name])
        layers = _items(assay["layers"]) if "layers" in assay else {key: assay[key] for key in ("counts", "data")}
        for key in sorted(layers, key=lambda key: not key.startswith("counts")):
            if key != "scale.data" and min(_shape(layers[key])):
                # Version 5 splits a layer by sample: counts.a, counts.b
                stored.setdefault(f"{name}/" * (name != first) + key.split(".")[0], []).append((assay, key))
    chosen = choose_layer(layer or next(iter(stored), None), list(stored))
    parts = [_seurat_layer(*part) for part in stored[chosen]]
    genes = in_all([own for _, own, _ in parts])
    by_cell = (
        sparse.vstack([sparse.csr_array(array.T)[:, own.get_indexer(genes)] for array, own, _ in parts], format="csr")
        if len(parts) > 1
        else parts[0][0].T
    )
    cells = np.concatenate([cells for _, _, cells in parts])
    return Grid(InMemory(by_cell), obs.loc[cells], pd.DataFrame(index=genes), False, tuple(stored.keys() - {chosen}))


def _seurat_layer(assay: dict[str, Any], key: str) -> tuple[Any, pd.Index, pd.Index]:
    if "layers" not in assay:
        return _matrix(assay[key])
    names = []
    for axis in ("features", "cells"):
        present, everything, layers = _matrix(assay[axis])
        names.append(everything[present[:, layers.get_loc(key)].astype(bool)])
    return _matrix(_items(assay["layers"])[key])[0], names[0], names[1]


def _experiment(slots: dict[str, Any], layer: str | None) -> Grid:
    assays = _items(_slots(_slots(slots["assays"])["data"])["listData"])
    name = choose_layer(layer or ("counts" if "counts" in assays else next(iter(assays), None)), list(assays))
    array, genes, cells = _matrix(assays[name])
    described = _slots(slots["colData"])
    obs = _frame(
        _items(described["listData"]),
        _text(described["rownames"]) or (range(array.shape[1]) if cells is None else cells),
    )
    ranges = _slots(slots["rowRanges"]) if "rowRanges" in slots else {}
    if genes is None:
        holder = _slots(ranges.get("partitioning") or ranges["ranges"]) if ranges else slots
        genes = _text(holder["NAMES"]) or range(array.shape[0])
    var = _frame(_items(_slots((ranges or slots)["elementMetadata"])["listData"]), genes)
    return Grid(InMemory(array.T), obs, var, False, tuple(assays.keys() - {name}))


def _matrix(node: Any) -> tuple[Any, Any, Any]:
    """The values, sparse by column if at all, and the names of the rows and the columns."""
    slots, shape = _slots(node), _shape(node)
    if "p" in slots and "i" in slots:
        array: Any = sparse.csc_array(tuple(_numbers(slots[key]) for key in "xip"), shape=shape, dtype=np.float32)
    elif "i" in slots:
        array = sparse.csc_array((_numbers(slots["x"]), (_numbers(slots["i"]), _numbers(slots["j"]))), shape=shape)
    elif "j" in slots:
        array = sparse.csr_array(tuple(_numbers(slots[key]) for key in "xjp"), shape=shape).tocsc()
    else:
        array = np.ma.filled(np.ma.asarray(slots.get("x", node).value, np.float32), np.nan).reshape(shape, order="F")
    names = slots.get("Dimnames") or slots.get("dimnames")
    rows, columns = (_text(axis) for axis in names.value) if names else (None, None)
    return array, *(pd.Index(axis, dtype=object) if axis else None for axis in (rows, columns))  # type: ignore[return-value]


def _shape(node: Any) -> tuple[int, ...]:
    slots = _slots(node)
    if "Dim" not in slots and "dim" not in slots:
        raise InputError(
            f"The rds file holds a {listing(_classes(node) or ['list or vector'])} where a matrix is needed. "
            "Save a matrix, a Seurat object or a SingleCellExperiment with its counts in memory, or an h5ad."
        )
    return tuple(int(length) for length in _numbers(slots.get("Dim") or slots["dim"]))


def _frame(columns: dict[str, Any], index: Any) -> pd.DataFrame:
    """The plain vectors and factors among the columns."""
    table = {}
    for name, node in columns.items():
        slots, kind = _slots(node), node.info.type.name
        if "levels" in slots:
            table[name] = pd.Categorical.from_codes(np.ma.filled(node.value, 0) - 1, _text(slots["levels"]))
        elif kind == "STR":
            table[name] = _text(node)
        elif kind in ("REAL", "INT", "LGL") and "dim" not in slots:
            table[name] = pd.Series(node.value).to_numpy()
    frame = pd.DataFrame(table)
    return (
        frame.set_axis(index)
        if table and index is not None and len(index)
        else frame
        if table
        else pd.DataFrame(index=index)
    )


def _slots(node: Any) -> dict[str, Any]:
    """An object's attributes, which R keeps as a linked list."""
    slots, link = {}, node.attributes
    while link is not None and link.tag is not None:
        tag = link.tag.referenced_object or link.tag
        slots[tag.value.value.decode()], link = link.value
    return slots


def _items(node: Any) -> dict[str, Any]:
    names = _slots(node).get("names")
    return dict(zip(_text(names) if names else map(str, range(1, len(node.value) + 1)), node.value, strict=True))


def _classes(node: Any) -> list[str]:
    return _text(_slots(node)["class"]) if "class" in _slots(node) else []


def _text(node: Any) -> list[Any]:
    """Empty for NULL, and for the row numbers that stand in for names."""
    return (
        [None if item.value is None else item.value.decode() for item in node.value]
        if node.info.type.name == "STR"
        else []
    )


def _numbers(node: Any) -> np.ndarray:
    return np.asarray(node.value)
