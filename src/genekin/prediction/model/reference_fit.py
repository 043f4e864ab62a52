"""Fitting the reference sources, which do not depend on the cells.

Each gene gets a kernel ridge regression of its own, on the 192 annotated genes that are most like it under the sum K
of the sources' kernels (local learning; Bottou and Vapnik 1992). With N those neighbours, its weights are

    w = (K_NN + lambda I)^-1 K_Ng.

Genes further off would get almost no weight in one regression on all genes, which is as accurate and costs the cube
of their number. A gene is never its own neighbour, so its weights are exactly those of a fit that has not seen it.

The weights depend on which genes are annotated, and not on what with. Any term's score is then a weighted sum of the
neighbours' labels, which `reference.py` takes.
"""

import hashlib
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
import pandas as pd

from genekin.core.atomic import new_file
from genekin.core.journal import notice, track
from genekin.core.lanes import LANES
from genekin.core.memory import check_fits
from genekin.core.scratch import cache_folder
from genekin.core.threads import blas_per_thread, imap, spans, thread_count
from genekin.core.version import __version__
from genekin.prediction.model.reference_loops import fit_weights
from genekin.prediction.sources.protein_networks import BYTES_PER_EDGE
from genekin.prediction.sources.source import ReferenceSource, Source

NEIGHBOURS = 192
# lambda above. A higher one spreads a gene's weights over more of its neighbours.
_PENALTY = 5
# The kernel between training genes is held in 16 bits, as a multiple of this. No sum of kernels reaches 16.
_KERNEL_STEP = 16 / 2**16
# Raise this whenever the fit changes, so that no earlier one is taken from the cache.
_FIT_VERSION = 2
# The cache keeps this many fits, which are up to 50 MB each.
_FITS_KEPT = 8
# A fit for fewer genes takes about a second, and is not worth making for all genes and keeping.
_WORTH_KEEPING = 3000


@dataclass(frozen=True)
class ReferenceFit:
    """Each gene's neighbours among the training genes, the most alike first, and what they weigh."""

    genes: np.ndarray  # the training genes, and then the others that were fitted
    neighbours: np.ndarray  # genes x neighbours; -1 where a gene has fewer
    weights: np.ndarray  # genes x neighbours; w above
    likeness: np.ndarray  # sources x genes x neighbours; each source's kernel
    is_partner: np.ndarray  # sources x genes x neighbours; whether the source links the two directly
    partner_counts: np.ndarray  # sources x genes; among all training genes, so how much is known of a gene


def reference_fit(sources: Sequence[ReferenceSource], training: pd.Index, wanted: pd.Index) -> ReferenceFit:
    """Fit the sources on these annotated genes, for at least the wanted ones, or take that fit from the cache."""
    if len(training.union(wanted)) < _WORTH_KEEPING:
        return _fit(sources, training, wanted)
    path = cache_folder() / "reference" / f"{_digest(sources, training)}.npz"
    # A cache that is missing, damaged or closed only costs fitting again.
    with suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile), np.load(path) as kept:
        _mark_as_used(path)
        return ReferenceFit(**{field.name: kept[field.name] for field in fields(ReferenceFit)})
    notice("Fitting the reference evidence to these annotations. That is done once, and kept in the cache.")
    fit = _fit(sources, training, wanted=None)
    with suppress(OSError):
        _keep(fit, path)
    return fit


def _fit(sources: Sequence[ReferenceSource], training: pd.Index, wanted: pd.Index | None) -> ReferenceFit:
    """Fit the training genes and the wanted ones, or with None all that a source knows. No weight depends on which."""
    others = pd.Index(np.concatenate([source.genes for source in sources])).difference(training)
    is_wanted = np.ones(len(others), bool) if wanted is None else others.isin(wanted)
    genes = training.append(others[is_wanted])
    _check_memory(sources, len(training) + len(others), len(training))
    placed = [source.on(genes.append(others[~is_wanted]), len(training)) for source in sources]
    shape = (len(genes), min(NEIGHBOURS, len(training)))
    fit = ReferenceFit(
        genes=genes.to_numpy(str),
        neighbours=np.empty(shape, np.int32),
        weights=np.empty(shape, np.float16),
        likeness=np.empty((len(sources), *shape), np.float16),
        is_partner=np.empty((len(sources), *shape), bool),
        partner_counts=np.empty((len(sources), len(genes)), np.int32),
    )
    kernel = np.empty((len(training), len(training)), np.uint16)
    blocks = spans(len(genes), LANES)
    with blas_per_thread():
        for step, description in ((_find_neighbours, "Comparing proteins"), (_solve, "Fitting the reference")):
            done = imap(lambda span, step=step: step(fit, placed, kernel, span), blocks)  # type: ignore[misc]
            list(track(done, description, len(blocks)))
    return fit


