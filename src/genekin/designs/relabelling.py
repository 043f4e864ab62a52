"""Relabelling: the other ways in which the labels could have fallen, if they made no difference.

Labels move as the design allows. Paired, each donor's labels change places among themselves, alike in all its strata.
Unpaired, whole donors change arms. Only where there is one donor do single cells change labels. Where the
possibilities are few, all are listed, and otherwise they are drawn at random.

A test of two sides takes them as signs, and a test of any number of labels as the units' labels.
"""

from collections.abc import Iterator
from itertools import combinations, islice, permutations, product
from math import comb, factorial, prod

import numpy as np
import pandas as pd

from genekin.designs.units import Kind

# With fewer relabellings than this beside the real one, their p could never reach 0.05, so they set no floor on q.
FEWEST_RELABELLINGS = 19
# The most relabellings of two sides. They are few, since each repeats a test of very many hypotheses.
_MOST_SIGN_DRAWS = 200
# Donors' labels are listed in every order up to this many orders, which is that of seven unpaired donors.
_MOST_LISTED_ORDERS = 5040
# The random relabellings of more donors than that, and those of single cells, which cost more each.
_DONOR_DRAWS = 2000
_CELL_DRAWS = 1000


def relabelled_signs(signs: np.ndarray, paired: bool, rng: np.random.Generator) -> np.ndarray:
    """Return relabellings x donors of +1 and -1, for a two-sided test of two labels.

    Paired, -1 swaps a donor's two labels. Unpaired, the sign is the donor's arm, and the arms keep their sizes. A
    relabelling and its mirror image give the same test, so only one of them is returned, and the real one never.
    """
    donor_count = len(signs)
    candidates = _swaps(donor_count, rng) if paired else _arms(signs, rng)
    # Of two mirror images, keep the one in which the first donor has +1.
    distinct = np.unique(candidates * candidates[:, :1], axis=0)
    is_real = np.abs(distinct @ signs) == donor_count
    return distinct[~is_real]


def shuffled_traits(trait: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return relabellings x donors, in which the donors' values of a trait change places. The real one is left out."""
    distinct = np.unique(rng.permuted(np.tile(trait, (_MOST_SIGN_DRAWS, 1)), axis=1), axis=0)
    # Evenly spaced values in reverse give the same two-sided test as the real ones.
    is_real = np.isclose(np.abs((distinct - trait.mean()) @ trait), len(trait) * trait.var())
    return distinct[~is_real]


def relabelled_units(units: pd.DataFrame, kind: Kind, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Yield other labels for the rows of `units`, which has the columns donor, label and stratum.

    If the kind is `cells`, the rows are single cells, and their labels are shuffled within each stratum.
    """
    if kind == "cells":
        return _shuffled_cells(units["label"].to_numpy(), units["stratum"].to_numpy(), rng)
    return _shuffled_donors(units, kind == "paired", rng)


def _swaps(donor_count: int, rng: np.random.Generator) -> np.ndarray:
    if 2 ** (donor_count - 1) > _MOST_SIGN_DRAWS:
        return rng.choice((1, -1), (_MOST_SIGN_DRAWS, donor_count))
    return np.array([(1, *others) for others in product((1, -1), repeat=donor_count - 1)])


def _arms(signs: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    donors = np.arange(len(signs))
    first_arm_size = int((signs > 0).sum())
    if comb(len(donors), first_arm_size) > _MOST_SIGN_DRAWS:
        return rng.permuted(np.tile(signs, (_MOST_SIGN_DRAWS, 1)), axis=1)
    return np.array([np.where(np.isin(donors, arm), 1, -1) for arm in combinations(donors, first_arm_size)])


def _shuffled_cells(labels: np.ndarray, strata: np.ndarray, rng: np.random.Generator) -> Iterator[np.ndarray]:
    by_stratum = np.argsort(strata, kind="stable")
    for _ in range(_CELL_DRAWS):
        # Adding a random fraction keeps the strata in order, and shuffles the cells inside each.
        at_random = np.argsort(strata + rng.random(len(labels)))
        shuffled = np.empty_like(labels)
        shuffled[by_stratum] = labels[at_random]
        yield shuffled


def _shuffled_donors(units: pd.DataFrame, paired: bool, rng: np.random.Generator) -> Iterator[np.ndarray]:
    # A slot is one label of one donor. Its units, one in each stratum, change label together.
    slot_of_unit, slots = pd.MultiIndex.from_frame(units[["donor", "label"]]).factorize(sort=True)
    donor_of_slot = slots.get_level_values(0)
    label_of_slot = slots.get_level_values(1).to_numpy()
    # Labels change places only inside a pool: each donor's own slots if paired, and all slots if not.
    pools = [label_of_slot]
    if paired:
        pools = np.split(label_of_slot, np.flatnonzero(np.diff(donor_of_slot)) + 1)
    if prod(factorial(len(pool)) for pool in pools) <= _MOST_LISTED_ORDERS:
        every_order = product(*(permutations(pool) for pool in pools))
        # The first order is the real one.
        for order in islice(every_order, 1, None):
            yield np.concatenate(order)[slot_of_unit]
    else:
        for _ in range(_DONOR_DRAWS):
            yield np.concatenate([rng.permutation(pool) for pool in pools])[slot_of_unit]
