"""Testing very many differences across donors, each of which gives an estimate with a known sampling variance.

The estimates are combined with the weights 1 / (variance + a little for the donor), into a z. Donors often agree as
well as their sampling variances say, and then that z can be read as it is. But for some hypotheses they differ by more,
by a factor f of the variance, and z then has the standard deviation sqrt(f).

A few donors tell little about one hypothesis's f, but all hypotheses together tell how common each f is. So the p-value
is the normal one averaged over the f that the donors' scatter leaves likely (Ignatiadis and Sen 2023,
arXiv:2303.02887). This is the idea of limma, without its one shape for the prior, which would let a few scattered
hypotheses take the power of all the others.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from genekin.core.stats import benjamini_hochberg
from genekin.designs.relabelling import FEWEST_RELABELLINGS, relabelled_signs

# The factors f that the prior has. None is under 1, so donors that agree by luck gain nothing.
_FACTORS = np.array([1, 1.5, 2, 3, 5, 8, 15, 30, 100, 1000])
# The prior is fitted to the scatters in this many bins, in this many steps of expectation-maximisation.
_BINS = 200
_FITTING_STEPS = 300
# Each factor counts as seen so often before any hypothesis is, so that none is ruled out.
_SEEN_BEFORE = 1 / _FACTORS
# Relabelling repeats the test many times, so it is skipped if no q is below this, and nothing is near a discovery.
_WORTH_RELABELLING = 0.25
# It looks at this many hypotheses: those that could have the largest z under some labelling.
_RELABELLED_HYPOTHESES = 5000


@dataclass(frozen=True)
class DonorEstimates:
    """Donors x hypotheses. Paired, a value is the first label's less the second's."""

    values: np.ndarray
    variances: np.ndarray  # from the sampling of cells
    weights: np.ndarray
    arms: np.ndarray | None  # unpaired, +1 for each donor of the first label and -1 for the second

    @property
    def freedom(self) -> int:
        """The degrees of freedom of the donors' scatter."""
        return len(self.values) - (1 if self.arms is None else 2)


@dataclass(frozen=True)
class Tested:
    """For each hypothesis."""

    errors: np.ndarray  # of the weighted difference, from the sampling of cells
    p: np.ndarray
    least_q: np.ndarray  # what relabelled donors allow


