"""Assembling a run's sections into one offline page."""

from importlib import import_module
from pathlib import Path

import jinja2

from genekin.runs.run import Run


def render(run: Run) -> str:
    environment = jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).parent / "assets"), autoescape=True)
    sections = import_module(f"genekin.report.{run.command}").sections(run)
    return environment.get_template("page.html").render(run=run, sections=sections)
