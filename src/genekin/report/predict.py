"""The page of a `predict` run."""

from functools import partial

from genekin import plots
from genekin.report.parts import Figure, Section, Table
from genekin.runs.run import Run


def sections(run: Run) -> list[Section]:
    accuracy = Section(
        "Accuracy, beside its baselines",
        "Each gene is scored without its own annotations. AUROC is the figure to watch: Fmax is almost wholly "
        "a matter of how common each term is.",
        [Table("metrics", "", run.table("metrics"))],
        [
            Figure(
                "precision_recall",
                "Precision and recall over thresholds.",
                partial(plots.precision_recall, run),
            ),
            Figure("ru_mi", "Information missed, and wrongly added.", partial(plots.ru_mi, run)),
        ],
    )
    best = run.table("predictions").nlargest(100, "lift")
    return [
        accuracy,
        Section(
            "Top predictions",
            "By how far the score stands above the term's base rate.",
            [Table("predictions", "", best)],
        ),
    ]
