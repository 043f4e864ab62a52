"""The page of a `programs` run. The browser draws all its figures, so that many programs cost no time here."""

from dataclasses import replace

import numpy as np
import pandas as pd

from genekin.core.stats import FDR
from genekin.core.wording import cells_word
from genekin.report.methods.design import program_test_sentences
from genekin.report.methods.knowledge import enrichment_sentence
from genekin.report.methods.programs import finding_sentences
from genekin.report.parts import Page, Section, Table, enrichment_rows, led_by
from genekin.runs import programs as facts
from genekin.runs.cell_type_names import name_places
from genekin.runs.enrichment import parents_of_listed
from genekin.runs.figure_settings import (
    CELL_COLOURS,
    CELL_QUANTILES,
    DOTS_WIDTH,
    HEAT_COLOURS,
    HIGHEST_HEAT,
    INTERVAL_ERRORS,
    TOP_DIFFERENCES,
    TOP_GENES,
)
from genekin.runs.run import Run
from genekin.runs.steps import Design

# A cell's score is packed as a whole number from 0 to this, which is all that a colour can show.
_COLOUR_STEPS = 63
_TITLE = "Gene programs"
_SCRIPTS = ["cell_map.js", "program_parts.js"]
# Said of a gene that the page does not know, where the run did not save which genes it kept.
_UNLISTED_GENE = "No program lists such a gene: it is in none of them, or it did not pass the filters."


def page(run: Run) -> Page:
    """The tests, if there are any, then the programs and where they are active."""
    page = _page_of_programs(run) if len(run.tables["programs"]) else _page_without_programs(run)
    if "kept_genes" not in run.details:
        return replace(page, absent_gene=_UNLISTED_GENE)
    return replace(page, view_tables=[*page.view_tables, "kept_genes"])


def _page_without_programs(run: Run) -> Page:
    made_tables = {name: run.tables[name] for name in ("programs", "genes", "enrichment")}
    text = "None was found, so nothing was scored, tested against labels or tested for enrichment."
    return Page(
        title=_TITLE,
        sections=[Section(title="Programs", text=text)],
        methods=finding_sentences(run),
        made_tables=made_tables,
        scripts=_SCRIPTS,
    )


def _page_of_programs(run: Run) -> Page:
    sections = [programs_section(run)]
    if len(run.tables["activity"]) or "embedding" in run.details:
        sections.append(_activity(run))
    made_tables = {"genes": facts.program_genes(run), "enrichment": enrichment_rows(run)}
    made_tables["parents"] = parents_of_listed(run)
    settings: dict[str, object] = {
        "word": cells_word(run.assay),
        "cell_count": len(run.tables["scores"]),
        "top_genes": TOP_GENES,
        "heat_colours": HEAT_COLOURS,
        "highest_heat": HIGHEST_HEAT,
    }
    if len(run.tables.get("differences", ())):
        sections.insert(0, _differences(run))
        made_tables["replicates"] = facts.replicate_means(run)
        if "differences_by_cell_type" in run.tables:
            made_tables["differences_by_cell_type"] = _tests_table(run, "differences_by_cell_type")
        settings["tests"] = _test_settings(run)
    if "embedding" in run.details:
        made_tables |= _embedding_tables(run)
        settings["embedding"] = _embedding_settings(run.details["embedding"])
    return Page(
        title=_TITLE,
        sections=sections,
        methods=[*finding_sentences(run), enrichment_sentence(run), *program_test_sentences(run)],
        view_tables=["activity"],
        made_tables=made_tables,
        view_settings=settings,
        scripts=_SCRIPTS,
    )


def programs_section(run: Run) -> Section:
    """The table of programs, which the pages of `predict` and `compare` have too."""
    table = run.tables["programs"].drop(columns="technical")
    text = (
        "Sets of genes that rise and fall together, the strongest first. Open one for its genes. Stability is the "
        f"share of leading genes on which separate halves of the {cells_word(run.assay)} agree, beyond chance."
    )
    if table["donors_tested"].any():
        text += " Donors counts those in whose own cells the genes still move together."
    else:
        table = table.drop(columns=["donors", "donors_tested"])
    table = led_by(table, ["program", "name", "top_genes", "highest_in", "technical_reason"])
    return Section(title="Programs", text=text, tables=[Table("programs", table)])


def _activity(run: Run) -> Section:
    text = f"Scores are in standard deviations (SD) from the mean of all {cells_word(run.assay)}."
    if "embedding" in run.details:
        text += " The strongest programs are also drawn on the input's own map. Open any other program for its own."
    return Section(title="Activity", text=text, drawing="activity")


def _differences(run: Run) -> Section:
    text = (
        f"Each program against {run.option('groupby')}, discoveries first. An effect is in standard deviations (SD) of "
        "the score. Open a program to see the values behind its test."
    )
    if "differences_by_cell_type" in run.tables:
        text += f" A change in one {_within(run)} alone can be a discovery, though the effect over all is small."
    table = _tests_table(run, "differences")
    programs = run.tables["programs"]
    is_technical = table["program"].isin(programs.loc[programs["technical"], "program"])
    if is_technical.any():
        table.insert(list(table).index("name") + 1, "caution", np.where(is_technical, "may be technical", ""))
    return Section(title="Differences", text=text, tables=[Table("differences", table)], drawing="differences")


def _within(run: Run) -> str:
    """The column within whose labels the programs were tested. It may hold cohorts or tissues, and not cell types."""
    return next((design.within for design in run.steps_of(Design) if design.within), "label")


def _tests_table(run: Run, name: str) -> pd.DataFrame:
    """A table of tests, without the long lists of cell types that each program's view has as a table."""
    table = run.tables[name].drop(columns="changed_in", errors="ignore")
    table = led_by(
        table, ["program", "name", "cell_type", "effect", "q", "highest_in", "strongest_in", "strongest_effect"]
    )
    return table.rename(columns={"cells": cells_word(run.assay), "cell_type": "within"})


def _test_settings(run: Run) -> dict[str, object]:
    return {
        "groupby": run.option("groupby"),
        "is_trait": facts.tested_trait(run) is not None,
        "effect_title": facts.effect_title(run),
        "score_title": facts.replicate_score_title(run),
        "undiscovered": facts.undiscovered_words(run),
        "fdr": FDR,
        "top": TOP_DIFFERENCES,
        "interval_errors": INTERVAL_ERRORS,
        "dots_width": DOTS_WIDTH,
    }


def _embedding_settings(cells: pd.DataFrame) -> dict[str, object]:
    return {
        "kind": cells["embedding"].iloc[0],
        "cell_types": len(set(cells["cell_type"]) - {""}),
        "colours": CELL_COLOURS,
        "steps": _COLOUR_STEPS,
    }


def _embedding_tables(run: Run) -> dict[str, pd.DataFrame]:
    """The cells' places with a step of colour for each program, and the scores at which each program's colours end."""
    cells = run.details["embedding"]
    ids = run.tables["programs"]["program"].tolist()
    scores = cells[ids].to_numpy()
    low, high = np.quantile(scores, CELL_QUANTILES, axis=0)
    shares = np.divide(scores - low, high - low, out=np.zeros(scores.shape), where=high > low)
    steps = pd.DataFrame(np.rint(_COLOUR_STEPS * shares.clip(0, 1)).astype(int), columns=ids)
    return {
        "embedding": cells[["x", "y"]].join(steps),
        "colour_ranges": pd.DataFrame({"program": ids, "low": low, "high": high}),
        "name_places": name_places(cells),
    }
