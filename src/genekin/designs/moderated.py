"""Weighted t-tests across donors of many hypotheses at once, with their variances moderated as in limma.

Source: Smyth (2004), Linear models and empirical Bayes methods for assessing differential expression in microarray
experiments. Statistical Applications in Genetics and Molecular Biology 3, article 3.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from genekin.designs.relabelling import FEWEST_RELABELLINGS, relabelled_signs

# The best q of a relabelling is sought at this many ranks, evenly spaced on a log scale.
_SOUGHT_RANKS = 30
# Half the prior's degrees of freedom is interpolated on this grid. It falls, so that its trigamma rises.
_HALF_FREEDOMS = np.geomspace(1e3, 1e-2, 300)


@dataclass(frozen=True)
class DonorValues:
    """What a test of two labels sees: one value for each donor and hypothesis."""

    values: np.ndarray  # donors x hypotheses; if paired, the first label's value less the second's
    weights: np.ndarray  # each donor's inverse variance, up to a common factor
    signs: np.ndarray  # unpaired, +1 in the first arm and -1 in the second; paired, +1 unless the labels are swapped
    paired: bool


@dataclass(frozen=True)
class ModeratedTest:
    """For each hypothesis, the first label's value less the second's, and its t. All share the degrees of freedom."""

    effects: np.ndarray
    t: np.ndarray
    freedom: float

    @property
    def p(self) -> np.ndarray:
        """The two-sided p-values. They are NaN if the donors leave no degree of freedom."""
        return _two_sided(self.t, self.freedom)


def moderated_test(donors: DonorValues) -> ModeratedTest:
    """Test each hypothesis by weighted least squares across the donors.

    Paired, the model is y = effect * x, with x the signs, and n donors leave d = n - 1 degrees of freedom. Unpaired,
    x is half the signs, both y and x are centred on their weighted means, and d = n - 2. With the weights w,

        effect = sum(w x y) / sum(w x^2)
        s^2    = sum(w (y - effect * x)^2) / d.

    A few donors give a poor s^2, so it is shrunk towards the prior s0^2 of all hypotheses, which is worth d0 degrees
    of freedom:

        moderated s^2 = (d0 * s0^2 + d * s^2) / (d0 + d)
        t             = effect * sqrt(sum(w x^2) / moderated s^2), on d0 + d degrees of freedom.
    """
    weights = donors.weights
    if donors.paired:
        x = donors.signs
        y = donors.values
        freedom = len(y) - 1
    else:
        x = (donors.signs - np.average(donors.signs, weights=weights)) / 2
        y = donors.values - weights @ donors.values / weights.sum()
        freedom = len(y) - 2
    information = weights @ x**2
    effects = (weights * x) @ y / information
    if freedom < 1:
        return ModeratedTest(effects, t=np.full_like(effects, np.nan), freedom=0)
    residual_squares = weights @ y**2 - information * effects**2
    variances = np.maximum(residual_squares, 1e-12) / freedom
    prior_variance, prior_freedom = _variance_prior(variances, freedom)
    moderated = (prior_freedom * prior_variance + freedom * variances) / (prior_freedom + freedom)
    return ModeratedTest(effects, t=effects * np.sqrt(information / moderated), freedom=freedom + prior_freedom)


def relabelling_floor(donors: DonorValues, rng: np.random.Generator) -> float:
    """Return the lowest q that the test may claim: how often relabelled donors do as well as the real ones.

    Hypotheses that share genes move together, so one lucky split of the donors makes thousands of discoveries at
    once, which Benjamini-Hochberg does not foresee. The whole test is therefore repeated on relabelled donors, and

        floor = (1 + relabellings whose best q is at most the real best q) / (1 + relabellings).

    The floor is 0 if the donors are too few to have 19 other labellings, as 5 paired donors are, or 3 against 3.
    """
    relabellings = relabelled_signs(donors.signs, donors.paired, rng)
    if len(relabellings) < FEWEST_RELABELLINGS:
        return 0.0
    ranks = np.unique(np.geomspace(1, donors.values.shape[1], _SOUGHT_RANKS).astype(int))
    real = _best_q(donors, ranks)
    as_good = sum(_best_q(replace(donors, signs=signs), ranks) <= real for signs in relabellings)
    return (1 + as_good) / (1 + len(relabellings))


def _best_q(donors: DonorValues, ranks: np.ndarray) -> float:
    """Return the least p / rank at these ranks: the best Benjamini-Hochberg q, but for a constant factor."""
    test = moderated_test(donors)
    t_at_ranks = np.sort(np.abs(test.t))[-ranks]
    return float((_two_sided(t_at_ranks, test.freedom) / ranks).min())


def _two_sided(t: np.ndarray, freedom: float) -> np.ndarray:
    return 2 * special.stdtr(freedom, -np.abs(t))


def _variance_prior(variances: np.ndarray, freedom: int) -> tuple[float, float]:
    """Estimate the prior variance s0^2 and its degrees of freedom d0 by moments (Smyth 2004, section 6.2).

    With e = log(s^2) - digamma(d / 2) + log(d / 2) for each hypothesis,

        trigamma(d0 / 2) = var(e) - trigamma(d / 2)
        log(s0^2)        = mean(e) + digamma(d0 / 2) - log(d0 / 2).
    """
    logs = np.log(variances) - special.digamma(freedom / 2) + np.log(freedom / 2)
    # A single hypothesis has no others to borrow from. A vast spread gives it the weakest prior on the grid.
    spread = logs.var(ddof=1) - special.polygamma(1, freedom / 2) if len(logs) > 1 else 1e6
    log_trigammas = np.log(special.polygamma(1, _HALF_FREEDOMS))
    half_freedom = float(np.exp(np.interp(np.log(max(spread, 1e-9)), log_trigammas, np.log(_HALF_FREEDOMS))))
    prior_variance = float(np.exp(logs.mean() + special.digamma(half_freedom) - np.log(half_freedom)))
    return prior_variance, 2 * half_freedom
