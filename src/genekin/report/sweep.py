"""The page of a `sweep` run."""

from functools import partial

from genekin import plots
from genekin.report.parts import Figure, Section, Table, row_figure
from genekin.runs.run import Run

_METRICS = ("auroc", "average_precision", "fmax", "smin")


def sections(run: Run) -> list[Section]:
    if run.info["parameters"]["over"] == "networks":
        figures = [row_figure(metric, "", partial(plots.by_network, run, metric), 18) for metric in _METRICS]
        shown = Section("Accuracy by network", "Baselines are below the line.", figures=figures)
    else:
        figures = [
            Figure(metric, "", partial(plots.by_cells, run, metric), margins=(0.8, 0.55, 0.2, 0.15))
            for metric in _METRICS
        ]
        shown = Section("Accuracy by cell number", "Each point is a random draw of cells.", figures=figures)
    return [shown, Section("Every evaluation", tables=[Table("sweep", run.tables["sweep"])])]
