"""The page of an `enrich` run."""

from genekin.report.enriched_sets import ENRICHMENT_SETTINGS, enrichment_section
from genekin.report.methods.knowledge import enrichment_sentence
from genekin.report.parts import Page, Section, Table
from genekin.runs.enrichment import parents_of_listed
from genekin.runs.run import Run


def page(run: Run) -> Page:
    """The enriched sets, and what became of each of the user's genes."""
    genes = run.tables["genes"]
    made_tables = {"parents": parents_of_listed(run)}
    if "group" in genes:
        made_tables["groups"] = genes[["group"]].drop_duplicates()
    return Page(
        title="Enrichment",
        sections=[enrichment_section(run), Section(title="Your genes", tables=[Table("genes", genes)])],
        methods=[enrichment_sentence(run)],
        made_tables=made_tables,
        view_settings={"enrichment": ENRICHMENT_SETTINGS, "group_word": "list"},
        absent_gene="No such gene is in your list.",
    )
