"""A gene's terms on the GO graph."""

import textwrap
from typing import Any

from matplotlib.axes import Axes
from matplotlib.patches import Patch

from genekin.plots.style import BLUE, GREY, INK, LIGHT, ORANGE, YELLOW, axes, line_style, literal, nothing_to_show, pale
from genekin.runs.lookup import find_gene
from genekin.runs.run import Run

_LINE_LENGTH, _LINES = 24, 3


def dag(result: Run, gene: str, *, ax: Axes | None = None) -> Axes:
    """A gene's terms on the GO graph, broad on the left and specific on the right.

    From `predict` they are its predictions; from `compare`, its recalled terms, coloured by who recalls them.
    Of the ancestors, only those where two branches meet are drawn.
    """
    gene = find_gene(result, gene)
    kinds, notes, colours = (_recalled if result.command == "compare" else _predicted)(result, gene)
    graph = condensed(result, list(kinds))
    places = layout(graph)
    columns = 1 + max((x for x, _ in places.values()), default=0)
    rows = 1 + max((y for _, y in places.values()), default=0)
    ax = axes(ax, (max(2.05 * columns, 5), 0.62 * rows + 1))
    ax.set_title(literal(gene), loc="left", fontweight="bold")
    if not kinds:
        return nothing_to_show(ax, "No term to draw")
    names, boxes = result.table("terms").set_index("term")["name"], {}
    for term, place in places.items():
        label = "\n".join(textwrap.wrap(literal(names[term], 200), _LINE_LENGTH, max_lines=_LINES, placeholder="…"))
        colour = colours[kinds[term]] if term in kinds else GREY
        box = {
            "boxstyle": "round,pad=0.3",
            "facecolor": pale(colour) if term in kinds else "white",
            "edgecolor": colour,
        }
        boxes[term] = ax.text(
            *place, label + notes.get(term, ""), ha="center", va="center", size=7, color=INK, bbox=box
        )
    for parent, child in graph.edges:
        line = {
            "arrowstyle": "-",
            "color": LIGHT if places[child][0] - places[parent][0] > 1 else GREY,
            "linewidth": 0.9,
        }
        ax.annotate("", (0, 0.5), (1, 0.5), xycoords=boxes[child], textcoords=boxes[parent], arrowprops=line, zorder=1)
    keys = [
        Patch(facecolor=pale(colour), edgecolor=colour, label=literal(kind))
        for kind, colour in colours.items()
        if kind in kinds.values()
    ]
    ax.legend(
        handles=keys, loc="lower right", bbox_to_anchor=(1, 1), ncols=min(len(keys), 4), frameon=False, fontsize=8
    )
    ax.set(xlim=(-0.5, columns - 0.5), ylim=(rows - 0.4, -0.6))
    ax.set_axis_off()
    return ax


def _predicted(run: Run, gene: str) -> tuple[dict[str, str], dict[str, str], dict[str, str]]:
    """Each term's kind, each term's note, and each kind's colour."""
    rows = run.table("predictions").query("gene == @gene").set_index("term")
    notes = {term: f" ({value:.2f})" for term, value in rows["probability"].dropna().items()}
    return rows["known"].map({True: "known", False: "new"}).to_dict(), notes, {"known": BLUE, "new": ORANGE}


def _recalled(run: Run, gene: str) -> tuple[dict[str, str], dict[str, str], dict[str, str]]:
    rows, count = run.table("recalled").query("gene == @gene").astype(str), len(run.table("summary")) - 1
    groups = rows.groupby("term")["group"].agg(tuple)
    kinds = {
        term: "all groups" if len(own) == count else f"{own[0]} only" if len(own) == 1 else "some groups"
        for term, own in groups.items()
    }
    single = sorted(set(kinds.values()) - {"all groups", "some groups"})
    colours = {"all groups": GREY, "some groups": YELLOW} | {
        kind: line_style(at)["color"] for at, kind in enumerate(single)
    }
    return kinds, {term: f" ({len(own)} of {count})" for term, own in groups.items() if 1 < len(own) < count}, colours


def condensed(run: Run, terms: list[str]) -> Any:
    """The terms and the lowest ancestors that join them, with edges from parent to child."""
    import networkx as nx

    whole = nx.from_pandas_edgelist(run.table("parents"), "term", "parent", create_using=nx.DiGraph)
    whole.add_nodes_from(terms)
    below: dict[str, set[str]] = {}
    for term in terms:
        for ancestor in nx.descendants(whole, term) | {term}:
            below.setdefault(ancestor, set()).add(term)
    kept = [
        term
        for term, covered in sorted(below.items())
        if term in terms or all(below.get(child) != covered for child in whole.predecessors(term))
    ]
    closure = nx.transitive_closure_dag(whole.subgraph(below))
    return nx.transitive_reduction(closure.subgraph(kept).reverse())


def layout(graph: Any) -> dict[str, tuple[int, float]]:
    """Columns by depth. Leaves take the rows in turn, and a parent sits by its children."""
    import networkx as nx

    layers = [sorted(layer) for layer in nx.topological_generations(graph)]
    order = [
        term
        for root in (layers[0] if layers else ())
        for term in nx.dfs_preorder_nodes(graph, root, sort_neighbors=sorted)
    ]
    leaves = [term for term in dict.fromkeys(order) if not graph.out_degree(term)]
    places: dict[str, tuple[int, float]] = {}
    for column, layer in reversed(list(enumerate(layers))):
        wished = {
            term: leaves.index(term)
            if term in leaves
            else sum(places[child][1] for child in graph[term]) / len(graph[term])
            for term in layer
        }
        row = -1.0
        for term in sorted(layer, key=wished.__getitem__):
            row = max(wished[term], row + 1)
            places[term] = (column, row)
    return places
