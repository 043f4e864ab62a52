"""A gene's terms on the GO graph."""

import textwrap

from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.text import Text

from genekin.plots.style import SMALL_TEXT, Size, axes, literal, nothing_to_show, pale
from genekin.runs.figure_settings import GREY, INK, LIGHT
from genekin.runs.lookup import find_gene
from genekin.runs.run import Run
from genekin.runs.term_marks import TermMarks, predicted_marks, recalled_marks

# A term's name is wrapped to fit its box.
_LINE_LENGTH = 24
_MOST_LINES = 3


def dag(result: Run, gene: str, *, ax: Axes | None = None) -> Axes:
    """A gene's terms on the GO graph, broad on the left and specific on the right.

    From `predict` they are its predictions; from `compare`, its recalled terms, coloured by who recalls them.
    Of the ancestors, only those where two branches meet are drawn.
    """
    # The layout imports networkx, which is slow to load and which most figures do not need.
    from genekin.plots.go_layout import condensed, layout

    gene = find_gene(result, gene)
    marks = recalled_marks(result, gene) if result.command == "compare" else predicted_marks(result, gene)
    graph = condensed(result.table("parents"), list(marks.kind_of_term))
    places = layout(graph)
    columns = 1 + max((place.column for place in places.values()), default=0)
    rows = 1 + max((place.row for place in places.values()), default=0)
    ax = axes(ax, Size(width=max(2.3 * columns, 5), height=0.68 * rows + 1))
    title = literal(gene)
    if places and not (result.table("genes")["gene"] == gene).any():
        # The second line keeps the title clear of the legend.
        title += ", from the reference alone\n"
    ax.set_title(title, loc="left", fontweight="bold")
    if not places:
        return nothing_to_show(ax, "No term to draw")
    names = result.table("terms").set_index("term")["name"]
    boxes = {}
    for term, place in places.items():
        boxes[term] = _draw_term(ax, term, names[term], marks, x=place.column, y=place.row)
    for parent, child in sorted(graph.edges):
        skips_a_column = places[child].column - places[parent].column > 1
        _draw_edge(ax, boxes[parent], boxes[child], colour=LIGHT if skips_a_column else GREY)
    _add_legend(ax, marks)
    ax.set(xlim=(-0.5, columns - 0.5), ylim=(rows - 0.4, -0.6))
    ax.set_axis_off()
    return ax


def _draw_term(ax: Axes, term: str, name: str, marks: TermMarks, *, x: float, y: float) -> Text:
    """Draw a term's box: coloured for one of the gene's own terms, and white for an ancestor."""
    lines = textwrap.wrap(literal(name, longest=200), _LINE_LENGTH, max_lines=_MOST_LINES, placeholder="…")
    label = "\n".join(lines) + marks.note_of_term.get(term, "")
    box = {"boxstyle": "round,pad=0.3", "facecolor": "white", "edgecolor": GREY}
    if term in marks.kind_of_term:
        colour = marks.colour_of_kind[marks.kind_of_term[term]]
        box |= {"facecolor": pale(colour), "edgecolor": colour}
    return ax.text(x, y, label, ha="center", va="center", size=SMALL_TEXT, color=INK, bbox=box)


def _draw_edge(ax: Axes, parent: Text, child: Text, colour: str) -> None:
    """Join the middle of the parent's right side to the middle of the child's left side."""
    line = {"arrowstyle": "-", "color": colour, "linewidth": 0.9}
    ax.annotate("", xy=(0, 0.5), xycoords=child, xytext=(1, 0.5), textcoords=parent, arrowprops=line, zorder=1)


def _add_legend(ax: Axes, marks: TermMarks) -> None:
    keys = [
        Patch(facecolor=pale(colour), edgecolor=colour, label=literal(kind))
        for kind, colour in marks.colour_of_kind.items()
        if kind in marks.kind_of_term.values()
    ]
    ax.legend(
        handles=keys, loc="lower right", bbox_to_anchor=(1, 1), ncols=min(len(keys), 4), frameon=False, fontsize=8
    )
