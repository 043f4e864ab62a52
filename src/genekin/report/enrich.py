"""The page of an `enrich` run."""

from genekin.core.stats import FDR
from genekin.report.enriched_sets import ENRICHMENT_SETTINGS, enrichment_section
from genekin.report.methods.knowledge import enrichment_sentence
from genekin.report.parts import Page, Section, Table, enrichment_rows
from genekin.runs.enrichment import parents_of_listed
from genekin.runs.run import Run

_SCOPE = f"Sets are listed whatever their q, and only those with q ≤ {FDR} are enriched."


def page(run: Run) -> Page:
    """The enriched sets, and what became of each of the user's genes."""
    genes = run.tables["genes"]
    made_tables = {"parents": parents_of_listed(run)}
    if "group" in genes:
        made_tables["groups"] = genes[["group"]].drop_duplicates()
    return Page(
        title="Enrichment",
        sections=[
            enrichment_section(run, enrichment_rows(run), _SCOPE),
            Section(title="Your genes", tables=[Table("genes", genes)]),
        ],
        methods=[enrichment_sentence(run)],
        made_tables=made_tables,
        view_settings={"enrichment": ENRICHMENT_SETTINGS, "group_word": "list"},
        absent_gene="No such gene is in your list.",
    )
