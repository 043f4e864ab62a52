"""The page of an `enrich` run."""

import pandas as pd

from genekin.core.stats import FDR
from genekin.report.enriched_sets import ENRICHMENT_SETTINGS, enrichment_section
from genekin.report.methods.knowledge import enrichment_sentence
from genekin.report.parts import Page, Section, Table, enrichment_rows
from genekin.runs.enrichment import parents_of_listed, representatives
from genekin.runs.run import Run

_SCOPE = f"Sets are listed whatever their q, and only those with q ≤ {FDR} are enriched."


def page(run: Run) -> Page:
    """The enriched sets, and what became of each of the user's genes."""
    genes = run.tables["genes"]
    made_tables = {"parents": parents_of_listed(run)}
    sections = [
        enrichment_section(run, enrichment_rows(run), _SCOPE),
        Section(title="Your genes", tables=[Table("genes", genes)]),
    ]
    if "group" in genes:
        made_tables["groups"] = _lists(run)
        text = "Each list, with its number of enriched sets that are not redundant, and the strongest of them."
        sections.insert(0, Section(title="Your lists", text=text, drawing="lists"))
    return Page(
        title="Enrichment",
        sections=sections,
        methods=[enrichment_sentence(run)],
        made_tables=made_tables,
        view_settings={"enrichment": ENRICHMENT_SETTINGS, "group_word": "list"},
        absent_gene="No such gene is in your list.",
    )


def _lists(run: Run) -> pd.DataFrame:
    """A row for each of several lists: its number of enriched sets, and the strongest of them."""
    sets = representatives(run.tables["enrichment"])
    enriched = sets[sets["q"] <= FDR]
    strongest = enriched.drop_duplicates("group")[["group", "name", "q", "term"]]
    lists = run.tables["genes"][["group"]].drop_duplicates()
    lists["enriched_sets"] = [(enriched["group"] == group).sum() for group in lists["group"]]
    return lists.merge(strongest.rename(columns={"name": "term_name"}), on="group", how="left")
