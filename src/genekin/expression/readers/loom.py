"""Loom files, which hold genes in rows."""

from pathlib import Path
from typing import Any

import pandas as pd

from genekin.core.errors import InputError
from genekin.expression.matrices import OnDisk, open_store
from genekin.expression.readers.annotated import choose_layer, values_of
from genekin.expression.readers.grid import Grid


def read_loom(path: Path, layer: str | None) -> Grid:
    with open_store(path) as store:
        if "matrix" not in store or "row_attrs" not in store:
            raise InputError(f"{path} is not a loom file: it has no matrix and row_attrs. Export it again.")
        keys = {"X": "matrix"} | {name: f"layers/{name}" for name in store.get("layers", ())}
        name = choose_layer(layer, list(keys))
        node = store[keys[name]]
        genes = _attributes(store["row_attrs"], ("Gene", "var_names", "Accession"), node.shape[0])
        cells = _attributes(store["col_attrs"], ("CellID", "obs_names"), node.shape[1])
        return Grid(OnDisk.at(path, keys[name], node, node.shape), genes, cells, True, tuple(keys.keys() - {name}))


def _attributes(group: Any, index_names: tuple[str, ...], length: int) -> pd.DataFrame:
    """Embeddings and compound attributes are not labels."""
    plain = {name: values_of(node) for name, node in group.items() if node.ndim == 1 and not node.dtype.names}
    table = pd.DataFrame(plain, index=range(length))
    return next((table.set_index(name) for name in index_names if name in table), table)
