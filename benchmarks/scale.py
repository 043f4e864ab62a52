"""Time and memory by cell number, on cells drawn from aml_vangalen: python benchmarks/scale.py [CELLS ...]

A million cells take 6.5 GB of scratch disk.
"""

import sys
import tempfile
from pathlib import Path

import anndata
import h5py
import numpy as np
from common import genekin, plain, show, study

CONTRAST = ("--groupby", "malignant", "--group", "malignant", "--versus", "normal")


def write_drawn(path, count, seed=0):
    source = anndata.read_h5ad(study("aml_vangalen"))
    rows = np.random.default_rng(seed).integers(source.n_obs, size=count)
    obs = source.obs.iloc[rows].set_axis([f"cell{number}" for number in range(count)])
    anndata.AnnData(obs=obs, var=source.var).write_h5ad(path)
    indptr = np.append(0, np.cumsum(np.diff(source.X.indptr)[rows], dtype=np.int64))
    with h5py.File(path, "a") as file:
        group = file.create_group("X")
        group.attrs.update(
            {"encoding-type": "csr_matrix", "encoding-version": "0.1.0", "shape": (count, source.n_vars)}
        )
        group["indptr"] = indptr
        for name in ("data", "indices"):
            group.create_dataset(name, (indptr[-1],), getattr(source.X, name).dtype)
        for start in range(0, count, 20_000):
            block = source.X[rows[start : start + 20_000]]
            for name in ("data", "indices"):
                group[name][indptr[start] : indptr[start] + block.nnz] = getattr(block, name)
    return path


def main(counts):
    print(f"The plain pipeline, on the 12,811 cells themselves: {plain(study('aml_vangalen'), 'umi')}.")
    for count in counts:
        with tempfile.TemporaryDirectory() as folder:
            path, row = write_drawn(Path(folder) / "cells.h5ad", count), {"Cells": f"{count:,}"}
            for command, options in (
                ("predict", ()),
                ("compare", CONTRAST),
                ("groups", CONTRAST),
                ("programs", CONTRAST),
            ):
                cost = genekin(command, path, *options)
                row[command] = f"{cost.seconds:.0f} s, {cost.gigabytes:.1f} GB"
            show([row])


if __name__ == "__main__":
    main([int(count) for count in sys.argv[1:]] or [10_000, 100_000, 1_000_000])
