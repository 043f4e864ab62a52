"""How a gene's own terms stand out on the GO graph, in a figure and on the page alike."""

from dataclasses import dataclass

from genekin.runs.figure_settings import GREY, STATUS_COLOURS, YELLOW, series_colour
from genekin.runs.lookup import compared_groups
from genekin.runs.predictions import statuses
from genekin.runs.run import Run

_ALL_GROUPS = "all groups"
_SOME_GROUPS = "some groups"


@dataclass(frozen=True)
class TermMarks:
    """How the gene's own terms stand out from the ancestors that join them."""

    kind_of_term: dict[str, str]  # the kinds are the entries of the legend
    note_of_term: dict[str, str]  # written after the term's name
    colour_of_kind: dict[str, str]


def predicted_marks(run: Run, gene: str) -> TermMarks:
    """Mark the predicted terms by their status, with their probabilities."""
    rows = run.table("predictions").query("gene == @gene").set_index("term")
    return TermMarks(
        kind_of_term=statuses(rows).to_dict(),
        note_of_term={term: f" ({value:.2f})" for term, value in rows["probability"].dropna().items()},
        colour_of_kind=STATUS_COLOURS,
    )


def recalled_marks(run: Run, gene: str) -> TermMarks:
    """Mark the recalled terms by whether all groups recall them, some do, or only one."""
    rows = run.table("recalled").query("gene == @gene").astype(str)
    group_count = len(compared_groups(run))
    kinds = {}
    notes = {}
    for term, groups in rows.groupby("term")["group"]:
        if len(groups) == group_count:
            kinds[term] = _ALL_GROUPS
        elif len(groups) == 1:
            kinds[term] = f"{groups.iloc[0]} only"
        else:
            kinds[term] = _SOME_GROUPS
            notes[term] = f" ({len(groups)} of {group_count})"
    colours = {_ALL_GROUPS: GREY, _SOME_GROUPS: YELLOW}
    single_groups = sorted(set(kinds.values()) - set(colours))
    for number, kind in enumerate(single_groups):
        colours[kind] = series_colour(number)
    return TermMarks(kind_of_term=kinds, note_of_term=notes, colour_of_kind=colours)
