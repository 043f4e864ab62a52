"""What became of each gene of a screen."""

from typing import Any

import numpy as np
import pandas as pd

from genekin.analyses.common.named_genes import in_kept_cells, match_names, why_not_kept
from genekin.core.journal import notice
from genekin.expression.cells import Cells
from genekin.expression.labels import labels_of
from genekin.expression.moments import Moments
from genekin.networks.network import Rows
from genekin.runs.gene_notes import gene_notes, hit_names
from genekin.runs.predictions import EVIDENCE, known_status, statuses, uses_reference
from genekin.runs.run import Run

# The most known functions, predictions, groups of cells and kin that a hit's row lists.
_FUNCTIONS = 3
_GROUPS = 3
_KIN = 5
# Kin are correlated this many standard errors above zero, and at least this strongly.
_KIN_ERRORS = 4
_LEAST_KIN = 0.1


def match_hits(names: list[str], everything: Cells) -> pd.DataFrame:
    """Match the names of a screen to the genes of the data, as `match_names` does."""
    return match_names(names, everything.species, everything.genes["input_name"])


def hits_table(
    hits: pd.DataFrame, everything: Cells, kept: Cells, groupby: str | None, rows: Rows, run: Run
) -> pd.DataFrame:
    """Give each name a row: what became of it, where it is expressed, its functions and their evidence, and its kin."""
    present = pd.Index(hits["gene"][hits["gene"].isin(everything.genes.index)].unique())
    facts = _expression(in_kept_cells(everything, kept, present), groupby)
    facts["status"] = why_not_kept(facts["detected"])
    in_network = present[present.isin(kept.genes.index)]
    is_predicted = in_network.isin(run.tables["predictions"]["gene"])
    facts.loc[in_network, "status"] = np.where(is_predicted, "predicted", "kept, no prediction")
    facts["kin"] = _kin(kept, in_network, rows)
    table = hits[["input_name", "gene"]].join(facts, on="gene").join(_functions(run, hits["gene"]), on="gene")
    table["status"] = table["status"].fillna(hits["status"])
    table["note"] = hit_names(table).map(gene_notes(run, table)) + hits["suggestion"]
    counts = [f"{count} {status}" for status, count in table["status"].value_counts().items()]
    notice(f"--genes: {', '.join(counts)}.")
    texts = ["expressed_in", "functions", "kin", "note", "evidence"]
    table[texts] = table[texts].astype(object).where(table[texts].notna(), "")
    return table[["input_name", "gene", "status", "detected", *texts]]


def _functions(run: Run, genes: pd.Series) -> pd.DataFrame:
    """The columns functions and evidence, by gene. Known functions come first, and then the other predictions."""
    predictions = run.tables["predictions"]
    predictions = predictions[predictions["gene"].isin(genes)]
    predictions = predictions.assign(status=statuses(predictions))
    rows = []
    if "known" in run.tables:
        known = run.tables["known"]
        known = known[known["gene"].isin(genes)].assign(status=known_status(run))
        rows += known.groupby("gene").head(_FUNCTIONS).to_dict("records")
        predictions = predictions[~predictions["known"]]
    rows += predictions.groupby("gene").head(_FUNCTIONS).to_dict("records")

    is_joined = uses_reference(run)
    functions: dict[str, list[str]] = {}
    evidence: dict[str, list[str]] = {}
    for row in rows:
        functions.setdefault(row["gene"], []).append(_function_text(row))
        if any(row.get(column) for column in EVIDENCE):
            evidence.setdefault(row["gene"], []).append(_evidence_text(row, is_joined))
    columns = {
        "functions": {gene: "; ".join(texts) for gene, texts in functions.items()},
        "evidence": {gene: " | ".join(texts) for gene, texts in evidence.items()},
    }
    return pd.DataFrame(columns, index=pd.Index(list(functions), dtype=object), dtype=object)


def _function_text(row: dict[Any, Any]) -> str:
    """Write a row of either table, as "translation (known, supported here)" or "translation (16%, new)"."""
    remarks = [row["status"]]
    if "support" in row:
        remarks.append(row["support"])
    elif pd.notna(row["probability"]):
        remarks.insert(0, f"{row['probability']:.0%}")
    if not row.get("expressed", True):
        remarks.append("reference alone")
    return f"{row['name']} ({', '.join(remarks)})"


def _evidence_text(row: dict[Any, Any], is_joined: bool) -> str:
    """Write a row's evidence, as "translation: co-expressed here with RPS6, RPL4; 10% by expression alone"."""
    parts = [f"{words} {row[column]}" for column, words in EVIDENCE.items() if row.get(column)]
    if is_joined and pd.notna(row["probability_expression_only"]):
        parts.append(f"{row['probability_expression_only']:.0%} by expression alone")
    return f"{row['name']}: {'; '.join(parts)}"


def _expression(cells: Cells, groupby: str | None) -> pd.DataFrame:
    table = pd.DataFrame({"detected": Moments.of(cells).detected[0], "expressed_in": ""}, index=cells.genes.index)
    if groupby:
        labels = labels_of(cells.obs, groupby, "--groupby")
        moments = Moments.of(cells, labels.codes)
        # Bulk samples detect nearly every gene, so only its level tells their groups apart.
        values, text = (
            (moments.mean, "mean log {:.1f}") if cells.scale.assay == "bulk" else (moments.detected, "{:.1%}")
        )
        table["expressed_in"] = [_highest_groups(own, labels.categories, text) for own in values.T]
    return table


def _highest_groups(values: np.ndarray, groups: pd.Index, text: str) -> str:
    """Name the groups with the highest values, each of which is written by the format `text`."""
    highest = np.argsort(-values, kind="stable")[:_GROUPS]
    return "; ".join(f"{groups[at]} ({text.format(values[at])})" for at in highest if values[at])


def _kin(cells: Cells, genes: pd.Index, rows: Rows) -> pd.Series:
    """For each of these genes, the others that it is co-expressed with."""
    places = cells.genes.index.get_indexer(genes)
    least = max(_LEAST_KIN, _KIN_ERRORS / np.sqrt(len(cells)))
    kin = {}
    for gene, place in zip(genes, places, strict=True):
        others = pd.Series(rows(slice(place, place + 1))[0, places], genes)
        kin[gene] = "; ".join(f"{other} (r {r:.2f})" for other, r in others[others >= least].nlargest(_KIN).items())
    return pd.Series(kin, dtype=object)
