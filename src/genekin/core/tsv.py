"""The tables of a run: TSV in which a spreadsheet keeps text as text."""

import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from genekin.core.errors import listing

# Rows are turned into text this many at a time, which bounds the memory that writing takes.
_WRITTEN_ROWS = 200_000
_SIGNIFICANT_DIGITS = 6
# The highest power of ten that a float can hold.
_HIGHEST_EXPONENT = 308
# What a spreadsheet would run as a formula, and what would be mistaken for such a text once guarded.
_FORMULA = r"'*[=+\-@\t\r]"
_FLAGS = {"true": True, "false": False}


class ChangedTableError(ValueError):
    """A file does not hold the columns that were written. The message says how it differs."""


def write_tsv(table: pd.DataFrame, path: Path) -> dict[str, int]:
    """Write the table, and return its `column_checksums`.

    Text that a spreadsheet would run gets a leading apostrophe, which `read_tsv` removes. The lines are built with
    Arrow's string functions: pandas takes ten times as long, and Arrow's writer quotes all text.
    """
    checksums = dict.fromkeys(map(str, table.columns), 0)
    with path.open("wb") as file:
        file.write(_line(table.columns.to_series()))
        for columns in _in_chunks(table):
            _add_to_checksums(checksums, columns)
            file.write(_as_lines(pc.binary_join_element_wise(*columns, "\t")))
            file.write(b"\n")
    return checksums


def column_checksums(table: pd.DataFrame) -> dict[str, int]:
    """A checksum of each column's values, as `write_tsv` would spell them.

    It is the same for a table that was read back from a file in which a spreadsheet has only changed the spelling.
    """
    checksums = dict.fromkeys(map(str, table.columns), 0)
    for columns in _in_chunks(table):
        _add_to_checksums(checksums, columns)
    return checksums


def write_rows(rows: list[list[str]], path: Path) -> None:
    """Write lines that may differ in their number of fields, such as a GMT's, with the guard of `write_tsv`."""
    path.write_bytes(b"".join(_line(pd.Series(row)) for row in rows))


def read_tsv(path: Path, types: dict[str, str]) -> pd.DataFrame:
    """Read the columns that `write_tsv` wrote by their names, passing over other columns and empty rows.

    `types` is from `column_types`, so that a label 'NA' stays a label.
    """
    layout = {"sep": "\t", "encoding": "utf-8-sig", "keep_default_na": False, "index_col": False}
    try:
        header = _unguarded(pd.read_csv(path, header=None, nrows=1, dtype=str, **layout).iloc[0]).tolist()
        places = _places_of(list(types), header)
        table = pd.read_csv(
            path,
            header=0,
            names=range(len(header)),
            usecols=places.values(),
            dtype={place: str for name, place in places.items() if types[name] == "str"},
            na_values=[""],
            low_memory=False,
            **layout,
        )
    except (pd.errors.EmptyDataError, pd.errors.ParserError) as error:
        raise ChangedTableError(f"it is no longer a table ({error})") from error
    table = table.dropna(how="all", ignore_index=True)
    return pd.DataFrame({name: _typed(table[place], name, types[name]) for name, place in places.items()})


def column_types(table: pd.DataFrame) -> dict[str, str]:
    """The type of each column, as run.json keeps it: the name of a numeric dtype, or "str"."""
    return {
        str(name): str(column.dtype) if pd.api.types.is_numeric_dtype(column) else "str"
        for name, column in table.items()
    }


def _places_of(names: list[str], header: list[str]) -> dict[str, int]:
    """The position of each name in the header, where it must stand exactly once."""
    missing = [name for name in names if name not in header]
    if missing:
        raise ChangedTableError(f"its first line, split at tabs, lacks the columns {listing(missing)}")
    repeated = [name for name in names if header.count(name) > 1]
    if repeated:
        raise ChangedTableError(f"it has more than one column named {listing(repeated)}")
    return {name: header.index(name) for name in names}


