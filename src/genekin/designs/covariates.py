"""Covariates: the columns that a test is adjusted for.

One that differs mainly between units, such as sex or batch, enters the regression across donors. One that differs
mainly among the cells of a unit, such as the share of mitochondrial counts, is regressed out of the cells' scores.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse

from genekin.core.errors import InputError
from genekin.designs.units import averager
from genekin.expression.labels import labels_of
from genekin.expression.quality import MOST_GROUPS
from genekin.expression.traits import trait_of

# Directions of the covariates with less than this variance in a unit's cells are taken to be constant there.
_LEAST_VARIANCE = 1e-8


@dataclass(frozen=True)
class Covariate:
    """One column, as the regressors that stand for it."""

    column: str
    flag: str  # the option that named it
    values: sparse.csr_array  # cells x regressors: one standardised number, or an indicator for each label
    is_missing: np.ndarray

    @classmethod
    def of(cls, obs: pd.DataFrame, column: str, flag: str) -> "Covariate":
        """Read a column. Batches are always labels, and the cells without one make a batch of their own."""
        numbers = None if flag == "--batch" else trait_of(obs, column, flag)
        if numbers is not None:
            standardised = np.nan_to_num((numbers - np.nanmean(numbers)) / np.nanstd(numbers))
            return cls(column, flag, sparse.csr_array(standardised[:, None]), is_missing=np.isnan(numbers))
        labels = labels_of(obs, column, flag)
        if len(labels.categories) > MOST_GROUPS:
            raise InputError(
                f"{flag} {column} has {len(labels.categories):,} labels, and the limit is {MOST_GROUPS}. "
                "Give a coarser column."
            )
        places = (np.arange(len(obs)), labels.codes.astype(np.int32) + 1)
        indicators = sparse.csr_array((np.ones(len(obs)), places), shape=(len(obs), len(labels.categories) + 1))
        return cls(column, flag, indicators, is_missing=(labels.codes < 0) & (flag != "--batch"))

    def take(self, positions: np.ndarray) -> "Covariate":
        """Return the covariate of some of the cells."""
        return replace(self, values=self.values[positions], is_missing=self.is_missing[positions])

    def share_within(self, unit: np.ndarray) -> float:
        """Return the share of the covariate's variance that lies among the cells of a unit."""
        squares = self.values.power(2).sum()
        total = squares - len(unit) * (self.values.mean(axis=0) ** 2).sum()
        between_squares = np.bincount(unit) @ (averager(unit) @ self.values).power(2).sum(axis=1)
        within = squares - between_squares
        return float(within / total) if within > _LEAST_VARIANCE * len(unit) else 0.0


def regress_out(scores: np.ndarray, covariates: list[Covariate], unit: np.ndarray, strata: np.ndarray) -> None:
    """Take the covariates out of cells x scores, in place, with slopes for each stratum.

    The slopes come from the differences among each unit's cells, so a true difference between units cannot bend them.
    """
    regressors = sparse.hstack([covariate.values for covariate in covariates], format="csr")
    for stratum in np.unique(strata):
        own = np.flatnonzero(strata == stratum)
        own_unit = np.unique(unit[own], return_inverse=True)[1]
        mean_of_unit = averager(own_unit)
        x = regressors[own]
        x_means = (mean_of_unit @ x).toarray()
        x_sums = x_means * np.bincount(own_unit)[:, None]
        variances, directions = np.linalg.eigh(((x.T @ x).toarray() - x_sums.T @ x_means) / len(own))
        varies = variances > _LEAST_VARIANCE
        inverse = directions[:, varies] / variances[varies] @ directions[:, varies].T
        centre = x.mean(axis=0)
        # One score at a time, so that no copy of them all is made.
        for column in range(scores.shape[1]):
            y = scores[own, column].astype(float)
            slopes = inverse @ (x.T @ y - x_sums.T @ (mean_of_unit @ y)) / len(own)
            scores[own, column] = y - (x @ slopes - centre @ slopes)
