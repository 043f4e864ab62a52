"""A gene group's protein edges, drawn on a ring."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from genekin.core.errors import InputError, listing
from genekin.plots.style import SMALL_TEXT, Size, axes, literal, pale
from genekin.runs.figure_settings import BLUE, GREY, INK, MOST_RING_GENES
from genekin.runs.run import Run

if TYPE_CHECKING:
    import networkx as nx

# The ring has radius 1. Names begin just outside it, and the plot reaches far enough to hold them.
_NAME_RADIUS = 1.09
_PLOT_RADIUS = 1.55
# The area of a gene's dot, in square points: the least, and what the highest score adds.
_SMALLEST_DOT = 20
_DOT_GROWTH = 130


def group_network(result: Run, group: str | None = None, *, ax: Axes | None = None) -> Axes:
    """A group's protein edges; by default the first group's. Of many genes, those of highest score are drawn."""
    import networkx as nx

    groups = result.table("groups").set_index("group")
    if group is None:
        group = groups.index[0]
    if group not in groups.index:
        raise InputError(f"There is no group {group!r}. The groups are {listing(groups.index, 3)}.")
    genes = _genes_to_draw(result.table("genes").query("group == @group"))
    edges = result.table("edges").query("group == @group")
    graph = nx.from_pandas_edgelist(edges, "gene_a", "gene_b").subgraph(genes.index)
    genes = genes.loc[_ring_order(graph, genes.index)]
    angles = pd.Series(np.linspace(0, 2 * np.pi, len(genes), endpoint=False), genes.index)
    places = pd.DataFrame({"x": np.cos(angles), "y": np.sin(angles)})

    ax = axes(ax, Size(width=4.8, height=4.8))
    lines = [places.loc[list(edge)].to_numpy() for edge in graph.edges]
    ax.add_collection(LineCollection(lines, colors=GREY, linewidths=0.7, alpha=0.7))
    fills = np.where(genes["linked"], BLUE, pale(BLUE))
    ax.scatter(places["x"], places["y"], s=_dot_areas(genes["score"]), c=fills, edgecolors=BLUE, zorder=3)
    for gene, angle in angles.items():
        _write_name(ax, gene, angle)
    ax.set(xlim=(-_PLOT_RADIUS, _PLOT_RADIUS), ylim=(-_PLOT_RADIUS, _PLOT_RADIUS), aspect="equal")
    name = literal(f"{group} {groups.loc[group, 'name']}", longest=50)
    ax.set_title(f"{name}\n{len(genes)} of {groups.loc[group, 'genes']} genes", size=9)
    ax.set_axis_off()
    return ax


def _genes_to_draw(genes: pd.DataFrame) -> pd.DataFrame:
    """Genes with an edge come before those without, and then those of higher score."""
    genes = genes.assign(linked=genes["partners"] > 0)
    return genes.sort_values(["linked", "score"], ascending=False).head(MOST_RING_GENES).set_index("gene")


def _ring_order(graph: "nx.Graph", genes: pd.Index) -> list[str]:
    """Put connected genes side by side, which keeps edges short, and the genes without an edge last."""
    import networkx as nx

    order: list[str] = []
    for component in sorted(nx.connected_components(graph), key=sorted):
        order += nx.dfs_preorder_nodes(graph, min(component), sort_neighbors=sorted)
    return order + [gene for gene in genes if gene not in graph]


def _dot_areas(scores: pd.Series) -> pd.Series:
    highest = scores.max() or 1  # every score may be 0
    return _SMALLEST_DOT + _DOT_GROWTH * np.sqrt(scores / highest)


def _write_name(ax: Axes, gene: str, angle: float) -> None:
    """Write a name outwards from the ring. On the left half it is turned over, so that it is not upside down."""
    is_on_left = np.cos(angle) < 0
    ax.text(
        _NAME_RADIUS * np.cos(angle),
        _NAME_RADIUS * np.sin(angle),
        literal(gene, longest=12),
        rotation=np.degrees(angle) + (180 if is_on_left else 0),
        rotation_mode="anchor",
        ha="right" if is_on_left else "left",
        va="center",
        size=SMALL_TEXT,
        color=INK,
    )
