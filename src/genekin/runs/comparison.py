"""What a gene was tested against in a `compare` run: programs or, in runs before format 3, GO terms."""

import pandas as pd

from genekin.core.errors import InputError, listing
from genekin.runs.lookup import find_term
from genekin.runs.run import Run


def target_column(run: Run) -> str:
    """The column that identifies what a pair's gene was set against."""
    return "program" if "program" in run.table("differences") else "term"


def target_name(pair: pd.Series | dict) -> str:
    """Name what the gene of a row of differences.tsv or genes.tsv was set against."""
    if "program" in pair:
        return f"{pair['program']} {pair['program_name']}"
    return pair["name"]


def find_target(run: Run, name: str) -> str:
    """Return the id of a program that is given by its id, its name or the term that describes it; or else of a term."""
    if target_column(run) == "term":
        return find_term(run, name)
    programs = run.table("programs")
    wanted = name.strip().casefold()
    texts = programs[["program", "name", "term", "term_name"]].map(str.casefold)
    for fits in ((texts == wanted).any(axis=1), texts["name"].str.contains(wanted, regex=False)):
        if fits.any():
            return programs["program"][fits].iloc[0]
    named = programs["program"] + " " + programs["name"]
    raise InputError(
        f"This run has no program {name!r}, nor one that such a term describes. It has: {listing(named, 50)}."
    )
