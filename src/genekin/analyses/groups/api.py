"""`gk.groups`: its signature and its help."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Literal

from genekin.analyses.common.argument_types import (
    Aspect,
    Assay,
    Background,
    FilePath,
    Genes,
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
from genekin.analyses.groups.analysis import run_groups
from genekin.analyses.groups.result import GroupsResult
from genekin.core.keywords import takes
from genekin.core.options import GroupsOptions


@takes(GroupsOptions)
def groups(
    data: Inputs,
    *,
    groupby: str | None = None,
    group: Labels = (),
    versus: Labels = (),
    within: str = "auto",
    donor: str | None = None,
    method: Literal["test", "paper"] = "test",
    gene_sets: GeneSets | Sequence[GeneSets] = (),
    background: Background | None = None,
    ppi: Table | None = None,
    ppi_score: int = 700,
    grouping: Literal["combined", "mixture", "network"] | None = None,
    components: int = 30,
    stability: bool = False,
    reference: Genes | None = None,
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
) -> GroupsResult:
    """Find the groups of interacting genes that differ between cell populations, and name their pathways.

    Parameters
    ----------
    data
        An AnnData, a DataFrame or a path, or a list of them to pool. It is never modified.

    Returns
    -------
    GroupsResult
        The tested `groups`, each gene's group in `genes`, and the groups' `enrichment`.

    Examples
    --------
    >>> result = gk.groups(adata, groupby="condition", gene_sets="Reactome")
    >>> differing = result.groups.query("selected")
    >>> result.annotate(adata)
    >>> len(adata.obsm["genekin_activity"]) == adata.n_obs
    True
    """
    return run_analysis(run_groups, GroupsOptions, locals())
