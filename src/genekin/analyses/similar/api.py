"""`gk.similar`: its signature and its help."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from genekin.analyses.common.argument_types import (
    Assay,
    GeneLists,
    Inputs,
    Orientation,
    SpeciesName,
    Subset,
    Table,
    Unit,
)
from genekin.analyses.common.entry import run_analysis
from genekin.analyses.common.result import Result
from genekin.analyses.similar.analysis import run_similar
from genekin.analyses.similar.result import SimilarResult
from genekin.core.keywords import takes
from genekin.core.options import SimilarOptions


@takes(SimilarOptions)
def similar(
    data: Inputs | Result,
    *,
    genes: GeneLists | None = None,
    expression_only: bool = False,
    with_ppi: bool | None = None,
    ppi: Table | None = None,
    ppi_score: int = 700,
    layer: str | None = None,
    subset: Subset = (),
    obs: Table | Sequence[Table] = (),
    groupby: str | None = None,
    donor: str | None = None,
    batch: str | None = None,
    species: SpeciesName = "auto",
    unit: Unit = "auto",
    assay: Assay = "auto",
    cells: int | None = None,
    max_genes: int | None = None,
    no_qc: bool = False,
    preset: Literal["auto", "paper"] = "auto",
    min_genes: int | None = None,
    min_housekeeping: float | None = None,
    min_detected: float | None = None,
    min_mean: float | None = None,
    orientation: Orientation = "auto",
    seed: int = 0,
    threads: int | None = None,
    memory: str | None = None,
    scheduler: str | None = None,
    quiet: bool = False,
) -> SimilarResult:
    """Rank a tissue's genes by how like some seed genes they are, and say whether the seeds hang together.

    `genes` is one list of seeds, or several as a GMT file or a dict of lists.

    Parameters
    ----------
    data
        An AnnData, a DataFrame or a path, or a list of them to pool. It is never modified. It may also be the result
        of `predict` or its saved folder, and then no expression data is needed.

    Returns
    -------
    SimilarResult
        The `candidates` with their reasons, what became of each name in `seeds`, and the test of each of the `queries`.

    Examples
    --------
    >>> result = gk.similar(adata, genes=adata.var_names[:10], expression_only=True)
    >>> best = result.candidates.head(20)
    >>> "reason" in best
    True
    """
    return run_analysis(run_similar, SimilarOptions, locals())
