"""Lists of genes as people keep them: a column of a table, one a line, or all on one line."""

import os
import re
from typing import Any

import numpy as np
import pandas as pd

from genekin.core.errors import InputError, listing
from genekin.core.journal import notice
from genekin.core.tables import iter_rows
from genekin.knowledge.names import ID, gene_names, likely_species, symbols_in

_HEADING = re.compile(
    r"(?i)#?\s*((gene|protein|node|hgnc|ensembl|entrez|symbol|name|id|hit|feature|interactor|source|target|from|to)s?"
    r"[\s._-]*)+([ab12]|list)?|x|v1"
)


def read_gene_list(given: Any, kind: str) -> list[str]:
    """The names in a file, an iterable or a text such as "TP53,MYC", in order, each once."""
    if isinstance(given, str) and re.fullmatch(r"[\w\s,-]+", given) and not os.path.exists(given):  # noqa: PTH110 (Path raises on long text)
        typed = given.replace(",", " ").split()
        given = typed if typed and _gene_share(typed) else given
    if not isinstance(given, str | os.PathLike):
        names = [
            str(name).strip()
            for name in (given.iloc[:, 0] if isinstance(given, pd.DataFrame) else given)
            if pd.notna(name)
        ]
    else:
        rows = [
            row for row in iter_rows(os.fspath(given), kind) if not row[0].startswith("#") or _HEADING.fullmatch(row[0])
        ]
        words = [word for row in rows for field in row for word in re.split(r"[\s,;]+", field) if word]
        textual = [word for word in words if not _HEADING.fullmatch(word)]
        has_heading = bool(rows) and any(map(_HEADING.fullmatch, rows[0]))
        if not has_heading and (len(rows) == 1 or _is_run_on(textual, len(rows))):
            names = textual
        elif rows:
            _, body, columns = gene_columns(rows, count=1)
            names = body[columns[0]].tolist()
        else:
            names = []
    if not (names := list(dict.fromkeys(filter(None, names)))):
        raise InputError(f"There are no names in {kind}. Give one gene a line.")
    return names


def read_symbols(given: Any, species: str, kind: str) -> pd.Series:
    """Current symbols by the names given; missing where there is no ortholog."""
    names = read_gene_list(given, kind)
    return pd.Series(symbols_in(species, names, f"{kind.capitalize()} is"), pd.Index(names, dtype=object), dtype=object)


def gene_columns(rows: list[list[str]], count: int) -> tuple[list[str], pd.DataFrame, list[int]]:
    """A table's header (empty if it has none), its body, and the first `count` columns that hold genes."""
    width = max(map(len, rows))
    heading = next((at for at, row in enumerate(rows[:5]) if any(map(_HEADING.fullmatch, row))), None)
    start = 0 if heading is None else heading + 1
    body = pd.DataFrame(rows[start:], columns=range(max(map(len, rows[start:]), default=width))).fillna("")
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
