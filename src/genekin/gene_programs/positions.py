"""Telling a change of copy number from a program, by where its genes lie.

A gained or lost segment moves all its genes together, so the rotation gives it a candidate of its own. The other
candidates are freed of its activity as of any other's, and it is then left out.
"""

import numpy as np
import pandas as pd

# Genes that lie closer than this may be one regulated cluster, as the HLA genes and the histones are.
_CLUSTER_BASES = 5e6
# A candidate is copy number if this share of the pairs of its leading genes lie further apart on one chromosome. By
# chance about 5% do, and a third if the genes come from three chromosomes.
_LEAST_PAIR_SHARE = 0.2
# A clone with many segments has fewer such pairs, but segments of about 200 genes then explain this share of the
# variance of all genes' correlations. That alone is no proof: in bulk tumours, real programs reach it too.
_LEAST_PAIR_SHARE_OF_CLONE = 0.09
_SEGMENT_GENES = 200
_LEAST_SEGMENT_SHARE = 0.1
# With fewer leading genes of known position, or fewer such genes in all, the one or the other cannot be told.
_FEWEST_LEADING = 10
_FEWEST_PLACED = 1000
# Genes are one locus if this share of them lie in one cluster.
_LEAST_LOCUS_SHARE = 0.6


def is_copy_number(correlations: np.ndarray, leading: np.ndarray, facts: pd.DataFrame) -> np.ndarray:
    """Judge each candidate by its genes' correlations, and by which genes lead it. Both are genes x candidates.

    `facts` has each gene's chromosome and start.
    """
    chromosomes = pd.factorize(facts["chromosome"])[0]
    starts = facts["start"].to_numpy(float)
    placed = np.flatnonzero(chromosomes >= 0)
    placed = placed[np.lexsort([starts[placed], chromosomes[placed]])]
    leaders = [placed[is_leading] for is_leading in leading[placed].T]
    pair_shares = np.array([_pair_share(chromosomes[genes], starts[genes]) for genes in leaders])
    by_segments = _share_by_segments(correlations[placed], chromosomes[placed])
    is_clone = (by_segments >= _LEAST_SEGMENT_SHARE) & (pair_shares >= _LEAST_PAIR_SHARE_OF_CLONE)
    return is_clone | (pair_shares >= _LEAST_PAIR_SHARE)


def is_one_locus(facts: pd.DataFrame) -> bool:
    """Whether most of these genes lie in one cluster, as those of a focal amplification do."""
    chromosomes = facts["chromosome"].to_numpy(object, na_value=np.nan)
    starts = facts["start"].to_numpy(float)
    is_near = (chromosomes[:, None] == chromosomes) & (np.abs(starts[:, None] - starts) <= _CLUSTER_BASES / 2)
    return bool(is_near.mean(axis=1).max() >= _LEAST_LOCUS_SHARE)


def _pair_share(chromosomes: np.ndarray, starts: np.ndarray) -> float:
    """The share of pairs of these genes that lie on one chromosome, but not in one cluster."""
    if len(starts) < _FEWEST_LEADING:
        return 0
    is_pair = (chromosomes[:, None] == chromosomes) & (np.abs(starts[:, None] - starts) > _CLUSTER_BASES)
    return is_pair.sum() / (len(starts) * (len(starts) - 1))


def _share_by_segments(correlations: np.ndarray, chromosomes: np.ndarray) -> np.ndarray:
    """The share of each column's variance that the medians of segments explain. The rows are in order of position.

    A median, unlike a mean, is not moved by a cluster of the program's own genes.
    """
    if len(chromosomes) < _FEWEST_PLACED:
        return np.zeros(correlations.shape[1])
    medians = np.empty_like(correlations)
    for genes in np.split(np.arange(len(chromosomes)), np.flatnonzero(np.diff(chromosomes)) + 1):
        for segment in np.array_split(genes, max(len(genes) // _SEGMENT_GENES, 1)):
            medians[segment] = np.median(correlations[segment], axis=0)
    return medians.var(axis=0) / np.maximum(correlations.var(axis=0), np.finfo(np.float32).tiny)
