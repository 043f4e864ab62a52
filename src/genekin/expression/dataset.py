"""One input, turned cells x genes, with its gene names matched."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from genekin.core.errors import InputError, listing
from genekin.core.journal import notice
from genekin.core.options import InputOptions
from genekin.core.species import HUMAN, SPECIES
from genekin.core.threads import spans
from genekin.expression.features import other_features, refuse_other_names
from genekin.expression.genomes import other_genome, species_of
from genekin.expression.matrices import Matrix, rows_at_once, transposed
from genekin.expression.readers.annotation_names import NOT_A_GENE, gene_descriptions
from genekin.expression.readers.embeddings import EmbeddingReader
from genekin.expression.readers.grid import Grid
from genekin.knowledge.names import (
    ALIAS,
    AMBIGUOUS,
    ID,
    PREVIOUS,
    REPAIRED,
    gene_names,
    likely_species,
    sample_of,
)
from genekin.knowledge.spellings import marked_species

# Names that count as genes although genekin does not know them: those in the user's own annotations.
OwnNames = Callable[[], Collection[str]]

# An axis with a smaller share of known names does not hold genes.
_LEAST_MATCHED = 0.05
# An axis in which this share of the names is known needs no other column of names, and none of the user's own.
_MOSTLY = 0.5
# Both axes may hold the genes if the lesser has this much of the other's share of known names, and of their number.
_RIVAL_SHARE = 0.5
_RIVAL_COUNT = 0.3
# The share of known names is judged on about this many.
_JUDGED_NAMES = 250
# Gene names that have no telling heading are looked for in this many of the first columns.
_SEARCHED_COLUMNS = 5
# An axis of this many names, most of them human genes, needs no look at other species.
_PLAINLY_GENES = 100
# Names that read as a word or a phrase, and not as a gene's symbol.
_WORDS = re.compile(r".*[ (=].*|(?=.*[a-z]{2})(?!sno)[A-Za-z]*[_.][A-Za-z_.]+\d?|[a-z]{3,}")
_NAME_COLUMN = re.compile(
    r"(?i).*(symbol|ensembl|entrez|(gene|feature).?(ids?|names?)).*|gene|names?|id|description|accession"
)


@dataclass(frozen=True)
class Dataset:
    """One input as cells x columns, with what is known of each row and column."""

    name: str
    matrix: Matrix
    obs: pd.DataFrame  # the labels of each row
    is_cell: np.ndarray  # false for a row that describes the genes, as their lengths do
    input_names: np.ndarray  # each column's name as it was given
    symbols: np.ndarray  # each column's current symbol, or None if it is not a gene
    species: str
    other_layers: tuple[str, ...]
    stated_unit: str | None
    matrix_name: str | None  # the layer or measure that was read, if the input names it
    read_embedding: EmbeddingReader | None = None


class _Axis(NamedTuple):
    """The names of the rows or of the columns, and the share of them that are genes."""

    names: np.ndarray
    share: float

    @property
    def gene_count(self) -> float:
        return self.share * len(self.names)


def interpret(grid: Grid, name: str, options: InputOptions, own_names: OwnNames) -> Dataset:
    """Find which axis holds the genes, of which species they are, and which rows and columns are something else."""
    if not min(grid.matrix.shape):
        raise InputError(
            f"{name} holds no values: it is {grid.matrix.shape[0]} x {grid.matrix.shape[1]}. Export it again."
        )
    in_rows = _genes_in_rows(grid, name, options, own_names)
    matrix = transposed(grid.matrix) if in_rows else grid.matrix
    obs, var = (grid.columns, grid.rows) if in_rows else (grid.rows, grid.columns)
    if grid.genes_in_rows != in_rows:
        notice(f"The genes are in the {'rows' if in_rows != bool(grid.genes_in_rows) else 'columns'}.")
    candidates = _name_columns(var)
    input_names = candidates[0]
    is_gene = ~other_features(var, input_names, name) & (input_names != "")
    is_gene[is_gene] = ~other_genome([names[is_gene] for names in candidates], name, options.species)
    gene_columns = [names[is_gene] for names in candidates]
    species = species_of(gene_columns, name, options.species)
    symbols = np.full(len(var), None, dtype=object)
    symbols[is_gene], found = _symbols(gene_columns, species, own_names)
    is_cell = np.ones(len(obs), bool)
    # Only a plain table mixes descriptions in with its samples, and labels in with its genes.
    if grid.genes_in_rows is None:
        is_cell = ~gene_descriptions(obs.index)
        labels = np.flatnonzero(is_gene)[_label_columns(gene_columns[0], found)]
        obs = _with_label_columns(obs, matrix, labels, input_names[labels])
        symbols[labels] = None
    return Dataset(
        name=name,
        matrix=matrix,
        obs=obs.rename(columns=str),
        is_cell=is_cell,
        input_names=input_names,
        symbols=symbols,
        species=species,
        other_layers=grid.other_layers,
        stated_unit=grid.stated_unit,
        matrix_name=grid.layer or grid.measure,
        # An object that was saved the wrong way round has an embedding of its genes.
        read_embedding=grid.read_embedding if in_rows == grid.genes_in_rows else None,
    )


def _symbols(candidates: list[np.ndarray], species: str, own_names: OwnNames) -> tuple[np.ndarray, np.ndarray]:
    """Each gene's symbol, and whether it is surely a gene.

    The genes of a species that is not bundled go by the column of names that the user's annotations use most.
    """
    if species in SPECIES:
        return _match(candidates, species)
    own = pd.Index(own_names())
    symbols = max(candidates, key=lambda names: pd.Index(names).isin(own).sum())
    notice(f"genekin has no genes of this species ({species}), so the names were kept as they are.")
    return symbols, pd.Index(symbols).isin(own)


def _with_label_columns(obs: pd.DataFrame, matrix: Matrix, columns: np.ndarray, names: np.ndarray) -> pd.DataFrame:
    """The labels, with these columns of the matrix added under their names."""
    if not len(columns):
        return obs
    notice(f"These are not genes, and were read as labels: {listing(names)}.")
    blocks = [matrix.rows(span)[:, columns].toarray() for span in spans(len(obs), rows_at_once(matrix))]
    return obs.assign(**dict(zip(names, np.vstack(blocks).T, strict=True)))


def _genes_in_rows(grid: Grid, name: str, options: InputOptions, own_names: OwnNames) -> bool:
    """Whether the genes are the grid's rows: by --orientation, else by the format, else by the names."""
    stated = grid.genes_in_rows
    if options.orientation != "auto":
        # The option speaks of the matrix as its user sees it, and a reader may have given the transpose.
        in_rows = (options.orientation == "genes-in-rows") != bool(stated)
        names = _name_columns(grid.rows if in_rows else grid.columns)[0]
        if _matched_share(names) < _LEAST_MATCHED and not pd.Index(names).isin(own_names()).any():
            refuse_other_names(names, name, genes_found=0)
        return in_rows
    if stated is not None:
        names = _name_columns(grid.rows if stated else grid.columns)[0]
        if _matched_share(names) >= _LEAST_MATCHED:
            return stated
    rows, columns = _axes(grid)
    if max(rows.share, columns.share) < _MOSTLY:
        own = own_names()
        rows = _with_own_names(rows, grid.rows, own)
        columns = _with_own_names(columns, grid.columns, own)
    if stated is not None and (rows if stated else columns).share >= _LEAST_MATCHED:
        return stated
    _check_one_axis_has_genes(rows, columns, stated, name)
    return bool(rows.gene_count > columns.gene_count)


