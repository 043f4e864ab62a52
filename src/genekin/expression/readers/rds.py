"""R's rds files: a matrix, a data frame, or an object of Seurat, SummarizedExperiment, edgeR, limma or tximport.

Only the slots that are needed are converted, so that graphs, models and functions elsewhere in an object do not matter.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from genekin.core.errors import InputError, understanding
from genekin.core.memory import check_fits
from genekin.expression.matrices import InMemory
from genekin.expression.readers.embeddings import best_embedding
from genekin.expression.readers.frame import from_frame
from genekin.expression.readers.grid import Grid, Layers, one_of
from genekin.expression.readers.r_objects import (
    classes_of,
    data_frame_of,
    items_of,
    matrix_of,
    parse_rds,
    shape_of,
    slots_of,
    table_of,
    texts_of,
)
from genekin.expression.readers.seurat import seurat_layers

# The file is unpacked and parsed whole, which takes about this many times its size.
_BYTES_PER_FILE_BYTE = 15
# The matrices of edgeR's DGEList, tximport's list and limma's EList, with their units.
_LIST_UNITS = {"counts": "counts", "abundance": "tpm", "E": "log"}


def read_rds(path: Path, layer: str | None) -> Grid:
    """One matrix of the saved object, which is held in memory."""
    check_fits(
        path.stat().st_size * _BYTES_PER_FILE_BYTE,
        f"Reading {path.name} whole",
        "Convert it to h5ad, which is streamed",
    )
    root = parse_rds(path)

    def understood(step: Callable[[], Any]) -> Any:
        with understanding(path, "an rds file"):
            return step()

    layers = understood(partial(_layers, root, path))
    return one_of({name: partial(understood, read) for name, read in layers.items()}, layer)


def _layers(root: Any, path: Path) -> Layers:
    """The matrices of an object, whose kind shows in its slots or its members."""
    slots = slots_of(root)
    items = items_of(root)
    if "meta.data" in slots:
        return seurat_layers(slots)
    if "colData" in slots:
        assays = items_of(slots_of(slots_of(slots["assays"])["data"])["listData"])
        order = sorted(assays, key=lambda name: name != "counts")
        return {name: partial(_experiment, slots, assays[name]) for name in order}
    if "data.frame" in classes_of(root):
        return {"X": lambda: from_frame(data_frame_of(root))}
    listed = [name for name in _LIST_UNITS if name in items]
    if listed:
        return {name: partial(_listed_matrix, items, name) for name in listed}
    return {"X": partial(_plain_matrix, root, path)}


def _plain_matrix(node: Any, path: Path) -> Grid:
    array, rows, columns = matrix_of(node)
    if rows is None:
        raise InputError(f"The matrix in {path} has no row names. Set its dimnames in R, and save it again.")
    columns = range(array.shape[1]) if columns is None else columns
    return Grid(InMemory(array.T), pd.DataFrame(index=columns), pd.DataFrame(index=rows))


def _listed_matrix(items: dict[str, Any], name: str) -> Grid:
    """A matrix of a DGEList, an EList or tximport's list."""
    array, genes, samples = matrix_of(items[name])
    obs = _described(items.get("samples") or items.get("targets"), samples, array.shape[1])
    var = _described(items.get("genes"), genes, array.shape[0])
    unit = _LIST_UNITS[name]
    if name == "counts" and "countsFromAbundance" in items and texts_of(items["countsFromAbundance"]) == ["scaledTPM"]:
        unit = "fpkm"  # these are already divided by gene length
    return Grid(InMemory(array.T), obs, var, genes_in_rows=False, stated_unit=unit)


def _described(table: Any, names: pd.Index | None, count: int) -> pd.DataFrame:
    """One axis of a matrix, with the columns of the data frame that describes it, if there is one."""
    columns = items_of(table) if table is not None and "data.frame" in classes_of(table) else {}
    return table_of(columns, range(count) if names is None else names)


def _experiment(slots: dict[str, Any], assay: Any) -> Grid:
    """A SummarizedExperiment, which a SingleCellExperiment and a DESeqDataSet also are."""
    array, genes, cells = matrix_of(assay)
    described = slots_of(slots["colData"])
    if cells is None:
        cells = range(array.shape[1])
    obs = table_of(items_of(described["listData"]), texts_of(described["rownames"]) or cells)
    ranges = slots_of(slots["rowRanges"]) if "rowRanges" in slots else {}
    if genes is None:
        holder = slots_of(ranges.get("partitioning") or ranges["ranges"]) if ranges else slots
        genes = texts_of(holder["NAMES"]) or range(array.shape[0])
    var = table_of(items_of(slots_of((ranges or slots)["elementMetadata"])["listData"]), genes)
    read_embedding = partial(best_embedding, _reduced_dimensions(slots), lambda node: matrix_of(node)[0])
    return Grid(InMemory(array.T), obs, var, genes_in_rows=False, read_embedding=read_embedding)


def _reduced_dimensions(slots: dict[str, Any]) -> dict[str, Any]:
    """The matrices among the reducedDims of a SingleCellExperiment, by name."""
    internal = items_of(slots_of(slots["int_colData"])["listData"]) if "int_colData" in slots else {}
    if "reducedDims" not in internal:
        return {}
    reductions = items_of(slots_of(internal["reducedDims"])["listData"])
    return {name: node for name, node in reductions.items() if len(shape_of(node)) == 2}
