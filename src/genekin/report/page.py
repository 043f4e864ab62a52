"""Assembling a run's page as one HTML file that works offline.

A command's page is found by its name: report/COMMAND.py has a function `page(run)`, and assets/views/COMMAND.js, if
there is one, has the views that a reader reaches by searching for a gene or a term.
"""

from importlib import import_module
from pathlib import Path

import jinja2

from genekin.report.facts import header_facts, notable_options
from genekin.report.methods import methods_paragraph, references_in
from genekin.report.parts import Page
from genekin.report.payload import pack
from genekin.runs.lookup import every_gene_name
from genekin.runs.run import Run

_ASSETS = Path(__file__).parent / "assets"
# The scripts of every page, each after those that it uses. A command's views follow them, and then main.js.
_SCRIPTS = (
    "data.js", "dom.js", "rows.js", "filters.js", "table.js", "drawings.js", "charts.js", "figure.js", "rings.js",
    "go_graph.js", "view_parts.js", "term_parts.js", "search.js", "history.js",
)  # fmt: skip


def page_of(run: Run) -> Page:
    """The content of the run's page. Nothing is drawn yet."""
    return import_module(f"genekin.report.{run.command}").page(run)


def render(run: Run) -> str:
    """The text of report.html."""
    page = page_of(run)
    tables = {name: run.table(name) for name in page.view_tables} | page.made_tables
    for section in page.sections:
        tables |= {table.name: table.rows for table in section.tables}
    methods = methods_paragraph(run, page.methods)
    views = _ASSETS / "views" / f"{run.command}.js"
    scripts = [_ASSETS / name for name in (*_SCRIPTS, *page.scripts)]
    if views.exists():
        scripts.append(views)
        if "named_genes" not in tables:
            tables["named_genes"] = every_gene_name(run)
    scripts.append(_ASSETS / "main.js")
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_ASSETS), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    return environment.get_template("page.html").render(
        run=run,
        page=page,
        facts=header_facts(run),
        options=notable_options(run),
        settings=page.view_settings | {"absent_gene": page.absent_gene},
        has_views=views.exists(),
        methods=methods,
        references=references_in(methods),
        payload=pack(tables),
        style=(_ASSETS / "page.css").read_text(encoding="utf-8"),
        script="\n".join(path.read_text(encoding="utf-8") for path in scripts),
    )
