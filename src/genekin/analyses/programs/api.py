"""`gk.programs`: its signature and its help."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Literal

from genekin.analyses.common.argument_types import (
    Aspect,
    Assay,
    Background,
    FilePath,
    GeneSets,
    Inputs,
    Labels,
    Orientation,
    SpeciesName,
    Subset,
    Table,
    Unit,
)
from genekin.analyses.common.entry import run_analysis
from genekin.analyses.programs.analysis import run_programs
from genekin.analyses.programs.result import ProgramsResult
from genekin.core.keywords import takes
from genekin.core.options import ProgramsOptions


@takes(ProgramsOptions)
def programs(
    data: Inputs,
    *,
    groupby: str | None = None,
    group: Labels = (),
    versus: Labels = (),
    within: str = "auto",
    covariate: Labels = (),
    donor: str | None = None,
    batch: str | None = None,
    gene_sets: GeneSets | Sequence[GeneSets] = (),
    background: Background | None = None,
    layer: str | None = None,
    subset: Subset = (),
    obs: Table | Sequence[Table] = (),
    species: SpeciesName = "auto",
    unit: Unit = "auto",
    assay: Assay = "auto",
    annotations: GeneSets | None = None,
    aspect: Aspect = "BP",
    evidence: str | Iterable[str] | None = None,
    ontology: FilePath | None = None,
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
) -> ProgramsResult:
    """Find the tissue's co-expression programs, name them, score every cell, and test how they change.

    Parameters
    ----------
    data
        An AnnData, a DataFrame or a path, or a list of them to pool. It is never modified.

    Returns
    -------
    ProgramsResult
        The `programs`, their `genes`, the cells' `scores` and, with `groupby`, the `differences`.

    Examples
    --------
    >>> result = gk.programs(adata, groupby="condition")
    >>> changed = result.differences.query("q <= 0.05")
    >>> result.annotate(adata)
    >>> "genekin_P1" in adata.obs
    True
    """
    return run_analysis(run_programs, ProgramsOptions, locals())
