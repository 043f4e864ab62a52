"""The figures of differential gene groups."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from genekin.core.errors import InputError, listing
from genekin.knowledge.gene_lists import read_symbols
from genekin.plots.style import BLUE, GREY, INK, ORANGE, axes, label_rows, legend, literal, nothing_to_show, pale
from genekin.runs.run import Run

_NETWORK_GENES = 40


def activity(result: Run, *, top: int = 20, ax: Axes | None = None) -> Axes:
    """The first groups' shares of the activity in each label, against their mean over labels."""
    groups = result.table("groups").query("edges > 0").head(top)
    shares = result.table("activity").pivot(index="group", columns="label", values="share").loc[groups["group"]]
    ax = axes(ax, (4.6 + 0.25 * shares.shape[1], 1.8 + 0.22 * len(shares)))
    folds = np.log2(shares.div(shares.mean(axis=1), axis=0).clip(lower=1 / 8))
    mesh = ax.pcolormesh(
        np.arange(shares.shape[1] + 1) - 0.5, np.arange(len(shares) + 1) - 0.5, folds, cmap="RdBu_r", vmin=-2, vmax=2
    )
    ax.figure.colorbar(
        mesh, cax=ax.inset_axes((1.03, 0, 0.12 / (1 + 0.25 * shares.shape[1]), 1)), label="log2 fold against the mean"
    )
    label_rows(ax, groups["group"] + " " + groups["name"], 40)
    ax.set_xticks(range(shares.shape[1]), [literal(label, 18) for label in shares], rotation=60, ha="right", size=8)
    return ax


def group_network(result: Run, group: str | None = None, *, ax: Axes | None = None) -> Axes:
    """A group's protein edges; by default the first group's. Of many genes, those of highest score are drawn."""
    import networkx as nx

    groups = result.table("groups").set_index("group")
    group = groups.index[0] if group is None else group
    if group not in groups.index:
        raise InputError(f"There is no group {group!r}. The groups are {listing(groups.index, 3)}.")
    genes = result.table("genes").query("group == @group").assign(linked=lambda own: own["partners"] > 0)
    genes = genes.sort_values(["linked", "score"], ascending=False).head(_NETWORK_GENES).set_index("gene")
    graph = nx.from_pandas_edgelist(result.table("edges").query("group == @group"), "gene_a", "gene_b").subgraph(
        genes.index
    )
    # On a ring, with connected genes side by side, no two names can overlap.
    order = [
        gene
        for part in sorted(nx.connected_components(graph), key=sorted)
        for gene in nx.dfs_preorder_nodes(graph, min(part), sort_neighbors=sorted)
    ]
    order += [gene for gene in genes.index if gene not in graph]
    angles = pd.Series(np.linspace(0, 2 * np.pi, len(order), endpoint=False), order)
    places = pd.DataFrame({"x": np.cos(angles), "y": np.sin(angles)})
    ax, genes = axes(ax, (4.8, 4.8)), genes.loc[order]
    ax.add_collection(
        LineCollection(
            [places.loc[list(edge)].to_numpy() for edge in graph.edges], colors=GREY, linewidths=0.7, alpha=0.7
        )
    )
    sizes = 20 + 130 * np.sqrt(genes["score"] / max(genes["score"].max(), 1e-300))
    ax.scatter(places["x"], places["y"], sizes, np.where(genes["linked"], BLUE, pale(BLUE)), edgecolors=BLUE, zorder=3)
    for gene, angle in angles.items():
        left = np.cos(angle) < 0
        turn = {
            "rotation": np.degrees(angle) + 180 * left,
            "rotation_mode": "anchor",
            "ha": "right" if left else "left",
        }
        ax.text(1.09 * np.cos(angle), 1.09 * np.sin(angle), literal(gene, 12), va="center", size=7, color=INK, **turn)
    ax.set(xlim=(-1.55, 1.55), ylim=(-1.55, 1.55), aspect="equal")
    ax.set_title(
        literal(f"{group} {groups.loc[group, 'name']}", 50) + f"\n{len(genes)} of {groups.loc[group, 'genes']} genes",
        size=9,
    )
    ax.set_axis_off()
    return ax


def stability(result: Run, measure: str = "recall", *, ax: Axes | None = None) -> Axes:
    """The 'genes' found in shares of the cells, or their 'precision' or 'recall' against those of all cells."""
    ax, table = axes(ax), result.table("stability")
    ax.plot(100 * table["share"], table[measure], ".", color=BLUE, alpha=0.4)
    ax.plot(table.groupby(100 * table["share"])[measure].mean(), color=BLUE)
    ax.set(
        xlabel="Share of the cells (%)",
        ylabel="Genes found" if measure == "genes" else measure.capitalize(),
        xlim=(0, 100),
    )
    ax.set_ylim(0, None if measure == "genes" else 1.03)
    return ax


def roc(result: Run, reference: Any = None, *, ax: Axes | None = None) -> Axes:
    """The genes' scores against a reference list (by default the run's own), beside mean expression."""
    ax, genes = axes(ax, (4.2, 4)), result.table("genes")
    if reference is None and "reference" not in genes:
        raise InputError("This run has no reference list. Give one: gk.pl.roc(result, genes).")
    true = (
        genes["reference"]
        if reference is None
        else genes["gene"].isin(read_symbols(reference, result.info["input"]["species"], "the reference"))
    )
    if true.all() or not true.any():
        return nothing_to_show(ax, "The reference holds all of the genes, or none")
    for column, name, colour in (("score", "genekin", BLUE), ("mean", "mean expression", ORANGE)):
        counts = pd.crosstab(-genes[column], true).cumsum()
        false_rate, true_rate = (np.append(0, counts[side] / counts[side].iloc[-1]) for side in (False, True))
        ax.plot(false_rate, true_rate, color=colour, label=f"{name} (AUC {np.trapezoid(true_rate, false_rate):.3f})")
    ax.plot([0, 1], [0, 1], color=GREY, linestyle="--", linewidth=1)
    ax.set(xlabel="False positive rate", ylabel="True positive rate", xlim=(0, 1), ylim=(0, 1))
    legend(ax, loc="lower right")
    return ax
