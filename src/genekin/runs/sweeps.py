"""Reading a sweep's run and its table."""

import pandas as pd

from genekin.core.wording import cells_word
from genekin.runs.run import Run
from genekin.runs.steps import Read

# Yuan et al. call a number of cells enough when every draw of it is above this.
ENOUGH_AUROC = 0.6
_METHODS = ("vote", "model")


def drawn_word(run: Run) -> str:
    """What was drawn from the data sets: "cells", "samples", or "cells or samples"."""
    assays = [run.assay, *(read.assay for read in run.steps_of(Read))]
    return " or ".join(sorted(set(map(cells_word, assays))))


def method_rows(table: pd.DataFrame) -> pd.DataFrame:
    """The rows of voting and of the model, without those of the baselines."""
    return table[table["method"].isin(_METHODS)]


def best_baseline(table: pd.DataFrame, metric: str = "auroc") -> float:
    """The best value of a metric that any baseline reached. Of Smin, that is the lowest."""
    values = table.loc[~table["method"].isin(_METHODS), metric]
    return float(values.min() if metric == "smin" else values.max())
