"""Which programs a gene belongs to, in a run of `programs` or of `predict`."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from genekin.runs.run import Run


def memberships(run: Run) -> pd.DataFrame:
    """A row for each gene and program that it is a member of, with the program's facts. A gene's strongest is first."""
    genes = run.table("genes" if run.command == "programs" else "program_genes")
    facts = run.table("programs")[["program", "name", "highest_in", "technical_reason"]]
    members = genes.loc[genes["member"], ["gene", "program", "weight"]].merge(facts, on="program")
    return members.sort_values("weight", ascending=False, kind="stable", ignore_index=True)


def membership_texts(run: Run) -> pd.Series:
    """The programs of each gene that has any, in words, by its symbol."""
    members = memberships(run)
    texts: dict[str, list[str]] = {}
    for row in members.to_dict("records"):
        texts.setdefault(row["gene"], []).append(program_text(row))
    return pd.Series({gene: "; ".join(own) for gene, own in texts.items()}, dtype=object)


def program_text(program: Mapping[Any, Any]) -> str:
    """Write a row of programs.tsv, as "P5 Mitosis [highest in GMP]". A name may have round brackets of its own."""
    remarks = []
    if program["highest_in"]:
        remarks.append(f"highest in {program['highest_in']}")
    if program["technical_reason"]:
        remarks.append(f"may be technical: {program['technical_reason']}")
    named = f"{program['program']} {program['name']}"
    return f"{named} [{', '.join(remarks)}]" if remarks else named
