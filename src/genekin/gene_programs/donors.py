"""In which donors a program holds: whether its genes still rise and fall together in one donor's cells alone.

The scored genes are dealt into two sets, and each gives a score. A program holds where the two scores correlate,
beyond what the other programs explain of them.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

# A donor with fewer cells cannot show a program.
FEWEST_CELLS = 30
# The correlation must reach this, and be this many standard errors above zero.
_LEAST_CORRELATION = 0.1
_STANDARD_ERRORS = 3.5
# A donor gets its own slopes on the other programs if it has this many cells for each program.
_CELLS_PER_SLOPE = 10
# Among this many donors or more, a program is one donor's if it holds in no other. So is one that holds in a minority
# of donors, if one of them has this share of its covariation with a minority of the cells.
_FEWEST_DONORS = 3
_DOMINANT_SHARE = 0.75


def in_two_sets(weights: sparse.csr_array) -> sparse.csr_array:
    """Deal each program's genes in turns, by weight. The columns are every first set, and then every second one."""
    entries = weights.tocoo()
    genes, programs = entries.coords
    in_order = np.lexsort([-entries.data, programs])
    is_second = np.empty(len(genes), int)
    is_second[in_order] = np.arange(len(genes)) % 2
    gene_count, program_count = weights.shape
    columns = programs + is_second * program_count
    return sparse.csr_array((entries.data, (genes, columns)), shape=(gene_count, 2 * program_count))


@dataclass(frozen=True)
class ByDonor:
    """How the two scores of each program go together in each donor, as donors x programs."""

    cells: np.ndarray  # of each donor
    products: np.ndarray
    correlations: np.ndarray

    @classmethod
    def of(cls, residuals: np.ndarray, donors: np.ndarray) -> "ByDonor":
        """`residuals` are the scores of `in_two_sets`, free of donor and depth. A donor's code may be -1, for none."""
        freed = _free_of_other_programs(residuals)
        # What the others explain of a program differs where it is absent, so a donor with cells enough has own slopes.
        cells = np.bincount(donors[donors >= 0])
        for donor in np.flatnonzero(cells >= _CELLS_PER_SLOPE * residuals.shape[1] / 2):
            freed[donors == donor] = _free_of_other_programs(residuals[donors == donor])
        first, second = np.hsplit(freed, 2)
        known = np.flatnonzero(donors >= 0)
        by_donor = sparse.csr_array((np.ones(len(known)), (donors[known], known)), (donors.max() + 1, len(donors)))
        products = by_donor @ (first * second)
        norms = np.sqrt((by_donor @ first**2) * (by_donor @ second**2))
        correlations = np.divide(products, norms, out=np.zeros_like(products), where=norms > 0)
        return cls(cells, products, correlations)

    @property
    def is_tested(self) -> np.ndarray:
        """Whether each donor has cells enough."""
        return self.cells >= FEWEST_CELLS

    @property
    def holds(self) -> np.ndarray:
        """Whether each program holds in each donor."""
        beyond_chance = np.tanh(_STANDARD_ERRORS / np.sqrt(np.maximum(self.cells, 1)))
        least = np.maximum(beyond_chance, _LEAST_CORRELATION)
        return self.is_tested[:, None] & (self.correlations >= least[:, None])

    def sole_donors(self) -> np.ndarray:
        """For each program, the donor on whom it rests, or -1 if it rests on several."""
        program_count = self.products.shape[1]
        if self.is_tested.sum() < _FEWEST_DONORS:
            return np.full(program_count, -1)
        covariation = np.maximum(self.products, 0)
        largest = covariation.argmax(axis=0)
        dominates = covariation.max(axis=0) >= _DOMINANT_SHARE * covariation.sum(axis=0)
        holders = self.holds.sum(axis=0)
        dominates &= (2 * self.cells[largest] < self.cells.sum()) & (2 * holders < self.is_tested.sum())
        holds_alone = (holders == 1) & self.holds[largest, np.arange(program_count)]
        return np.where(dominates | holds_alone, largest, -1)


def _free_of_other_programs(two_scores: np.ndarray) -> np.ndarray:
    """Regress both scores of each program on the whole scores of all the others."""
    whole = np.add(*np.hsplit(two_scores, 2))
    count = whole.shape[1]
    with_whole = (whole.T @ two_scores).astype(np.float64)
    among_whole = np.add(*np.hsplit(with_whole, 2))
    slopes = np.zeros_like(with_whole)
    for program in range(count):
        others = np.delete(np.arange(count), program)
        own = np.ix_(others, np.array([program, count + program]))
        slopes[own] = np.linalg.lstsq(among_whole[np.ix_(others, others)], with_whole[own])[0]
    return two_scores - whole @ slopes.astype(np.float32)
