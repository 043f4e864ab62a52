"""What a reader must know beside a gene's functions. `explain`, hits.tsv and the report all say it in these words."""

import numpy as np
import pandas as pd

from genekin.runs.predictions import uses_reference
from genekin.runs.run import Run

# Why a hit is not among the kept genes, by its status in hits.tsv.
_NOT_EXPRESSED = {
    "not detected": "It is not expressed here.",
    "detected in too few cells": "It is not expressed here, or too rarely to be correlated.",
    "not in the data": "It was not measured here.",
}
_NOT_IDENTIFIED = {
    "unknown name": "No gene is known by this name. Check its spelling, or give an Ensembl id.",
    "ambiguous name": "This name fits several genes. Give the current symbol or an Ensembl id.",
    "no ortholog": "It has no known ortholog in the species of this data.",
}
WHY_ABSENT = _NOT_EXPRESSED | _NOT_IDENTIFIED
NONE_TESTED = "No gene could be tested. The verdict says why."
_REFERENCE_ALONE = "Its predictions come from the reference alone, and say nothing of this tissue."
_NO_REFERENCE = "This run used no reference, so it has no prediction."
_NOTHING_LIKELY = "The evidence makes no specific function likely enough to list."
_NO_SIGN_IN_DATA = "This data supports no specific function for it."


def hit_names(hits: pd.DataFrame) -> pd.Series:
    """The name under which each hit is shown: its symbol, or the name as given if it has none."""
    return hits["gene"].where(hits["gene"] != "", hits["input_name"])


def gene_notes(run: Run, hits: pd.DataFrame | None = None) -> pd.Series:
    """The note of every kept gene and every hit, by name. Most are empty.

    A note says why a hit was not kept, whether anything could be said of the gene, and how far to trust the
    predictions of one that has no known function. `hits` stands in for the run's table while that is being made.
    """
    if hits is None:
        hits = run.tables.get("hits")
    status = pd.Series("", run.tables["genes"]["gene"].to_numpy(object), object)
    if hits is not None:
        of_hits = pd.Series(hits["status"].to_numpy(object), hit_names(hits).to_numpy(object), object)
        status = pd.concat([status, of_hits])
        status = status[~status.index.duplicated()]
    genes = status.index
    is_kept = (status == "").to_numpy()
    is_identified = ~status.isin(_NOT_IDENTIFIED).to_numpy()
    is_predicted = genes.isin(run.tables["predictions"]["gene"].unique())
    has_known = genes.isin(run.tables["known"]["gene"].unique() if "known" in run.tables else [])
    is_unanswered = is_identified & ~is_predicted & ~has_known

    absence = status.map(WHY_ABSENT).fillna("")
    if uses_reference(run):
        answer = np.select([is_predicted & ~is_kept, is_unanswered], [_REFERENCE_ALONE, _NOTHING_LIKELY], "")
    else:
        answer = np.select([is_unanswered & is_kept, is_unanswered], [_NO_SIGN_IN_DATA, _NO_REFERENCE], "")
    record = np.where(is_identified & ~has_known, _track_record(run), "")
    notes = [" ".join(filter(None, sentences)) for sentences in zip(absence, answer, record, strict=True)]
    return pd.Series(notes, genes, object)


def _track_record(run: Run) -> str:
    """How the model did on genes that were unstudied when it was fitted. Only default runs on processes record it."""
    record = run.info["findings"].get("new_gene_record")
    if record is None:
        return ""
    return (
        f"No specific process is known for it by experiment. Of {record['genes']:,} genes that got their first one "
        f"later, the model's first term was true for {record['first_term_true']:.0%}, and its predictions came true "
        f"{record['observed_over_predicted']:.2f} times as often as their probabilities said."
    )
