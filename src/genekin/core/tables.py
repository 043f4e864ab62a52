"""Reading text tables as people save them, and writing tables that spreadsheets keep as text."""

import csv
import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from xopen import xopen

from genekin.core.errors import InputError, reading
from genekin.core.journal import notice
from genekin.core.memory import check_fits

SEPARATORS = ("\t", ";", ",", " ", "|")
_COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst")
_SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods")
_BYTES_PER_SHEET_BYTE = 30
_SNIFFED_LINES = 200
_WRITTEN_ROWS = 200_000
# What a spreadsheet would run as a formula, and what would be mistaken for such a text once guarded.
_FORMULA = r"'*[=+\-@\t\r]"


def suffix_of(path: Path | str) -> str:
    """The suffix that names the format, under any compression."""
    path = Path(path)
    return (path.with_suffix("") if path.suffix.lower() in _COMPRESSIONS else path).suffix.lower()


@contextmanager
def open_text(path: Path | str, kind: str) -> Iterator[TextIO]:
    with reading(path, kind):
        if suffix_of(path) in _SPREADSHEETS:
            yield _first_sheet(Path(path).expanduser())
        else:
            with xopen(Path(path).expanduser(), "rt", encoding="utf-8-sig", threads=0) as text:
                yield text


def _first_sheet(path: Path) -> TextIO:
    """As tab-separated text, so that one parser serves both."""
    from python_calamine import CalamineWorkbook

    check_fits(
        path.stat().st_size * _BYTES_PER_SHEET_BYTE, f"Reading {path.name} whole", "Save it as CSV, which is streamed"
    )
    book, text = CalamineWorkbook.from_path(path), io.StringIO()
    filled = [sheet for sheet in map(book.get_sheet_by_name, book.sheet_names) if sheet.height]
    if len(filled) > 1:
        notice(f"{path.name} has {len(filled)} sheets, and only the first, {filled[0].name!r}, was read.")
    rows = filled[0].iter_rows() if filled else ()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerows(
        [
            str(value).removesuffix(".0") if isinstance(value, float) else " ".join(str(value).splitlines())
            for value in row
        ]
        for row in rows
    )
    text.seek(0)
    return text


def split_lines(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    if separator == " ":
        lines = (line.strip() for line in lines)
    for row in csv.reader(lines, delimiter=separator, skipinitialspace=separator != "\t"):
        yield [field.replace("\N{NO-BREAK SPACE}", " ").strip() for field in row]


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


def frame_of_rows(rows: list[list[str]]) -> pd.DataFrame:
    """Short rows are filled with empty text."""
    width = max(map(len, rows), default=0)
    return pd.DataFrame([row + [""] * (width - len(row)) for row in rows], dtype=object)


def rows_of_frame(table: pd.DataFrame) -> list[list[str]]:
    """As `iter_rows` would read the DataFrame from a file."""
    levels = [] if isinstance(table.index, pd.RangeIndex) else table.index.names
    texts = table.reset_index(drop=not levels, allow_duplicates=True).astype(object)
    header = [str(name or "") for name in levels] + [str(name) for name in table.columns]
    return [header, *texts.where(texts.notna(), "").astype(str).to_numpy().tolist()]


def write_tsv(table: pd.DataFrame, path: Path) -> None:
    """Text that a spreadsheet would run gets a leading apostrophe, which `read_tsv` removes.

    Built with Arrow's string functions: pandas takes ten times as long, and Arrow's writer quotes all text.
    """
    with path.open("wb") as file:
        file.write(("\t".join(_fields(table.columns.to_series()).to_pylist()) + "\n").encode())
        for start in range(0, len(table), _WRITTEN_ROWS):
            columns = [_fields(column) for _, column in table.iloc[start : start + _WRITTEN_ROWS].items()]
            lines = pc.binary_join_element_wise(*columns, "\t")
            file.write(pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "\n")[0].as_buffer())
            file.write(b"\n")


def write_rows(rows: list[list[str]], path: Path) -> None:
    """Lines of any length, guarded as in `write_tsv`."""
    path.write_bytes("".join("\t".join(_fields(pd.Series(row)).to_pylist()) + "\n" for row in rows).encode())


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


def _fields(column: pd.Series) -> pa.Array:
    if column.dtype.kind == "b":
        return pc.if_else(pa.array(column), "True", "False")
    if column.dtype.kind == "f":
        return pa.array(significant(column.to_numpy(float)), from_pandas=True).cast(pa.string()).fill_null("")
    text = pa.table({"text": column})["text"].cast(pa.string()).combine_chunks().fill_null("")
    if column.dtype.kind in "iu":
        return text
    text = pc.if_else(pc.match_substring_regex(text, f"^{_FORMULA}"), pc.binary_join_element_wise("'", text, ""), text)
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(text, '["\t\r\n]'), quoted, text)


def significant(values: np.ndarray, digits: int = 6) -> np.ndarray:
    size = np.abs(np.where(np.isfinite(values) & (values != 0), values, 1))
    factor = 10.0 ** np.clip(digits - 1 - np.floor(np.log10(size)), 0, 308)
    return np.rint(values * factor) / factor
