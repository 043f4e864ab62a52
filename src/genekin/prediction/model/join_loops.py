"""The predictors that the join weighs, for one gene and all terms.

Every score is first standardised, z = (weighted labels - total weight x base rate) / sd of the term's labels, and then
squashed by z / (|z| + c), which is linear up to about c and then levels off. A small c tells apart the many terms
with faint evidence, and a large one the few with strong evidence.
"""

import numpy as np

from genekin.core.jit import compiled_sum, inline

# The predictors of expression are the last ones.
EXPRESSION_PREDICTORS = 4
_OF_THE_REGRESSION = 7
_OF_EACH_SOURCE = 3
# c, for faint evidence, fair evidence and strong evidence.
_FAINT = 0.3
_FAIR = 1
_STRONG = 6
_OVERWHELMING = 30
# Added to a source's summed likeness, so that the mean of a few distant neighbours stays near the base rate.
_PRIOR_LIKENESS = 0.5


@inline
def _squashed(z: float, half_way: float) -> np.float32:
    return z / (abs(z) + np.float32(half_way))


@compiled_sum
def predictors(
    sums: np.ndarray, totals: np.ndarray, partner_counts: np.ndarray, expression: np.ndarray, rates: np.ndarray,
    rate_logits: np.ndarray, scales: np.ndarray, children: np.ndarray, parents: np.ndarray, parent_shares: np.ndarray,
) -> np.ndarray:  # fmt: skip
    """Give predictors x terms, from a gene's `NeighbourLabels`, its expression scores and the terms' `BaseRates`.

    The last three arguments are the entries of the matrix that averages over a term's parents.
    """
    terms = len(rates)
    sources = len(partner_counts)
    out = np.empty((_OF_THE_REGRESSION + _OF_EACH_SOURCE * sources + EXPRESSION_PREDICTORS, terms), np.float32)
    regression = np.empty(terms, np.float32)
    for term in range(terms):
        regression[term] = (sums[0, term] - totals[0] * rates[term]) * scales[term]

    # The regression on all sources together. Its worth depends on how rare the term is.
    fair = out[0]
    for term in range(terms):
        fair[term] = _squashed(regression[term], _FAIR)
        out[1, term] = _squashed(regression[term], _STRONG)
        out[2, term] = out[1, term] * rate_logits[term]
    # A gene that is likely to have a term's parents is more likely to have the term.
    above = np.zeros(terms, np.float32)
    for entry in range(len(children)):
        above[np.uint32(children[entry])] += parent_shares[entry] * regression[np.uint32(parents[entry])]
    for term in range(terms):
        out[3, term] = _squashed(above[term], _FAINT)
        # The intercept, its trend with the base rate, and how far the gene's neighbours account for it.
        out[4, term] = 1
        out[5, term] = rate_logits[term]
        out[6, term] = totals[0]

    # Each source's own mean of the neighbours' labels, which matters most where the regression says little, and how
    # much the source knows of the gene. A much studied gene has more of every term.
    for source in range(sources):
        first = _OF_THE_REGRESSION + _OF_EACH_SOURCE * source
        total = totals[1 + source]
        share = np.float32(1 / (total + _PRIOR_LIKENESS))
        known = np.float32(np.log1p(partner_counts[source]))
        for term in range(terms):
            mean = _squashed((sums[1 + source, term] - total * rates[term]) * share * scales[term], _FAINT)
            out[first, term] = mean
            out[first + 1, term] = mean * fair[term]
            out[first + 2, term] = known

    # Expression, which counts for more where the reference says little of the term, or knows little of the gene.
    first = len(out) - EXPRESSION_PREDICTORS
    unknown = np.float32(max(1 - totals[0], 0))
    for term in range(terms):
        z = expression[term] * scales[term]
        out[first, term] = _squashed(z, _STRONG)
        out[first + 1, term] = out[first, term] * fair[term]
        out[first + 2, term] = out[first, term] * unknown
        out[first + 3, term] = _squashed(z, _OVERWHELMING)
    return out
