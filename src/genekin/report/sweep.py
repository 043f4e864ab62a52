"""The page of a `sweep` run."""

from functools import partial

from genekin import plots
from genekin.plots.sweeps import AXIS_LABELS
from genekin.report.drawn_figure import Figure, Margins, row_figure
from genekin.report.methods.data import shared_genes_sentences
from genekin.report.methods.phrases import with_and
from genekin.report.methods.prediction import accuracy_sentence, model_sentences, prediction_sentences, voting_sentences
from genekin.report.parts import Page, Section, Table, led_by
from genekin.runs.run import Run
from genekin.runs.steps import Predict
from genekin.runs.sweeps import drawn_word, method_rows

_METRICS = ("auroc", "average_precision", "fmax", "smin")
_DIRECTIONS = "A lower Smin is better, and a higher value of the other measures."
# The figures of a sweep over networks have room for every network and every baseline.
_NETWORK_ROWS = 18


def page(run: Run) -> Page:
    """A figure for each metric, over networks or over numbers of cells, and then the whole table."""
    if run.option("over") == "networks":
        figures = _by_network(run)
        methods = _network_sentences(run)
    else:
        figures = _by_cells(run)
        methods = [*prediction_sentences(run), *_draw_sentences(run)]
    varied = "network" if run.option("over") == "networks" else "cells"
    table = led_by(run.tables["sweep"], [varied, "method", "auroc"])
    return Page(
        title="Accuracy sweep",
        sections=[figures, Section(title="Every evaluation", tables=[Table("sweep", table)])],
        methods=[*shared_genes_sentences(run, shared_by="data sets"), *methods],
    )


def _by_network(run: Run) -> Section:
    figures = [
        row_figure(
            name=f"{metric}_by_network",
            title=f"{AXIS_LABELS[metric]} by network",
            draw=partial(plots.by_network, run, metric),
            rows=_NETWORK_ROWS,
        )
        for metric in _METRICS
    ]
    return Section(title="Accuracy by network", text=f"Baselines are below the line. {_DIRECTIONS}", figures=figures)


def _by_cells(run: Run) -> Section:
    word = drawn_word(run)
    margins = Margins(left=0.8, right=0.2, top=0.45, bottom=0.8)
    figures = [
        Figure(
            name=f"{metric}_by_{word.replace(' ', '_')}",
            title=f"{AXIS_LABELS[metric]} by number of {word}",
            draw=partial(plots.by_cells, run, metric),
            margins=margins,
        )
        for metric in _METRICS
    ]
    return Section(
        title=f"Accuracy by number of {word}",
        text=f"Each point is a random draw of {word}. {_DIRECTIONS}",
        figures=figures,
    )


def _network_sentences(run: Run) -> list[str]:
    """Every network is voted on. The model, if it was asked for, is evaluated beside them."""
    votes = run.tables["sweep"].query("method == 'vote'")
    sentences = voting_sentences(run, networks=f"each of {votes['network'].nunique()} networks")
    if any(step.method == "model" for step in run.steps_of(Predict)):
        sentences += model_sentences(run)
    sizes = with_and([f"{size:,}" for size in votes["cells"].unique()])
    return [*sentences, f"The networks were built from {sizes} {drawn_word(run)}.", accuracy_sentence(run)]


def _draw_sentences(run: Run) -> list[str]:
    """Say which numbers of cells were drawn. A data set's largest number is all its cells, and is no draw."""
    rows = method_rows(run.tables["sweep"])
    draws = rows[rows["cells"] < rows.groupby("dataset")["cells"].transform("max")]
    word = drawn_word(run)
    if draws.empty:
        return [f"All {word} were evaluated."]
    sizes = with_and([f"{size:,}" for size in sorted(draws["cells"].unique())])
    repeats = draws["repeat"].nunique()
    how_often = "once" if repeats == 1 else f"{repeats} times"
    return [f"We drew {sizes} {word} at random, each number {how_often}, and also evaluated all {word}."]
