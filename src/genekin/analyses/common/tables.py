"""Tables that several analyses have."""

import pandas as pd

from genekin.evaluation.scorecard import Evaluation
from genekin.knowledge.gene_sets import GeneSets


def parents_table(sets: GeneSets) -> pd.DataFrame:
    """List each term with each of its direct parents."""
    terms, parents = sets.parents.nonzero()
    return with_names(pd.DataFrame({"term": terms, "parent": parents}), sets)


def with_names(table: pd.DataFrame, sets: GeneSets) -> pd.DataFrame:
    """Turn columns of positions into names. They are categories, which keeps long tables small."""
    names = {"gene": sets.genes, "neighbour": sets.genes, "term": sets.terms.index, "parent": sets.terms.index}
    named = {column: pd.Categorical.from_codes(table[column], names[column]) for column in table if column in names}
    return table.assign(**named)


def metrics_table(evaluations: dict[str, Evaluation]) -> pd.DataFrame:
    return pd.DataFrame([{"method": name, **evaluation.metrics} for name, evaluation in evaluations.items()])


def curves_table(evaluations: dict[str, Evaluation]) -> pd.DataFrame:
    """Stack the curves of the methods that have them, with the method in the column `series`."""
    curves = [each.curves.assign(series=name) for name, each in evaluations.items() if len(each.curves)]
    return pd.concat(curves, ignore_index=True)


def empty_table(**columns: type | str) -> pd.DataFrame:
    """A table without rows, whose columns have these types."""
    return pd.DataFrame(columns=list(columns)).astype(columns)
