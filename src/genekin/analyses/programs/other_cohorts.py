"""Scoring a run's programs in any expression data."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from genekin.core.errors import InputError, listing
from genekin.core.journal import notice
from genekin.core.wording import cells_word
from genekin.expression.cells import Cells
from genekin.expression.moments import Moments
from genekin.gene_programs.scoring import Scorer
from genekin.runs.run import Run

# A program is scored only if the data has genes with this share of its weight.
_LEAST_WEIGHT_SHARE = 0.5
# Log values are on one scale if their cells were scaled to totals within this factor. So many cells show the total.
_LIKE_TOTALS = 1.25
_CELLS_FOR_TOTAL = 200
# Counts of under this share of the run's genes are a selection, whose totals are not the cells' depths.
_LEAST_GENE_SHARE = 0.5


def scale_of(cells: Cells) -> dict[str, Any]:
    """What two data sets must share before a gene's log values in them can be compared."""
    scale = cells.scale
    total = None
    if scale.unit == "log":
        total = float(np.median(cells.evenly(_CELLS_FOR_TOTAL).linear_matrix().sum(axis=1)))
    return {"assay": scale.assay, "formula": scale.formula, "log_base": scale.log_base, "total": total}


def _is_on_scale_of(run: Run, cells: Cells) -> bool:
    ours, theirs = run.info["findings"]["scale"], scale_of(cells)
    if any(ours[key] != theirs[key] for key in ("assay", "formula", "log_base")):
        return False
    if cells.scale.unit == "log":
        return ours["total"] / _LIKE_TOTALS <= theirs["total"] <= ours["total"] * _LIKE_TOTALS
    return cells.genes_read >= _LEAST_GENE_SHARE * run.info["input"]["genes_kept"]


def score_cohort(run: Run, cells: Cells) -> pd.DataFrame:
    """Score cells or samples, as cells x programs.

    On the run's own scale, each gene is standardised as it was in the run, so that the scores can be set beside the
    run's. On any other, it is standardised within these cells, and so is each score.
    """
    ids = pd.Index(run.tables["programs"]["program"].to_numpy(object), dtype=object)
    scoring = run.table("scoring")
    species = run.info["input"]["species"]
    if cells.species != species:
        raise InputError(f"This run is {species}, and the data is {cells.species}. Give data of the same species.")
    present = scoring[scoring["gene"].isin(cells.genes.index)]
    if present.empty and len(ids):
        raise InputError("None of the programs' genes is in this data. Give data that measures all genes.")
    genes = present.drop_duplicates("gene").set_index("gene")[["mean", "variance"]]
    cells = cells.with_genes(genes.index)
    is_comparable = _is_on_scale_of(run, cells)
    if not is_comparable and len(ids):
        genes = Moments.of(cells).describe(genes)
        notice(
            f"These {cells_word(cells.scale.assay)} are of another assay or scale than the run's, so their scores are "
            "standardised among themselves, and cannot be set beside the run's."
        )
    places = (genes.index.get_indexer(present["gene"]), ids.get_indexer(present["program"]))
    weights = sparse.csr_array((present["weight"].to_numpy(), places), shape=(len(genes), len(ids)))
    scores = Scorer.of(weights, genes).of_cells(cells)

    shares = weights.sum(axis=0) / scoring.groupby("program")["weight"].sum()[ids].to_numpy()
    is_scored = shares >= _LEAST_WEIGHT_SHARE
    if not is_scored.all():
        notice(f"These programs have no scores, since the data lacks most of their genes: {listing(ids[~is_scored])}.")
    divisors = shares if is_comparable else scores.std(axis=0)
    scores /= np.where(divisors > 0, divisors, 1).astype(np.float32)
    scores[:, ~is_scored] = np.nan
    return pd.DataFrame(scores, index=cells.obs.index, columns=ids, copy=False)
