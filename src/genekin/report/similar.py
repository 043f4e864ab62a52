"""The page of a `similar` run."""

from functools import partial

import pandas as pd

from genekin import plots
from genekin.plots.similar_genes import NAMED_SEEDS, TOP_CANDIDATES
from genekin.report.drawn_figure import row_figure
from genekin.report.methods.phrases import some_of, with_and
from genekin.report.methods.prediction import copy_number_sentence
from genekin.report.parts import Page, Section, Table, led_by
from genekin.runs.run import Run
from genekin.runs.similar import KINDS, RECOVERED_SHARE, query_row
from genekin.runs.steps import Batches, CopyNumber, Similar

# What each reference source adds to the likeness of two genes.
_REFERENCE = {
    "protein networks": "their partners and regions in protein networks",
    "protein families": "their protein domains, gene groups and similar sequences",
}
_LEADING_COLUMNS = {
    "queries": ["query", "q", "seeds", "recovered", "top_genes"],
    "candidates": ["query", "rank", "gene", "score"],
    "seeds": ["query", "gene", "status", "left_out_rank"],
}


def page(run: Run) -> Page:
    """The candidates, the seeds and the test of each query. Of several queries, the tests come first."""
    sections = [_candidates(run), _seeds(run)]
    sections.insert(0 if _has_several(run) else len(sections), _queries(run))
    return Page(
        title="Similar genes",
        sections=sections,
        methods=_methods(run),
        # The search box finds queries as it does gene groups.
        made_tables={"groups": pd.DataFrame({"group": run.tables["queries"]["query"]})},
        view_settings={"group_word": "query"},
    )


def _has_several(run: Run) -> bool:
    return len(run.tables["queries"]) > 1


def _shown(run: Run, name: str) -> Table:
    """A table without the seeds that its reasons already name, and without the name of a lone query."""
    hidden = [kind.seeds_column for kind in KINDS.values()]
    if not _has_several(run):
        hidden.append("query")
    return Table(name, led_by(run.tables[name].drop(columns=hidden, errors="ignore"), _LEADING_COLUMNS[name]))


def _of_query(run: Run) -> str:
    """The figures show one query, which needs naming only if there are several."""
    return f" of {query_row(run, None)['query']}" if _has_several(run) else ""


def _candidates(run: Run) -> Section:
    query = query_row(run, None)
    listed = (run.tables["candidates"]["query"] == query["query"]).sum()
    figure = row_figure(
        name=f"{query['query']}_candidates",
        title=f"Candidates{_of_query(run)}, by their evidence",
        caption=f"{some_of(TOP_CANDIDATES, listed, 'listed candidates')}.",
        draw=partial(plots.candidates, run),
        rows=TOP_CANDIDATES,
    )
    return Section(
        title="Candidates",
        text="The genes that are most like the seeds, best first. A score is a gene's mean likeness to the seeds, and "
        "the sum of its parts. It is no probability, and only its part from expression is about your tissue.",
        tables=[_shown(run, "candidates")],
        figures=[figure],
    )


def _seeds(run: Run) -> Section:
    figure = row_figure(
        name=f"{query_row(run, None)['query']}_seeds",
        title=f"Where each seed{_of_query(run)} comes back",
        draw=partial(plots.seeds, run),
        rows=min(query_row(run, None)["seeds"], NAMED_SEEDS),
    )
    return Section(
        title="Seeds",
        text="What became of each name, and the rank that the other seeds give it when it is left out. A seed that "
        "ranks far down does not fit the rest here.",
        tables=[_shown(run, "seeds")],
        figures=[figure],
    )


def _queries(run: Run) -> Section:
    return Section(
        title="Do the seeds hang together?",
        text="The mean likeness of two seeds, beside that in random sets of genes that are as highly expressed and as "
        f"well studied. A seed is recovered if it comes back among the first {RECOVERED_SHARE:.0%} of the genes.",
        tables=[_shown(run, "queries")],
    )


def _methods(run: Run) -> list[str]:
    (step,) = run.steps_of(Similar)
    sentences = []
    if step.from_run:
        sentences.append(f"Gene-gene correlations were those of a genekin predict run (method {step.from_run}).")
    for batches in run.steps_of(Batches):
        sentences.append(f"Co-expression was taken within each {batches.column} ({batches.count:,} of them).")
    sentences += [copy_number_sentence(each) for each in run.steps_of(CopyNumber)]

    compared = ["their most correlated genes"]
    if step.dimensions:
        compared.append(f"the {step.dimensions} leading components of their correlations with well-detected genes")
    reference = [_REFERENCE[source] for source in step.sources if source in _REFERENCE]
    matched = "mean expression and on how much is known of their proteins" if reference else "mean expression"
    sentences.append(
        "Genes were ranked by their mean likeness to the seed genes, where the likeness of two genes is a fixed "
        f"weighted sum of the agreement in {with_and([*compared, *reference])}."
    )
    if reference:
        sentences.append("For the evidence on proteins, high likenesses were damped and redundant seeds weighed less.")
    return [
        *sentences,
        "Each seed was ranked by the others, and the mean likeness of two seeds was tested against "
        f"{step.random_sets:,} random gene sets matched on {matched}, with Benjamini-Hochberg correction over queries.",
    ]
