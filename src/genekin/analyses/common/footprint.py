"""Estimating a job's peak memory once its cells and genes are known, before its large arrays exist.

Each step estimates its own arrays. Here they are added up: the highest step, plus what is held throughout.
"""

from collections.abc import Callable, Collection

import numpy as np

from genekin.core.memory import BASE_BYTES, check_fits, memory_limit
from genekin.evaluation.task import BYTES_PER_ANNOTATION, Task
from genekin.expression.cells import Cells
from genekin.expression.footprint import streaming_bytes
from genekin.networks.network import holds_whole_columns, network_bytes
from genekin.prediction.model.labels import BYTES_PER_TARGET
from genekin.prediction.model.reference import REFERENCE_BYTES
from genekin.prediction.model.scorer import fitting_bytes
from genekin.prediction.voting import voting_bytes

# For each entry of genes x genes: the model's own correlations, held while the network is built and while it votes.
_MODEL_BYTES_WHILE_BUILDING = 4
_MODEL_BYTES_WHILE_VOTING = 2
# For each gene and term, with --save-scores.
_BYTES_PER_SAVED_SCORE = 4
# Sets or edges that take more than this are named among the remedies.
_WORTH_NAMING = 1e8
# A number of genes that would fit is a multiple of this.
_ROUND_TO = 500


def check_networks(
    cells: Cells,
    kinds: Collection[str],
    task: Task | None = None,
    *,
    model: bool = False,
    joined: bool = False,
    keeps_scores: bool = False,
) -> float:
    """Refuse networks that would not fit, with voting if there is a task, and with the model if it is asked for.

    A `joined` model has reference evidence too. Returns the bytes that are left of the limit.
    """
    values = np.cumsum(cells.genes["detected"].to_numpy()) * len(cells)

    methods = 3 if joined else 1

    def needed(genes: int) -> float:
        """The bytes for the best-detected `genes` of the kept genes."""
        building = network_bytes(genes, kinds, values[genes - 1])
        held = streaming_bytes(cells)
        if task is None:
            return building + held
        voting = voting_bytes(genes, task, networks=len(kinds))
        annotations = int(task.labels.indptr[genes])
        held += BYTES_PER_ANNOTATION * annotations
        if keeps_scores:
            held += _BYTES_PER_SAVED_SCORE * genes * task.labels.shape[1]
        if not model:
            return max(building, voting) + held
        building += _MODEL_BYTES_WHILE_BUILDING * genes**2
        voting += _MODEL_BYTES_WHILE_VOTING * genes**2
        fitting = fitting_bytes(genes, genes * len(task.training) / len(task.fold), len(task.learnable), methods)
        held += BYTES_PER_TARGET * annotations
        if joined:
            held += REFERENCE_BYTES
        return max(building, voting, fitting) + held

    others = []
    if joined:
        others.append("--expression-only")
    if model:
        others.append("--method vote")
    if holds_whole_columns(kinds):
        others += ["--network pearson", "--cells N"]
    if task is not None and BYTES_PER_ANNOTATION * task.labels.nnz > _WORTH_NAMING:
        others.append("fewer sets in --annotations")
    _check(needed, cells, "This job", others)
    return memory_limit() - BASE_BYTES - needed(len(cells.genes))


def _check(needed: Callable[[int], float], cells: Cells, job: str, others: list[str]) -> None:
    genes = len(cells.genes)
    fitting = [count for count in range(_ROUND_TO, genes, _ROUND_TO) if BASE_BYTES + needed(count) <= memory_limit()]
    remedy = f"--max-genes {fitting[-1]} would fit" if fitting else "Not even --max-genes 500 would fit"
    if others:
        remedy += f", and {' or '.join(others)} would need less"
    check_fits(needed(genes), f"{job}, on {genes:,} genes,", remedy)
