"""Finding the programs of some cells, from their correlations to each program's genes."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from genekin.core.journal import record_step, working
from genekin.core.threads import blas_per_thread, thread_count
from genekin.expression.cells import Cells
from genekin.gene_programs.factors import MOST_FACTORS, Factors
from genekin.gene_programs.informative import MOST_GENES, informative_genes
from genekin.gene_programs.nuisance import Nuisance
from genekin.gene_programs.other_genes import activity_of_cells, correlations_with
from genekin.gene_programs.positions import is_copy_number
from genekin.gene_programs.quarters import QUARTERS, Correlation, Quarters, dealt
from genekin.gene_programs.recurrence import HALVES, stability
from genekin.gene_programs.scoring import SCORED_GENES, Scorer
from genekin.gene_programs.selection import LEADING_GENES, Candidates
from genekin.gene_programs.weights import Activities, are_members, discounts, is_leading
from genekin.knowledge.names import gene_names

# Programs are sought in at most this many cells. More would only sharpen those that are already found.
MOST_CELLS = 60_000
# For each entry of genes x genes: four triangles and the whole matrix, and a triangle and a matrix for each half.
_BYTES_PER_PAIR = 12
_BYTES_PER_PAIR_OF_A_HALF = 6
# For each cell and factor: its activity, and the copies that regressing out the nuisance makes.
_BYTES_PER_SCORE = 32


@dataclass(frozen=True)
class Programs:
    """The programs of a tissue, the strongest first."""

    genes: pd.DataFrame  # as in `Cells`
    weights: np.ndarray  # genes x programs
    is_member: np.ndarray  # genes x programs
    stability: np.ndarray

    def __len__(self) -> int:
        return self.weights.shape[1]

    def leading(self, count: int = LEADING_GENES) -> list[list[str]]:
        """The symbols of each program's leading genes, best first."""
        is_among = is_leading(self.weights, count)
        leading = []
        for weights, own in zip(self.weights.T, is_among.T, strict=True):
            leading.append(self.genes.index[own][np.argsort(-weights[own], kind="stable")].tolist())
        return leading

    def scored_weights(self) -> sparse.csr_array:
        """The weights of the genes on which the scores rest, as genes x programs."""
        of_members = np.where(self.is_member, self.weights, 0)
        return sparse.csr_array(np.where(is_leading(of_members, SCORED_GENES), of_members, 0))

    def scorer(self) -> Scorer:
        """The scorer of cells with these genes. Its scores have a mean of zero, and are not yet scaled."""
        return Scorer.of(self.scored_weights(), self.genes)


def finding_bytes(cells: Cells) -> float:
    """Estimate the memory that finding the programs of these cells takes."""
    pairs = min(len(cells.genes), MOST_GENES) ** 2
    halves_at_once = min(thread_count(), len(HALVES))
    per_pair = _BYTES_PER_PAIR + _BYTES_PER_PAIR_OF_A_HALF * halves_at_once
    return per_pair * pairs + _BYTES_PER_SCORE * MOST_FACTORS * min(len(cells), MOST_CELLS)


def sought_in(cells: Cells) -> np.ndarray:
    """The positions of the cells in which programs are sought: all of them, or an even share of very many."""
    return np.flatnonzero(dealt(cells, math.ceil(len(cells) / MOST_CELLS)) == 0)


def find_programs(cells: Cells) -> Programs:
    """Find the programs within the cells' batches. The same cells give the same programs, in any order."""
    informative = cells.with_genes(informative_genes(cells.genes, cells.scale.assay))
    candidates = _candidates(cells, informative)
    recurs = candidates.recurring()
    facts = gene_names(cells.species).facts(cells.genes.index)
    is_segment = is_copy_number(candidates.correlations, candidates.leading, facts)
    kept = candidates.distinct(recurs & ~is_segment)
    record_step(
        "programs",
        cells=len(cells),
        genes=len(cells.genes),
        correlated_genes=len(informative.genes),
        factors=len(recurs) // 2,
        copy_number=(recurs & is_segment).sum(),
        kept=len(kept),
    )
    return Programs(cells.genes, candidates.weights[:, kept], candidates.is_member[:, kept], candidates.stability[kept])


def _candidates(cells: Cells, informative: Cells) -> Candidates:
    quarters = Quarters.of(informative, Nuisance.of(cells))
    discount = discounts(cells.genes, cells.scale.assay)
    # The steps are many and small, so BLAS's own threads would mostly wait for each other.
    with working("Finding programs"), blas_per_thread():
        whole = quarters.correlation(range(QUARTERS))
        factors = Factors.of(whole.off_diagonal, MOST_FACTORS, informative.genes.index).beyond_noise(whole.freedom)
        if not len(factors.values):
            nothing = np.zeros((len(cells.genes), 0))
            return Candidates(nothing, nothing, nothing.astype(bool), stability=np.zeros(0))
        loadings = factors.rotated()
        activities = Activities.of(whole.off_diagonal, loadings)
        stabilities = stability(quarters, loadings, discount[informative.genes.index])
    rising = _correlations_of_all_genes(cells, informative, quarters.nuisance, whole, activities)
    correlations = np.hstack([rising, -rising])
    weights = correlations * discount.to_numpy()[:, None]
    return Candidates(correlations, weights, are_members(correlations, weights, whole.freedom), stabilities)


def _correlations_of_all_genes(
    cells: Cells, informative: Cells, nuisance: Nuisance, whole: Correlation, activities: Activities
) -> np.ndarray:
    correlations = np.empty((len(cells.genes), activities.correlations.shape[1]), np.float32)
    is_informative = cells.genes.index.isin(informative.genes.index)
    correlations[is_informative] = activities.correlations
    if not is_informative.all():
        activity = activity_of_cells(informative, activities.coefficients * whole.standardising[:, None])
        others = cells.with_genes(cells.genes.index[~is_informative])
        correlations[~is_informative] = correlations_with(others, nuisance.residuals(activity))
    return correlations