@dataclass(frozen=True)
class _Sums:
    """What is the same under every labelling, for each hypothesis."""

    weights: np.ndarray  # donors x hypotheses
    weighted: np.ndarray  # likewise, times the values, which are centred if unpaired
    squares: np.ndarray  # the sum of weight x value^2
    z_variance: np.ndarray  # that of z before it is scaled, from sampling alone
    scatter_scale: np.ndarray  # what gives the scatter a chi-square distribution, from sampling alone
    paired: bool

    @classmethod
    def of(cls, donors: DonorEstimates) -> "_Sums":
        weights = donors.weights
        total = weights.sum(axis=0)
        values = donors.values
        if donors.arms is not None:
            values = values - (weights * values).sum(axis=0) / total
        weighted = weights * values
        sampled_share = weights * donors.variances
        z_variance = (weights * sampled_share).sum(axis=0) / total
        expected_scatter = sampled_share.sum(axis=0) - (len(values) - donors.freedom) * z_variance
        scatter_scale = donors.freedom / np.maximum(expected_scatter, 1e-6)
        return cls(weights, weighted, (weighted * values).sum(axis=0), z_variance, scatter_scale, donors.arms is None)

    def take(self, hypotheses: np.ndarray) -> "_Sums":
        arrays = (self.weights, self.weighted, self.squares, self.z_variance, self.scatter_scale)
        weights, weighted, squares, z_variance, scatter_scale = (array[..., hypotheses] for array in arrays)
        return _Sums(weights, weighted, squares, z_variance, scatter_scale, self.paired)

    def information(self, signs: np.ndarray) -> np.ndarray:
        """The sum of weight x sign^2, with the signs centred if unpaired."""
        total = self.weights.sum(axis=0)
        return total if self.paired else np.maximum(total - (signs @ self.weights) ** 2 / total, 1e-6 * total)

    def fit(self, signs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return z and the donors' scatter about the fit, for one labelling."""
        unscaled = signs @ self.weighted / np.sqrt(self.information(signs))
        scatter = np.maximum(self.squares - unscaled**2, 0) * self.scatter_scale
        return unscaled / np.sqrt(self.z_variance), scatter


def across_donors(donors: DonorEstimates, cell_freedom: float) -> Tested:
    """Test each hypothesis. A single paired donor has no scatter, and is tested on its cells' degrees of freedom."""
    sums = _Sums.of(donors)
    signs = np.ones(len(donors.values), np.float32) if donors.arms is None else donors.arms.astype(np.float32)
    z, scatter = sums.fit(signs)
    # Unpaired, the signs lie 2 apart.
    errors = np.sqrt(sums.z_variance / sums.information(signs)) * (1 if sums.paired else 2)
    no_floor = np.zeros(len(z))
    if donors.freedom < 1:
        return Tested(errors, 2 * special.stdtr(cell_freedom, -np.abs(z).astype(float)), no_floor)
    prior = _fit_prior(scatter, donors.freedom)
    p = _p_values(z, scatter, donors.freedom, prior)
    if not (benjamini_hochberg(p) < _WORTH_RELABELLING).any():
        return Tested(errors, p, no_floor)
    # Where there are too many relabellings to list, the same ones are always drawn.
    relabellings = relabelled_signs(signs, sums.paired, np.random.default_rng(0)).astype(np.float32)
    if len(relabellings) < FEWEST_RELABELLINGS:
        return Tested(errors, p, no_floor)
    could_lead = sums.take(np.argsort(-sums.squares / sums.z_variance, kind="stable")[:_RELABELLED_HYPOTHESES])
    by_labelling = [_p_values(*could_lead.fit(each), donors.freedom, prior) for each in (signs, *relabellings)]
    return Tested(errors, p, _least_q(p, np.sort(by_labelling, axis=1)))


def _likelihoods(scatter: np.ndarray, freedom: int) -> np.ndarray:
    """Hypotheses x factors: the density of a scatter that is f times a chi-square, up to a factor for each row."""
    logs = -freedom / 2 * np.log(_FACTORS) - scatter[:, None] / (2 * _FACTORS)
    return np.exp(logs - logs.max(axis=1, keepdims=True))


def _fit_prior(scatter: np.ndarray, freedom: int) -> np.ndarray:
    """Estimate how common each factor is."""
    logs = np.log(np.maximum(scatter, 0.01 * freedom))
    counts, edges = np.histogram(logs, _BINS)
    likelihoods = _likelihoods(np.exp((edges[1:] + edges[:-1]) / 2), freedom)
    prior = np.full(len(_FACTORS), 1 / len(_FACTORS))
    for _ in range(_FITTING_STEPS):
        joint = likelihoods * prior
        prior = counts @ (joint / joint.sum(axis=1, keepdims=True)) + _SEEN_BEFORE
        prior /= prior.sum()
    return prior


def _p_values(z: np.ndarray, scatter: np.ndarray, freedom: int, prior: np.ndarray) -> np.ndarray:
    posterior = _likelihoods(scatter.astype(float), freedom) * prior
    tails = special.erfc(np.abs(z).astype(float)[:, None] / np.sqrt(2 * _FACTORS))
    return (posterior * tails).sum(axis=1) / posterior.sum(axis=1)


def _least_q(p: np.ndarray, sorted_p: np.ndarray) -> np.ndarray:
    """Return the lowest q that each hypothesis may claim. `sorted_p` has a row for each labelling, the real one first.

    Hypotheses that share genes move together, so one lucky split of the donors makes many discoveries at once, which
    Benjamini-Hochberg does not foresee. So if any relabelling does as well as the real one, no q is lower than the
    share that do. Nor is it lower than the false discovery rate that the relabellings show at its p.
    """
    best = (sorted_p / np.arange(1, sorted_p.shape[1] + 1)).min(axis=1)
    order = np.argsort(p, kind="stable")
    false_discoveries = np.searchsorted(np.sort(sorted_p[1:], axis=None), p[order], side="right") / len(sorted_p[1:])
    rates = np.empty(len(p))
    # Beyond the relabelled hypotheses the count falls short, so those ranks set no rate for the ones before them.
    of_ranks = false_discoveries / np.minimum(np.arange(1, len(p) + 1), sorted_p.shape[1])
    rates[order] = np.minimum.accumulate(of_ranks[::-1])[::-1]
    is_as_good = best <= best[0]
    return np.clip(rates, is_as_good.mean() if is_as_good[1:].any() else 0, 1)
