"""The page of a `predict` run."""

from functools import partial

from genekin import plots
from genekin.report.parts import Figure, Section, Table, curve_figures
from genekin.runs.run import Run


def sections(run: Run) -> list[Section]:
    figures = curve_figures(run)
    if "calibration" in run.details:
        figures.append(
            Figure(
                "calibration", "Do the probabilities hold? On the diagonal, they do.", partial(plots.calibration, run)
            )
        )
    hits = (
        [Section("Your genes", "What became of each name in --genes.", [Table("hits", run.tables["hits"])])]
        if "hits" in run.tables
        else []
    )
    return [
        *hits,
        Section(
            "Predictions",
            "Terms that stand well above their base rate. None uses the gene's own annotations, so a known one is "
            "a check, and the others are hypotheses.",
            [Table("predictions", run.tables["predictions"])],
        ),
        Section(
            "Accuracy, beside its baselines",
            "Every figure is for held-out genes. Watch AUROC and average precision: Fmax is almost wholly a matter "
            "of how common each term is.",
            [Table("metrics", run.tables["metrics"])],
            figures,
        ),
        Section(
            "Terms",
            "How well this data predicts each term of 20 to 1,000 genes.",
            [Table("terms", run.tables["terms"].sort_values("auroc", ascending=False))],
        ),
    ]
