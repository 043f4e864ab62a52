"""Opening a saved run."""

from pathlib import Path
from typing import Any

from genekin.analyses.compare_result import CompareResult
from genekin.analyses.enrich import EnrichResult
from genekin.analyses.groups_result import GroupsResult
from genekin.analyses.predict_result import PredictResult
from genekin.analyses.result import Result
from genekin.analyses.sweep_result import SweepResult
from genekin.runs.folder import open_run

_RESULTS: dict[str, type[Result]] = {
    "predict": PredictResult,
    "compare": CompareResult,
    "sweep": SweepResult,
    "groups": GroupsResult,
    "enrich": EnrichResult,
}


def load(folder: Path | str) -> Any:
    """The result that was saved in a run's folder. It needs neither the input nor the knowledge that made it."""
    run = open_run(folder)
    result = _RESULTS[run.command](run.info, run.tables, run.details)
    if "scores.h5ad" in run.info.pop("files") and isinstance(result, PredictResult):
        result._scores = Path(folder).expanduser().absolute() / "scores.h5ad"
    return result
