"""Adding the tables of labels (--obs) to the cells."""

import re
from typing import Any

import numpy as np
import pandas as pd

from genekin.core.errors import InputError, listing
from genekin.core.header import NAMES_HEADING
from genekin.core.journal import notice
from genekin.core.options import InputOptions
from genekin.core.tables import Table, read_table
from genekin.expression.label_join import Join, find_join
from genekin.expression.labels import donor_like


def with_labels(obs: pd.DataFrame, options: InputOptions) -> pd.DataFrame:
    """A table's columns replace those of the same name, for the cells that it lists.

    Tables are joined in turn, so a sheet of patients may join on a column that a table of cells has brought.
    """
    names = obs.index.astype(str)
    is_listed = np.zeros(len(obs), bool)
    added: list[str] = []
    waiting = {
        _origin(source, number): read_table(source, "a table of labels", lambda fields: names[names.isin(fields)])
        for number, source in enumerate(options.obs, 1)
    }
    while found := _first_that_joins(obs, waiting):
        origin, join = found
        labels = _labels_by_key(waiting.pop(origin), join, obs, _columns_in_use(options), origin)
        is_listed |= join.key_of_cell >= 0
        added += labels.columns.tolist()
        obs = _assigned(obs, labels, join.key_of_cell)
    if not is_listed.any():
        raise InputError(
            f"No name in --obs is that of a cell or sample, such as {listing(obs.index, 3)}. The table needs a column "
            "of those names, or one that the cells have too. For cellranger aggr, add the labels to its own table."
        )
    if waiting:
        notice(f"No cell or sample is named in {listing(waiting)}.")
    notice(
        f"--obs labels {is_listed.sum():,} of {len(obs):,} cells or samples, with the columns "
        f"{listing(dict.fromkeys(added), 12)}."
    )
    return obs


def _origin(source: Any, number: int) -> str:
    """What messages call a table."""
    return f"--obs table {number}" if isinstance(source, pd.DataFrame) else str(source)


def _first_that_joins(obs: pd.DataFrame, tables: dict[str, Table]) -> tuple[str, Join] | None:
    for origin, table in tables.items():
        join = find_join(obs, table, origin)
        if join is not None:
            return origin, join
    return None


def _labels_by_key(table: Table, join: Join, obs: pd.DataFrame, in_use: list[str], origin: str) -> pd.DataFrame:
    """A row for each key. A column that differs between the rows of one key, as a lane's file does, is left out."""
    labels = table.body.set_axis(_column_names(table, join, obs), axis=1)
    labels = labels.loc[:, (labels.columns != "") & ~labels.columns.duplicated()]
    first_rows = np.unique(join.key_of_row, return_index=True)[1]
    repeats = np.flatnonzero(first_rows[join.key_of_row] != np.arange(len(labels)))
    repeats = repeats[np.isin(join.key_of_row[repeats], join.key_of_cell)]
    differs = labels.iloc[repeats] != labels.iloc[first_rows[join.key_of_row[repeats]]].to_numpy()
    unsettled = labels.columns[differs.any()]
    # Samples may differ under one patient, but a donor's column that is lost would turn its cells into replicates.
    needed = [*in_use, *donor_like(labels.columns)[:1]]
    refused = unsettled if len(unsettled) == labels.shape[1] else unsettled.intersection(needed)
    if len(refused):
        key = table.body[join.column].iloc[repeats[differs[refused[0]].argmax()]]
        raise InputError(f"{origin} lists {key} twice, with different {refused[0]}. Keep one row for each.")
    if len(unsettled):
        notice(f"These columns of {origin} differ between rows of one name, and were left out: {listing(unsettled)}.")
    return labels.drop(columns=unsettled).iloc[first_rows]


def _column_names(table: Table, join: Join, obs: pd.DataFrame) -> list[str]:
    """The name of each of the table's columns as a label, or nothing for one that is no label.

    The column of keys is a label only where it names groups of cells, as samples are.
    """
    columns = [at for at in table.body if at != join.column]
    names = {at: table.heading(at) for at in columns}
    if not table.header:
        names = {at: f"label_{number}" if number > 1 else "label" for number, at in enumerate(columns, 1)}
    if join.column is None:
        names[0] = "sample"
    elif join.keys_used < (join.key_of_cell >= 0).sum():
        heading = table.heading(join.column)
        is_generic = not heading or (NAMES_HEADING.fullmatch(heading) and not donor_like([heading]))
        has_donors = donor_like([*obs.columns, *names.values()])
        names[join.column] = "sample" if is_generic and not has_donors else heading
    return [names.get(at, "") for at in table.body]


def _assigned(obs: pd.DataFrame, labels: pd.DataFrame, key_of_cell: np.ndarray) -> pd.DataFrame:
    """A copy of `obs` in which each cell that has a key gets that key's labels."""
    obs = obs.copy()
    for name, column in labels.items():
        before: Any = obs[name].astype(object) if name in obs else None
        obs[name] = np.where(key_of_cell >= 0, column.to_numpy()[key_of_cell], before)
    return obs


def _columns_in_use(options: InputOptions) -> list[str]:
    """The columns of labels that some option names."""
    named = (getattr(options, name, None) for name in ("groupby", "donor", "batch", "within_column"))
    in_conditions = (re.split(r"\s*!?=", condition)[0] for condition in options.subset)
    return [*filter(None, named), *getattr(options, "covariate", ()), *in_conditions]
