"""Joining tables of labels (--obs) to the cells by name."""

import re
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from genekin.core.errors import InputError, listing
from genekin.core.journal import notice
from genekin.core.tables import frame_of_rows, iter_rows, rows_of_frame

_HEADING = re.compile(r"(?i)|(cell|barcode|sample|name|index|id|file)s?[\s._-]*(id|name|barcode)?s?")


def with_labels(obs: pd.DataFrame, tables: tuple[Any, ...]) -> pd.DataFrame:
    """A table's columns replace those of the same name, for the cells that it lists."""
    names, joined = _names_of(obs), []
    for table in tables:
        origin = "The --obs table" if isinstance(table, pd.DataFrame) else str(table)
        joined.append(
            _join(
                rows_of_frame(table)
                if isinstance(table, pd.DataFrame)
                else list(iter_rows(table, "a table of labels")),
                names,
                origin,
            )
        )
    labels = pd.concat(joined).groupby(level=0).last().reindex(range(len(obs)))
    listed = pd.concat(joined).index.unique()
    if not len(listed):
        raise InputError(
            f"No name in --obs is that of a cell, such as {listing(obs.index, 3)}. The table needs a column of "
            "those names."
        )
    notice(f"--obs labels {len(listed):,} of {len(obs):,} cells, with the columns {listing(labels.columns, 12)}.")
    is_listed = np.isin(np.arange(len(obs)), listed)
    return obs.assign(
        **{
            name: np.where(is_listed, column, obs[name].astype(object) if name in obs else None)
            for name, column in labels.items()
        }
    )


def _names_of(obs: pd.DataFrame) -> list[pd.Index]:
    """Ways in which a table may name the cells, the most exact first."""
    plain = pd.Index(obs.index.astype(str), dtype=object)
    ways = [plain, _loose(plain), _loose(plain.str.replace(r"-1$", "", regex=True))]
    if "input" in obs:
        sample = obs["sample"].astype(str).to_numpy(dtype=object)
        ways += [_loose(sample + "_" + plain), _loose(plain + "_" + sample)]
    return ways


def _loose(names: pd.Index) -> pd.Index:
    """As R rewrites names: dots for other marks, and an X before a digit."""
    return pd.Index(names, dtype=object).str.replace(r"[\W_]", ".", regex=True).str.replace(r"^X(?=\d)", "", regex=True)


def _join(rows: list[list[str]], names: list[pd.Index], origin: str) -> pd.DataFrame:
    """Indexed by the cells' positions."""
    width = Counter(map(len, rows)).most_common(1)[0][0]
    table = frame_of_rows(rows)
    sample = table.iloc[:: len(table) // 2000 + 1]
    counts = {
        (way, column): (_loose(pd.Index(sample[column])) if way else sample[column]).isin(own).sum()
        * (1 + own.is_unique)
        for way, own in enumerate(names)
        for column in table.columns
    }
    # Where cells are numbered, the table's own row numbers fit them too.
    steps = pd.to_numeric(table[0], errors="coerce").dropna().diff().iloc[1:]
    is_counting = len(steps) > 0 and (steps == 1).all()
    distinct = table.nunique() > 0.9 * len(table)
    way, key = max(
        counts,
        key=lambda place: counts[place] * (0.5 if is_counting and place[1] == 0 else 1 if distinct[place[1]] else 0.25),
    )
    own, keys = names[way], _loose(pd.Index(table[key])) if way else pd.Index(table[key])
    matching = keys.isin(own)
    if not matching.any():
        return pd.DataFrame()
    if not own.is_unique and len(shared := own[own.duplicated()].intersection(keys)):
        raise InputError(
            f"Several cells are named {shared[0]}, so {origin} cannot tell them apart. Name them SAMPLE_BARCODE in "
            "the table, where SAMPLE is the input's name."
        )
    header = _header(rows[: int(matching.argmax())], key, width, table.shape[1])
    labels = table[matching].set_axis(header, axis=1).set_axis(keys[matching])
    labels = labels.iloc[:, [at for at, name in enumerate(header) if at != key and name and name not in header[:at]]]
    labels = labels[~labels.reset_index(drop=True).assign(**{" ": labels.index}).duplicated().to_numpy()]
    if not labels.index.is_unique:
        raise InputError(
            f"{origin} lists {labels.index[labels.index.duplicated()][0]} twice, with different labels. Keep one "
            "row for each cell."
        )
    places = labels.index.get_indexer(own)
    return labels.iloc[places[places >= 0]].set_axis(np.flatnonzero(places >= 0))


def _header(before: list[list[str]], key: int, width: int, columns: int) -> list[str]:
    """The first full line before the cells, unless it is itself a cell that the matrix lacks."""
    for row in before[:8]:
        short = len(row) == width - 1  # R leaves out the corner field
        row = [""] * short + row + [""] * columns
        is_full = sum(map(bool, row)) >= max(min(width - 1, 2), width / 2) and (width > 2 or short or row[1 - key])
        if is_full and (width > 2 or _HEADING.fullmatch(row[key].lstrip("# ")) or not re.search(r"\d", row[key])):
            return row[:columns]
    others = [at for at in range(columns) if at != key]
    return [
        "" if at == key else "label" if at == others[0] else f"label_{others.index(at) + 1}" for at in range(columns)
    ]
