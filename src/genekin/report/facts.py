"""The line of facts under the verdict, and the options at the foot of the page."""

from dataclasses import MISSING, fields

from genekin.core import options
from genekin.core.wording import cells_word
from genekin.report.methods.design import design_facts
from genekin.runs.run import Run


def header_facts(run: Run) -> list[str]:
    """What the run was made on. A run that compares labels names them, and counts the cells that it compared."""
    read = run.info["input"]
    facts = design_facts(run)
    if not facts and read.get("cells_kept"):
        facts.append(f"{read['cells_kept']:,} {cells_word(run.assay)}")
    facts += [f"{read['genes_kept']:,} genes", read["species"]]
    if run.assay:
        facts.append(f"{run.assay}, {read['unit']}")
    return facts


def notable_options(run: Run) -> dict[str, str]:
    """The options that the user set, and those that genekin settled.

    One that was left at its default may have played no part, as the least score of a protein network does when the
    bundled one is used. Listing it would say that it was applied.
    """
    declared = fields(getattr(options, f"{run.command.capitalize()}Options"))
    defaults = {option.name: option.default for option in declared if option.default is not MISSING}
    notable = {}
    for name, value in run.info["parameters"].items():
        if run.resolved.get(name) is not None:
            notable[name] = f"{_written(run.resolved[name])} (chosen by genekin)"
        elif value not in (None, [], defaults.get(name)):
            notable[name] = _written(value)
    return notable


def _written(value: object) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)
