"""The batches within which co-expression is taken.

Each gene is centred within each batch before genes are correlated, so that differences between batches do not pass
for co-expression. A run settles its batches once, with `with_batches`, and they travel on `Cells.batches`:

- With --batch, they are that column's labels, for every method.
- Without it, the model takes the donors of single cells as batches, since a gene's neighbours would otherwise partly
  reflect who the patient is. Voting and `network` pool all cells, as published.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from genekin.core.errors import InputError
from genekin.core.journal import about, keeping, notice, record_resolved, record_step
from genekin.core.options import (
    BatchOptions,
    CoexpressionOptions,
    PredictOptions,
    ProgramsOptions,
    SimilarOptions,
    StudyOptions,
    SweepOptions,
)
from genekin.core.wording import cells_word
from genekin.expression.cells import Cells
from genekin.expression.labels import donor_column, labels_of

# With fewer cells than this for each donor, too little varies within donors, and the model pools them.
_CELLS_PER_DONOR = 5
# With fewer cells than this for each batch of --batch, most are alone in theirs, and centring leaves only zeros.
_CELLS_PER_BATCH = 2
# The names of columns that say where bulk samples come from.
_COHORT_COLUMNS = ("cohort", "study", "dataset", "project", "project_id", "batch", "tissue", "cancer_type")
# The methods that take the donors of single cells as batches, each with what the user is told of that.
_WITHIN_DONORS = {
    "model": "The model takes co-expression within each; voting pools them, as published. --batch overrides both.",
    "programs": "Programs are sought within each, but scores are not centred by donor. --batch overrides that.",
    "similar": "Co-expression is taken within each. --batch overrides that.",
}


def with_batches(cells: Cells, options: BatchOptions) -> Cells:
    """The cells with the batches of the run's method, which every group or draw of them then keeps."""
    methods = _methods(options)
    within_donors = [method for method in methods if method in _WITHIN_DONORS]
    donors = donor_column(cells.obs, options.donor) if within_donors else None
    if options.batch is None and donors is not None and cells.scale.assay != "bulk":
        column: str | None = donors
        codes = _donor_codes(cells.obs, donors, _WITHIN_DONORS[within_donors[0]])
        used_by = within_donors
    else:
        column = options.batch
        codes = _batch_codes(cells.obs, column, cells.scale.assay)
        used_by = methods
    if options.batch is None and cells.scale.assay == "bulk":
        _tell_of_pooled_cohorts(cells.obs)
    if codes is not None:
        record_step("batches", column=column, count=codes.max() + 1, used_by=used_by)
    if options.batch is None:
        record_resolved(batch="none" if codes is None else column)
    return replace(cells, batches=codes)


def program_batches(cells: Cells, options: BatchOptions) -> Cells:
    """The cells with the batches in which `programs` would seek programs, for a run whose own method has others."""
    with keeping(quiet=True):
        return with_batches(cells, ProgramsOptions(batch=options.batch, donor=options.donor))


def voting_batches(cells: Cells, options: CoexpressionOptions) -> np.ndarray | None:
    """The batches for voting, which pools the cells unless --batch is given, even where the model goes by donors."""
    return None if options.batch is None else cells.batches


def each_with_batches(datasets: dict[str, Cells], options: StudyOptions) -> dict[str, Cells]:
    """Settle the batches of several inputs.

    Bulk samples seldom have the columns of the cells beside them, so they may lack one that another input has.
    """
    column_exists = any(options.batch in cells.obs for cells in datasets.values())
    batched = dict(datasets)
    for name, cells in datasets.items():
        with about(name if len(datasets) > 1 else None):
            if column_exists and cells.scale.assay == "bulk" and options.batch not in cells.obs:
                notice(f"The samples have no column {options.batch!r}, and were taken as one batch.")
            else:
                batched[name] = with_batches(cells, options)
    return batched


def _methods(options: BatchOptions) -> list[str]:
    """What the run uses co-expression for."""
    if isinstance(options, SimilarOptions):
        return ["similar"]
    if isinstance(options, ProgramsOptions):
        return ["programs"]
    if not isinstance(options, PredictOptions | StudyOptions):
        return ["network"]
    # `predict` reports voting beside the model, and a sweep over networks votes on each of them.
    also_votes = isinstance(options, PredictOptions) or (
        isinstance(options, SweepOptions) and options.over == "networks"
    )
    return ["model", "vote"] if options.method == "model" and also_votes else [options.method]


def _tell_of_pooled_cohorts(obs: pd.DataFrame) -> None:
    """Whether a difference between cohorts is biology or an artefact only the user knows, so they are not centred."""
    for column in obs:
        if str(column).lower() in _COHORT_COLUMNS and 1 < obs[column].nunique() <= len(obs) / _CELLS_PER_BATCH:
            notice(
                f"Samples of {obs[column].nunique():,} values of {column!r} are pooled, so genes that differ between "
                f"those count as co-expressed. Give {column!r} as --batch to take co-expression within each."
            )
            return


def _batch_codes(obs: pd.DataFrame, column: str | None, assay: str) -> np.ndarray | None:
    """Each cell's batch by the column of --batch, or None if there is only one. Unlabelled cells make one batch."""
    if column is None or column.lower() == "none":
        return None
    codes, batches = pd.factorize(labels_of(obs, column, "--batch").codes)
    if len(codes) < _CELLS_PER_BATCH * len(batches):
        one = cells_word(assay).removesuffix("s")
        raise InputError(
            f"--batch {column}: most batches hold a single {one}, so nothing varies within them. Give --batch none."
        )
    if len(batches) == 1:
        return None
    notice(f"Co-expression is taken within each {column} ({len(batches):,} of them).")
    return codes


def _donor_codes(obs: pd.DataFrame, column: str, consequence: str) -> np.ndarray | None:
    """Each cell's donor, or None if there is only one or they have too few cells to serve as batches."""
    codes, donors = pd.factorize(labels_of(obs, column, "--donor").codes)
    if len(donors) == 1 or len(codes) < _CELLS_PER_DONOR * len(donors):
        return None
    notice(f"Donors are in the column {column!r} ({len(donors):,}). {consequence}")
    return codes