def _check_one_axis_has_genes(rows: _Axis, columns: _Axis, stated: bool | None, name: str) -> None:
    low_share, high_share = sorted([rows.share, columns.share])
    low_count, high_count = sorted([rows.gene_count, columns.gene_count])
    if high_share < _MOSTLY:
        # A format says which axis has the features. In a table, they are likely to outnumber the samples.
        in_rows = len(rows.names) > len(columns.names) if stated is None else stated
        features = rows if in_rows else columns
        if features.share < _LEAST_MATCHED:
            refuse_other_names(features.names, name, high_count)
    if high_share < _LEAST_MATCHED:
        raise InputError(
            f"The names in {name} match no genes of {', '.join(SPECIES)} (rows: {listing(rows.names, 3)}; columns: "
            f"{listing(columns.names, 3)}). Name the genes by symbol, Ensembl id or Entrez id. For another species, "
            "give --annotations that use your names."
        )
    # Wells (C3, F12) and numbered samples pass for genes, but there are far fewer of them.
    if low_share > _RIVAL_SHARE * high_share and low_count > _RIVAL_COUNT * high_count:
        raise InputError(f"Both the rows and the columns of {name} are named like genes. Give --orientation.")


def _axes(grid: Grid) -> list[_Axis]:
    """The rows and the columns. Other species and other columns of names are tried only if that is needed."""
    indexes = [_texts(labels.index) for labels in (grid.rows, grid.columns)]
    as_human = [_Axis(names, _matched_share(names, HUMAN)) for names in indexes]
    if any(axis.share >= _MOSTLY and len(axis.names) >= _PLAINLY_GENES for axis in as_human):
        return as_human
    best_names = [_name_columns(labels)[0] for labels in (grid.rows, grid.columns)]
    return [_Axis(names, _matched_share(names)) for names in best_names]


