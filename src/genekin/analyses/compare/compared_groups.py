"""Settling which groups `compare` evaluates, on which cells and genes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from genekin.analyses.common.assessment import FEWEST_SHARED
from genekin.analyses.common.named_genes import match_names
from genekin.analyses.compare.inputs import BULK, open_bulk, open_groups
from genekin.core.errors import InputError, listing
from genekin.core.journal import notice, record_resolved, show
from genekin.core.options import MOST_EVALUATED_CELLS, CompareOptions
from genekin.core.texts import in_all
from genekin.core.wording import cells_word
from genekin.designs.design import Design, record_dropped
from genekin.designs.sides import unused_name
from genekin.expression.cells import Cells
from genekin.expression.dataset import OwnNames
from genekin.expression.moments import Moments
from genekin.expression.quality import FEWEST_CELLS, passing_genes, thresholds_for, with_requested_genes
from genekin.knowledge.gene_lists import read_gene_list

# Without --min-cells, a group is evaluated from this many cells, or bulk samples.
_FEWEST_GROUP_CELLS = 50
_FEWEST_GROUP_SAMPLES = 10


@dataclass(frozen=True)
class ComparedGroups:
    """The groups that are evaluated, and the pool of cells in which differences are tested."""

    groups: dict[str, Cells]
    genes: pd.Index  # those that pass in every group
    detected: pd.DataFrame  # the pool's genes x groups: the share of cells that detect the gene
    levels: pd.DataFrame  # likewise, its mean TPM
    pool: Cells
    design: Design | None  # of the pool; None if the groups cannot be pooled
    counts: pd.DataFrame  # donor, group, cells
    bulk: str | None  # the name of the bulk reference among the groups
    names: pd.DataFrame | None  # those of --genes, as `match_names` gives them
    why_unevaluated: str | None  # set if the groups cannot be evaluated, which leaves the test of differences


def settle_groups(data: Any, options: CompareOptions, own_names: OwnNames) -> ComparedGroups:
    """Open the groups, keep those that are large enough, add the bulk reference, and find the genes that all have.

    The cells that are dropped here are missing only from the evaluation. The test of differences starts from the pool.
    """
    names = None if options.genes is None else read_gene_list(options.genes, "the --genes list")
    opened = open_groups(data, options, own_names)
    pool = opened.pool
    matched_names = None
    if names is not None:
        assert pool.surveyed_genes is not None
        matched_names = match_names(names, pool.species, pool.surveyed_genes["input_name"])
        pool = with_requested_genes(pool, matched_names["gene"])
    _show_counts(opened.counts)
    groups = _large_enough(opened.groups, options)
    _check_batches(groups, options)
    bulk = None
    if options.bulk is not None:
        bulk = unused_name([BULK, f"{BULK} reference"], opened.groups)
        groups[bulk] = open_bulk(options, own_names, pool.species)
    word = cells_word(pool.scale.assay)
    why_unevaluated: str | None
    if len(groups) < 2:
        why_unevaluated = f"fewer than two groups have enough {word} (see --min-cells)"
        groups = opened.groups
        moments = _moments(groups, pool)
        genes = pool.genes.index[:0]
    else:
        if options.cells is not None:
            groups = _drawn(groups, options.cells, options.seed, word)
        elif max(map(len, groups.values())) > MOST_EVALUATED_CELLS:
            record_resolved(cells=MOST_EVALUATED_CELLS)
            groups = _drawn(groups, MOST_EVALUATED_CELLS, options.seed, word)
        moments = _moments(groups, pool)
        genes = _genes_passing_in_all(groups, moments, options)
        why_unevaluated = None if len(genes) >= FEWEST_SHARED else too_few_shared(genes)
    if why_unevaluated and opened.design is None:
        raise InputError(f"The inputs cannot be compared: {why_unevaluated}.")
    measured = {name: (pool if cells.source is pool.source else cells).genes.index for name, cells in groups.items()}
    detected = {name: pd.Series(moments[name].detected[0], measured[name]) for name in groups}
    levels = {name: pd.Series(moments[name].mean_linear[0], measured[name]) for name in groups}
    return ComparedGroups(
        groups=groups,
        genes=genes,
        detected=pd.DataFrame(detected).reindex(pool.genes.index),
        levels=pd.DataFrame(levels).reindex(pool.genes.index),
        pool=pool,
        design=opened.design,
        counts=opened.counts,
        bulk=bulk,
        names=matched_names,
        why_unevaluated=why_unevaluated,
    )


def too_few_shared(genes: pd.Index) -> str:
    """The reason why groups with only these genes in common are not evaluated."""
    return f"only {len(genes):,} genes pass the filters in every group (raise --min-cells, or lower --min-detected)"


def _show_counts(counts: pd.DataFrame) -> None:
    # A bulk cohort has hundreds of donors with a sample each, which say nothing one by one.
    if counts["cells"].max() == 1:
        counts = counts.groupby("group", observed=True, as_index=False)["cells"].sum().assign(donor="all")
    donors_by_groups = counts.pivot(index="donor", columns="group", values="cells").fillna(0).astype(int)
    show(donors_by_groups.to_string(max_rows=60, max_cols=25))


def _large_enough(groups: dict[str, Cells], options: CompareOptions) -> dict[str, Cells]:
    """Drop the groups that are too small to evaluate. Bulk samples and cells each have their own limit."""
    least = {name: _least_size(cells, options) for name, cells in groups.items()}
    if options.min_cells is None and len(set(least.values())) == 1:
        record_resolved(min_cells=max(least.values()))
    kept = {name: cells for name, cells in groups.items() if len(cells) >= least[name]}
    small = [name for name in groups if name not in kept]
    if small:
        limit = least[small[0]]
        word = cells_word(groups[small[0]].scale.assay)
        sizes = listing((f"{name} ({len(groups[name])})" for name in small), limit=50)
        notice(f"Too small to evaluate, with under {limit} {word} (--min-cells): {sizes}.")
        record_dropped(
            "small_group", _total(groups), _total(kept), least_cells=limit, groups=small, only_from="evaluation"
        )
    return kept


def _least_size(cells: Cells, options: CompareOptions) -> int:
    if options.min_cells:
        return options.min_cells
    return _FEWEST_GROUP_SAMPLES if cells.scale.assay == "bulk" else _FEWEST_GROUP_CELLS


def _drawn(groups: dict[str, Cells], most: int, seed: int, word: str) -> dict[str, Cells]:
    drawn = {name: cells.drawn(most, np.random.default_rng(seed)) for name, cells in groups.items()}
    notice(f"At most {most:,} random {word} of each group were evaluated.")
    record_dropped("drawn", _total(groups), _total(drawn), most_cells=most, only_from="evaluation")
    return drawn


def _total(groups: dict[str, Cells]) -> int:
    return sum(len(cells) for cells in groups.values())


def _check_batches(groups: dict[str, Cells], options: CompareOptions) -> None:
    """Refuse batches that leave a group no variation. Each batch's mean takes one cell's worth of it."""
    for name, cells in groups.items():
        if cells.batches is not None and len(cells) - cells.batches.max() < FEWEST_CELLS:
            one = cells_word(cells.scale.assay).removesuffix("s")
            raise InputError(
                f"In the group {name}, nearly every {options.batch or 'donor'} has a single {one}, so nothing varies "
                "within them. Give --batch none."
            )


def _moments(groups: dict[str, Cells], pool: Cells) -> dict[str, Moments]:
    """Take each group's moments. One pass serves all the groups of the pool, and any other group gets its own."""
    pooled = [name for name, cells in groups.items() if cells.source is pool.source]
    codes = np.full(len(pool), -1)
    for code, name in enumerate(pooled):
        codes[np.searchsorted(pool.rows, groups[name].rows)] = code
    together = Moments.of(pool, codes)
    moments = {name: together.of_label(code) for code, name in enumerate(pooled)}
    return moments | {name: Moments.of(cells) for name, cells in groups.items() if name not in pooled}


def _genes_passing_in_all(groups: dict[str, Cells], moments: dict[str, Moments], options: CompareOptions) -> pd.Index:
    passing = []
    for name, cells in groups.items():
        passes = passing_genes(moments[name], thresholds_for(cells, options))[0]
        # The genes that were added for --genes come last, and take no part in the evaluation.
        passing.append(cells.genes.index[passes[: len(cells.genes)]])
    return in_all(passing)
