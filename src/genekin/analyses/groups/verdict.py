"""What `groups` found, in words."""

import pandas as pd

from genekin.core.stats import FDR
from genekin.gene_groups.selection import Selection


def groups_verdict(table: pd.DataFrame, selection: Selection, word: str) -> str:
    """Say how many of the ranked groups differ, and what that rests on. `word` is "cells" or "samples"."""
    selected = table[table["selected"]]
    first = selected.iloc[0] if len(selected) else table.iloc[0]
    leader = f"{first['group']} ({first['name']}; {first['genes']} genes, {first['edges']} edges)"
    if selection.kind == "paper":
        return (
            f"The paper's method selects the {len(selected)} of {len(table)} groups with the highest entropy, led by "
            f"{leader}. Entropy ranks abundant groups, whether or not they differ; --groupby with the default method "
            "tests that."
        )
    difference = "such difference" if len(selected) else "difference"
    largest = f"The largest {difference} is in {leader}, highest in {first['highest_in']}."
    if selection.kind == "descriptive":
        return f"There are no replicates, since a label rests on a single donor: the ranking is descriptive. {largest}"
    if not selection.can_select:
        return (
            f"{selection.donors} donors are too few for any group to be significant, so the ranking is descriptive. "
            f"{largest} {_on_consistency(table, first)}"
        )
    if selection.kind == "cells":
        scope = f"among these {word} only, since no two donors can be compared"
    else:
        scope = f"across {selection.donors} donors ({selection.kind})"
    if selected.empty:
        return f"None of {len(table)} groups differ at {FDR:.0%} FDR, {scope}."
    return f"{len(selected)} of {len(table)} groups differ at {FDR:.0%} FDR, {scope}. {largest}"


def _on_consistency(table: pd.DataFrame, first: pd.Series) -> str:
    groups = f"{table['consistent'].sum()} of {len(table)} groups"
    if first["consistent"]:
        groups += f", {first['group']} among them,"
    return f"{groups} are consistent: they change twofold the same way in every donor."