def _find_neighbours(fit: ReferenceFit, sources: Sequence[Source], kernel: np.ndarray, span: slice) -> None:
    """Fill in some genes' neighbours, and their rows of `kernel` if they are training genes."""
    genes = np.arange(span.start, span.stop)
    kernels = [source.kernel(genes) for source in sources]
    total = sum(kernels, start=np.zeros_like(kernels[0]))
    trained = genes[genes < len(kernel)]
    kernel[trained] = np.rint(total[: len(trained)] / _KERNEL_STEP)
    total[np.arange(len(trained)), trained] = 0
    nearest = np.argpartition(-total, fit.neighbours.shape[1] - 1, axis=1)[:, : fit.neighbours.shape[1]]
    order = np.lexsort([nearest, -np.take_along_axis(total, nearest, axis=1)], axis=1)
    nearest = np.take_along_axis(nearest, order, axis=1)
    is_alike = np.take_along_axis(total, nearest, axis=1) > 0
    fit.neighbours[span] = np.where(is_alike, nearest, -1)
    for number, source in enumerate(sources):
        partners = source.partners(genes)
        partners[np.arange(len(trained)), trained] = False
        fit.likeness[number, span] = np.take_along_axis(kernels[number], nearest, axis=1) * is_alike
        fit.is_partner[number, span] = np.take_along_axis(partners, nearest, axis=1) & is_alike
        fit.partner_counts[number, span] = np.count_nonzero(partners, axis=1)


def _solve(fit: ReferenceFit, _: Sequence[Source], kernel: np.ndarray, span: slice) -> None:
    """Fill in some genes' weights."""
    to_neighbours = fit.likeness[:, span].sum(axis=0, dtype=np.float32)
    fit.weights[span] = fit_weights(kernel, _KERNEL_STEP, fit.neighbours[span], to_neighbours, _PENALTY)


def _check_memory(sources: Sequence[ReferenceSource], genes: int, training: int) -> None:
    kernel = 2 * training**2
    fit = genes * NEIGHBOURS * (6 + 3 * len(sources))
    # An edge is two numbers of four bytes in its source's contents.
    walks = BYTES_PER_EDGE * sum(array.nbytes for source in sources for array in source.contents()) / 8
    # Each thread has about ten panels of its genes' kernel rows.
    working = thread_count() * 4 * LANES * 10 * genes
    job = f"Fitting the reference evidence on {training:,} annotated genes"
    check_fits(kernel + fit + walks + working, job, "Give --expression-only, or fewer edges with --ppi")


def _digest(sources: Sequence[ReferenceSource], training: pd.Index) -> str:
    """A name for everything that a fit depends on."""
    digest = hashlib.sha256(repr([__version__, _FIT_VERSION, [source.name for source in sources]]).encode())
    for array in [training.to_numpy(str), *(array for source in sources for array in source.contents())]:
        digest.update(repr(array.shape).encode())
        digest.update(array.tobytes())
    return digest.hexdigest()[:32]


def _mark_as_used(path: Path) -> None:
    with suppress(OSError):
        path.touch()


def _keep(fit: ReferenceFit, path: Path) -> None:
    """Save a fit in the cache, and remove those that have gone unused the longest."""
    with new_file(path) as draft, draft.open("wb") as file:
        np.savez(file, **{field.name: getattr(fit, field.name) for field in fields(fit)})
    for old in sorted(path.parent.glob("*.npz"), key=lambda kept: kept.stat().st_mtime)[:-_FITS_KEPT]:
        old.unlink()
