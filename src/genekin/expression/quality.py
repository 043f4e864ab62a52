"""Quality control: which cells and genes are kept.

One pass over the values, the survey, finds the cells that pass and each gene's moments in those cells. The genes are
then chosen from the moments alone.
"""

from collections.abc import Collection
from dataclasses import asdict, dataclass, fields, replace
from functools import partial, reduce

import numpy as np
import pandas as pd

from genekin.core.errors import InputError
from genekin.core.executor import run_each
from genekin.core.journal import notice, record_resolved, record_step, timed, track
from genekin.core.options import InputOptions
from genekin.core.wording import cells_word
from genekin.expression.cells import Cells
from genekin.expression.labels import labels_of
from genekin.expression.moments import Moments
from genekin.expression.traits import grouping_trait
from genekin.knowledge.names import gene_names

# No correlation is computed from fewer cells than this.
FEWEST_CELLS = 5
# With fewer cells than this, the user is told that correlations are mostly chance.
_FEW_CELLS = 30
# The most labels of --groupby, and the most kept genes, that a run takes on.
MOST_GROUPS = 500
MOST_GENES = 60_000
_DEFAULT_MAX_GENES = 20_000
# An input with fewer genes than this is a panel. A good cell need detect only one in this many of a panel's genes.
_WHOLE_TRANSCRIPTOME = 10_000
_PANEL_GENES_PER_DETECTED = 50
# A gene that is rare overall is still kept if this many cells of one group, and this share of them, detect it.
_CELLS_IN_A_GROUP = 10
_SHARE_OF_A_GROUP = 0.1
# Even the marker of a rare cell type must be detected in this share of the cells.
_RAREST_SHARE = 0.0005
# A gene that the user asks for is kept if this many cells detect it.
_CELLS_ON_REQUEST = 3


@dataclass(frozen=True, kw_only=True)
class Thresholds:
    """The filters in force. Each field is named after the option that overrides it."""

    min_genes: int = 1  # genes that a kept cell detects
    min_housekeeping: float = 0  # a kept cell's mean log value of the housekeeping genes
    min_detected: float = 0  # the share of cells that detect a kept gene
    min_mean: float = 0  # a kept gene's log2(mean TPM + 1) exceeds this
    max_genes: int | None = None  # only this many of the best detected genes are kept


_BY_ASSAY = {
    "umi": Thresholds(min_genes=200, min_detected=0.02, max_genes=_DEFAULT_MAX_GENES),
    "full-length": Thresholds(min_genes=1000, min_detected=0.1, max_genes=_DEFAULT_MAX_GENES),
    "bulk": Thresholds(min_genes=2000, min_detected=0.2, max_genes=_DEFAULT_MAX_GENES),
}
# The filters of Yuan et al., for --preset paper.
_PAPER_CELLS = Thresholds(min_genes=2000, min_housekeeping=2.5, min_detected=0.2, min_mean=2)
_PAPER_BULK = Thresholds(min_genes=2000, min_detected=0.2)


@dataclass(frozen=True)
class _Survey:
    """What the survey finds in one worker's part of the cells."""

    moments: Moments  # of the cells that pass, by label
    passes: np.ndarray  # whether each cell does
    detected_genes: np.ndarray  # the number in each cell
    depth: np.ndarray  # each cell's raw total
    sort_key: np.ndarray  # see `Cells.sort_key`


