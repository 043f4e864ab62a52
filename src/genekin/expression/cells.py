"""`Cells`, the expression data that every analysis works on.

A `Cells` holds no values. It is a source together with a plan for reading it: which rows and genes are kept, and how
raw values are put on the log scale. It is therefore cheap to subset, can be sent to a cluster's workers, and can be
read any number of times, as sparse blocks that fit in memory. The rows of bulk data are `Cells` too.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse

from genekin.core.executor import worker_count
from genekin.core.memory import spare_bytes
from genekin.core.threads import imap, thread_count
from genekin.expression.loops import select
from genekin.expression.scale import Scale
from genekin.expression.source import BLOCK_CELLS, Source

# At most this many blocks are read before they are needed, which bounds the memory that many threads take.
_MOST_BLOCKS_AHEAD = 8
# Under one in this many of the input's cells are a small part of it. Such a part is held for a short while only, so
# it may take this many times the memory that is spared for the whole run.
_SMALL_PART = 3
_SAMPLE_ROOM = 2
# The fields of `Cells` in which quality control leaves a value for each cell.
_SURVEYED = ("detected_genes", "depth", "sort_key", "label_pass_rate")


@dataclass(frozen=True)
class Block:
    """The values of some consecutive kept cells."""

    span: slice  # positions among the kept cells
    values: sparse.csr_array  # cells x kept genes, on the log scale
    depth: np.ndarray  # each cell's raw total
    detected: np.ndarray  # each cell's number of genes, kept or not


class _CellsInChunk(NamedTuple):
    """The kept cells that one chunk of the source holds."""

    chunk: int  # its number in the source
    span: slice  # positions among the kept cells


@dataclass(frozen=True)
class Cells:
    """The kept cells and genes of a source. Methods that narrow it return a new `Cells`."""

    source: Source
    scale: Scale
    species: str
    rows: np.ndarray  # the kept rows of the source, ascending
    obs: pd.DataFrame  # the labels of the kept cells
    # Indexed by symbol: input_name, column (in the source) and, after quality control, detected, mean and variance.
    genes: pd.DataFrame
    cells_read: int = 0
    genes_read: int = 0
    values_per_cell: float = 0  # over all genes, kept or not
    # Set by quality control: the number of genes that each cell detects.
    detected_genes: np.ndarray | None = None
    # Set by quality control: each cell's raw total.
    depth: np.ndarray | None = None
    # Set by quality control: a weighted sum of each cell's log values. Only equal cells tie, so it gives an order that
    # depends neither on the cells' names nor on their order in the input.
    sort_key: np.ndarray | None = None
    # Set by quality control: `genes` as it was before any gene was dropped.
    surveyed_genes: pd.DataFrame | None = None
    # Set by quality control: for each cell, the share of the cells with its --groupby label that passed.
    label_pass_rate: np.ndarray | None = None
    # Set by `batches.with_batches`: each cell's batch, numbered from zero. None means that all cells are pooled.
    batches: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, positions: np.ndarray) -> Self:
        """The cells at these positions, or under this mask, in their original order."""
        positions = np.sort(np.arange(len(self))[positions])
        batches = None
        if self.batches is not None:
            # Batches are numbered from zero again, so that none is empty.
            batches, _ = pd.factorize(self.batches[positions])
        return replace(
            self,
            rows=self.rows[positions],
            obs=self.obs.iloc[positions],
            **{name: values[positions] for name in _SURVEYED if (values := getattr(self, name)) is not None},
            batches=batches,
        )

    def value_hashes(self) -> np.ndarray:
        """A 64-bit number for each cell that comes from its values alone."""
        assert self.sort_key is not None
        # Single precision hides the last digits, which depend on the order of the genes.
        return pd.util.hash_array(self.sort_key.astype(np.float32), categorize=False)

    def drawn(self, most: int | None, rng: np.random.Generator) -> Self:
        """At most this many cells, drawn at random without replacement.

        Each cell's draw comes from its values and one number of `rng`, so its name and place do not matter.
        """
        if most is None or most >= len(self):
            return self
        draws = pd.util.hash_array(self.value_hashes() ^ rng.integers(2**64, dtype=np.uint64), categorize=False)
        return self.take(np.argsort(draws, kind="stable")[:most])

    def evenly(self, most: int) -> Self:
        """At most this many cells, evenly spaced across the input."""
        if most >= len(self):
            return self
        return self.take(np.linspace(0, len(self) - 1, most).astype(int))

    def for_rereading(self) -> Self:
        """The same cells, for several passes. If they are a small part of the input, only the first reads all of it."""
        if len(self) * _SMALL_PART > self.source.row_count:
            return self
        return replace(self, source=self.source.narrowed(self.rows, _SAMPLE_ROOM * spare_bytes()))

    def with_genes(self, symbols: pd.Index) -> Self:
        """The same cells with only these genes, in this order."""
        return replace(self, genes=self.genes.loc[symbols])

    def in_log_tpm(self) -> Self:
        """The same cells with values as log2(TPM + 1), the scale of DiffGE, whatever the assay."""
        return replace(self, scale=self.scale.in_log_tpm())

    def blocks(self) -> Iterator[Block]:
        """The log values of the cells, a block at a time and in order. Blocks are read ahead on threads."""
        kept_as = np.full(len(self.source.genes), -1, np.int32)
        kept_as[self.genes["column"]] = np.arange(len(self.genes))
        # Chunks that hold few kept cells are joined, up to the size of a full block.
        planned: list[list[_CellsInChunk]] = []
        for held in self._by_chunk():
            if not planned or held.span.stop - planned[-1][0].span.start > BLOCK_CELLS:
                planned.append([])
            planned[-1].append(held)
        read = partial(self._read_block, kept_as=kept_as)
        yield from imap(read, planned, ahead=min(thread_count(), _MOST_BLOCKS_AHEAD))

    def parts(self, codes: np.ndarray) -> list[tuple[Self, np.ndarray]]:
        """Split the cells into a run of whole chunks for each worker. Each comes with its share of `codes`."""
        chunk_starts = [held.span.start for held in self._by_chunk()]
        shares = np.array_split(chunk_starts, min(worker_count(), len(chunk_starts)))
        bounds = [int(share[0]) for share in shares] + [len(self)]
        # Workers need only the values, so what else describes each cell is not sent to them.
        unsurveyed: dict[str, Any] = dict.fromkeys(_SURVEYED)
        bare = replace(self, obs=pd.DataFrame(), surveyed_genes=None, batches=None, **unsurveyed)
        return [(replace(bare, rows=self.rows[start:stop]), codes[start:stop]) for start, stop in pairwise(bounds)]

    def block_count(self) -> int:
        """About how many blocks there are, for a progress bar."""
        return math.ceil(len(self) / BLOCK_CELLS)

    def matrix(self) -> sparse.csr_array:
        """All the log values at once, as cells x kept genes."""
        return sparse.vstack([block.values for block in self.blocks()], format="csr")

    def linear_matrix(self) -> sparse.csr_array:
        """The kept cells x all the source's genes, in proportion to each gene's molecules within a cell."""
        parts = []
        for held in self._by_chunk():
            part = self.source.read(held.chunk)[self._rows_within(held)]
            if self.scale.unit == "log":
                part.data = self.scale.to_linear(part.data)
            else:
                part.data = part.data * self.scale.gene_factor[part.indices]
            part.eliminate_zeros()
            parts.append(part)
        return sparse.vstack(parts, format="csr")

    def fingerprint(self) -> list[np.ndarray]:
        """Arrays that change if the values, the kept cells or their labels do."""
        labels = pd.util.hash_pandas_object(self.obs.astype(str), index=True).to_numpy()
        return [self.rows, labels, self.genes[["column", "detected", "mean", "variance"]].to_numpy(float)]

    def describe(self) -> dict[str, object]:
        """What run.json says of the input."""
        return {
            "unit": self.scale.unit,
            "assay": self.scale.assay,
            "species": self.species,
            "cells_read": self.cells_read,
            "cells_kept": len(self),
            "genes_read": self.genes_read,
            "genes_kept": len(self.genes),
        }

    def _by_chunk(self) -> list[_CellsInChunk]:
        """The kept cells of each chunk that holds any."""
        first_rows = [chunk.first_row for chunk in self.source.chunks]
        bounds = [*np.searchsorted(self.rows, first_rows).tolist(), len(self)]
        return [
            _CellsInChunk(number, slice(start, stop))
            for number, (start, stop) in enumerate(pairwise(bounds))
            if start < stop
        ]

    def _rows_within(self, held: _CellsInChunk) -> np.ndarray:
        """The rows of these cells, counted from the start of their chunk."""
        return self.rows[held.span] - self.source.chunks[held.chunk].first_row

    def _read_block(self, chunks: list[_CellsInChunk], kept_as: np.ndarray) -> Block:
        """Join the kept cells of consecutive chunks. `kept_as` is each source gene's column in the block, or -1."""
        parts = [self._read_chunk(held, kept_as) for held in chunks]
        if len(parts) == 1:
            return parts[0]
        return Block(
            span=slice(parts[0].span.start, parts[-1].span.stop),
            values=sparse.vstack([part.values for part in parts], format="csr"),
            depth=np.concatenate([part.depth for part in parts]),
            detected=np.concatenate([part.detected for part in parts]),
        )

    def _read_chunk(self, held: _CellsInChunk, kept_as: np.ndarray) -> Block:
        raw = self.source.read(held.chunk)
        rows = self._rows_within(held)
        data, indices, indptr, totals = select(raw.indptr, raw.indices, raw.data, rows, kept_as, self.scale.gene_factor)
        values = sparse.csr_array((data, indices, indptr), shape=(len(rows), len(self.genes)))
        self.scale.to_log(values, totals)
        return Block(span=held.span, values=values, depth=totals, detected=np.diff(raw.indptr)[rows])
