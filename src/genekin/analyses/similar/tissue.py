"""The tissue that `similar` searches, from expression data or from a `predict` run."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from genekin.analyses.common.named_genes import NOT_IN_THE_DATA, in_kept_cells, match_names, why_not_kept
from genekin.core.errors import InputError
from genekin.core.journal import notice, record_step, timed
from genekin.core.memory import check_fits
from genekin.core.option_fields import flag_of
from genekin.core.options import BatchOptions, SimilarOptions, SpeciesOptions
from genekin.core.texts import named
from genekin.expression.batches import with_batches
from genekin.expression.cells import Cells
from genekin.expression.footprint import streaming_bytes
from genekin.expression.inputs import named_inputs
from genekin.expression.moments import Moments
from genekin.expression.opening import read_cells
from genekin.expression.quality import filtered, thresholds_for
from genekin.networks.network import square_rows
from genekin.networks.similarity import Similarities
from genekin.prediction.evidence import neighbours_table
from genekin.prediction.sources.correlation import square_correlation
from genekin.runs.opening import open_run
from genekin.runs.run import Run
from genekin.runs.similar import USED
from genekin.runs.steps import Batches, CopyNumber, DropCells, FilterGenes, Read, Transform
from genekin.similar_genes.coexpression import CORRELATION_NETWORKS, Coexpression, coordinates_table

# The status of a gene that a run does not have. The run does not tell whether its data had it.
NOT_KEPT = "not kept by the run"
# For each entry of genes x genes: the packed correlations, and then the whole matrix beside them.
_BYTES_PER_PAIR = 6
# The steps by which a run came to its co-expression.
_DATA_STEPS = {kind.name for kind in (Read, Transform, DropCells, FilterGenes, Batches, CopyNumber)}
# The options that say how expression data is read.
_DATA_OPTIONS = ["species", *(name for name in BatchOptions.specs() if name not in SpeciesOptions.specs())]


@dataclass(frozen=True)
class Tissue:
    """A tissue's co-expression, and how the user's names fare in it."""

    coexpression: Coexpression
    read: dict[str, Any]  # what run.json says of the input
    names: pd.DataFrame  # a row for each name: input_name, gene, status, suggestion and detected
    may_be_listed: np.ndarray  # for each gene of `coexpression`, whether it may be a candidate
    from_run: str | None = None  # the method of the predict run that it came from


def open_tissue(data: Any, names: list[str], options: SimilarOptions) -> Tissue:
    """Take the tissue from a run if the input is one, and otherwise from expression data."""
    inputs = list(data) if isinstance(data, list | tuple) else [data]
    if not any(map(_is_run, inputs)):
        return _from_data(data, names, options)
    if len(inputs) > 1:
        raise InputError("A run cannot be pooled with other inputs. Give one predict run, or the expression data.")
    [given] = inputs
    with timed("read"):
        run = given if isinstance(given, Run) else open_run(given)[0]
    return _from_run(run, names, options)


def _is_run(given: Any) -> bool:
    if isinstance(given, str | os.PathLike):
        # Unlike pathlib, os.path raises no error for a name that cannot be a path. The readers say what is wrong.
        return os.path.isfile(Path(given).expanduser() / "run.json")  # noqa: PTH113
    return isinstance(given, Run)


def _from_data(data: Any, names: list[str], options: SimilarOptions) -> Tissue:
    """Correlate the genes as the model of `predict` does. The seeds are kept wherever a few cells detect them."""
    everything = read_cells(named_inputs(data), options, lambda: names)
    matched = match_names(names, everything.species, everything.genes["input_name"])
    cells = with_batches(filtered(everything, options, matched["gene"].tolist()), options)
    coexpression = _coexpression(cells)

    genes = coexpression.genes
    left_out = everything.genes.index.intersection(matched["gene"]).difference(genes.index)
    facts = pd.DataFrame({"status": USED, "detected": genes["detected"]})
    if len(left_out):
        detected = Moments.of(in_kept_cells(everything, cells, left_out)).detected[0]
        facts = pd.concat([facts, pd.DataFrame({"status": why_not_kept(detected), "detected": detected}, left_out)])
    # A rare gene that was kept only as one query's seed must not become another's candidate.
    is_rare = cells.genes["detected"] < thresholds_for(everything, options).min_detected
    only_as_seeds = cells.genes.index[is_rare].intersection(matched["gene"])
    return Tissue(coexpression, cells.describe(), _with_facts(matched, facts), ~genes.index.isin(only_as_seeds))


def _coexpression(cells: Cells) -> Coexpression:
    symbols = cells.genes.index
    needed = _BYTES_PER_PAIR * len(symbols) ** 2 + streaming_bytes(cells)
    check_fits(needed, f"This job, on {len(symbols):,} genes,", "Lower --max-genes")
    with timed("network"):
        rows = square_rows(square_correlation(Similarities(cells, cells.batches)("pearson"), cells))
        pairs = neighbours_table(rows, len(symbols))
        pairs = pairs.assign(gene=named(pairs["gene"], symbols), neighbour=named(pairs["neighbour"], symbols))
        return Coexpression.of(cells.genes, pairs, coordinates_table(rows, cells), len(cells))


def _from_run(run: Run, names: list[str], options: SimilarOptions) -> Tissue:
    _check_run(run, options)
    _report_run(run)
    read = run.info["input"]
    genes = run.tables["genes"].set_index("gene")
    coexpression = Coexpression.of(genes, run.details["neighbours"], run.details.get("coordinates"), read["cells_kept"])
    matched = match_names(names, read["species"], genes["input_name"])
    matched["status"] = matched["status"].replace(NOT_IN_THE_DATA, NOT_KEPT)
    facts = pd.DataFrame({"status": USED, "detected": coexpression.genes["detected"]})
    if "hits" in run.tables:
        # The run knows why it did not keep a gene that was named to it.
        hits = run.tables["hits"].drop_duplicates("gene").set_index("gene")
        is_explained = hits.index.isin(matched["gene"][matched["status"] == NOT_KEPT]) & ~hits.index.isin(genes.index)
        facts = pd.concat([facts, hits.loc[is_explained, ["status", "detected"]]])
    return Tissue(
        coexpression, dict(read), _with_facts(matched, facts), np.ones(len(genes), bool), run.option("method")
    )


def _check_run(run: Run, options: SimilarOptions) -> None:
    """Refuse a run that holds no correlations, and options that it is too late for."""
    if run.command != "predict":
        raise InputError(f"A {run.command} run holds no co-expression. Give a predict run, or the expression data.")
    if run.option("method") == "vote" and run.option("network") not in CORRELATION_NETWORKS:
        raise InputError(
            f"This run voted on the {run.option('network')} network, whose values are not correlations over all the "
            "data. Give the expression data, or a predict run with the default --network."
        )
    specs = options.specs()
    for name in _DATA_OPTIONS:
        if getattr(options, name) != specs[name].default and options.record()[name] != run.option(name):
            raise InputError(
                f"{flag_of(name)} acts on expression data, and a predict run has read its data already. Give the "
                "expression data instead of the run, or leave that option out."
            )


def _report_run(run: Run) -> None:
    """Record how the run came to its co-expression, and say where that differs from what the data would give."""
    method = run.option("method")
    for step in run.info["steps"]:
        if step["step"] in _DATA_STEPS and method in step.get("used_by", [method]):
            record_step(**step)
    notice(f"Co-expression comes from a predict run of {len(run.tables['genes']):,} genes.")
    if method == "vote":
        notice(
            "That run voted, so it pooled any donors unless it had --batch, and left copy number in. The expression "
            "data, or a run of the model, gives co-expression that is free of both."
        )
    if "coordinates" not in run.details:
        notice(
            "That run is from an earlier genekin, and holds only each gene's nearest neighbours. Run predict again, "
            "or give the expression data, for a fuller answer."
        )


def _with_facts(matched: pd.DataFrame, facts: pd.DataFrame) -> pd.DataFrame:
    """Give each name the status and the detection of its gene, where `facts` has them."""
    return matched.assign(
        status=matched["gene"].map(facts["status"]).fillna(matched["status"]),
        detected=matched["gene"].map(facts["detected"]).astype(float),
    )
