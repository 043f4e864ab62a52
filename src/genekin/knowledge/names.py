"""Matching the names in a file to a species and to its current gene symbols."""

import re
import string
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from genekin.core.journal import notice
from genekin.core.species import ALL_SPECIES, HUMAN, SPECIES
from genekin.knowledge.orthologs import orthologs_in
from genekin.knowledge.spellings import (
    as_number,
    date_symbols,
    marked_species,
    plain,
    spellings,
    symbol_and_number,
)
from genekin.knowledge.store import read_table

# The kinds of match, from the surest down, so that `kind <= PREVIOUS` means beyond doubt. The bundle stores them.
SYMBOL = 0  # the current symbol
ID = 1  # an Ensembl or Entrez id
PREVIOUS = 2  # a symbol that the gene once had
ALIAS = 3  # an informal name
REPAIRED = 4  # a symbol that some program had altered
AMBIGUOUS = 5  # a name of several genes
UNKNOWN = 6

# R and Seurat turn these marks into one another, so a repair does not tell them apart.
_PUNCTUATION = b"-_:()/"
# Fewer numbers than this cannot be told from chance, and are taken for Entrez ids.
_FEWEST_TESTED_NUMBERS = 30
# How often the numbers this far from the given ones are ids shows how often any number thereabouts is one.
_NEARBY = (-29, -11, 11, 29)
# Numbers are ids if this share of them is known, or if they beat the numbers near them by this share and by this many
# standard errors.
_SURELY_IDS = 0.9
_LEAST_EXCESS = 0.1
_LEAST_STANDARD_ERRORS = 3
# Among symbols, a number under this is a rank, or a heading such as R's X1.
_SMALL_NUMBER = 100
# Row numbers, of which a filter may have taken some, reach no more than this many times their count.
_REACH_OF_ROW_NUMBERS = 1.25
# It takes this many names to show a pattern, where one or two may be chance.
_SEVERAL = 3
# A letter in lower case, but not the e of a number such as 1e-05.
_LOWER_CASE = re.compile(r"[a-df-z]|(?<!\d)e")
# A species is judged on about this many names.
_SAMPLE = 2000
# Ids settle the species once they are this share of the names. Fewer may be transgenes.
_LEAST_MARKED = 0.01
# Only genes with a human ortholog are bundled for most species. So their own data has names that only a
# better known species seems to have, and one name that is theirs alone outweighs this many of those.
_OWN_SYMBOL_WEIGHT = 4
# Old human data has a few percent of retired LOC numbers. Only a larger share is looked up in human's look-alikes.
_LEAST_TELLTALES = 0.04


@dataclass(frozen=True)
class Matches:
    """For each name, its current symbol (the name itself if none is found) and how it was found."""

    symbols: np.ndarray
    kinds: np.ndarray

    @property
    def found(self) -> np.ndarray:
        """Whether each name was matched to one gene."""
        return self.kinds < AMBIGUOUS


