"""Turning a prediction's arrays into the tables of a run."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from genekin.evaluation.scorecard import Evaluation
from genekin.evaluation.task import Task
from genekin.expression.cells import Cells


def named(positions: np.ndarray | pd.Series, names: pd.Index | pd.Series) -> np.ndarray:
    return names.to_numpy(dtype=object)[positions]


def joined(owners: np.ndarray | pd.Series, items: np.ndarray, count: int, separator: str = ", ") -> np.ndarray:
    """For each of `count` owners, its items as one text. Owners must ascend."""
    bounds = np.searchsorted(owners, np.arange(count + 1)).astype(np.int32)
    lists = pa.ListArray.from_arrays(bounds, pa.array(items, pa.string()))
    return pc.binary_join(lists, separator).to_numpy(zero_copy_only=False)


def predictions_table(task: Task, shortlist: pd.DataFrame, support: pd.DataFrame) -> pd.DataFrame:
    """In the order of `shortlist`."""
    genes, terms, sets = shortlist["gene"].to_numpy(), shortlist["term"].to_numpy(), task.sets
    names = {
        "gene": named(genes, sets.genes),
        "term": named(terms, sets.terms.index),
        "name": named(terms, sets.terms["name"]),
    }
    return (
        pd.DataFrame(names)
        .join(shortlist.drop(columns=["gene", "term"]))
        .assign(
            known=task.has(genes, terms),
            supporting_genes=joined(support["row"], named(support["neighbour"], sets.genes), len(shortlist)),
        )
    )


def metrics_table(evaluations: dict[str, Evaluation]) -> pd.DataFrame:
    return pd.DataFrame([{"method": name, **evaluation.metrics} for name, evaluation in evaluations.items()])


def curves_table(evaluations: dict[str, Evaluation]) -> pd.DataFrame:
    curves = [each.curves.assign(series=name) for name, each in evaluations.items() if len(each.curves)]
    return pd.concat(curves, ignore_index=True)


def genes_table(cells: Cells, task: Task, evaluation: Evaluation) -> pd.DataFrame:
    table = cells.genes[["input_name", "detected", "mean"]].assign(
        known_terms=np.diff(task.labels.indptr).astype(np.int64),
        auprc=evaluation.gene_auprc,
        recalled_terms=evaluation.recalled_counts(task)[0],
    )
    return table.rename_axis("gene").sort_index().reset_index()


def terms_table(task: Task, evaluation: Evaluation) -> pd.DataFrame:
    table = task.sets.terms[["name"]].assign(
        size=task.sets.sizes,
        auroc=evaluation.term_auroc,
        average_precision=evaluation.term_precision,
        recalled_genes=evaluation.recalled_counts(task)[1],
    )
    return table.rename_axis("term").reset_index()
