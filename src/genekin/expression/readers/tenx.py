"""Cell Ranger's output: HDF5 files and Matrix Market folders, before and since version 3."""

import re
from itertools import takewhile
from pathlib import Path

import numpy as np
import pandas as pd

from genekin.core.errors import InputError, listing, reading
from genekin.core.memory import check_fits
from genekin.core.tables import frame_of_rows, iter_rows, suffix_of
from genekin.expression.matrices import InMemory, OnDisk, open_store
from genekin.expression.readers.annotated import read_annotated, values_of
from genekin.expression.readers.grid import Grid

_GENES, _CELLS = re.compile(r"(?i)features|genes"), re.compile(r"(?i)barcodes|cells")
_BYTES_PER_ENTRY = 28


def read_tenx_h5(path: Path, layer: str | None) -> Grid:
    with open_store(path) as store:
        if "obs" in store:
            return read_annotated(path, layer)
        genomes = [
            name
            for name in store
            if hasattr(store[name], "keys") and "barcodes" in store[name] and "indptr" in store[name]
        ]
        if not genomes:
            raise InputError(
                f"{path} is HDF5, but holds no Cell Ranger matrix. Give the feature_bc_matrix.h5 file, or an h5ad."
            )
        if (layer is None and len(genomes) > 1) or (layer is not None and layer not in genomes):
            raise InputError(f"{path} holds the genomes or matrices {listing(genomes)}. Choose one with --layer.")
        key = layer or genomes[0]
        group = store[key]
        places = (
            {"gene_ids": "features/id", "feature_type": "features/feature_type"}
            if "features" in group
            else {"gene_ids": "genes"}
        )
        names = values_of(group["features/name" if "features" in group else "gene_names"])
        var = pd.DataFrame({column: values_of(group[place]) for column, place in places.items()}, index=names)
        obs = pd.DataFrame(index=values_of(group["barcodes"]))
        return Grid(OnDisk.at(path, key, group, (len(obs), len(var))), obs, var, genes_in_rows=False)


def matrix_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if suffix_of(path) == ".mtx" and not path.name.startswith("."))


def read_matrix_market(path: Path) -> Grid:
    from scipy.io import mminfo, mmread

    with reading(path, "a Matrix Market file"):
        *shape, entries = mminfo(path)[:3]
        genes, cells = _names_beside(path, _GENES, shape), _names_beside(path, _CELLS, shape)
        if sorted([len(genes), len(cells)]) != sorted(shape):
            raise InputError(
                f"{path} is {shape[0]:,} x {shape[1]:,}, but the files beside it name {len(genes):,} genes and "
                f"{len(cells):,} cells. Keep one sample's three files together."
            )
        check_fits(
            entries * _BYTES_PER_ENTRY, f"Reading {path.name} whole", "Give the .h5 or an h5ad, which are streamed"
        )
        stored = mmread(path, spmatrix=False)
    by_cell = stored.T if stored.shape[0] == len(genes) else stored
    var = genes.iloc[:, :3].set_axis(["gene_ids", "gene_symbols", "feature_type"][: min(genes.shape[1], 3)], axis=1)
    var.index = pd.Index(genes.iloc[:, min(1, genes.shape[1] - 1)].to_numpy())
    matrix = InMemory(by_cell if isinstance(by_cell, np.ndarray) else by_cell.astype(np.float32).tocsr())
    return Grid(
        matrix,
        pd.DataFrame(index=cells[0].to_numpy()),
        var.drop(columns="gene_symbols", errors="ignore"),
        genes_in_rows=False,
    )


def _names_beside(matrix: Path, kind: re.Pattern, lengths: list[int]) -> pd.DataFrame:
    """GEO puts a sample's name before each of its files, so the one that begins most like the matrix is its own."""

    def shared_start(path: Path) -> int:
        return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(path.name, matrix.name, strict=False)))

    def is_kind(path: Path) -> bool:
        own = path.name[shared_start(path) :]
        return suffix_of(path) in (".tsv", ".txt", ".csv") and bool(
            kind.search(own) or kind.search(path.name.rsplit("_", 1)[-1])
        )

    found = [path for path in sorted(matrix.parent.iterdir()) if is_kind(path) and not path.name.startswith(".")]
    if not found:
        raise InputError(
            f"There is no {kind.pattern[4:].replace('|', ' or ')} file beside {matrix}. Keep a sample's three files "
            "together."
        )
    rows = list(iter_rows(max(found, key=shared_start), "a list of names"))
    has_header = len(rows) not in lengths and len(rows) - 1 in lengths
    return frame_of_rows(rows[has_header:])
