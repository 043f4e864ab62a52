"""The section on enrichment, which the pages of `enrich` and `groups` both have."""

from functools import partial

import pandas as pd

from genekin import plots
from genekin.core.stats import FDR
from genekin.plots.enrichment import enriched_pathways, enriched_sets
from genekin.plots.style import Size
from genekin.report.drawn_figure import Figure, Margins
from genekin.report.methods.phrases import some_of
from genekin.report.parts import Section, Table
from genekin.runs.figure_settings import TOP_SETS
from genekin.runs.run import Run

ENRICHMENT_SETTINGS = {"fdr": FDR, "top": TOP_SETS}

_FIGURE_WIDTH = 6.2
# The room for the names of gene sets, in inches.
_NAMES_WIDTH = 3.1


def enrichment_section(run: Run, table: pd.DataFrame, scope: str) -> Section:
    """Where there are several lists or groups, the figures show the first that has an enriched set.

    `table` has the rows of enrichment, and `scope` says which sets the run lists.
    """
    return Section(
        title="Enrichment",
        text=f"Hypergeometric tests. A set is redundant if a stronger one has much the same genes. {scope}",
        tables=[
            Table(
                "enrichment",
                table,
                filters={"redundant": "no"},
                hidden=["representative"],
                empty="No gene set is listed.",
            )
        ],
        figures=_figures(run),
    )


def _figures(run: Run) -> list[Figure]:
    sets = enriched_sets(run, None)
    if sets.empty:
        return []
    pathways = enriched_pathways(run, None)
    subject = sets["group"].iloc[0] if "group" in sets else "genes"
    in_subject = f" in {subject}" if "group" in sets else ""
    kind = "GO terms" if (pathways["source"] == "GO").all() else "pathways"
    bubbles = Figure(
        name=f"{subject}_bubbles",
        title=f"Sets enriched{in_subject}",
        caption=f"{some_of(TOP_SETS, len(sets), 'enriched sets')}, without redundant ones.",
        draw=partial(plots.bubbles, run),
        size=_size(sets),
        margins=Margins(left=_NAMES_WIDTH, right=0.95),
    )
    by_category = Figure(
        name=f"{subject}_pathways",
        title=f"Enriched {kind}{in_subject}, by category",
        caption=f"{some_of(TOP_SETS, len(pathways), f'enriched {kind}')}, without redundant ones.",
        draw=partial(plots.pathways, run),
        size=_size(pathways),
        margins=Margins(left=_NAMES_WIDTH, top=0.65),
    )
    return [bubbles, by_category]


def _size(rows: pd.DataFrame) -> Size:
    """Few rows still need the height of the keys beside them."""
    return Size(width=_FIGURE_WIDTH, height=max(3.2, 1.2 + 0.18 * min(len(rows), TOP_SETS)))
