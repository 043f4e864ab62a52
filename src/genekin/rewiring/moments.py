"""The weighted sums of squares and products of genes and program scores in each unit.

Everything is taken about the mean of its group (one donor, label and cell type), with log depth regressed out. A
program's score is s = A'v, a weighted sum of the genes' values. A gene must not be correlated with itself, so for
the gene g it is s - a_g v_g, where a_g is the gene's row of A.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from genekin.core.linear import PanelMultiplier, with_data
from genekin.core.threads import blas_per_thread, each
from genekin.designs.matching import Matched, indicator
from genekin.rewiring.values import MatchedValues

# In a score, a gene that hardly varies is standardised as if it had this share of the median standard deviation.
_LEAST_DEVIATION_SHARE = 0.1
# A cell's own label counts as at least this share of its like cells.
_LEAST_SHARE = 1e-3
_TINY = np.finfo(np.float32).tiny


@dataclass(frozen=True)
class UnitMoments:
    """One unit's sums, weighted by w."""

    gene_squares: np.ndarray  # of each gene
    products: np.ndarray  # genes x programs, of each gene with the scores that lack it
    score_products: np.ndarray  # programs x programs, of the whole scores
    # The variance of `products`, in two ways: as the cells' own values give it, the sum of (w s v)^2; and as dealing
    # the labels out again would, to which each cell adds w (1 - w) (s v)^2. Each has the same sum without v beside it.
    observed_variances: np.ndarray
    observed_leverage: np.ndarray
    dealt_variances: np.ndarray
    dealt_leverage: np.ndarray
    # Cells x programs: s, and (w s)^2.
    scores: np.ndarray
    leverage_of_cells: np.ndarray


@dataclass(frozen=True)
class Centred:
    """The matched values with what it takes to centre them, since they stay sparse."""

    values: MatchedValues
    groups: np.ndarray
    averager: sparse.csr_array  # groups x cells
    means: np.ndarray  # groups x genes
    # Centring on a mean takes a share of a group's variance, which the weights of its cells make up for.
    weights: np.ndarray
    kept_share: np.ndarray

    @classmethod
    def of(cls, values: MatchedValues, matched: Matched) -> "Centred":
        groups = matched.codes("group")
        weights = matched.table["weight"].to_numpy()
        shares = weights / np.bincount(groups, weights)[groups]
        kept_share = np.maximum(1 - np.bincount(groups, shares**2), 0.5)[groups]
        averager = indicator(groups, shares)
        means = (averager @ values.expected).toarray()
        return cls(values, groups, averager, means, (weights / kept_share).astype(np.float32), kept_share)

    def centre(self, dense: np.ndarray) -> np.ndarray:
        """Take values with a row for each cell about their groups' means."""
        return (dense - (self.averager @ dense)[self.groups]).astype(np.float32)

    def squares(self, cells: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Sum the genes' squared deviations in some cells, once for each column of `weights`: genes x columns."""
        values = self.values.expected[cells]
        groups = self.groups[cells]
        places = np.repeat(groups * values.shape[1], np.diff(values.indptr)) + values.indices
        # (v - m)^2 is m^2 for every cell, and v (v - 2 m) more where v is not zero.
        beyond_mean = with_data(values, values.data * (values.data - 2 * self.means.ravel().take(places)))
        present, group_of_cell = np.unique(groups, return_inverse=True)
        of_means = (self.means[present] ** 2).T @ (indicator(group_of_cell) @ weights)
        return np.maximum(beyond_mean.T @ weights + of_means, 0)

    def draw_squares(self, cells: np.ndarray) -> np.ndarray:
        """What thinning by real draws would add to each gene's weighted sum of squares in some cells."""
        return (self.weights * self.kept_share)[cells].astype(np.float32) @ self.values.draw_variances[cells]


def score_coefficients(centred: Centred, weights: sparse.csr_array) -> np.ndarray:
    """Return A: the programs' weights, genes x programs, over each tested gene's standard deviation here."""
    values = centred.values.expected
    total = centred.weights.sum()
    squares = centred.weights @ with_data(values, values.data**2) + centred.weights @ centred.values.draw_variances
    between_groups = np.bincount(centred.groups, centred.weights) @ centred.means**2
    deviations = np.sqrt(np.maximum(squares - between_groups, _TINY) / total)
    is_tested = centred.values.is_tested
    deviations = np.maximum(deviations, _LEAST_DEVIATION_SHARE * np.median(deviations[is_tested]))
    return (weights.toarray() * (is_tested / deviations)[:, None]).astype(np.float32)


def unit_moments(centred: Centred, units: np.ndarray, coefficients: np.ndarray) -> list[UnitMoments]:
    """Take the sums in each unit. `units` has each cell's."""
    scores = centred.centre(PanelMultiplier(centred.values.expected).apply(coefficients.T).T)
    depth = centred.centre(centred.values.log_depth[:, None])[:, 0]

    def of_unit(unit: int) -> UnitMoments:
        cells = np.flatnonzero(units == unit)
        weights = centred.weights[cells]
        depth_norm = np.sqrt(weights @ depth[cells] ** 2)
        unit_depth = depth[cells] / depth_norm if depth_norm > 1e-4 else np.zeros(len(cells), np.float32)
        own_scores = scores[cells] - np.outer(unit_depth, (weights * unit_depth) @ scores[cells])
        weighted = weights[:, None] * own_scores
        # The scores and the depth are centred, so the genes need not be.
        products = centred.values.expected[cells].T @ np.column_stack([weighted, weights * unit_depth])
        as_observed = weighted**2
        if_dealt = weighted * own_scores * np.maximum(1 - weights * centred.kept_share[cells], _LEAST_SHARE)[:, None]
        squares = centred.squares(cells, np.column_stack([as_observed, if_dealt, weights]).astype(np.float32))
        observed_variances, dealt_variances = np.hsplit(squares[:, :-1], 2)
        observed_squares = np.maximum(squares[:, -1] - products[:, -1] ** 2, 0)
        of_draws = centred.draw_squares(cells)
        return UnitMoments(
            gene_squares=observed_squares + of_draws,
            products=products[:, :-1] - observed_squares[:, None] * coefficients,
            score_products=own_scores.T @ weighted + (coefficients.T * of_draws) @ coefficients,
            observed_variances=observed_variances,
            observed_leverage=as_observed.sum(axis=0),
            dealt_variances=dealt_variances,
            dealt_leverage=if_dealt.sum(axis=0),
            scores=own_scores,
            leverage_of_cells=as_observed,
        )

    with blas_per_thread():
        return each(of_unit, range(units.max() + 1))
