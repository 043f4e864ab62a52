"""Reading an enrichment table."""

import pandas as pd


def representatives(table: pd.DataFrame) -> pd.DataFrame:
    """The rows that are not folded under another."""
    return table[table["representative"] == table["term"]]
