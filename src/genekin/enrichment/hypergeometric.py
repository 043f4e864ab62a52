"""The hypergeometric test of the overlap between gene lists and gene sets."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import sparse

from genekin.core.stats import benjamini_hochberg
from genekin.knowledge.gene_sets import GeneSets

# A tail is summed over this many standard deviations. What lies beyond is lost to rounding.
_SUMMED_DEVIATIONS = 12
# Two log probabilities that are this close count as equal.
_ROUNDING = 1e-7


def overlap_tests(lists: sparse.csr_array, sets: GeneSets, highest_q: float) -> pd.DataFrame:
    """Test each row of lists x background genes against each set, and keep the overlaps with a low enough q.

    If a list of n genes is drawn at random from N background genes, its overlap X with a set of K genes is
    hypergeometric. An overlap of k has

        p = P(X >= k), as in the one-sided Fisher's exact test, and fold = k / (n K / N).

    q is Benjamini-Hochberg's over all the sets, for each list apart. The result has the columns list and term, which
    are positions, and overlap, size, fold, p and q.
    """
    sizes = sets.sizes
    background_size = len(sets.genes)
    tables = []
    for row in range(lists.shape[0]):
        listed = genes_of(lists, row)
        overlaps = np.bincount(sets.members[listed].indices, minlength=len(sizes))
        terms = np.flatnonzero(overlaps)
        p = np.ones(len(sizes))
        p[terms] = _upper_tails(overlaps[terms], sizes[terms], len(listed), background_size)
        q = benjamini_hochberg(p)
        terms = terms[q[terms] <= highest_q]
        columns = {
            "list": row,
            "term": terms,
            "overlap": overlaps[terms],
            "size": sizes[terms],
            "fold": overlaps[terms] * background_size / (np.int64(len(listed)) * sizes[terms]),
            "p": p[terms],
            "q": q[terms],
        }
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True)


def two_sided_p(overlap: int, size: int, drawn: int, total: int) -> float:
    """Fisher's exact test: the chance of any overlap that is no likelier than this one, between `size` and `drawn`."""
    log_choose = log_choose_up_to(total)
    possible = np.arange(max(size + drawn - total, 0), min(size, drawn) + 1)
    logs = log_choose(size, possible) + log_choose(total - size, drawn - possible) - log_choose(total, drawn)
    is_as_rare = logs <= logs[overlap - possible[0]] + _ROUNDING
    return min(float(np.exp(logs[is_as_rare]).sum()), 1)


def genes_of(lists: sparse.csr_array, row: int) -> np.ndarray:
    """Return the genes of one list, as positions in the background."""
    return lists.indices[lists.indptr[row] : lists.indptr[row + 1]]


LogChoose = Callable[[np.ndarray | int, np.ndarray | int], np.ndarray]


def log_choose_up_to(most: int) -> LogChoose:
    """Return the function log C(total, chosen), which looks up the factorials of totals up to `most` in a table."""
    from scipy.special import gammaln

    log_factorials = gammaln(np.arange(most + 1) + 1.0)

    def log_choose(total: np.ndarray | int, chosen: np.ndarray | int) -> np.ndarray:
        return log_factorials[total] - log_factorials[chosen] - log_factorials[total - chosen]

    return log_choose


def _upper_tails(overlaps: np.ndarray, sizes: np.ndarray, list_size: int, background_size: int) -> np.ndarray:
    """Sum the probabilities of each overlap and of all larger ones.

    `scipy.stats.hypergeom` gives the same, and the tests hold this to it, but it takes a second for 50 lists.
    """
    log_choose = log_choose_up_to(background_size)
    # Many sets have the same size and overlap.
    cases, case_of_set = np.unique(overlaps * np.int64(background_size + 1) + sizes, return_inverse=True)
    case_overlaps, case_sizes = np.divmod(cases, background_size + 1)
    expected = case_sizes * list_size / background_size
    last_that_counts = np.maximum(case_overlaps, expected) + _SUMMED_DEVIATIONS * (np.sqrt(expected) + 2)
    lengths = np.minimum(np.minimum(case_sizes, list_size), last_that_counts.astype(np.int64)) - case_overlaps + 1
    starts = np.cumsum(lengths) - lengths
    k = np.arange(lengths.sum()) + np.repeat(case_overlaps - starts, lengths)
    size = np.repeat(case_sizes, lengths)
    logs = (
        log_choose(size, k) + log_choose(background_size - size, list_size - k) - log_choose(background_size, list_size)
    )
    tails = np.minimum(np.bincount(np.repeat(np.arange(len(cases)), lengths), np.exp(logs), len(cases)), 1)
    # The least overlap that is possible is certain.
    tails[case_overlaps <= case_sizes + list_size - background_size] = 1
    return tails[case_of_set]
