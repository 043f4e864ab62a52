"""The line of facts under the verdict, and the options at the foot of the page."""

from dataclasses import MISSING, fields

from genekin.core import options
from genekin.core.wording import cells_word
from genekin.report.methods.design import design_facts
from genekin.runs.run import Run
from genekin.runs.steps import FilterGenes, Read


def header_facts(run: Run) -> list[str]:
    """What the run was made on. A run that compares labels names them, and counts the cells that it compared."""
    read = run.info["input"]
    facts = design_facts(run)
    if not facts and len(run.steps_of(Read)) > 1:
        return _data_set_facts(run)
    if not facts and read.get("cells_kept"):
        facts.append(f"{read['cells_kept']:,} {cells_word(run.assay)}")
    facts += [f"{read['genes_kept']:,} genes", read["species"]]
    if run.assay:
        facts.append(f"{run.assay}, {read['unit']}")
    return facts


def _data_set_facts(run: Run) -> list[str]:
    """What several data sets that were kept apart have in common. The methods say what each one holds."""
    reads = run.steps_of(Read)
    shared = [f"{step.kept:,} shared genes" for step in run.steps_of(FilterGenes) if step.rule == "shared"]
    assays = dict.fromkeys(read.assay for read in reads)
    return [f"{len(reads):,} data sets", *shared, run.info["input"]["species"], ", ".join(assays)]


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
