"""`gk.compare`: its signature and its help."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Literal

from genekin.analyses.common.argument_types import (
    Aspect,
    Assay,
    Expression,
    FilePath,
    Genes,
    GeneSets,
    Inputs,
    Labels,
    NetworkKind,
    Orientation,
    SpeciesName,
    Subset,
    Table,
    Unit,
)
from genekin.analyses.common.entry import run_analysis
from genekin.analyses.compare.analysis import run_compare
from genekin.analyses.compare.result import CompareResult
from genekin.core.keywords import takes
from genekin.core.options import CompareOptions


@takes(CompareOptions)
def compare(
    data: Inputs,
    *,
    groupby: str | None = None,
    group: Labels = (),
    versus: Labels = (),
    within: str = "auto",
    genes: Genes | None = None,
    donor: str | None = None,
    bulk: Expression | None = None,
    bulk_unit: Unit = "auto",
    method: Literal["vote", "model"] = "vote",
    min_cells: int | None = None,
    layer: str | None = None,
    subset: Subset = (),
    obs: Table | Sequence[Table] = (),
    batch: str | None = None,
    species: SpeciesName = "auto",
    unit: Unit = "auto",
    assay: Assay = "auto",
    annotations: GeneSets | None = None,
    aspect: Aspect = "BP",
    evidence: str | Iterable[str] | None = None,
    ontology: FilePath | None = None,
    network: NetworkKind = "pearson",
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
) -> CompareResult:
    """Find the genes that keep other company in one group than in like cells of another, and compare the groups.

    Parameters
    ----------
    data
        An AnnData, a DataFrame or a path. Without `groupby`, several (a list, or a dict that names them) are the
        groups; with it they are pooled, each as a sample. The input is never modified.

    Returns
    -------
    CompareResult
        The changes of co-expression in `genes` and `differences`, those of the mix of cells in `composition`, and
        each group's accuracy in `summary`.

    Examples
    --------
    >>> result = gk.compare(adata, groupby="condition", group="treated", versus="control")
    >>> changed = result.differences.query("q < 0.05")
    >>> sorted(result.summary["group"])
    ['all', 'control', 'treated']
    """
    return run_analysis(run_compare, CompareOptions, locals())
