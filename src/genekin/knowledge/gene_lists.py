"""Lists of genes as people keep them: a column of a table, one a line, or all on one line."""

import os
import re
from typing import Any

import numpy as np
import pandas as pd

from genekin.core.errors import InputError, listing
from genekin.core.journal import notice
from genekin.core.tables import frame_of_rows, iter_rows, rows_of_frame
from genekin.knowledge.names import ID, SPECIES, gene_names, likely_species, symbols_in

_HEADING = re.compile(
    r"(?i)#?\s*((gene|protein|node|hgnc|ensembl|entrez|symbol|name|id|hit|feature|interactor|source|target|from|to)s?"
    r"[\s._-]*)+([ab12]|list)?|x|v1"
)


def read_gene_list(given: Any, kind: str) -> list[str]:
    """The names in a file, a DataFrame, an iterable or a text such as "TP53,MYC", in order, each once."""
    if isinstance(given, pd.DataFrame):
        names = _names_in(rows_of_frame(given))
    elif not isinstance(given, str | os.PathLike):
        names = [str(name).strip() for name in given if pd.notna(name)]
    elif _is_typed(given):
        names = _words([[str(given)]])
    else:
        names = _names_in(
            [
                row
                for row in iter_rows(os.fspath(given), kind)
                if not row[0].startswith("#") or _HEADING.fullmatch(row[0])
            ]
        )
    if not (names := list(dict.fromkeys(filter(None, names)))):
        raise InputError(f"There are no names in {kind}. Give one gene a line.")
    return names


def _is_typed(given: str | os.PathLike) -> bool:
    if not isinstance(given, str) or "/" in given or os.path.exists(given):  # noqa: PTH110 (Path raises on long text)
        return False
    return bool((words := _words([[given]])) and _gene_share(words))


def _words(rows: list[list[str]]) -> list[str]:
    """Also of a list that was pasted from Python or R."""
    return [word for row in rows for field in row for word in re.split(r"(?:^c\(|[\s,;'\"\[\]()])+", field) if word]


def _names_in(rows: list[list[str]]) -> list[str]:
    if not rows or (_heading_row(rows) is None and (len(rows) == 1 or _is_run_on(_words(rows), len(rows)))):
        return _words(rows)
    _, body, columns = gene_columns(rows, count=1)
    return body[columns[0]].tolist()


def _heading_row(rows: list[list[str]]) -> int | None:
    """A header comes before any gene. ID2 and IDS are genes."""
    for at, row in enumerate(rows[:5]):
        if any(
            gene_names(species).count_exact([field for field in row if not field.isdecimal()]) for species in SPECIES
        ):
            break
        if any(map(_HEADING.fullmatch, row)):
            return at
    return None


def read_symbols(given: Any, species: str, kind: str) -> pd.Series:
    """Current symbols by the names given; missing where there is no ortholog."""
    names = read_gene_list(given, kind)
    return pd.Series(symbols_in(species, names, f"{kind.capitalize()} is"), pd.Index(names, dtype=object), dtype=object)


def gene_columns(rows: list[list[str]], count: int) -> tuple[list[str], pd.DataFrame, list[int]]:
    """A table's header (empty if it has none), its body, and the first `count` columns that hold genes."""
    heading = _heading_row(rows)
    body = frame_of_rows(rows[0 if heading is None else heading + 1 :])
    header = [] if heading is None else rows[heading]
    header = [""] * (len(header) == body.shape[1] - 1) + header  # R leaves out the corner field
    if body.empty or body.shape[1] < count:
        return header, pd.DataFrame(columns=range(count), dtype=object), list(range(count))
    shares = np.array([_gene_share(column.iloc[:: len(body) // 300 + 1].tolist()) for _, column in body.items()])
    named = [at < len(header) and bool(_HEADING.fullmatch(header[at])) for at in range(len(shares))]
    numeric = [column.str.fullmatch(r"[\d.,eE+-]*").mean() > 0.5 for _, column in body.items()]
    # Counts and ranks pass for Entrez ids, so a column of numbers is the last resort.
    order = sorted(
        range(len(shares)),
        key=lambda at: (numeric[at] and not named[at], shares[at] < 0.5 * shares.max(), not named[at]),
    )
    columns = sorted(order[:count])
    titles = 0
    while heading is None and titles < min(len(body) - 1, 4) and _is_title(body.iloc[titles], columns, numeric):
        titles += 1
    if titles:
        notice(
            f"Taken for a title or header, not for genes: {listing(' '.join(row).strip() for row in rows[:titles])}."
        )
    return header, body.iloc[titles:], columns


def _is_title(row: pd.Series, columns: list[int], numeric: list[bool]) -> bool:
    names = row[columns].tolist()
    heads_numbers = any(re.match(r"(?i)(?!nan?$|inf$)[a-z]", text) for text in row[numeric])
    return heads_numbers or (not _gene_share(names) and any(" " in name or not name for name in names))


def _gene_share(names: list[str]) -> float:
    """Old and altered names count less, since other words pass for them."""
    matches = gene_names(likely_species(names)).match(names)
    return float(np.where(matches.kinds <= ID, 1, 0.4 * matches.found).mean())


def _is_run_on(words: list[str], lines: int) -> bool:
    """Several genes a line, and not a table that has each gene's id, rank or description beside it."""
    named = [word for word in words if not word.isdecimal()]
    matches = gene_names(likely_species(named)).match(named)
    return len(set(matches.symbols[matches.found])) > lines and matches.found.sum() > 0.7 * len(words)