class GeneNames:
    """One species' genes, and every name that they go by. A species that is not bundled has none."""

    def __init__(self, species: str) -> None:
        self.species = species
        self._genes = self._table("genes")
        names = self._table("names")
        self._names = names["name"].combine_chunks()
        # A last entry answers for names that are not in the table.
        self._gene_of = np.append(names["gene"].to_numpy(), -1)
        self._kind_of = np.append(names["kind"].to_numpy(), UNKNOWN)

    def symbols(self) -> list[str]:
        """The current symbol of every gene."""
        return self._genes["symbol"].to_pylist()

    def facts(self, symbols: Iterable[str]) -> pd.DataFrame:
        """Length, chromosome, start and housekeeping status; missing for unknown symbols."""
        rows = pc.index_in(pa.array(list(symbols), pa.string()), self._genes["symbol"].combine_chunks())
        return self._genes.drop_columns("symbol").take(rows).to_pandas()

    def exact_kinds(self, names: Collection[str]) -> np.ndarray:
        """How each name is known to this species in its own case, with no repair."""
        return self._look_up_as_written(names)[1]

    def count_exact(self, names: Collection[str]) -> int:
        """How many names are this species' own, in their own case, once prefixes and suffixes are removed."""
        return int((self.exact_kinds([plain(str(name)) for name in names]) <= PREVIOUS).sum())

    def match(self, names: Collection[str]) -> Matches:
        """Match by current symbol, then id, then a previous symbol or alias that only one gene has had."""
        given = np.array([str(name).strip() for name in names], dtype=object)
        genes, kinds = self._look_up_as_written(given)
        self._match_symbols_with_ids(given, genes, kinds)
        self._repair(given, genes, kinds)
        # An alias is weak evidence: it may not join a gene that the list also has by another name.
        aliases = np.flatnonzero(kinds == ALIAS)
        taken = np.isin(genes[aliases], genes[kinds != ALIAS])
        rivalled = pd.Series(given[aliases]).groupby(genes[aliases]).transform("nunique").to_numpy() > 1
        kinds[aliases[taken | rivalled]] = AMBIGUOUS
        found = kinds < AMBIGUOUS
        given[found] = self._genes["symbol"].take(genes[found]).to_pylist()
        return Matches(given, kinds)

    def _table(self, part: str) -> pa.Table:
        if self.species in SPECIES:
            return read_table(f"{self.species}_{part}")
        return read_table(f"{HUMAN}_{part}").slice(0, 0)

    def _look_up(self, names: Collection[str], loosely: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """The position and kind of each name's gene. A loose look-up overlooks case and punctuation."""
        if loosely:
            rows = self._row_of_folded_name.reindex(
                self._folded(pa.array(names, pa.string())), fill_value=-1
            ).to_numpy()
        else:
            rows = self._name_index.get_indexer(pd.Index(names, dtype=object))
        return self._gene_of[rows], self._kind_of[rows]

    @cached_property
    def _name_index(self) -> pd.Index:
        return pd.Index(self._names.to_numpy(zero_copy_only=False))

    @cached_property
    def _row_of_folded_name(self) -> pd.Series:
        """Of several names that fold alike, the first stays, which is of the surest kind."""
        folded = self._folded(self._names)
        rows = np.flatnonzero(~folded.duplicated())
        return pd.Series(rows, folded[rows])

    def _folded(self, names: pa.Array) -> pd.Index:
        """The names with a dot for every mark and, unless case tells genes apart, in capitals."""
        letters = b"" if ALL_SPECIES[self.species].case_matters else string.ascii_lowercase.encode()
        folding = bytes.maketrans(_PUNCTUATION + letters, b"." * len(_PUNCTUATION) + letters.upper())
        validity, offsets, text = names.buffers()
        buffers = [validity, offsets, pa.py_buffer(text.to_pybytes().translate(folding))]
        folded = pa.Array.from_buffers(names.type, len(names), buffers, offset=names.offset)
        return pd.Index(folded.to_numpy(zero_copy_only=False))

    def _look_up_as_written(self, names: Collection[str]) -> tuple[np.ndarray, np.ndarray]:
        """Numbers count only if, taken together, they are Entrez ids."""
        digits = [as_number(name) for name in names]
        genes, kinds = self._look_up([number or name for number, name in zip(digits, names, strict=True)])
        places = np.flatnonzero([number is not None for number in digits])
        numbers = np.array([int(number) for number in digits if number], dtype=np.int64)
        if len(numbers) and self._are_ids(numbers, kinds[places] == ID):
            is_stray = (numbers < _SMALL_NUMBER) & (2 * len(numbers) <= len(digits))
            places = places[is_stray]
        genes[places] = -1
        kinds[places] = UNKNOWN
        return genes, kinds

    def _are_ids(self, numbers: np.ndarray, is_known: np.ndarray) -> bool:
        """Many row and spot numbers are some gene's id, but no more often than the numbers near them are."""
        if _are_row_numbers(numbers):
            return False
        known = is_known.mean()
        starts_low = numbers.min() < numbers.max() / 10  # as any numbering does
        if len(numbers) < _FEWEST_TESTED_NUMBERS or known >= _SURELY_IDS or not starts_low:
            return True
        nearby = np.add.outer(numbers[:: len(numbers) // _SAMPLE + 1], _NEARBY).ravel()
        chance = (self._look_up(nearby.astype(str))[1] == ID).mean()
        standard_error = np.sqrt(chance * (1 - chance) / len(numbers))
        return bool(known - chance > max(_LEAST_STANDARD_ERRORS * standard_error, _LEAST_EXCESS))

    def _match_symbols_with_ids(self, given: np.ndarray, genes: np.ndarray, kinds: np.ndarray) -> None:
        """Match names such as TP53|7157 by their id, where the symbol bears out that the number is one."""
        split = {at: symbol_and_number(given[at]) for at in np.flatnonzero(kinds == UNKNOWN)}
        pairs = {at: pair for at, pair in split.items() if pair}
        if not pairs:
            return
        places = np.array(list(pairs))
        symbols, numbers = zip(*pairs.values(), strict=True)
        by_symbol, by_id = np.split(self._look_up(symbols + numbers, loosely=True)[0], 2)
        agrees = (by_id >= 0) & (by_id == by_symbol)
        # Where that is how the whole list is written, the id also settles symbols that are retired or ambiguous.
        trusted = by_id >= 0 if agrees.sum() > len(given) / 2 else agrees
        genes[places[trusted]] = by_id[trusted]
        kinds[places[trusted]] = ID

    def _repair(self, given: np.ndarray, genes: np.ndarray, kinds: np.ndarray) -> None:
        """Match unknown names by their earlier spellings, and write what is found into `genes` and `kinds`.

        The likeliest spelling that is known wins. A date that may have been either of two genes is ambiguous.
        """
        present = set(given)
        tries = []
        for at in np.flatnonzero(kinds == UNKNOWN):
            if not as_number(given[at]):
                tries += [(at, spelling) for spelling in spellings(given[at], present)]
        if not tries:
            return
        tried_genes, tried_kinds = self._look_up([name for _, name in tries], loosely=True)
        for hit in np.flatnonzero(tried_kinds != UNKNOWN):
            at = tries[hit][0]
            if kinds[at] == UNKNOWN:
                genes[at] = tried_genes[hit]
                kinds[at] = tried_kinds[hit] if tried_kinds[hit] in (ID, ALIAS, AMBIGUOUS) else REPAIRED
            elif genes[at] != tried_genes[hit] and date_symbols(given[at]):
                kinds[at] = AMBIGUOUS


def _are_row_numbers(numbers: np.ndarray) -> bool:
    return len(numbers) >= _SEVERAL and numbers.max() < _REACH_OF_ROW_NUMBERS * len(numbers)


@cache
def gene_names(species: str) -> GeneNames:
    """The names of a species' genes, read once in a process."""
    return GeneNames(species)


def sample_of(names: Collection[str], most: int = _SAMPLE) -> list[str]:
    """Evenly spaced names, enough to judge them all by."""
    return [str(name).strip() for name in list(names)[:: len(names) // most + 1]]


def likely_species(names: Collection[str], otherwise: str = HUMAN) -> str:
    """The species that the names' ids or, failing those, their symbols point to. It need not be a bundled one."""
    sample = sample_of(names)
    for species, count in Counter(filter(None, map(marked_species, sample))).most_common(1):
        if count >= max(_SEVERAL, _LEAST_MARKED * len(sample)) or 2 * count > len(sample):
            return species
    if otherwise not in SPECIES:
        return otherwise
    sample = [plain(name) for name in sample]
    return _among_lookalikes(_by_spelling(sample, otherwise), sample)


def _by_spelling(names: list[str], expected: str) -> str:
    """The expected species, unless another has far more of the names as they are written."""
    kinds = gene_names(expected).exact_kinds(names)
    count = (kinds <= PREVIOUS).sum()
    unexplained = [name for name, kind in zip(names, kinds, strict=True) if kind > PREVIOUS]
    if expected == HUMAN:
        # Only lower case and Entrez ids can speak for a species that spells otherwise. Without them, none is read.
        numbers = [int(number) for number in map(as_number, unexplained) if number]
        unexplained = [name for name in unexplained if _LOWER_CASE.search(name)]
        if not _are_row_numbers(np.array(numbers)):
            unexplained += map(str, numbers)
    if len(unexplained) <= count:
        return expected
    is_own = {species: gene_names(species).exact_kinds(names) <= PREVIOUS for species in SPECIES}
    rival = max(is_own, key=lambda species: is_own[species].sum())
    if is_own[rival].sum() <= 2 * count:
        return expected
    # People type aliases and lower case (p53, kras), which may happen to be how a fly or a fish spells a gene.
    in_lower_case = np.array([name[:1].islower() for name in names])
    is_informal = (kinds == ALIAS) | (in_lower_case & gene_names(expected).match(names).found)
    return rival if _margin(is_own[rival] & ~is_informal, is_informal & ~is_own[rival]) > 0 else expected


def _margin(only_own: np.ndarray, only_better_known: np.ndarray) -> int:
    """Above zero if the names that are a species' alone outweigh those of a better known species."""
    return int(_OWN_SYMBOL_WEIGHT * only_own.sum() - only_better_known.sum())


def _among_lookalikes(species: str, names: list[str]) -> str:
    """Tell rat from mouse, and pig or macaque from human, by the names that only one of them has."""
    model = SPECIES[species].resembles or species
    lookalikes = [each for each in ALL_SPECIES.values() if each.resembles == model]
    if not lookalikes:
        return species
    kinds = gene_names(model).exact_kinds(names)
    unknown = [name for name, kind in zip(names, kinds, strict=True) if kind == UNKNOWN]
    fewest_telltales = _LEAST_TELLTALES * len(names) if model == HUMAN else 0
    margins: dict[str, float] = {}
    for lookalike in lookalikes:
        telltales = sum(bool(re.fullmatch(lookalike.own_symbols, name)) for name in unknown)
        if not lookalike.is_bundled:
            # With no table to check them in, it takes several such names, and any bundled species comes first.
            margins[lookalike.name] = 0.5 if telltales >= _SEVERAL else -1
        elif lookalike.name == species or telltales > fewest_telltales:
            is_own = gene_names(lookalike.name).exact_kinds(names) <= PREVIOUS
            margins[lookalike.name] = _margin(is_own & (kinds == UNKNOWN), ~is_own & (kinds <= PREVIOUS))
    best = max(margins, key=margins.__getitem__, default=None)
    if best and margins[best] > 0:
        return best
    return species if margins.get(species) == 0 else model


def symbols_in(species: str, names: Collection[str], subject: str, origin: str | None = None) -> np.ndarray:
    """Current symbols in `species` for the names of any bundled species; None where no ortholog is known.

    `origin` is the species of the names, where that is known. `subject` begins the notice that they were translated,
    as in "The protein network is".
    """
    source = origin or likely_species(names, otherwise=species)
    if source == species or source not in SPECIES or species not in SPECIES:
        return gene_names(species).match(names).symbols
    matches = gene_names(source).match(names)
    symbols = orthologs_in(species, matches.symbols, source)
    if origin is None:
        # A list may mix in the species' own names. Between look-alikes, any name may be one.
        own = gene_names(species).match(names)
        stays = (own.kinds <= PREVIOUS) & (matches.kinds > PREVIOUS)
        if SPECIES[species].resembles == source:
            stays |= pd.isna(symbols)
        symbols[stays] = own.symbols[stays]
        if (symbols == own.symbols).all() and SPECIES[species].resembles == source:
            return symbols
    notice(f"{subject} {source}: its names were taken to {species} through orthologs.")
    return symbols