def _typed(column: pd.Series, name: str, kind: str) -> pd.Series:
    """The column in the type that it was saved with. Stops at the first value that cannot be of that type."""
    if kind == "str":
        return _unguarded(column.fillna(""))
    if column.dtype == kind:
        return column
    dtype = pd.api.types.pandas_dtype(kind)
    if dtype.kind == "b":
        expected = "True or False"
        values = column.astype(str).str.lower().map(_FLAGS)
    else:
        expected = "a number" if dtype.kind == "f" else "a whole number"
        values = pd.to_numeric(column.astype(str) if column.dtype == bool else column, errors="coerce")
    wrong = values.isna() & column.notna()
    if dtype.kind in "iu":
        wrong |= values % 1 > 0
    # NumPy's own flags and whole numbers cannot be missing.
    if isinstance(dtype, np.dtype) and dtype.kind != "f":
        wrong |= column.isna()
    if wrong.any():
        row = int(wrong.argmax())
        found = "nothing" if pd.isna(column[row]) else repr(str(column[row]))
        line = row + 2  # as a spreadsheet counts: from 1, and with the header
        raise ChangedTableError(f"row {line:,} has {found} in the column {name!r}, where {expected} was saved")
    return values.astype(dtype)


def _unguarded(texts: pd.Series) -> pd.Series:
    """The texts without the apostrophe that was put before a formula."""
    return texts.str.replace(f"^'({_FORMULA})", r"\1", regex=True)


def _in_chunks(table: pd.DataFrame) -> Iterator[list[pa.Array]]:
    """The fields of each column, for some rows at a time."""
    for start in range(0, len(table), _WRITTEN_ROWS):
        yield [_fields(column) for _, column in table.iloc[start : start + _WRITTEN_ROWS].items()]


def _add_to_checksums(checksums: dict[str, int], columns: list[pa.Array]) -> None:
    for name, fields in zip(checksums, columns, strict=True):
        checksums[name] = zlib.crc32(_as_lines(fields), checksums[name])


def _as_lines(texts: pa.Array) -> pa.Buffer:
    """The bytes of the texts, with a line break between each two."""
    as_one_list = pa.ListArray.from_arrays([0, len(texts)], texts)
    return pc.binary_join(as_one_list, "\n")[0].as_buffer()


def _line(values: pd.Series) -> bytes:
    return ("\t".join(_fields(values).to_pylist()) + "\n").encode()


def _fields(column: pd.Series) -> pa.Array:
    """The values as they stand in the file. A missing one is empty."""
    if column.dtype.kind == "b":
        return pc.if_else(pa.array(column), "True", "False")
    if column.dtype.kind == "f":
        values = significant(column.to_numpy(float)) + 0.0  # adding zero turns -0 into 0
        return pa.array(values, from_pandas=True).cast(pa.string()).fill_null("")
    texts = pa.table({"text": column})["text"].cast(pa.string()).combine_chunks().fill_null("")
    if column.dtype.kind in "iu":
        return texts
    # A long column repeats few texts, so each is looked at once.
    encoded = texts.dictionary_encode()
    return _quoted(_guarded(encoded.dictionary)).take(encoded.indices)


def _guarded(texts: pa.Array) -> pa.Array:
    """The texts with an apostrophe before each that a spreadsheet would run as a formula."""
    is_formula = pc.match_substring_regex(texts, f"^{_FORMULA}")
    return pc.if_else(is_formula, pc.binary_join_element_wise("'", texts, ""), texts)


def _quoted(texts: pa.Array) -> pa.Array:
    """The texts with quotes around each that holds a quote, a tab or a line break."""
    needs_quotes = pc.match_substring_regex(texts, '["\t\r\n]')
    in_quotes = pc.binary_join_element_wise('"', pc.replace_substring(texts, '"', '""'), '"', "")
    return pc.if_else(needs_quotes, in_quotes, texts)


def significant(values: np.ndarray, digits: int = _SIGNIFICANT_DIGITS) -> np.ndarray:
    """Round to this many significant digits. Digits before the decimal point are always kept."""
    size = np.abs(np.where(np.isfinite(values) & (values != 0), values, 1))
    decimals = np.clip(digits - 1 - np.floor(np.log10(size)), 0, _HIGHEST_EXPONENT)
    factor = 10.0**decimals
    return np.rint(values * factor) / factor
