"""Working out the unit and the assay from a sample of cells."""

import numpy as np

from genekin.core.errors import InputError, listing
from genekin.core.journal import notice
from genekin.core.options import InputOptions
from genekin.expression.dataset import Dataset
from genekin.expression.scale import Scale
from genekin.knowledge.names import gene_names

_SAMPLE_WINDOWS, _WINDOW_CELLS = 8, 32
_HIGHEST_LOG = 25
_PANEL_GENES = 2000
_SHALLOW = 30_000


def infer_scale(datasets: list[Dataset], symbols: list[str], options: InputOptions) -> Scale:
    samples = [_sample(dataset) for dataset in datasets]
    units = [_unit(sample, dataset, options.unit) for sample, dataset in zip(samples, datasets, strict=True)]
    if len({"tpm" if unit == "fpkm" else unit for unit in units}) > 1:
        each = listing(f"{dataset.name}: {unit}" for dataset, unit in zip(datasets, units, strict=True))
        raise InputError(
            f"The inputs differ in unit ({each}). Convert them to one, or give --unit if they are the same."
        )
    cells = [cell for sample in samples for cell in sample]
    totals = np.array([cell.sum(dtype=float) for cell in cells])
    unit = units[0]
    if options.unit == "auto" and unit in ("tpm", "fpkm"):
        unit = "tpm" if _spread(totals) < 0.02 else "fpkm"
    _check_poolable(datasets, samples, unit, options)
    assay = _assay(cells, unit, len(symbols)) if options.assay == "auto" else options.assay
    gene_factor = np.ones(len(symbols), np.float32)
    if unit == "counts" and assay != "umi":
        lengths = gene_names(datasets[0].species).facts(symbols)["length"]
        gene_factor = (1000 / lengths.fillna(lengths.median() if lengths.notna().any() else 1000)).to_numpy(
            np.float32, copy=True
        )
    scale = Scale(
        unit,
        assay,
        1 if assay == "bulk" else 10,
        gene_factor,
        _to_tpm(totals, len(symbols)) if unit == "tpm" else None,
        _log_base(cells) if unit == "log" else 2,
    )
    _report(scale)
    return scale


