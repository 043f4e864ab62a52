"""Seurat objects, up to version 5."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from genekin.core.journal import notice
from genekin.expression.matrices import InMemory
from genekin.expression.readers.embeddings import best_embedding
from genekin.expression.readers.grid import Grid, Layers
from genekin.expression.readers.r_objects import data_frame_of, items_of, matrix_of, shape_of, slots_of, texts_of

# Assays that hold corrected values, a sample of the cells, or something other than genes.
_SECONDARY_ASSAY = re.compile(r"(?i)integrated|sct|sketch|adt|hto|protein|atac|peaks")
# How the genes are named among the modalities of a multimodal experiment, which each become a layer.
_GENE_MODALITY = re.compile(r"(?i)\.(gene.?expression|rna|gex)\b")


def seurat_layers(slots: dict[str, Any]) -> Layers:
    """The RNA assay's layers under their own names, and then those of other assays as ASSAY/layer."""
    assays = items_of(slots["assays"])
    obs = data_frame_of(slots["meta.data"])
    reductions = items_of(slots["reductions"]) if "reductions" in slots else {}
    active = texts_of(slots["active.assay"])[0]
    order = sorted(assays, key=lambda name: (name != "RNA", bool(_SECONDARY_ASSAY.match(name)), name != active))
    layers: dict[str, Callable[[], Grid]] = {}
    for name in order:
        assay = _Assay(slots_of(assays[name]))
        prefix = "" if name == order[0] else f"{name}/"
        layers |= {prefix + layer: partial(assay.read, keys, obs, reductions) for layer, keys in assay.layers().items()}
    return layers


def _places_of(cells: pd.Index, reduction: Any) -> pd.DataFrame:
    """A reduction may lack some cells, as that of a sketch does."""
    places, names, _ = matrix_of(slots_of(reduction)["cell.embeddings"])
    return pd.DataFrame(places, index=names).reindex(cells)


class _Assay:
    """One assay. Since version 5 its layers have no names on them: two tables say which genes and cells each has."""

    def __init__(self, slots: dict[str, Any]) -> None:
        self._is_version_5 = "layers" in slots
        if self._is_version_5:
            stored = items_of(slots["layers"])
            self._membership = {axis: matrix_of(slots[axis]) for axis in ("features", "cells")}
        else:
            stored = {key: slots[key] for key in ("counts", "data") if key in slots}
        self._stored = {
            key: node for key, node in stored.items() if not key.startswith("scale.data") and 0 not in shape_of(node)
        }

    def layers(self) -> dict[str, list[str]]:
        """Each name that --layer takes, with the stored layers that make it up. The best default comes first.

        Version 5 calls the parts of a layer counts.a, counts.b and so on. Parts with different cells are samples, and
        are joined. Parts with the same cells are other measures of them, and are read only by their full names.
        """
        if not self._is_version_5:
            return {key: [key] for key in self._stored}
        parts: dict[str, list[str]] = {}
        covered: dict[str, np.ndarray] = {}
        for key in sorted(self._stored, key=lambda key: ("." in key, not _GENE_MODALITY.search(key))):
            name = key.split(".")[0]
            cells = self._members("cells", key)
            taken = covered.setdefault(name, np.zeros_like(cells))
            if not (taken & cells).any():
                taken |= cells
                parts.setdefault(name, []).append(key)
        order = sorted(parts, key=lambda name: (-covered[name].sum(), name != "counts", name != "data"))
        return {name: parts[name] for name in order} | {key: [key] for key in self._stored if key not in parts}

    def read(self, keys: list[str], obs: pd.DataFrame, reductions: dict[str, Any]) -> Grid:
        """The stored layers `keys` as one matrix of cells x genes."""
        if self._is_version_5:
            genes = self._names("features", keys)
            cells = self._names("cells", keys)
            by_cell = matrix_of(self._stored[keys[0]])[0].T if len(keys) == 1 else self._joined(keys, genes, cells)
        else:
            array, genes, cells = matrix_of(self._stored[keys[0]])
            by_cell = array.T
        if len(cells) < len(obs):
            notice(f"Only {len(cells):,} of the object's {len(obs):,} cells are in the layer {', '.join(keys)}.")
        read_embedding = partial(best_embedding, reductions, partial(_places_of, cells))
        var = pd.DataFrame(index=genes)
        return Grid(InMemory(by_cell), obs.loc[cells], var, genes_in_rows=False, read_embedding=read_embedding)

    def _joined(self, keys: list[str], genes: pd.Index, cells: pd.Index) -> sparse.csr_array:
        """As JoinLayers does it. A sample lacks a gene when too few of its cells detected it, so that gene is zero."""
        blocks = []
        places = []
        for key in keys:
            part = sparse.csr_array(matrix_of(self._stored[key])[0].T)
            columns = genes.get_indexer(self._names("features", [key])).astype(np.int32)
            blocks.append(
                sparse.csr_array((part.data, columns[part.indices], part.indptr), (part.shape[0], len(genes)))
            )
            places.append(cells.get_indexer(self._names("cells", [key])))
        notice(f"{len(keys)} layers, from {keys[0]} on, were joined. A gene that one lacks is not detected there.")
        return sparse.vstack(blocks, format="csr")[np.argsort(np.concatenate(places))]

    def _members(self, axis: str, key: str) -> np.ndarray:
        """Whether each of the assay's features or cells is in this layer."""
        present, _, layers = self._membership[axis]
        return present[:, layers.get_loc(key)].astype(bool)

    def _names(self, axis: str, keys: list[str]) -> pd.Index:
        """The features or cells that are in any of these layers."""
        _, names, _ = self._membership[axis]
        return names[np.any([self._members(axis, key) for key in keys], axis=0)]