def thresholds_for(cells: Cells, options: InputOptions) -> Thresholds:
    """The preset that suits the data, with any threshold that the user gave in place of the preset's own."""
    if options.no_qc:
        preset = Thresholds(min_genes=0)
    elif options.preset == "paper":
        preset = _PAPER_BULK if cells.scale.assay == "bulk" else _PAPER_CELLS
    else:
        preset = _BY_ASSAY[cells.scale.assay]
        if len(cells.genes) < _WHOLE_TRANSCRIPTOME:
            of_panel = max(1, len(cells.genes) // _PANEL_GENES_PER_DETECTED)
            preset = replace(preset, min_genes=min(preset.min_genes, of_panel))
    given = {field.name: getattr(options, field.name) for field in fields(preset)}
    return replace(preset, **{name: value for name, value in given.items() if value is not None})


def filtered(cells: Cells, options: InputOptions, requested: Collection[str] = ()) -> Cells:
    """The cells and genes that pass. The `requested` genes are kept wherever a few cells detect them.

    Genes come best detected first, an order that halves the work of the cross-product.
    """
    limits = thresholds_for(cells, options)
    record_resolved(**{name: value for name, value in asdict(limits).items() if getattr(options, name) is None})
    cells, moments = _kept_cells(cells, limits, options)
    genes = moments.describe(cells.genes)
    kept = _kept_genes(cells, genes, moments, limits, options, requested)
    if len(cells) < _FEW_CELLS:
        notice(
            f"With only {len(cells)} {cells_word(cells.scale.assay)}, most strong correlations are chance. "
            "Treat every result as a hint."
        )
    return replace(cells, genes=kept, surveyed_genes=genes, values_per_cell=float(genes["detected"].sum()))


def with_rare_genes(cells: Cells, options: InputOptions) -> Cells:
    """The kept cells with every gene that a few of them detect, so that a rare cell type keeps its markers.

    No label has a say in these genes. Filters that the user chose stay as they are.
    """
    chosen_by_user = options.no_qc or options.preset != "auto" or options.min_detected is not None or options.min_mean
    if chosen_by_user or cells.surveyed_genes is None:
        return cells
    limits = thresholds_for(cells, options)
    least_cells = limits.min_detected * len(cells)
    if cells.scale.assay != "bulk":
        least_cells = min(least_cells, max(_CELLS_IN_A_GROUP, _RAREST_SHARE * len(cells)))
    genes = cells.surveyed_genes
    passes = ((genes["detected"] * len(cells)).round() >= least_cells) & (genes["variance"] > 0)
    kept = _best_detected_first(genes[passes])[: limits.max_genes]
    return replace(cells, genes=kept)


def with_requested_genes(cells: Cells, requested: Collection[str]) -> Cells:
    """The kept cells with these genes too, after the others, wherever a few cells detect them."""
    assert cells.surveyed_genes is not None
    others = cells.surveyed_genes.drop(cells.genes.index)
    is_added = _on_request(others, len(cells), requested) & (others["variance"] > 0)
    return replace(cells, genes=pd.concat([cells.genes, others[is_added]]))


def _on_request(genes: pd.DataFrame, cell_count: int, requested: Collection[str]) -> pd.Series:
    return genes.index.isin(requested) & ((genes["detected"] * cell_count).round() >= _CELLS_ON_REQUEST)


def passing_genes(moments: Moments, limits: Thresholds) -> np.ndarray:
    """Whether each gene passes in the cells of each label, as labels x genes."""
    passes = (moments.detected >= limits.min_detected) & (moments.variance > 0)
    if limits.min_mean:
        passes &= np.log2(moments.mean_linear + 1) > limits.min_mean
    return passes


def _kept_cells(cells: Cells, limits: Thresholds, options: InputOptions) -> tuple[Cells, Moments]:
    """The cells that pass, or as many of them as --cells asks for, and their moments."""
    groupby = options.groupby if grouping_trait(cells.obs, options) is None else None
    with timed("survey"):
        passing, moments = _survey(cells, limits, groupby)
    record_step(
        "drop_cells",
        reason="quality",
        dropped=len(cells) - len(passing),
        kept=len(passing),
        min_genes=limits.min_genes,
        min_housekeeping=limits.min_housekeeping,
    )
    drawn = passing.drawn(options.cells, np.random.default_rng(options.seed))
    if len(drawn) == len(passing):
        return passing, moments
    notice(f"{len(drawn):,} of the kept {cells_word(cells.scale.assay)} were drawn at random.")
    record_step("drop_cells", reason="drawn", dropped=len(passing) - len(drawn), kept=len(drawn))
    return _survey(drawn, limits, groupby)


def _kept_genes(
    cells: Cells,
    genes: pd.DataFrame,
    moments: Moments,
    limits: Thresholds,
    options: InputOptions,
    requested: Collection[str],
) -> pd.DataFrame:
    """The rows of `genes` that are kept, best detected first."""
    word = cells_word(cells.scale.assay)
    passes = passing_genes(moments.pooled(), limits)[0]
    by_group = len(moments.cells) > 1 and options.preset == "auto" and options.min_detected is None
    if by_group:
        passes |= _well_detected_in_a_group(moments, limits)
    detecting_cells = (genes["detected"] * len(cells)).round()
    on_request = _on_request(genes, len(cells), requested)
    varies = genes["variance"] > 0
    constant = int((~varies & (detecting_cells > 0)).sum())
    if constant:
        notice(f"{constant:,} genes have one value in every {word.removesuffix('s')} and were left out.")
    ranked = _best_detected_first(genes[(passes | on_request) & varies])
    is_among_best = np.arange(len(ranked)) < (limits.max_genes or np.inf)
    kept = ranked[is_among_best | on_request[ranked.index]]
    _check_gene_count(len(kept), len(genes))

    summary = f"Kept {len(cells):,} of {cells.cells_read:,} {word} and {len(kept):,} of {cells.genes_read:,} genes"
    if len(kept) < len(ranked):
        summary += f", the best detected of {len(ranked):,} that pass"
    if limits.min_detected:
        alternative = ", or well in one group" if by_group else ""
        summary += f" (detected in {limits.min_detected:.0%} of {word}{alternative})"
    notice(f"{summary}.")
    record_step(
        "filter_genes",
        rule="quality",
        kept=len(kept),
        of=cells.genes_read,
        min_detected=limits.min_detected,
        min_mean=limits.min_mean,
        max_genes=limits.max_genes,
        passing=len(ranked),
        or_in_one_group=by_group,
    )
    return kept


def _best_detected_first(genes: pd.DataFrame) -> pd.DataFrame:
    return genes.sort_values(["detected", "mean"], ascending=False, kind="stable")


def _well_detected_in_a_group(moments: Moments, limits: Thresholds) -> np.ndarray:
    """Whether each gene passes within some label, as the markers of a rare cell type do."""
    least_share = max(_SHARE_OF_A_GROUP, limits.min_detected)
    least_cells = np.maximum(least_share * moments.cells, _CELLS_IN_A_GROUP)
    passes = passing_genes(moments, limits) & (moments.detecting_cells >= least_cells[:, None])
    # The last row is that of the unlabelled cells, which are no group.
    return passes[:-1].any(axis=0)


def _check_gene_count(kept: int, of: int) -> None:
    if kept < 2:
        raise InputError(f"Only {kept} of {of:,} genes pass the filters. Lower --min-detected, or give --no-qc.")
    if kept > MOST_GENES:
        raise InputError(
            f"{kept:,} genes would be kept, and the limit is {MOST_GENES:,}. Give --max-genes {_DEFAULT_MAX_GENES}."
        )


def _survey(cells: Cells, limits: Thresholds, groupby: str | None) -> tuple[Cells, Moments]:
    """Read the cells once. Returns those that pass, and their moments by label, with the unlabelled cells last."""
    codes, label_count = _label_codes(cells.obs, groupby)
    housekeeping = _housekeeping_weights(cells) if limits.min_housekeeping else None
    survey_part = partial(_survey_part, limits, housekeeping, label_count)
    surveys = list(run_each(survey_part, cells.parts(codes), _progress_title(cells)))
    moments = reduce(Moments.merge, [survey.moments for survey in surveys])
    passes = np.concatenate([survey.passes for survey in surveys])
    _report_failing_cells(passes, limits, cells_word(cells.scale.assay))
    # Cells that are surveyed again, after a draw, all pass. They keep the rates of the first survey.
    if cells.label_pass_rate is None:
        pass_rates = moments.cells / np.maximum(np.bincount(codes, minlength=label_count), 1)
        cells = replace(cells, label_pass_rate=pass_rates[codes])
    cells = replace(
        cells,
        detected_genes=np.concatenate([survey.detected_genes for survey in surveys]),
        depth=np.concatenate([survey.depth for survey in surveys]),
        sort_key=np.concatenate([survey.sort_key for survey in surveys]),
    )
    return cells.take(passes), moments


def _label_codes(obs: pd.DataFrame, groupby: str | None) -> tuple[np.ndarray, int]:
    """Each cell's code and the number of codes. The last code stands for the cells without a label."""
    if not groupby:
        return np.zeros(len(obs), np.int64), 1
    labels = labels_of(obs, groupby, "--groupby")
    groups = len(labels.categories)
    if groups > MOST_GROUPS:
        raise InputError(
            f"--groupby {groupby} has {groups:,} labels, and the limit is {MOST_GROUPS}. Give a coarser column."
        )
    return np.where(labels.codes < 0, groups, labels.codes.astype(np.int64)), groups + 1


def _survey_part(
    limits: Thresholds, housekeeping: np.ndarray | None, label_count: int, part: tuple[Cells, np.ndarray]
) -> _Survey:
    cells, codes = part
    moments = Moments.empty(label_count, len(cells.genes))
    passes = np.zeros(len(cells), bool)
    detected_genes = np.zeros(len(cells))
    depth = np.zeros(len(cells))
    sort_key = np.zeros(len(cells))
    # Each gene's weight goes by its name, so that the order of the genes does not matter either.
    key_weights = 1 + np.argsort(np.argsort(cells.genes.index.to_numpy(dtype=object))) / len(cells.genes)
    for block in track(cells.blocks(), _progress_title(cells), cells.block_count()):
        detected_genes[block.span] = block.detected
        depth[block.span] = block.depth
        sort_key[block.span] = block.values @ key_weights
        passes[block.span] = block.detected >= limits.min_genes
        if housekeeping is not None:
            passes[block.span] &= block.values @ housekeeping >= limits.min_housekeeping
        moments.add(cells, block, np.where(passes[block.span], codes[block.span], -1))
    return _Survey(moments=moments, passes=passes, detected_genes=detected_genes, depth=depth, sort_key=sort_key)


def _progress_title(cells: Cells) -> str:
    return f"Surveying {cells_word(cells.scale.assay)}"


def _report_failing_cells(passes: np.ndarray, limits: Thresholds, word: str) -> None:
    """Say how many cells fail and why, and stop if too few are left."""
    rule = f"at least {limits.min_genes:,} detected genes"
    if limits.min_housekeeping:
        rule += f" and a housekeeping mean of {limits.min_housekeeping}"
    if passes.sum() < FEWEST_CELLS:
        milder = "--preset auto" if limits.min_housekeeping else "--no-qc"
        raise InputError(
            f"Only {passes.sum()} of {len(passes):,} {word} have {rule}, and co-expression needs {FEWEST_CELLS}. "
            f"Lower --min-genes, or give {milder}."
        )
    if not passes.all():
        notice(f"{(~passes).sum():,} {word} were left out: a kept {word.removesuffix('s')} has {rule}.")


def _housekeeping_weights(cells: Cells) -> np.ndarray:
    """Weights over the genes, whose product with a cell's values is the mean of its housekeeping genes."""
    present = gene_names(cells.species).facts(cells.genes.index)["housekeeping"].eq(True).to_numpy()
    if not present.any():
        raise InputError(
            "The input has none of the housekeeping genes that this filter needs. Give --min-housekeeping 0."
        )
    return present / present.sum()
