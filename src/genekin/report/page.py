"""Assembling a run's sections into one offline page."""

from importlib import import_module
from pathlib import Path

import jinja2

from genekin.report.methods import REFERENCES, methods_paragraph
from genekin.report.payload import pack
from genekin.runs.run import Run

_ASSETS = Path(__file__).parent / "assets"
_SCRIPTS = ("data.js", "dom.js", "table.js", "graphs.js", "views.js", "main.js")
# What the views of a gene and a term draw on, beyond the tables that the page lists.
_FOR_VIEWS = {
    "predict": ("genes", "neighbours", "support", "parents"),
    "compare": ("terms", "parents", "by_donor"),
    "groups": ("edges",),
}
_TITLES = {
    "predict": "Predicted functions",
    "compare": "Functions compared",
    "sweep": "Accuracy sweep",
    "groups": "Differential gene groups",
    "enrich": "Enrichment",
}


def render(run: Run) -> str:
    sections = import_module(f"genekin.report.{run.command}").sections(run)
    tables = {name: run.table(name) for name in _FOR_VIEWS.get(run.command, ())}
    tables |= {table.name: table.rows for section in sections for table in section.tables}
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_ASSETS), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    methods = methods_paragraph(run)
    return environment.get_template("page.html").render(
        run=run,
        title=_TITLES[run.command],
        sections=sections,
        methods=methods,
        references={key: text for key, text in REFERENCES.items() if f"[{key}]" in methods},
        payload=pack(tables),
        style=(_ASSETS / "page.css").read_text(encoding="utf-8"),
        script="\n".join((_ASSETS / name).read_text(encoding="utf-8") for name in _SCRIPTS),
    )
