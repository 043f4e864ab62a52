"""Turning a prediction's arrays into the tables of a run."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from genekin.analyses.common.tables import parents_table, with_names
from genekin.analyses.predict.methods import Outcome
from genekin.core.journal import notice
from genekin.core.texts import joined, named
from genekin.evaluation.scorecard import Evaluation
from genekin.evaluation.task import Task
from genekin.expression.cells import Cells
from genekin.prediction.evidence import support_table
from genekin.runs.predictions import NO_SUPPORT, NOT_TESTED, SUPPORTED
from genekin.runs.row_order import known_function_keys, prediction_strength

# Where the bands of the calibration table part, and the pairs that a band needs for its rate to mean anything.
_BAND_PERCENTS = [2, 5, 10, 15, 20, 30, 40, 50, 60, 70, 80, 90]
_FEWEST_PAIRS = 200
_PREDICTION_COLUMNS = [
    "gene", "term", "name", "score", "probability", "base_rate", "lift", "known", "status",
    "probability_expression_only", "supporting_genes", "interacting_genes", "family_genes", "expressed",
]  # fmt: skip
_KNOWN_COLUMNS = [
    "gene", "term", "name", "support", "probability", "probability_expression_only", "base_rate", "supporting_genes",
]  # fmt: skip


@dataclass(frozen=True)
class PairTables:
    public: dict[str, pd.DataFrame]  # saved as TSV
    details: dict[str, pd.DataFrame]  # what explanations and figures draw on


def pair_tables(outcome: Outcome, task: Task) -> PairTables:
    """Tabulate the predictions and the known functions, with the co-expressed genes that speak for each."""
    listed = {"predictions": outcome.predictions}
    if outcome.known is not None:
        listed["known"] = outcome.known
    coexpressed = [table.loc[table["is_coexpressed"], ["gene", "term"]] for table in listed.values()]
    pairs = pd.concat(coexpressed).drop_duplicates().sort_values("gene", kind="stable", ignore_index=True)
    genes = pairs["gene"].to_numpy()
    support = support_table(outcome.similarity, task, genes, pairs["term"].to_numpy(), outcome.absolute)
    supporters = named(support["neighbour"], task.sets.genes)
    pairs["supporting_genes"] = joined(support["row"], supporters, len(pairs))
    tables = {name: _named_pairs(table, pairs, outcome.genes, task) for name, table in listed.items()}

    public = {"predictions": _predictions_table(tables["predictions"], outcome.partner_columns)}
    if "known" in tables:
        public["known"] = _known_table(tables["known"])
    support = support.join(pairs, on="row")[["gene", "term", "neighbour", "correlation"]]
    details = {
        "neighbours": with_names(outcome.neighbours, task.sets),
        "support": with_names(support, task.sets),
    }
    if outcome.coordinates is not None:
        details["coordinates"] = outcome.coordinates
    if outcome.candidates is not None:
        details["candidates"] = outcome.candidates.assign(
            gene=pd.Categorical.from_codes(outcome.candidates["gene"], outcome.genes),
            term=pd.Categorical.from_codes(outcome.candidates["term"], task.sets.terms.index),
        )
    return PairTables(public, details)


def _named_pairs(table: pd.DataFrame, supporters: pd.DataFrame, genes: pd.Index, task: Task) -> pd.DataFrame:
    table = table.merge(supporters, how="left", on=["gene", "term"])
    return table.assign(
        place=table["gene"],
        gene=named(table["gene"], genes),
        term=named(table["term"], task.sets.terms.index),
        name=named(table["term"], task.sets.terms["name"]),
        supporting_genes=table["supporting_genes"].where(table["is_coexpressed"], ""),
    )


def _predictions_table(table: pd.DataFrame, partner_columns: list[str]) -> pd.DataFrame:
    """The pairs that have a gene to show as evidence. A gene's rows stand together, and genes follow their best."""
    table = table[(table[["supporting_genes", *partner_columns]] != "").any(axis=1)]
    strength = prediction_strength(table)
    table = table.iloc[np.lexsort([-strength, table["place"], -strength.groupby(table["place"]).transform("max")])]
    columns = dict.fromkeys([*(name for name in _PREDICTION_COLUMNS if name in table), *partner_columns])
    return table[list(columns)].reset_index(drop=True)


def _known_table(table: pd.DataFrame) -> pd.DataFrame:
    is_untested = table["probability_expression_only"].isna()
    table = table.assign(support=np.select([is_untested, table["is_coexpressed"]], [NOT_TESTED, SUPPORTED], NO_SUPPORT))
    keys = pd.concat([table["place"], *known_function_keys(table)], axis=1, ignore_index=True)
    return table.loc[keys.sort_values(list(keys.columns)).index, _KNOWN_COLUMNS].reset_index(drop=True)


def point_to_similar(predictions: pd.DataFrame, task: Task) -> None:
    """A few small sets of the user's own are too little to learn probabilities from, but are seeds for `similar`."""
    has_flat_sets = task.sets.parents.nnz == 0
    if has_flat_sets and (predictions["known"].all() or not len(task.judged)):
        notice(
            "These sets are too few or too small for predict to add many genes to them. To rank more genes for each, "
            "run genekin similar on this run, with the sets as --genes."
        )


def knowledge_tables(task: Task) -> dict[str, pd.DataFrame]:
    annotations = pd.DataFrame({"gene": task.gene_of_label, "term": task.labels.indices})
    return {"annotations": with_names(annotations, task.sets), "parents": parents_table(task.sets)}


def calibration_table(evaluation: Evaluation) -> pd.DataFrame:
    """Set the observed rate of held-out pairs beside their mean probability, in bands of probability."""
    # A step is one percent. The first holds nearly all pairs, which are never listed, and would swamp the lowest band.
    steps = pd.DataFrame(evaluation.by_step, columns=["pairs", "true"]).iloc[1:]
    steps["expected"] = steps["pairs"] * (steps.index + 0.5) / 100
    bands = steps.groupby(np.digitize(steps.index, _BAND_PERCENTS)).sum()
    bands = bands[bands["pairs"] >= _FEWEST_PAIRS].reset_index(drop=True)
    pairs = bands["pairs"]
    return pd.DataFrame({"predicted": bands["expected"] / pairs, "observed": bands["true"] / pairs, "pairs": pairs})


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
