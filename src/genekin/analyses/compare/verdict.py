"""What `compare` found, in words."""

import pandas as pd

from genekin.analyses.compare.composition import Composition
from genekin.analyses.compare.differences import Differences
from genekin.analyses.compare.like_cells import LikeCells
from genekin.core.errors import listing
from genekin.core.stats import FDR
from genekin.core.wording import cells_word
from genekin.designs.units import UNIT_CELLS

# With fewer donors than this, the verdict warns of low power.
_FEW_DONORS = 4
# Few correlations could change by this much.
_HARDLY_DETECTABLE = 0.8
# Weighted cells that are worth less than this share of their number are given with their worth.
_MOSTLY_MATCHED = 0.75
# The verdict names this many programs, this many genes for each, this many cell types, and this many small labels.
_NAMED_PROGRAMS = 3
_NAMED_GENES = 4
_NAMED_TYPES = 3
_NAMED_LABELS = 8


def on_differences(differences: Differences, like: LikeCells | None) -> list[str]:
    """Say which genes are rewired, what was compared with what, and what could not have been seen."""
    if like is None:
        return ["The inputs cannot be pooled, so no gene was tested for rewiring."]
    word = cells_word(like.design.assay)
    designs = differences.designs
    if designs.empty:
        return [f"No gene could be tested for rewiring: {_why_untested(differences, word)}."]
    tested = designs[designs["design"] != "descriptive"]
    if tested.empty:
        found = ["There are no replicates, since a side rests on a single donor, so the changes are descriptive."]
    else:
        found = _findings(differences.pairs, len(differences.strongest))
    sentences = [*found, *_on_likeness(designs, like, word), *_on_power(tested, word)]
    if differences.on_off is not None and len(differences.on_off):
        counted = "1 gene is" if len(differences.on_off) == 1 else f"{len(differences.on_off):,} genes are"
        sentences.append(f"{counted} on in one label and off in another, which is a change of level, not of wiring.")
    if differences.too_small:
        labels = listing(differences.too_small, _NAMED_LABELS)
        sentences.append(f"Too small to test, without {UNIT_CELLS} like {word} beside the others: {labels}.")
    return sentences


def on_composition(composition: Composition, word: str) -> list[str]:
    """Say in which cell types or states the mix differs."""
    table = composition.table
    if table["p"].isna().all():
        return []
    kinds = composition.column or f"states of the {word}"
    changed = table[table["q"] <= FDR].sort_values("effect", key=abs, ascending=False, kind="stable")
    if changed.empty:
        largest = table.loc[table["effect"].abs().idxmax()]
        return [f"The mix of {kinds} shows no change beyond chance; the widest gap is in {_with_shares(largest)}."]
    shares = [_with_shares(row) for _, row in changed.drop_duplicates("cell_type").head(_NAMED_TYPES).iterrows()]
    return [f"The mix of {kinds} differs, most in {'; '.join(shares)}."]


def _with_shares(row: pd.Series) -> str:
    shares = f"{row['share_group']:.0%} of {row['group']}, {row['share_versus']:.0%} of {row['versus']}"
    return f"{row['cell_type']} ({shares})"


def on_hits(hits: pd.DataFrame) -> str:
    """Say what became of the genes of --genes."""
    by_status = hits.groupby("status", sort=False)["input_name"]
    return f"Of the named genes: {'; '.join(f'{status}: {listing(names, 5)}' for status, names in by_status)}."


def _why_untested(differences: Differences, word: str) -> str:
    if differences.on_off is None:
        place = "" if word == "samples" else " of one donor"
        return f"too small to test, as no two labels have {UNIT_CELLS} like {word}{place} each"
    if differences.programs.empty:
        return f"no program recurs in these {word}, so there is none for a gene to follow"
    return "the sides have no program in common, other than technical ones"


