"""The verdict's sentences on which programs go with a label or a trait."""

from typing import TYPE_CHECKING

import pandas as pd

from genekin.core.stats import FDR
from genekin.designs.units import UNIT_CELLS

if TYPE_CHECKING:
    from genekin.analyses.programs.differences import Differences

# The verdict names this many programs.
_NAMED = 3
# A change of about this many standard errors is needed to stand out among a few dozen programs.
_DETECTABLE_ERRORS = 4
# With fewer donors than this, a lack of discoveries says little.
_FEW_DONORS = {"paired": 6, "unpaired": 8}
# A change is said to lie mainly in one cell type if it is this many times as large there as in the average type.
_MAINLY = 2


def difference_sentences(differences: "Differences", names: list[str]) -> list[str]:
    """Say what was tested and what was found or, if nothing was, what could have been."""
    table = differences.table
    groupby = differences.groupby
    if not names:
        return []
    if table.empty:
        needed = "samples" if differences.word == "samples" else f"{UNIT_CELLS} cells of one donor"
        place = f" in the same {differences.within}" if differences.within else ""
        return [f"Nothing could be tested: no two values of {groupby} each have {needed}{place}."]
    if table["p"].isna().all():
        return [
            f"There are too few {differences.replicates} to test {groupby}, so the differences are descriptive.",
            f"The largest: {_leading(table, differences, names)}.",
        ]

    found = table[table["q"] <= FDR]
    scope = _scope(differences)
    if len(found):
        count = found["program"].nunique()
        verb = "changes" if count == 1 else "change"
        sentences = [
            f"{count:,} of {len(names):,} programs {verb} with {groupby} at {FDR:.0%} FDR, {scope}.",
            f"The largest: {_leading(found, differences, names)}.",
        ]
    else:
        sentences = [f"No program changes with {groupby} at {FDR:.0%} FDR, {scope}.", *_on_power(differences, names)]
    if differences.kind == "cells":
        sentences.append(f"Without donors as replicates, this speaks of these {differences.word} only.")
    return sentences


def _scope(differences: "Differences") -> str:
    table = differences.table
    up_to = "up to " if table["donors"].nunique() > 1 else ""
    replicates = f"{up_to}{table['donors'].max():,} {differences.replicates}"
    scope = f"across {replicates}"
    if differences.kind == "paired":
        scope = f"within each of {replicates}"
    elif differences.kind == "cells":
        scope = f"in {table['cells'].max():,} {differences.word}"
    return f"{scope}, comparing like {differences.within} with like" if differences.within else scope


def _on_power(differences: "Differences", names: list[str]) -> list[str]:
    table = differences.table
    if table["donors"].max() >= _FEW_DONORS.get(differences.kind, 0):
        size = _DETECTABLE_ERRORS * table["standard_error"].median()
        return [f"A change of less than about {size:.2g} standard deviations of a score could have been missed."]
    sentences = [f"So few {differences.replicates} can show little, and the ranking is descriptive."]
    consistent = table[table["consistent"]]
    if len(consistent):
        sentences.append(f"Every one of them shows this: {_leading(consistent, differences, names)}.")
    return sentences


def _leading(rows: pd.DataFrame, differences: "Differences", names: list[str]) -> str:
    leading = rows.drop_duplicates("program").head(_NAMED)
    return "; ".join(_change(row, differences, names[row["program"]]) for _, row in leading.iterrows())


def _change(row: pd.Series, differences: "Differences", name: str) -> str:
    effect = row["effect"]
    place = ""
    if abs(row["strongest_effect"]) > _MAINLY * abs(effect):
        effect = row["strongest_effect"]
        place = f" in {row['strongest_in']}"
    size = f"{abs(effect):.2g} SD{place}"
    if differences.is_trait:
        direction = "rises" if effect > 0 else "falls"
        return f"{name} {direction} with {row['group']} ({size}, for each SD of {row['group']})"
    if effect > 0:
        return f"{name} is higher in {row['group']} ({size})"
    if differences.table["group"].nunique() > 1:
        return f"{name} is lower in {row['group']} ({size})"
    return f"{name} is higher in {row['versus']} ({size})"
