"""How much each gene group's activity differs between the labels, and whether chance explains that."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from genekin.designs.stratified_units import unit_weights
from genekin.designs.units import Units, averager
from genekin.gene_groups.entropy import entropy_gap
from genekin.gene_groups.permutation import permutation_test

# A group whose share differs by less than this factor between any two labels is not selected, however small its q.
LEAST_FOLD = 1.25
# A group that is active in under this share of the cells needs the larger fold below. Its means rest on a few cells,
# which chance moves far, and are skewed, which makes a permutation of small and large units less exact.
_SELDOM_ACTIVE = 0.2
SELDOM_ACTIVE_FOLD = 2
# This keeps a division by an activity of zero finite.
TINY = 1e-30


@dataclass(frozen=True)
class Changes:
    """The groups' shares of the activity in the units of a test.

    They differ from the paper's shares in two ways. Those add up to one, so a large rise of one group would lower all
    the others. Here each unit is scaled so that its typical group is as active as in the rest of its stratum, and its
    shares are of the stratum's total. Also, the ribosome holds over half of the paper's activity, so a slight change in
    it would outrank a large one elsewhere. Here each group's activity is divided by the root of its overall mean.
    """

    units: Units
    cell_shares: np.ndarray  # the cells that are in units x groups
    unit_shares: np.ndarray  # units x groups

    @classmethod
    def of(cls, activity: np.ndarray, units: Units) -> "Changes":
        """`activity` is cells x groups, at matched depth."""
        unit_activity = averager(units.unit_of_cell, len(units.table)) @ activity
        _, stratum_of_unit = np.unique(units.table["stratum"], return_inverse=True)
        usual = (averager(stratum_of_unit) @ unit_activity)[stratum_of_unit]
        damping = 1 / np.sqrt(np.maximum(unit_activity.mean(axis=0), TINY))
        totals = np.maximum(_size_factors(unit_activity, usual) * (usual @ damping), TINY)
        in_unit = units.unit_of_cell >= 0
        cell_shares = activity[in_unit] * damping / totals[units.unit_of_cell[in_unit], None]
        return cls(units, cell_shares, unit_activity * damping / totals[:, None])

    def gaps(self) -> np.ndarray:
        """Each group's entropy gap."""
        return gaps_in_units(self.unit_shares, self.units)

    def label_shares(self) -> pd.DataFrame:
        """Return labels x groups of the mean share, as if all labels had the same mix of strata. The index is codes."""
        table = self.units.table
        weights = pd.Series(unit_weights(self.units))
        classes = [table["stratum"], table["label"]]
        class_weights = weights.groupby(classes).sum()
        means = pd.DataFrame(self.unit_shares).mul(weights, axis=0).groupby(classes).sum().div(class_weights, axis=0)
        stratum_means = means.groupby("stratum").mean()
        # A stratum counts as much as its rarer labels allow.
        stratum_weights = 1 / (1 / class_weights).groupby("stratum").sum()
        shares = {}
        for label, own in means.groupby("label"):
            # In a stratum that lacks the label, it is taken to be like the others.
            in_all_strata = own.droplevel("label").reindex(stratum_means.index).fillna(stratum_means)
            shares[label] = np.average(in_all_strata, axis=0, weights=stratum_weights)
        return pd.DataFrame(shares).T

    def least_folds(self) -> np.ndarray:
        """The fold by which each group must differ to count as changed."""
        active = (self.cell_shares > 0).mean(axis=0)
        return np.where(active < _SELDOM_ACTIVE, SELDOM_ACTIVE_FOLD, LEAST_FOLD)

    def p_and_q(self, is_tested: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Test these groups by permuting the labels. What is not tested gets NaN."""
        p = np.full(len(is_tested), np.nan)
        q = np.full(len(is_tested), np.nan)
        units = self.units
        if units.kind == "descriptive" or not is_tested.any():
            return p, q
        if units.kind == "cells":
            shares = self.cell_shares
            replicates = units.table.iloc[units.unit_of_cell[units.unit_of_cell >= 0]].assign(weight=1.0)
        else:
            shares = self.unit_shares
            replicates = units.table.assign(weight=unit_weights(units))
        tested_shares = np.ascontiguousarray(shares[:, is_tested], float)
        p[is_tested], q[is_tested] = permutation_test(tested_shares, replicates, units.kind)
        return p, q


def gaps_in_units(shares: np.ndarray, units: Units) -> np.ndarray:
    """Return the entropy gap of each column of units x shares."""
    table = units.table
    return entropy_gap(shares, table["label"].to_numpy(), table["stratum"].to_numpy(), unit_weights(units))


def _size_factors(activity: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """Return each row's median ratio to its usual activity, over the groups (as Anders and Huber 2010 do for genes).

    A group weighs the root of its usual activity, since the ratio of one that is seldom active is mostly noise. A row
    in which most groups are silent gets the ratio of the totals.
    """
    ratios = activity / np.maximum(usual, TINY)
    order = np.argsort(ratios, axis=1, kind="stable")
    cumulative = np.take_along_axis(np.sqrt(usual), order, axis=1).cumsum(axis=1)
    middle = (cumulative >= cumulative[:, -1:] / 2).argmax(axis=1)
    rows = np.arange(len(ratios))
    medians = ratios[rows, order[rows, middle]]
    return np.where(medians > 0, medians, activity.sum(axis=1) / np.maximum(usual.sum(axis=1), TINY))
