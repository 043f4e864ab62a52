"""Turning linear values back into counts of molecules, since only counts can be thinned."""

import numpy as np
from scipy import sparse

# Whether values are scaled counts is judged on about this many of them.
_JUDGED_VALUES = 100_000
# A value this close to a whole number is taken for one.
_ROUNDING = 0.05
# Among scaled counts, at least these shares of the values are whole numbers, and are a single molecule.
_LEAST_WHOLE_SHARE = 0.9
_LEAST_SINGLE_SHARE = 0.1

# A gene that is detected in this share of the cells or more is saturated: detection no longer tells its mean count.
_SATURATED = 0.95
# Saturated genes do not inform a cell's factor, unless the other genes have less than this share of the values.
_LEAST_UNSATURATED_SHARE = 0.1
# A value weighs its gene's expected count to minus this power, since rare genes are nearly always single molecules.
_RARITY_POWER = 4
# The factors of the cells and of the genes are fitted in turn, this many times.
_FITTING_ROUNDS = 2


def recover_counts(values: sparse.csr_array) -> bool:
    """Undo a normalisation of UMI counts, in place, and say whether that was possible.

    A normalised cell's smallest value is one molecule, and its other values are whole multiples of that. If they are
    not, the values are left as they were.
    """
    ratios = values.data / np.repeat(smallest_values(values), np.diff(values.indptr))
    if not are_whole_counts(ratios):
        return False
    values.data = ratios
    return True


def smallest_values(values: sparse.csr_array) -> np.ndarray:
    """Return each cell's smallest stored value, or infinity if it has none."""
    has_values = np.diff(values.indptr) > 0
    smallest = np.full(values.shape[0], np.inf, np.float32)
    smallest[has_values] = np.minimum.reduceat(values.data, values.indptr[:-1][has_values])
    return smallest


def are_whole_counts(ratios: np.ndarray) -> bool:
    """Tell whether values, each divided by its cell's smallest, look like counts of molecules."""
    judged = ratios[:: len(ratios) // _JUDGED_VALUES + 1]
    whole_share = np.mean(np.abs(judged - np.rint(judged)) < _ROUNDING)
    single_share = np.mean(judged < 1 + _ROUNDING)
    return bool(whole_share >= _LEAST_WHOLE_SHARE and single_share >= _LEAST_SINGLE_SHARE)


def imply_counts(values: sparse.csr_array) -> np.ndarray:
    """Turn values such as TPM into the counts that their detection implies, in place, and return the genes' factors.

    If a gene's counts are Poisson and it is detected in a share d of the cells, its mean count is -log(1 - d), and
    its expected count where it is detected is m = -log(1 - d) / d. A value over m thus estimates what one molecule
    is worth. That worth is modelled as a factor for the cell times one for the gene,

        log(value / m) = a[cell] + b[gene],

    and each value is divided by exp(a + b). The result is exp(b), which takes a count back to the values' scale.
    """
    cell_count, gene_count = values.shape
    cell_of_value = np.repeat(np.arange(cell_count), np.diff(values.indptr))
    gene_of_value = values.indices
    detecting_cells = np.maximum(np.bincount(gene_of_value, minlength=gene_count), 1)
    detected = np.minimum(detecting_cells / cell_count, _SATURATED)
    is_unsaturated = detected < _SATURATED
    expected = -np.log1p(-detected) / detected
    log_worth = np.log(values.data / expected[gene_of_value].astype(np.float32))

    weight_of_gene = 1 / expected**_RARITY_POWER
    if np.mean(is_unsaturated[gene_of_value]) >= _LEAST_UNSATURATED_SHARE:
        weight_of_gene[~is_unsaturated] = 0
    weights = weight_of_gene[gene_of_value]
    weight_of_cell = np.maximum(np.bincount(cell_of_value, weights, cell_count), 1e-9)

    of_gene = np.zeros(gene_count)
    for _ in range(_FITTING_ROUNDS):
        sum_of_cell = np.bincount(cell_of_value, weights * (log_worth - of_gene[gene_of_value]), cell_count)
        of_cell = sum_of_cell / weight_of_cell
        of_gene = np.bincount(gene_of_value, log_worth - of_cell[cell_of_value], gene_count) / detecting_cells
        # A saturated gene's m is only a lower bound, so its high values mean more molecules, not larger ones.
        of_gene = np.where(is_unsaturated, of_gene, np.minimum(of_gene, 0))
    values.data /= np.exp(of_cell[cell_of_value] + of_gene[gene_of_value]).astype(np.float32)
    return np.exp(of_gene).astype(np.float32)
