"""Reading the programs of a run of `programs` or of `predict`: their genes, and what figures show of their tests."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from genekin.core.errors import InputError, listing
from genekin.runs.run import Run
from genekin.runs.steps import Design


def memberships(run: Run) -> pd.DataFrame:
    """A row for each gene and program that it is a member of, with the program's facts. A gene's strongest is first."""
    genes = program_genes(run)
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


def program_row(run: Run, program: str) -> pd.Series:
    """The row of programs.tsv with this id or name."""
    table = run.table("programs")
    for column in ("program", "name"):
        matches = table[table[column].astype(str).str.casefold() == str(program).casefold()]
        if len(matches):
            return matches.iloc[0]
    if table.empty:
        raise InputError(f"This run has no program {program!r}, since it found none.")
    raise InputError(f"This run has no program {program!r}. Give an id or a name, from: {listing(table['program'])}.")


def program_genes(run: Run) -> pd.DataFrame:
    """Each program's members and leading genes, by falling weight."""
    genes = run.table("genes" if run.command == "programs" else "program_genes")
    numbers = pd.Index(run.table("programs")["program"]).get_indexer(genes["program"])
    return genes.iloc[np.lexsort([-genes["weight"].to_numpy(float), numbers])]


def tested_trait(run: Run) -> str | None:
    """The numeric column that the scores were regressed on, if --groupby was one."""
    return next((design.groupby for design in run.steps_of(Design) if design.is_trait), None)


def effect_title(run: Run) -> str:
    """What the column effect of differences.tsv measures."""
    trait = tested_trait(run)
    if trait:
        return f"Change in score (SD) per SD of {trait}"
    contrasts = run.table("differences")[["group", "versus"]].drop_duplicates()
    if len(contrasts) == 1:
        return f"Score in {contrasts['group'].iloc[0]} minus {contrasts['versus'].iloc[0]} (SD)"
    return "Score in the label minus the rest (SD)"


def undiscovered_words(run: Run) -> str:
    """What a key calls the effects that are no discoveries. Without replicates there was no test."""
    return "not tested" if run.table("differences")["p"].isna().all() else "not significant"


def replicate_means(run: Run) -> pd.DataFrame:
    """The tested mean scores, with a row for each program, donor and label, or step of a trait.

    Where like was compared with like, a score is taken from the mean of its cell type before a donor's types are
    averaged. A change in the mix of types then does not pass for a change in the program.
    """
    units = run.table("units")
    if units["cell_type"].nunique() < 2:
        return units.drop(columns="cell_type")
    in_type = ["program", "cell_type"]
    # Each label counts alike, so that a type which lies mostly in one label is not centred on that label.
    label_means = units.groupby([*in_type, "group"], dropna=False)["score"].mean()
    baselines = label_means.groupby(in_type).mean().rename("baseline")
    units = units.assign(score=units["score"] - units.join(baselines, on=in_type)["baseline"])
    if run.assay == "bulk":
        # A sample has only one type, and samples that name no donor must stay apart.
        return units.drop(columns="cell_type")
    weighted = units.assign(score=units["score"] * units["cells"])
    sums = weighted.groupby(["program", "donor", "group", "trait"], dropna=False, sort=False)[["cells", "score"]].sum()
    return sums.assign(score=sums["score"] / sums["cells"]).reset_index()


def replicate_score_title(run: Run) -> str:
    """What the scores of `replicate_means` measure."""
    if run.table("units")["cell_type"].nunique() < 2:
        return "Mean score (SD)"
    return f"Score within {run.steps_of(Design)[0].within} (SD)"