def _with_own_names(axis: _Axis, labels: pd.DataFrame, own: Collection[str]) -> _Axis:
    """The axis with the share that the user's annotations know, if that is higher. They may go by any of its names."""
    if not len(own):
        return axis
    # A short list, such as the seeds of `similar`, cannot cover an axis. It counts by the share of it that is there.
    shares = [pd.Index(names).isin(own).sum() / min(len(names), len(own)) for names in _name_columns(labels)]
    return _Axis(axis.names, max(axis.share, *shares))


def _name_columns(labels: pd.DataFrame) -> list[np.ndarray]:
    """The index and any column of gene names, the one to go by first."""
    named = [at for at, column in enumerate(labels.columns) if _NAME_COLUMN.fullmatch(str(column))]
    candidates = [_texts(labels.index), *(_texts(labels.iloc[:, at]) for at in named)]
    index_share = _matched_share(candidates[0])
    if index_share >= _MOSTLY:
        return candidates
    if not named and index_share < _LEAST_MATCHED:
        varied = (column for _, column in labels.iloc[:, :_SEARCHED_COLUMNS].items() if column.dtype.kind == "O")
        candidates += [_texts(column) for column in varied if column.nunique() > len(labels) / 2]
    shares = np.array([index_share, *map(_matched_share, candidates[1:])])
    first_good = int(np.argmax(shares >= shares.max() / 2))
    candidates.insert(0, candidates.pop(first_good))
    return candidates


def _texts(values: pd.Index | pd.Series) -> np.ndarray:
    return values.astype(object).where(pd.notna(values), "").astype(str).to_numpy(dtype=object)


def _matched_share(names: np.ndarray, species: str | None = None) -> float:
    """The share of names that are genes of the given species, or else of the likeliest."""
    # Row numbers are easiest to tell from Entrez ids when none is left out.
    sample = list(names) if names[0].isdecimal() else sample_of(names, _JUDGED_NAMES)
    species = species or likely_species(sample)
    if species in SPECIES:
        return float(gene_names(species).match(sample).found.mean())
    # The genes of a species that is not bundled show by their ids, or by the symbols that it shares with human.
    has_id = np.array([marked_species(name) is not None for name in sample])
    return float((has_id | gene_names(HUMAN).match(sample).found).mean())


def _match(candidates: list[np.ndarray], species: str) -> tuple[np.ndarray, np.ndarray]:
    """The symbols, and which of them are beyond doubt. Further columns settle the names that the first leaves open."""
    names = candidates[0]
    matches = gene_names(species).match(names)
    symbols = matches.symbols
    kinds = matches.kinds
    for other in map(gene_names(species).match, candidates[1:]):
        both = (other.kinds <= PREVIOUS) & (kinds <= ID)
        if both.any() and (other.symbols[both] == symbols[both]).mean() < 0.5:
            continue  # This column names something else.
        better = (other.kinds <= PREVIOUS) & (kinds > ID) & (other.kinds < kinds)
        symbols[better] = other.symbols[better]
        kinds[better] = other.kinds[better]
    _report_matches(names, kinds, species)
    return symbols, kinds <= PREVIOUS


def _report_matches(names: np.ndarray, kinds: np.ndarray, species: str) -> None:
    known = (kinds < AMBIGUOUS).sum()
    renamed = np.isin(kinds, [PREVIOUS, ALIAS, REPAIRED]).sum()
    summary = f"{known:,} of {len(names):,} names are known {species} genes"
    if renamed:
        summary += f", {renamed:,} of them under an older or altered name"
    if known < len(names):
        summary += "; the rest keep the name given"
    notice(f"{summary}.")
    if (kinds == AMBIGUOUS).any():
        notice(
            f"Names that fit several genes were not matched: {listing(names[kinds == AMBIGUOUS], 5)}. Ensembl ids "
            "would settle them."
        )


def _label_columns(names: np.ndarray, found: np.ndarray) -> np.ndarray:
    """The positions of the names that are labels, such as "age", among the genes of a table."""
    # Before the first gene or after the last, a word or phrase such as "OS_days" is a label too.
    at_edge = np.zeros(len(names), bool)
    if found.mean() > _MOSTLY:
        known = np.flatnonzero(found)
        at_edge[: known[0]] = True
        at_edge[known[-1] :] = True
    labels = []
    for at in np.flatnonzero(~found):
        if NOT_A_GENE.fullmatch(names[at]) or (at_edge[at] and _WORDS.fullmatch(names[at])):
            labels.append(at)
    return np.array(labels, dtype=int)


def symbols_of(var: pd.DataFrame, species: str) -> pd.DataFrame:
    """The columns gene and input_name, as a run would read them."""
    candidates = _name_columns(var)
    return pd.DataFrame({"gene": _match(candidates, species)[0], "input_name": candidates[0]})