def _sample(dataset: Dataset) -> list[np.ndarray]:
    """The non-zero values of cells from across the input."""
    count, is_gene = len(dataset.obs), np.not_equal(dataset.symbols, None)  # type: ignore[call-overload]
    cells: list[np.ndarray] = []
    sums, squares, seen = np.zeros((3, is_gene.sum()))
    for start in range(0, count, max(_WINDOW_CELLS, count // _SAMPLE_WINDOWS)):
        span = slice(start, min(start + _WINDOW_CELLS, count))
        block = dataset.matrix.rows(span)[dataset.is_cell[span]][:, is_gene]
        block.data[~np.isfinite(block.data)] = 0  # reported, with the gene, when the cells are read
        block.eliminate_zeros()
        cells += [cell for cell in np.split(block.data, block.indptr[1:-1]) if len(cell)]
        sums, squares = sums + block.sum(axis=0), squares + block.power(2).sum(axis=0)
        seen = seen + np.bincount(block.indices, minlength=block.shape[1])
    if not cells:
        raise InputError(
            f"{dataset.name} holds only zeros or missing values. Export it again, or give another --layer."
        )
    varied = squares > 0
    mean_to_size = np.abs(sums[varied]) / np.sqrt(squares[varied] * len(cells))
    if min(cell.min() for cell in cells) < 0 and np.median(mean_to_size) < 0.25:
        raise InputError(
            f"{dataset.name} holds scaled values: they are centred on zero, so they are no longer expression. "
            + _other_matrix(dataset)
        )
    common = seen > max(0.1 * len(cells), 10)
    deviations = np.sqrt(np.maximum(squares / len(cells) - (sums / len(cells)) ** 2, 0))[common]
    is_sparse = len(deviations) > 50 and np.mean(seen) < 0.5 * len(cells) and not _are_whole(cells[0])
    if is_sparse and np.allclose(np.percentile(deviations, [2, 98]), 1, atol=0.2):
        raise InputError(f"{dataset.name} holds scaled values: every gene has unit variance. {_other_matrix(dataset)}")
    return cells


def _other_matrix(dataset: Dataset) -> str:
    if dataset.other_layers:
        return f"Give counts or log values with --layer, from: {listing(dataset.other_layers)}."
    return "Give the counts, TPM or log values from before scaling."


def _unit(cells: list[np.ndarray], dataset: Dataset, given: str) -> str:
    values = np.concatenate(cells)
    totals = np.array([cell.sum(dtype=float) for cell in cells])
    if given == "log":
        if values.max() > 100:
            raise InputError(
                f"{dataset.name} has values up to {values.max():,.0f}, which no log reaches. Correct --unit."
            )
        return given
    if values.min() < 0:
        raise InputError(
            f"{dataset.name} has negative values, so it may be scaled or corrected. {_other_matrix(dataset)} "
            "If these are logs of expression (voom, vst), give --unit log."
        )
    whole = np.mean(values == np.rint(values))
    equal_totals = len(cells) > 2 and _spread(totals) < 0.002
    # log2(count + 1) is whole for counts of 1 and 3, which are most of them.
    looks_logged = (
        values.max() < _HIGHEST_LOG
        and not equal_totals
        and (whole < 0.5 or (whole < 1 and _are_whole(2 ** values.astype(float))))
    )
    if given != "auto":
        if looks_logged and np.median(totals) > 2:
            raise InputError(
                f"{dataset.name} has fractions no larger than {values.max():.1f}: these are logs, not {given}, and "
                "must not be logged twice. Give --unit log, or another --layer."
            )
        return given
    if looks_logged:
        return "log"
    round_total = abs(np.log10(np.median(totals)) % 1 - 0.5) > 0.49
    if whole > 0.5 and not (equal_totals and round_total and np.median(totals) > 5e5):
        return "counts"
    if _spread(totals) > 0.4 and np.median(totals) < _SHALLOW and 0.4 < np.median(values) < 1.6:
        return "counts"  # made fractional by removing ambient RNA
    if not equal_totals and len(dataset.symbols) < _PANEL_GENES:
        raise InputError(
            f"The unit of {dataset.name} cannot be told: its {len(dataset.symbols):,} genes have linear values that "
            "are not counts. Give --unit tpm to take them as already normalised, or --unit fpkm or counts."
        )
    return "tpm"


def _are_whole(values: np.ndarray) -> bool:
    return bool(np.allclose(values, np.rint(values), rtol=1e-3, atol=0))


def _check_poolable(datasets: list[Dataset], samples: list[list[np.ndarray]], unit: str, options: InputOptions) -> None:
    """Differences of platform or scale between inputs would pass for co-expression."""
    assays = {
        dataset.name: _assay(sample, unit, len(dataset.symbols))
        for dataset, sample in zip(datasets, samples, strict=True)
    }
    if options.assay == "auto" and {"umi", "bulk"} <= set(assays.values()):
        each = listing(f"{name}: {assay}" for name, assay in assays.items())
        raise InputError(
            f"The inputs are of different assays ({each}). Compare them instead, or give --assay if they are the same."
        )
    highest = [np.median([cell.max() for cell in sample]) for sample in samples]
    if unit == "log" and max(highest) > 1.6 * min(highest):
        raise InputError(
            "The inputs are logs on different scales, so they cannot be pooled. Give their counts, or bring them "
            "to one scale."
        )


def _assay(cells: list[np.ndarray], unit: str, genes: int) -> str:
    """UMI data see most genes once; bulk samples see nearly all genes."""
    seen_once = np.median([np.mean(cell == cell.min()) for cell in cells])
    detected = np.median([len(cell) for cell in cells])
    depth = np.median([cell.sum() for cell in cells]) if unit == "counts" else 0
    if (seen_once > 0.25 and depth < 2e5) or 0 < depth < _SHALLOW:
        return "umi"
    return "bulk" if detected > 12_000 or detected > 0.8 * genes else "full-length"


def _to_tpm(totals: np.ndarray, genes: int) -> float:
    """Counts per 10,000 and TPM/10 are TPM but for a factor. A panel's total says nothing."""
    total = float(np.median(totals))
    if len(totals) > 2 and _spread(totals) < 0.02:
        return 1e6 / total
    return 10.0 ** round(np.log10(1e6 / total)) if genes >= _PANEL_GENES else 1.0


def _log_base(cells: list[np.ndarray]) -> float:
    """The base under which the cells' linear totals agree best."""
    return min(
        (2, np.e, 10),
        key=lambda base: _spread(
            np.array([np.expm1(np.log(base) * cell.clip(0).astype(float)).sum() for cell in cells])
        ),
    )


def _spread(totals: np.ndarray) -> float:
    low, middle, high = np.percentile(totals, [10, 50, 90])
    return float((high - low) / max(middle, 1e-30))


def _report(scale: Scale) -> None:
    target = "log2(TPM + 1)" if scale.assay == "bulk" else "log2(TPM/10 + 1)"
    how = {
        "log": "log values, used as they are",
        "counts": f"counts, {'' if scale.assay == 'umi' else 'divided by gene length and '}turned into {target}",
        "tpm": f"TPM or a multiple of it, turned into {target}",
        "fpkm": f"FPKM or other linear values, rescaled to TPM and turned into {target}",
    }
    notice(f"Read as {scale.assay} data: {how[scale.unit]}. --unit and --assay override this.")
