"""The inputs as one matrix of raw values: pooled by gene, with duplicate names merged."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from genekin.core.errors import InputError, listing
from genekin.core.journal import notice
from genekin.core.memory import spare_bytes
from genekin.core.threads import spans
from genekin.expression.dataset import Dataset
from genekin.expression.loops import merge_columns
from genekin.expression.matrices import Matrix, rows_at_once
from genekin.expression.pooled_genes import pooled_genes
from genekin.expression.readers.embeddings import EmbeddingReader

# Cells are worked on this many at a time. Their values for 64 genes then fit in one core's own cache.
BLOCK_CELLS = 1536
# A held value is a float32 and an int32 for its gene.
_BYTES_PER_VALUE = 8


@dataclass(frozen=True)
class Chunk:
    """Some consecutive rows of one input, which are read at once."""

    name: str  # of the input
    matrix: Matrix
    span: slice  # the rows within `matrix`
    gene_of_column: np.ndarray  # for each column of `matrix`, its place among the source's genes, or -1
    first_row: int  # where the chunk starts among the rows of all inputs


@dataclass
class Source:
    """All inputs as one matrix of cells x genes, which is read a chunk at a time.

    The chunks that are read first are held, as far as there is memory to spare, so that a small input is read once.
    """

    chunks: list[Chunk]
    genes: pd.DataFrame  # indexed by symbol: input_name
    # Logs may be negative. They cannot be added, so of a gene's duplicate columns the highest stands.
    holds_logs: bool = False
    # Reads the input's UMAP. Pooled inputs have none, since each has its own coordinates.
    read_embedding: EmbeddingReader | None = None
    _is_wanted: np.ndarray | None = None  # for each row, if the others are read as empty
    _held: dict[int, sparse.csr_array] = field(default_factory=dict)
    _room: int = field(default_factory=spare_bytes)  # the bytes that are left for holding more

    def read(self, number: int) -> sparse.csr_array:
        """The raw values of a chunk, with a column for each of the source's genes."""
        if number in self._held:
            return self._held[number]
        chunk = self.chunks[number]
        stored = chunk.matrix.rows(chunk.span)
        if self._is_wanted is not None:
            stored = _with_only(stored, self._is_wanted[chunk.first_row : chunk.first_row + stored.shape[0]])
        arrays = merge_columns(
            stored.indptr.astype(np.int32),
            writable(stored.indices, np.int32),
            writable(stored.data, np.float32),
            chunk.gene_of_column,
            len(self.genes),
            self.holds_logs,
        )
        block = sparse.csr_array(arrays, shape=(stored.shape[0], len(self.genes)))
        self._check(block, chunk.name)
        if self._room > 0:
            self._held[number] = block
            self._room -= _BYTES_PER_VALUE * block.nnz
        return block

    @property
    def row_count(self) -> int:
        last = self.chunks[-1]
        return last.first_row + last.span.stop - last.span.start

    def narrowed(self, rows: np.ndarray, room: int) -> "Source":
        """A source in which all other rows are empty, so that `room` bytes may be enough to hold the whole of it."""
        is_wanted = np.zeros(self.row_count, bool)
        is_wanted[rows] = True
        return replace(self, _is_wanted=is_wanted, _held={}, _room=room)

    def _check(self, block: sparse.csr_array, name: str) -> None:
        """Stop at values that cannot be expression. A NaN or an infinity shows in the extremes."""
        low = block.data.min(initial=0)
        high = block.data.max(initial=0)
        if not np.isfinite(low + high):
            gene = self.genes["input_name"].iloc[block.indices[np.argmin(np.isfinite(block.data))]]
            raise InputError(
                f"{name} has missing or infinite values, first in {gene}. "
                "Remove those genes, cells or samples; write 0 only for 'not detected'."
            )
        if low < 0 and not self.holds_logs:
            raise InputError(f"{name} has negative values. Give counts or TPM, or --unit log if they are logs.")

    def __getstate__(self) -> dict[str, Any]:
        """A copy that is sent to a worker has no values, and holds none."""
        return self.__dict__ | {"_is_wanted": None, "_held": {}, "_room": 0, "read_embedding": None}


def _with_only(block: sparse.csr_array, is_wanted: np.ndarray) -> sparse.csr_array:
    wanted = block[is_wanted]
    indptr = np.append(0, np.cumsum(np.diff(block.indptr) * is_wanted)).astype(np.int32)
    return sparse.csr_array((wanted.data, wanted.indices, indptr), shape=block.shape)


def writable(array: np.ndarray, dtype: type) -> np.ndarray:
    """The array as the compiled loops take it. A read-only one would make numba compile each of them a second time."""
    return np.require(array, dtype, ["C", "W", "E"])


def pool(datasets: list[Dataset]) -> Source:
    """Put the inputs' cells one after another, over the genes that can be pooled."""
    symbols = pooled_genes(datasets)
    chunks = []
    first_row = 0
    for dataset in datasets:
        gene_of_column = symbols.get_indexer(pd.Index(dataset.symbols)).astype(np.int32)
        for span in spans(len(dataset.obs), min(BLOCK_CELLS, rows_at_once(dataset.matrix))):
            chunks.append(Chunk(dataset.name, dataset.matrix, span, gene_of_column, first_row + span.start))
        first_row += len(dataset.obs)
    read_embedding = datasets[0].read_embedding if len(datasets) == 1 else None
    return Source(chunks, _input_names(datasets, symbols), read_embedding=read_embedding)


def _input_names(datasets: list[Dataset], symbols: pd.Index) -> pd.DataFrame:
    """Each gene's name in the first input that has it. The names of columns that are merged are joined by "|"."""
    parts = []
    unnamed = symbols
    for dataset in datasets:
        name_of_symbol = pd.Series(dataset.input_names, index=dataset.symbols)
        newly_named = name_of_symbol[name_of_symbol.index.isin(unnamed)]
        if len(newly_named):
            parts.append(newly_named)
        unnamed = unnamed[~unnamed.isin(newly_named.index)]
        if unnamed.empty:
            break
    given = pd.concat(parts)
    repeated = given.index.duplicated(keep=False)
    merged = given[repeated].groupby(level=0).agg(lambda names: "|".join(dict.fromkeys(names)))
    if len(merged):
        notice(
            f"{len(merged):,} genes occur more than once ({listing(merged.index, 3)}). "
            "Their values were added; of log values, the highest was taken."
        )
    names = pd.concat([given[~repeated], merged]).loc[symbols]
    return pd.DataFrame({"input_name": names.to_numpy()}, index=symbols)
