"""Differences in function, over all pairs and donor by donor."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from genekin.core.errors import InputError, listing
from genekin.core.stats import FDR
from genekin.plots.style import Size, axes, label_rows, legend_above, literal, nothing_to_show
from genekin.runs.comparison import find_target, target_column, target_name
from genekin.runs.figure_settings import BLUE, GREY, LIGHT, ORANGE
from genekin.runs.lookup import find_gene
from genekin.runs.run import Run

# Smaller p-values are drawn at this one, so that a few of them do not flatten the rest.
_SMALLEST_DRAWN_P = 1e-30


def volcano(result: Run, *, ax: Axes | None = None) -> Axes:
    """Each tested pair's effect against its p-value."""
    pairs = result.table("differences").dropna(subset="p")
    ax = axes(ax)
    if pairs.empty:
        return nothing_to_show(ax, "No replicates, so no p-values")
    # Many thousands of points fall on one another, so they are rounded and each place is drawn once.
    points = pd.DataFrame(
        {
            "effect": pairs["effect"].round(2),
            "height": (-np.log10(pairs["p"].clip(lower=_SMALLEST_DRAWN_P))).round(1),
            "is_significant": pairs["q"] <= FDR,
        }
    ).drop_duplicates()
    for is_significant, own in points.groupby("is_significant"):
        colour = BLUE if is_significant else GREY
        label = f"q ≤ {FDR}" if is_significant else "other pairs"
        ax.plot(own["effect"], own["height"], ".", markersize=3, rasterized=True, color=colour, label=label)
    ax.set(xlabel=_effect_label(pairs), ylabel="-log10 p")
    legend_above(ax, columns=2, markerscale=3)
    return ax


def by_donor(result: Run, gene: str, term: str | None = None, *, ax: Axes | None = None) -> Axes:
    """How closely a gene follows a program in each donor and group. By default, its strongest change.

    `term` names the program: by its id, its name or the GO term that describes it.
    """
    gene = find_gene(result, gene)
    column = target_column(result)
    pairs = result.table("differences")
    pairs = pairs[pairs["gene"] == gene]
    if term is not None:
        pairs = pairs[pairs[column] == find_target(result, term)]
    if pairs.empty:
        raise InputError(f"No such pair was tested for {gene}. Its row in genes.tsv says why.")
    pair = pairs.iloc[0]
    z = _z_by_donor(result.table("by_donor"), pair, column)
    rows = np.arange(len(z))
    ax = axes(ax, Size(width=5, height=1.6 + 0.22 * len(z)))
    ax.hlines(rows, z.min(axis=1), z.max(axis=1), color=LIGHT, linewidth=2)
    group, other = z.columns
    ax.plot(z[group], rows, "o", color=BLUE, label=literal(group, longest=16))
    ax.plot(z[other], rows, "s", color=ORANGE, label=literal(other, longest=16))
    label_rows(ax, z.index)
    ax.set_xlabel(f"z of {literal(gene)} with\n{literal(target_name(pair), longest=44)}", size=8)
    legend_above(ax, columns=2)
    return ax


def _effect_label(pairs: pd.DataFrame) -> str:
    """Say which side is taken from which. With several contrasts, each sets a group against the rest."""
    contrasts = pairs[["group", "versus"]].drop_duplicates()
    group = contrasts["group"].iloc[0] if len(contrasts) == 1 else "group"
    versus = contrasts["versus"].iloc[0]
    return f"z in {literal(group, longest=14)} less z in {literal(versus, longest=14)}"


def _z_by_donor(table: pd.DataFrame, pair: pd.Series, column: str) -> pd.DataFrame:
    """Donors x the two sides of one contrast, with the contrast's own group first and the donors sorted by it."""
    of_gene = table[table["gene"] == pair["gene"]]
    rows = of_gene[of_gene[column] == pair[column]]
    if rows.empty:
        raise InputError(
            f"The run keeps donors' values for each gene's strongest changes only. For {pair['gene']}: "
            f"{listing(of_gene[column].unique())}. Name the gene in --genes for all of them."
        )
    preferred_contrast = pair["group"]
    has_preferred = (rows["contrast"] == preferred_contrast).any()
    contrast = preferred_contrast if has_preferred else rows["contrast"].iloc[0]
    rows = rows[rows["contrast"] == contrast].astype({"donor": str, "group": str})
    z = rows.pivot(index="donor", columns="group", values="z")
    return z[[contrast, *z.columns.drop(contrast)]].sort_values(contrast)
