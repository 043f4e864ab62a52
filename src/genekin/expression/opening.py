"""From what the user gave to `Cells`."""

import os
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from genekin.core.errors import InputError, listing
from genekin.core.journal import about, notice, timed
from genekin.core.options import InputOptions
from genekin.expression.cells import Cells
from genekin.expression.dataset import Dataset, OwnNames, interpret
from genekin.expression.label_table import with_labels
from genekin.expression.labels import subset_mask
from genekin.expression.quality import FEWEST_CELLS, filtered
from genekin.expression.readers import files_in, read_grid
from genekin.expression.source import pool
from genekin.expression.units import infer_scale


def named_inputs(data: Any) -> dict[str, Any]:
    """One input, a list of them, or a dict that names them. A file is named by as much of its path as is needed."""
    if isinstance(data, dict):
        inputs = {str(name): item for name, item in data.items()}
    else:
        items = [part for item in (data if isinstance(data, list | tuple) else [data]) for part in _samples_in(item)]
        paths = [Path(item).absolute() if isinstance(item, str | os.PathLike) else None for item in items]
        names = [path.name if path else f"input {at}" for at, path in enumerate(paths, 1)]
        if len(set(names)) < len(names):
            shared = os.path.commonpath([path.parent for path in paths if path])
            names = [str(path.relative_to(shared)) if path else name for path, name in zip(paths, names, strict=True)]
        if repeated := [name for name in set(names) if names.count(name) > 1]:
            raise InputError(f"{listing(repeated)} is given twice. Give each input once.")
        inputs = dict(zip(["the input"] if paths == [None] else names, items, strict=True))
    if not inputs:
        raise InputError("No input was given. Give an AnnData, a DataFrame or a path.")
    return inputs


def _samples_in(item: Any) -> list[Any]:
    """A folder may hold several."""
    inside = files_in(Path(item).expanduser()) if isinstance(item, str | os.PathLike) else []
    return inside if len(inside) > 1 else [item]


def read_cells(inputs: dict[str, Any], options: InputOptions, own_names: OwnNames = tuple) -> Cells:
    """Every cell that `--subset` allows and every gene, before quality control."""
    with timed("read"):
        datasets = [
            interpret(read_grid(item, options.layer), name, options, own_names) for name, item in inputs.items()
        ]
        _check_species({dataset.name: dataset.species for dataset in datasets})
        obs = _pooled_obs(datasets)
        obs = with_labels(obs, options.obs) if options.obs else obs
        is_cell = np.concatenate([dataset.is_cell for dataset in datasets])
        rows = np.flatnonzero(is_cell & subset_mask(obs, options.subset))
        if options.subset:
            notice(f"--subset keeps {len(rows):,} of {is_cell.sum():,} cells.")
        if len(rows) < FEWEST_CELLS:
            raise InputError(
                f"The input has {len(rows)} cell{'s' * (len(rows) != 1)} or sample{'s' * (len(rows) != 1)}"
                f"{' after --subset' * bool(options.subset)}, and co-expression needs at least {FEWEST_CELLS} "
                "(hundreds to be useful). Give more cells, or several files together."
            )
        source = pool(datasets)
        scale = infer_scale(datasets, source.genes.index.tolist(), options)
        source.merge_by_highest, source.negatives_allowed = scale.unit == "log", options.unit == "log"
    genes = source.genes.assign(column=np.arange(len(source.genes)))
    genes_read = max(int(pd.notna(dataset.symbols).sum()) for dataset in datasets)
    return Cells(source, scale, datasets[0].species, rows, obs.iloc[rows], genes, int(is_cell.sum()), genes_read)


def open_cells(data: Any, options: InputOptions, own_names: OwnNames = tuple) -> Cells:
    return filtered(read_cells(named_inputs(data), options, own_names), options)


def open_apart(
    inputs: dict[str, Any], options: InputOptions, own_names: OwnNames, announce: bool = False
) -> dict[str, Cells]:
    """Each input on its own, with its own unit, assay and filters."""
    opened = {}
    for name, item in inputs.items():
        with about(name if announce or len(inputs) > 1 else None):
            opened[name] = filtered(read_cells({name: item}, options, own_names), options)
    _check_species({name: cells.species for name, cells in opened.items()})
    return opened


def _check_species(species: dict[str, str]) -> None:
    if len(set(species.values())) > 1:
        each = listing(f"{name}: {own}" for name, own in species.items())
        raise InputError(f"The inputs are of different species ({each}). Run each species on its own.")


def _pooled_obs(datasets: list[Dataset]) -> pd.DataFrame:
    """Several inputs are each a sample, unless their cells already name one."""
    tables = [dataset.obs.loc[:, ~dataset.obs.columns.duplicated()] for dataset in datasets]
    if len(tables) == 1:
        return tables[0]
    labelled = [
        table.astype(object).assign(input=dataset.name, sample=table.get("sample", _sample_name(dataset.name)))
        for table, dataset in zip(tables, datasets, strict=True)
    ]
    return pd.concat(labelled)


def _sample_name(name: str) -> str:
    """An input's name without what all such files are called."""
    plain = re.sub(r"(\.(h5ad|h5|loom|zarr|rds|mtx|csv|tsv|txt|xlsx|gz|bz2|xz))+$", "", name)
    return re.sub(r"(/outs)?[/_.-]?((filtered|raw)_\w+_bc_)?matri(x|ces)$", "", plain) or name