def _findings(pairs: pd.DataFrame, tested_genes: int) -> list[str]:
    found = pairs[pairs["q"] <= FDR]
    if found.empty:
        return [f"None of {tested_genes:,} tested genes is rewired at {FDR:.0%} FDR."]
    strongest = found.drop_duplicates("gene")
    verb = "is" if len(strongest) == 1 else "are"
    sentences = [f"{len(strongest):,} of {tested_genes:,} tested genes {verb} rewired at {FDR:.0%} FDR."]
    # A gene is more closely tied where its correlation is further from zero, which may be below it.
    is_opposed = (strongest["z_group"] + strongest["z_versus"] < 0).rename("is_opposed")
    is_closer_in_group = (strongest["effect"] > 0) != is_opposed
    closer_in = strongest["group"].where(is_closer_in_group, strongest["versus"])
    further_in = strongest["versus"].where(is_closer_in_group, strongest["group"])
    themes = strongest.groupby(["program", "program_name", is_opposed, closer_in, further_in], sort=False)
    # Those that oppose a program come last, since they may only be giving way to its share of the cell's counts.
    followers_first = sorted(themes, key=lambda theme: is_opposed[theme[1].index].any())
    for (program, name, opposed, closer, further), own in followers_first[:_NAMED_PROGRAMS]:
        ending = "s" if len(own) == 1 else ""
        tie = f"oppose{ending} {program} {name} more" if opposed else f"follow{ending} {program} {name} more closely"
        sentences.append(f"{listing(own['gene'], _NAMED_GENES)} {tie} in {closer} than in {further}.")
    return sentences


def _on_likeness(designs: pd.DataFrame, like: LikeCells, word: str) -> list[str]:
    """Say what made cells alike, and how many cells and donors took part."""
    used = f"{_span(designs['cells'])} {word}"
    if (designs["design"] != "cells").any():
        used += f" of {_span(designs['donors'])} donors, {' or '.join(designs['design'].unique())}"
    if len(designs) > 1:
        used += ", in each contrast"
    elif designs["effective_cells"].iloc[0] < _MOSTLY_MATCHED * designs["cells"].iloc[0]:
        used += f"; weighted, they are worth {designs['effective_cells'].iloc[0]:,}"
    ways = {
        "column": f"Like was compared with like, within {like.design.within}",
        "states": "Like was compared with like, in states that were found without the labels",
        "own_states": _on_unlike(like, word),
        "none": f"The {word} were not matched, as --within none asks, so a change may be one of their mix",
    }
    by_likeness = designs.groupby("likeness", sort=False)["group"]
    if by_likeness.ngroups == 1:
        return [f"{ways[designs['likeness'].iloc[0]]} ({used})."]
    return [*(f"For {listing(groups)}: {ways[way]}." for way, groups in by_likeness), f"The tests used {used}."]


def _on_unlike(like: LikeCells, word: str) -> str:
    if word == "samples":
        return "The labels share no cluster of samples, so nothing could be matched, and each was taken within its own"
    if like.type_column is not None:
        return (
            "Cell types are being compared, so nothing could be matched, and each side's co-expression was taken "
            f"within its own values of {like.type_column}"
        )
    return (
        "The labels share no cell states, and without a column of cell types genekin cannot tell whether they are "
        "different cell types or a treatment that moves every cell; each side's co-expression was taken within its own "
        "states"
    )


def _on_power(tested: pd.DataFrame, word: str) -> list[str]:
    if tested.empty:
        return []
    detectable = tested["detectable"].median()
    if detectable < _HARDLY_DETECTABLE:
        sentences = [
            f"To be seen, a typical gene's correlation with a program had to change by about {detectable:.2f}."
        ]
    else:
        sentences = [f"So few like {word} can show only the very largest changes of a correlation."]
    if (tested["design"] == "cells").all():
        if word != "samples":
            sentences.append(f"Without donors as replicates, this speaks of these {word} only.")
    elif tested["donors"].max() < _FEW_DONORS:
        sentences.append("So few donors say little about others: take the ranking as descriptive.")
    return sentences


def _span(counts: pd.Series) -> str:
    return f"{counts.min():,}" if counts.nunique() == 1 else f"{counts.min():,} to {counts.max():,}"
