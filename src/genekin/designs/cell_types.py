"""Finding the column of cell types, inside which labels are compared."""

import numpy as np
import pandas as pd

from genekin.core.journal import notice, record_resolved
from genekin.core.options import ContrastOptions
from genekin.expression.labels import labels_of, named_like_cell_types, named_like_clusters
from genekin.expression.quality import MOST_GROUPS

# The labels share the cell types if their mixes overlap by this much. Mixes of 95% against 5% overlap by 0.1.
_LEAST_OVERLAP_OF_TYPES = 0.05
# Clusters need more. A treatment that moves every cell gets clusters of its own, which share only stray cells.
_LEAST_OVERLAP_OF_CLUSTERS = 0.2


def within_column(obs: pd.DataFrame, labels: pd.Categorical, options: ContrastOptions, assay: str) -> str | None:
    """Return the column that --within names or, for 'auto', the column of cell types if the labels share them."""
    if not options.within_is_auto:
        return options.within_column
    column = _shared_cell_types(obs, labels, options.groupby or "", assay)
    record_resolved(within=column or "none")
    return column


def cell_type_column(obs: pd.DataFrame) -> str | None:
    """Return the column that is most surely named like cell types, if there is one."""
    return next(iter(_cell_type_columns(obs)), None)


def _cell_type_columns(obs: pd.DataFrame) -> list[str]:
    # A column of scores may be named like cell types too.
    return [column for column in named_like_cell_types(obs.columns) if 2 <= obs[column].nunique() <= MOST_GROUPS]


def mix_overlap(labels: np.ndarray, types: np.ndarray) -> float:
    """Measure how much the labels have the same cell types, from 0 to 1. Both are codes, with -1 for none.

    A label's overlap is the sum over the types of the lesser of two shares: the type's share of the label's cells,
    and its share of the other labels' cells. The result is the median over the cells of their label's overlap.
    """
    is_labelled = labels >= 0
    counts = np.zeros((labels.max() + 1, types.max() + 2))
    # Cells without a type are counted in the last column. They add to their label's size, but not to its overlap.
    np.add.at(counts, (labels[is_labelled], types[is_labelled]), 1)
    others = counts.sum(axis=0) - counts
    own_shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    other_shares = others / np.maximum(others.sum(axis=1, keepdims=True), 1)
    overlaps = np.minimum(own_shares, other_shares)[:, :-1].sum(axis=1)
    return float(np.median(overlaps[labels[is_labelled]]))


def _shared_cell_types(obs: pd.DataFrame, labels: pd.Categorical, groupby: str, assay: str) -> str | None:
    """Choose the column that is most surely named like cell types, among those whose values the labels share."""
    if named_like_cell_types([groupby]):
        return None
    for column in _cell_type_columns(obs):
        are_clusters = named_like_clusters(column)
        # Clusters of bulk samples are subtypes of the disease, and no mix to correct for.
        if are_clusters and assay == "bulk":
            continue
        types = labels_of(obs, column, "--within")
        least = _LEAST_OVERLAP_OF_CLUSTERS if are_clusters else _LEAST_OVERLAP_OF_TYPES
        if mix_overlap(labels.codes, types.codes) >= least:
            notice(
                f"Cell types are in the column {column!r} ({len(types.categories):,}), and {groupby} is tested within "
                "each; --within names another, or none."
            )
            return column
    return None


def tell_of_unmatched_mix(obs: pd.DataFrame, groupby: str, assay: str) -> None:
    """Say why --within auto found no column, for a test that then leaves the mix of cell types as it is."""
    if assay == "bulk" or named_like_cell_types([groupby]):
        return
    column = cell_type_column(obs)
    if column:
        notice(
            f"The values of {groupby} hardly share those of {column!r}, so they cannot be compared within cell "
            "types: a difference between them is also one between cell types."
        )
    else:
        notice(
            "No column is named like cell types, so a difference may be one in their mix. --within names the column."
        )
