"""The page of a `programs` run."""

from genekin.report.parts import Page, Section, Table
from genekin.runs.run import Run


def page(run: Run) -> Page:
    """The programs, their tests and their genes."""
    names = [name for name in ("programs", "differences", "genes") if name in run.tables]
    sections = [Section(title=name.capitalize(), tables=[Table(name, run.tables[name])]) for name in names]
    return Page(title="Gene programs", sections=sections, methods=[])
