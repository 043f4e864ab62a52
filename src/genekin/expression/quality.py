"""Quality control: one pass over the cells decides which cells and genes are kept."""

from collections.abc import Collection
from dataclasses import dataclass, fields, replace
from functools import partial, reduce

import numpy as np

from genekin.core.errors import InputError
from genekin.core.executor import run_each
from genekin.core.journal import notice, timed, track
from genekin.core.options import InputOptions
from genekin.expression.cells import Cells
from genekin.expression.labels import labels_of
from genekin.expression.moments import Moments
from genekin.knowledge.names import gene_names

FEWEST_CELLS = 5
_WHOLE_TRANSCRIPTOME, _FEW_CELLS = 10_000, 30
MOST_GROUPS, MOST_GENES = 500, 60_000
# A gene is well detected in a group, or enough to keep it on request, from this many cells.
_CELLS_IN_A_GROUP, _SHARE_OF_A_GROUP, _CELLS_ON_REQUEST = 10, 0.1, 3


@dataclass(frozen=True)
class Thresholds:
    min_genes: int = 1
    min_housekeeping: float = 0
    min_detected: float = 0
    min_mean: float = 0
    max_genes: int | None = None


_AUTO = {
    "umi": Thresholds(200, min_detected=0.02, max_genes=20_000),
    "full-length": Thresholds(1000, min_detected=0.1, max_genes=20_000),
    "bulk": Thresholds(2000, min_detected=0.2, max_genes=20_000),
}
_PAPER_CELLS, _PAPER_BULK = Thresholds(2000, 2.5, 0.2, 2), Thresholds(2000, min_detected=0.2)


