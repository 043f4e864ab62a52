"""DiffGE's network entropy, and the part of it that the labels explain. Throughout, f(p) = -p log p."""

import numpy as np
from scipy import sparse
from scipy.special import entr

from genekin.gene_groups.activity import shares_of


def entropy(activity: np.ndarray) -> np.ndarray:
    """Return each group's entropy as published: E[k] = sum of f(P[s, k]) over the rows s, where P is its share.

    The rows are cells, or the labels' mean activities. Since f rises with small shares, E is high for an abundant
    group, whether or not that group differs between the rows.
    """
    return entr(shares_of(activity)).sum(axis=0, dtype=float)


def entropy_gap(
    shares: np.ndarray, labels: np.ndarray, strata: np.ndarray, weights: np.ndarray | None = None
) -> np.ndarray:
    """Return the entropy that the labels explain, for each column of replicates x shares.

    With P[c] the weighted mean share over the replicates of label c in one stratum,

        gap = f(mean of P[c] over the labels) - mean of f(P[c]) over the labels,

    and the result is the mean gap of the strata, each with its replicates' weight. Since f is concave, the gap is zero
    if all labels have the same share, and positive otherwise. It is that column's term of the Jensen-Shannon divergence
    between the labels.
    """
    if weights is None:
        weights = np.ones(len(labels))
    label_count = labels.max() + 1
    # A class is one label in one stratum.
    classes, class_of_row = np.unique(strata * label_count + labels, return_inverse=True)
    class_weights = np.bincount(class_of_row, weights)
    # Each column has one entry, in the row of its class.
    mean_of_class = sparse.csc_array((weights / class_weights[class_of_row], class_of_row, np.arange(len(labels) + 1)))
    class_means = mean_of_class @ shares
    distinct_strata, stratum_of_class = np.unique(classes // label_count, return_inverse=True)
    is_in_stratum = stratum_of_class == np.arange(len(distinct_strata))[:, None]
    mean_over_labels = is_in_stratum / np.bincount(stratum_of_class)[:, None]
    gaps = entr(mean_over_labels @ class_means) - mean_over_labels @ entr(class_means)
    # Only rounding can make a gap negative.
    return np.maximum(np.average(gaps, axis=0, weights=is_in_stratum @ class_weights), 0)
