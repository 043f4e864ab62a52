"""What `groups` found, in words."""

import pandas as pd

from genekin.core.stats import FDR
from genekin.gene_groups.changes import LEAST_FOLD
from genekin.gene_groups.composition import MAY_BE_COMPOSITION
from genekin.gene_groups.selection import Selection


def groups_verdict(table: pd.DataFrame, selection: Selection, word: str, unshared_types: str | None = None) -> str:
    """Say how many of the ranked groups differ, and what that rests on.

    `word` is "cells" or "samples". `unshared_types` is a column of cell types that the labels were not compared in.
    """
    if selection.kind == "paper":
        return (
            f"The paper's method selects the {table['selected'].sum()} of {len(table)} groups with the highest "
            f"entropy, led by {_described(table.iloc[0])}. Entropy ranks abundant groups, whether or not they differ; "
            "--groupby with the default method tests that."
        )
    if selection.can_select or table["selected"].any():
        sentences = _on_selected(table, selection, word)
    else:
        sentences = _on_ranking(table, selection)
    if unshared_types:
        sentences.insert(
            0,
            f"Too few {word} share a {unshared_types} to compare within it, so a difference may be one of cell type. "
            "--within none ranks such differences too.",
        )
    return " ".join(sentences)


def _on_selected(table: pd.DataFrame, selection: Selection, word: str) -> list[str]:
    """Count the selected groups, and lead with the first that the mix of cells does not explain."""
    if selection.kind == "cells":
        scope = f"among these {word} only, since no two donors can be compared"
    else:
        scope = f"across {selection.donors} donors ({selection.kind})"
    if selection.within:
        scope = f"on average, with the labels compared within each {selection.within}, {scope}"
    differ = f"of {len(table)} groups differ by {LEAST_FOLD}-fold or more at {FDR:.0%} FDR"
    selected = table[table["selected"]]
    if selected.empty:
        return [f"None {differ}, {scope}."]
    sound = selected[selected["caution"] == ""]
    marked = f"differ in the pooled cells but not clearly within cell states, and are marked '{MAY_BE_COMPOSITION}'"
    if sound.empty:
        return [f"No group is shown to change in like cells, {scope}.", f"{len(selected)} of {len(table)} {marked}."]
    sentences = [f"{len(sound)} {differ}, {scope}.", _largest("such difference", sound.iloc[0])]
    if len(sound) < len(selected):
        sentences.append(f"Another {len(selected) - len(sound)} {marked}.")
    return sentences


def _on_ranking(table: pd.DataFrame, selection: Selection) -> list[str]:
    """Say why no group can be significant, and lead with the first that the mix of cells does not explain."""
    if selection.kind == "descriptive":
        sentences = ["There are no replicates, since a label rests on a single donor: the ranking is descriptive."]
    else:
        sentences = [
            f"{selection.donors} donors are too few for any group to be significant, so the ranking is descriptive."
        ]
    sound = table[table["caution"] == ""]
    if len(sound) < len(table):
        sentences.append(
            f"Set aside as '{MAY_BE_COMPOSITION}' are {len(table) - len(sound)} of {len(table)} groups, whose change "
            "does not hold within cell states."
        )
    if sound.empty:
        return sentences
    sentences.append(_largest("difference", sound.iloc[0]))
    if selection.kind != "descriptive":
        sentences.append(_on_consistency(sound))
    return sentences


def _described(group: pd.Series) -> str:
    return f"{group['group']} ({group['name']}; {group['genes']} genes, {group['edges']} edges)"


def _largest(difference: str, group: pd.Series) -> str:
    return f"The largest {difference} is in {_described(group)}, highest in {group['highest_in']}."


def _on_consistency(table: pd.DataFrame) -> str:
    first = table.iloc[0]
    groups = f"{table['consistent'].sum()} of {len(table)} groups"
    if first["consistent"]:
        groups += f", {first['group']} among them,"
    return f"{groups} are consistent: they change twofold the same way in every donor."
