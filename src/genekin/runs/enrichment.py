"""Reading an enrichment table."""

import pandas as pd

from genekin.runs.run import Run


def representatives(table: pd.DataFrame) -> pd.DataFrame:
    """The sets that are not redundant. A redundant set names a stronger one, with much the same genes, in its place."""
    return table[table["representative"] == table["term"]]


def parents_of_listed(run: Run) -> pd.DataFrame:
    """Each listed term with its nearest listed ancestors. It is empty for a run that did not save them."""
    return run.details.get("parents", pd.DataFrame({"term": [], "parent": []}, dtype=object))


def with_redundancy(table: pd.DataFrame) -> pd.DataFrame:
    """The table with a column `redundant`, which is true of all sets but the representatives."""
    return table.assign(redundant=~table.index.isin(representatives(table).index))
