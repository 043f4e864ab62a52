"""The pieces that a page is made of, and the order of the columns of its tables."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import pandas as pd

from genekin.runs.enrichment import with_redundancy
from genekin.runs.run import Run

if TYPE_CHECKING:
    from genekin.report.drawn_figure import Figure


@dataclass(frozen=True)
class Table:
    """A table on the page. Its name is that of its file in the run."""

    name: str
    rows: pd.DataFrame
    filters: dict[str, str] = field(default_factory=dict)  # the values by which columns are filtered at first
    hidden: list[str] = field(default_factory=list)  # columns that only the views and a download use
    empty: str = "There are none."  # said in place of a table without rows


@dataclass(frozen=True, kw_only=True)
class Section:
    """A titled part of the page: its text, then its tables, then its figures."""

    title: str
    text: str = ""
    tables: list[Table] = field(default_factory=list)
    figures: list["Figure"] = field(default_factory=list)
    drawing: str = ""  # the name of a function in the views' DRAWINGS, for figures that the browser draws


@dataclass(frozen=True, kw_only=True)
class Page:
    """All that is particular to one command's page. The function `page` of report/COMMAND.py returns it."""

    title: str
    sections: list[Section]
    methods: list[str]  # the command's own sentences of the methods paragraph
    # What the script assets/views/COMMAND.js needs for its views of a gene or a term: the run's tables that no
    # section shows, tables that are made for the page, and any other values.
    view_tables: list[str] = field(default_factory=list)
    made_tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    view_settings: dict[str, Any] = field(default_factory=dict)
    scripts: list[str] = field(default_factory=list)  # those in assets/ that the views use, beyond every page's
    # The answer to a search for a gene that the page does not know.
    absent_gene: str = "No such gene passed this run's filters."


def led_by(table: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """Put first those of these columns that the table has. A narrow screen shows no others until it is scrolled."""
    leading = [column for column in columns if column in table]
    return table[[*leading, *table.columns.drop(leading)]]


def enrichment_rows(run: Run) -> pd.DataFrame:
    """The run's table of enrichment as every page shows it, with the findings before the ids and categories."""
    leading = ["group", "program", "name", "q", "fold", "overlap", "size", "genes", "term"]
    return led_by(with_redundancy(run.tables["enrichment"]), leading)
