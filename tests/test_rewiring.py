"""The parts of compare's test, each against an independent answer."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse, stats

from genekin.core.stats import benjamini_hochberg
from genekin.designs.design import Design
from genekin.designs.held_counts import HeldCounts
from genekin.designs.matching import match_cells
from genekin.designs.random_effects import DonorEstimates, across_donors
from genekin.designs.states import States
from genekin.designs.units import units_for_correlations
from genekin.rewiring import values as value_module
from genekin.rewiring.moments import Centred, score_coefficients, unit_moments
from genekin.rewiring.slopes import _RIDGE, Slopes
from genekin.rewiring.values import matched_values


def matched_cells(labels, donors, strata, likeness="column", states=None):
    design = Design(
        labels=pd.Categorical(labels),
        donors=pd.Categorical(donors),
        strata=np.zeros(len(labels), np.int64),
        assay="umi",
        groupby="kind",
        donor_column="donor",
        within=None,
    )
    return match_cells(units_for_correlations(design), likeness, strata, states)


@pytest.mark.parametrize("paired", [True, False])
def test_weights_give_both_labels_the_same_mix(paired):
    rng = np.random.default_rng(0)
    types = rng.integers(3, size=3000)
    labels = (rng.random(3000) < np.array([0.15, 0.5, 0.85])[types]).astype(int)
    types[(labels == 0) & (np.arange(3000) < 200)] = 3
    donors = np.arange(3000) % 4 if paired else np.arange(3000) % 4 + 4 * labels
    matched = matched_cells(labels, donors, types)
    assert matched.kind == ("paired" if paired else "unpaired")
    keys = ["donor", "stratum"] if paired else ["stratum"]
    weights = matched.table.pivot_table(index=keys, columns="label", values="weight", aggfunc="sum")
    assert_allclose(weights[0], weights[1], rtol=1e-5)
    # The fourth type has one label only.
    assert len(matched.table) == (types != 3).sum()


def test_expected_values_are_the_mean_of_real_draws():
    rng = np.random.default_rng(0)
    counts = sparse.csr_array(rng.poisson([0.3, 2, 30], (4, 3)).astype(np.float32))
    rates = np.array([1, 0.8, 0.5, 0.1])
    gene_rates = np.array([[1, 0.25, 0.6]], np.float32)
    levels = np.array([[0.001, 0.005, 0.05]], np.float32)
    depth = np.full(4, 300.0)
    expected, variances = value_module._moments(counts, np.zeros(4, int), rates, depth, gene_rates, levels)
    draws = rng.binomial(counts.toarray().astype(int), rates[:, None] * gene_rates, (200_000, 4, 3))
    drawn = 1 - np.exp(-draws / (1.5 + 2 * 300 * levels))
    assert_allclose(expected.toarray(), drawn.mean(axis=0), atol=2e-3)
    assert_allclose(variances.toarray(), drawn.var(axis=0), atol=1e-3)


def test_excess_slopes_equal_a_plain_loop():
    rng = np.random.default_rng(0)
    values = rng.gamma(2, size=(240, 12)) + rng.gamma(2, size=(240, 2))[:, np.arange(12) % 2]
    depth = rng.uniform(100, 900, 240)
    matched = matched_cells(np.arange(240) % 2, np.arange(240) // 120, rng.integers(2, size=240))
    counts = HeldCounts(sparse.csr_array(values.astype(np.float32)), depth, how="none")
    centred = Centred.of(matched_values(counts, matched), matched)
    weights = sparse.csr_array(np.eye(2)[np.arange(12) % 2] * (np.arange(12) < 8)[:, None])
    coefficients = score_coefficients(centred, weights)
    moments = unit_moments(centred, matched.codes("unit"), coefficients)
    ours = Slopes.of(moments, coefficients, np.arange(12), np.arange(2), paired=True)

    # Weighted least squares is plain least squares on rows times the roots of their weights.
    roots = np.sqrt(centred.weights)[:, None]
    residuals = np.empty_like(values)
    for _, unit in matched.table.groupby("unit"):
        rows = unit.index
        nuisance = roots[rows] * np.column_stack([pd.get_dummies(unit["stratum"]), np.log(depth[rows])])
        weighted = roots[rows] * values[rows]
        residuals[rows] = weighted - nuisance @ np.linalg.lstsq(nuisance, weighted)[0]
    scores = residuals @ coefficients
    for gene in range(12):
        own = residuals[:, gene]
        others = scores - np.outer(own, coefficients[gene])
        penalty = np.diag(_RIDGE * (scores**2).sum(axis=0))
        left = own - others @ np.linalg.solve(others.T @ others + penalty, others.T @ own)
        assert_allclose(
            ours.pooled[gene], own @ others / np.linalg.norm(own) / np.linalg.norm(others, axis=0), atol=1e-4
        )
        for number, unit in matched.table.groupby("unit"):
            slopes = left[unit.index] @ others[unit.index] / (scores[unit.index] ** 2).sum(axis=0)
            in_correlation = slopes * np.linalg.norm(scores, axis=0) / np.linalg.norm(own)
            assert_allclose(ours.excess[number, gene], in_correlation, atol=1e-4)


def estimates(rng, spreads, arms=None, donors=8):
    """Estimates without any true difference, whose donors scatter this many times as widely as sampling explains."""
    variances = np.tile(rng.uniform(0.5, 2, (donors, 1)), len(spreads))
    values = rng.normal(size=variances.shape) * np.sqrt(variances) * spreads
    return DonorEstimates(values, variances, 1 / variances, arms)


@pytest.mark.parametrize("arms", [None, np.repeat([1, -1], 4)], ids=["paired", "unpaired"])
def test_donors_that_agree_give_the_z_test_of_weighted_means(arms):
    donors = estimates(np.random.default_rng(0), np.ones(20_000), arms)
    sides = [slice(None)] if arms is None else [arms > 0, arms < 0]
    means = [np.average(donors.values[side], axis=0, weights=donors.weights[side]) for side in sides]
    errors = np.sqrt(sum(1 / donors.weights[side].sum(axis=0) for side in sides))
    tested = across_donors(donors, cell_freedom=1)
    assert_allclose(tested.errors, errors, rtol=1e-4)
    excess = tested.p - 2 * stats.norm.sf(np.abs(means[0] - sum(means[1:])) / errors)
    # The few hypotheses whose donors scatter by chance get a higher p, and none gets a lower one.
    assert excess.min() > -1e-6
    assert np.quantile(excess, 0.99) < 0.01


@pytest.mark.parametrize("donors", [3, 8])
def test_donors_that_scatter_still_give_uniform_p(donors):
    rng = np.random.default_rng(0)
    tested = across_donors(estimates(rng, rng.choice([1, 2, 6], 50_000, p=[0.8, 0.15, 0.05]), donors=donors), 1)
    assert stats.kstest(tested.p, "uniform").statistic < 0.01
    assert (tested.p < 0.001).mean() < 0.0016
    assert not (benjamini_hochberg(tested.p) <= 0.05).any()


def test_a_change_in_one_donor_is_no_discovery_but_one_in_all_is():
    donors = estimates(np.random.default_rng(0), np.ones(5000))
    donors.values[0, :50] += 30
    donors.values[:, 50:60] += 3
    tested = across_donors(donors, cell_freedom=1)
    found = np.flatnonzero(np.maximum(benjamini_hochberg(tested.p), tested.least_q) <= 0.05)
    assert set(range(50, 60)) <= set(found)
    assert not set(range(50)) & set(found)


def test_states_part_clusters_whatever_the_order_of_the_cells():
    rng = np.random.default_rng(0)
    clusters = rng.integers(4, size=600)
    scores = (6 * np.eye(4)[clusters] + rng.normal(size=(600, 4))).astype(np.float32)
    keys = rng.random(600)
    states = States.of(scores, keys)
    assert pd.crosstab(states.codes, clusters).max(axis=1).sum() >= 598
    order = rng.permutation(600)
    assert_allclose(States.of(scores[order], keys[order]).shares, states.shares[order], atol=1e-3)
    one_block = np.zeros(600, int)
    assert states.are_shared((rng.random(600) < np.where(clusters < 2, 0.85, 0.15)).astype(int), one_block)
    assert not states.are_shared((clusters < 2).astype(int), one_block)
