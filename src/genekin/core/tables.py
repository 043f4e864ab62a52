"""Reading text tables as people save them, and writing tables that spreadsheets keep as text."""

import csv
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import IO

import pandas as pd
from xopen import xopen

from genekin.core.errors import InputError, reading

SEPARATORS = ("\t", ";", ",", " ", "|")
_COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst")
_SNIFFED_LINES = 200
# What a spreadsheet would run as a formula, and what would be mistaken for such a text once guarded.
_FORMULA = r"'*[=+\-@\t\r]"


def suffix_of(path: Path | str) -> str:
    """The suffix that names the format, under any compression."""
    path = Path(path)
    return (path.with_suffix("") if path.suffix.lower() in _COMPRESSIONS else path).suffix.lower()


@contextmanager
def open_text(path: Path | str, kind: str) -> Iterator[IO[str]]:
    with reading(path, kind), xopen(Path(path).expanduser(), "rt", encoding="utf-8-sig", threads=0) as text:
        yield text


def split_lines(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    if separator == " ":
        lines = (line.strip() for line in lines)
    for row in csv.reader(lines, delimiter=separator, skipinitialspace=separator != "\t"):
        yield [field.strip() for field in row]


def find_separator(lines: list[str]) -> str:
    """The first separator that most lines have."""
    lines = [line.strip("\r\n ") for line in lines if line.strip() and not line.startswith(("#", "!"))][-20:]
    for separator in SEPARATORS:
        least = 3 if separator == "|" else 2  # one bar is part of a name such as TP53|7157
        split = sum(len(next(split_lines([line], separator))) >= least for line in lines)
        if 2 * split > len(lines):
            return separator
    return "\t"


def iter_rows(path: Path | str, kind: str) -> Iterator[list[str]]:
    """The rows of a table that hold anything, as trimmed text."""
    with open_text(path, kind) as text:
        head = list(islice(text, _SNIFFED_LINES))
        if not any(line.strip() for line in head):
            raise InputError(f"{path} is empty. Give {kind}.")
        yield from filter(any, split_lines(chain(head, text), find_separator(head)))


def write_tsv(table: pd.DataFrame, path: Path) -> None:
    """Text that a spreadsheet would run gets a leading apostrophe, which `read_tsv` removes."""
    guarded = table.rename(columns=dict(zip(table.columns, _guard(table.columns.to_series()), strict=True)))
    for name, column in guarded.items():
        if not pd.api.types.is_numeric_dtype(column):
            guarded[name] = _guard(column)
    guarded.to_csv(path, sep="\t", index=False, float_format="%.6g", lineterminator="\n")


def read_tsv(path: Path, types: dict[str, str]) -> pd.DataFrame:
    """Read what `write_tsv` wrote. `types` is from `column_types`, so that a label 'NA' stays a label."""
    numeric = [name for name, kind in types.items() if kind != "str"]
    table = pd.read_csv(
        path, sep="\t", header=0, names=list(types), dtype=types, keep_default_na=False,
        na_values=dict.fromkeys(numeric, ("",)),
    )  # fmt: skip
    for name in types.keys() - set(numeric):
        table[name] = table[name].str.replace(f"^'({_FORMULA})", r"\1", regex=True)
    return table


def column_types(table: pd.DataFrame) -> dict[str, str]:
    return {
        str(name): str(column.dtype) if pd.api.types.is_numeric_dtype(column) else "str"
        for name, column in table.items()
    }


def _guard(column: pd.Series) -> pd.Series:
    text = column.astype("string[pyarrow]")
    risky = text.str.match(_FORMULA, na=False)
    return column.astype(object).mask(risky, "'" + text[risky]) if risky.any() else column