def thresholds_for(cells: Cells, options: InputOptions) -> Thresholds:
    if options.no_qc:
        preset = Thresholds(min_genes=0)
    elif options.preset == "paper":
        preset = _PAPER_BULK if cells.scale.assay == "bulk" else _PAPER_CELLS
    else:
        preset = _AUTO[cells.scale.assay]
        if len(cells.genes) < _WHOLE_TRANSCRIPTOME:  # a panel, or chosen genes, of which a good cell detects few
            preset = replace(preset, min_genes=max(1, min(preset.min_genes, len(cells.genes) // 50)))
    given = {field.name: getattr(options, field.name) for field in fields(preset)}
    return replace(preset, **{name: value for name, value in given.items() if value is not None})


def filtered(cells: Cells, options: InputOptions, requested: Collection[str] = ()) -> Cells:
    """The cells and genes that pass, with the genes ordered best detected first, as the kernels want them."""
    limits = thresholds_for(cells, options)
    with timed("survey"):
        cells, moments = _survey(cells, limits, options.groupby)
    if options.cells is not None and options.cells < len(cells):
        cells = cells.drawn(options.cells, np.random.default_rng(options.seed))
        notice(f"{len(cells):,} of the kept cells were drawn at random.")
        cells, moments = _survey(cells, limits, options.groupby)
    genes = moments.describe(cells.genes)
    passing = passing_genes(moments.pooled(), limits)[0]
    if options.groupby and options.preset == "auto" and options.min_detected is None:
        enough = np.maximum(max(_SHARE_OF_A_GROUP, limits.min_detected) * moments.cells, _CELLS_IN_A_GROUP)
        passing |= (passing_genes(moments, limits) & (moments.sums[..., 0] >= enough[:, None]))[:-1].any(axis=0)
    on_request = genes.index.isin(requested) & (genes["detected"] * len(cells) > _CELLS_ON_REQUEST - 0.5)
    varies = genes["variance"] > 0
    if constant := int((~varies & (genes["detected"] > 0)).sum()):
        notice(f"{constant:,} genes have one value in every cell and were left out.")
    ranked = genes[(passing | on_request) & varies].sort_values(["detected", "mean"], ascending=False, kind="stable")
    kept = ranked[(np.arange(len(ranked)) < (limits.max_genes or np.inf)) | on_request[ranked.index]]
    if len(kept) < 2:
        raise InputError(
            f"Only {len(kept)} of {len(genes):,} genes pass the filters. Lower --min-detected, or give --no-qc."
        )
    if len(kept) > MOST_GENES:
        raise InputError(f"{len(kept):,} genes would be kept, and the limit is {MOST_GENES:,}. Give --max-genes 20000.")
    rule = f" (detected in {limits.min_detected:.0%} of cells{', or well in one group' * bool(options.groupby)})"
    notice(
        f"Kept {len(cells):,} of {cells.cells_read:,} cells and {len(kept):,} of {cells.genes_read:,} genes"
        + (f", the best detected of {len(ranked):,} that pass" if len(kept) < len(ranked) else "")
        + f"{rule * bool(limits.min_detected)}."
    )
    if len(cells) < _FEW_CELLS:
        notice(
            f"With only {len(cells)} cells or samples, most strong correlations are chance. Treat every result as a "
            "hint."
        )
    return replace(cells, genes=kept, values_per_cell=float(genes["detected"].sum()))


def passing_genes(moments: Moments, limits: Thresholds) -> np.ndarray:
    """Labels x genes."""
    abundant = np.log2(moments.mean_linear + 1) > limits.min_mean if limits.min_mean else True
    return (moments.detected >= limits.min_detected) & abundant & (moments.variance > 0)


def _survey(cells: Cells, limits: Thresholds, groupby: str | None) -> tuple[Cells, Moments]:
    """The cells that pass, and their moments by group; unlabelled cells come last."""
    codes, groups = np.zeros(len(cells), np.int64), 0
    if groupby:
        labels = labels_of(cells.obs, groupby, "--groupby")
        groups = len(labels.categories)
        if groups > MOST_GROUPS:
            raise InputError(
                f"--groupby {groupby} has {groups:,} labels, and the limit is {MOST_GROUPS}. Give a coarser column."
            )
        codes = np.where(labels.codes < 0, groups, labels.codes.astype(np.int64))
    housekeeping = _housekeeping_weights(cells) if limits.min_housekeeping else None
    parts = list(
        run_each(partial(_survey_part, limits, housekeeping, groups + 1), cells.parts(codes), "Surveying cells")
    )
    moments = reduce(Moments.merge, (part[0] for part in parts))
    passing, detected = (np.concatenate([part[at] for part in parts]) for at in (1, 2))
    rule = f"at least {limits.min_genes:,} detected genes" + (
        f" and a housekeeping mean of {limits.min_housekeeping}" if limits.min_housekeeping else ""
    )
    if passing.sum() < FEWEST_CELLS:
        raise InputError(
            f"Only {passing.sum()} of {len(cells):,} cells have {rule}, and co-expression needs {FEWEST_CELLS}. "
            f"Lower --min-genes, or give {'--preset auto' if limits.min_housekeeping else '--no-qc'}."
        )
    if not passing.all():
        notice(f"{(~passing).sum():,} cells were left out: a kept cell has {rule}.")
    survival = (
        (moments.cells / np.maximum(np.bincount(codes, minlength=groups + 1), 1))[codes]
        if cells.quality is None
        else cells.quality[:, 1]
    )
    return replace(cells, quality=np.column_stack([detected, survival])).take(passing), moments


def _survey_part(
    limits: Thresholds, housekeeping: np.ndarray | None, labels: int, part: tuple[Cells, np.ndarray]
) -> tuple[Moments, np.ndarray, np.ndarray]:
    cells, codes = part
    moments, passing = Moments.empty(labels, len(cells.genes)), np.zeros(len(cells), bool)
    detected = np.zeros(len(cells))
    for block in track(cells.blocks(), "Surveying cells", cells.block_count()):
        detected[block.span] = block.detected
        passing[block.span] = block.detected >= limits.min_genes
        if housekeeping is not None:
            passing[block.span] &= block.values @ housekeeping >= limits.min_housekeeping
        moments.add(cells, block, np.where(passing[block.span], codes[block.span], -1))
    return moments, passing, detected


def _housekeeping_weights(cells: Cells) -> np.ndarray:
    present = gene_names(cells.species).facts(cells.genes.index)["housekeeping"].eq(True).to_numpy()
    if not present.any():
        raise InputError(
            "The input has none of the housekeeping genes that this filter needs. Give --min-housekeeping 0."
        )
    return present / present.sum()
