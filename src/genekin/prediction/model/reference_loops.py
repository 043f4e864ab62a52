"""Loops over a gene's neighbours in the reference fit. A neighbour of -1 ends a gene's list.

`indptr`, `terms` and `targets` are the labels of the reference's training genes, as CSR arrays.
"""

import numpy as np

from genekin.core.jit import compiled, compiled_sum

# A system is solved once its residual is this share of its right side. The weights are kept in 16 bits, with less.
_TOLERANCE = 1e-5


@compiled
def fit_weights(
    kernel: np.ndarray, step: float, neighbours: np.ndarray, to_neighbours: np.ndarray, penalty: float
) -> np.ndarray:
    """Give each gene's (K_NN + penalty I)^-1 K_Ng, where K is `kernel` times `step`, and K_Ng is `to_neighbours`."""
    weights = np.zeros_like(to_neighbours)
    for gene in range(len(neighbours)):
        own = neighbours[gene][neighbours[gene] >= 0]
        # In this order the kernel is read forwards. It is symmetric, so half of it is enough.
        order = np.argsort(own)
        own = own[order]
        system = np.empty((len(own), len(own)), np.float32)
        for row in range(len(own)):
            source = kernel[own[row]]
            for column in range(row + 1):
                system[row, column] = system[column, row] = source[np.uint32(own[column])] * np.float32(step)
            system[row, row] += penalty
        solution = _conjugate_gradients(system, to_neighbours[gene][order])
        for place in range(len(own)):
            weights[gene, order[place]] = solution[place]
    return weights


@compiled_sum
def _conjugate_gradients(system: np.ndarray, right_side: np.ndarray) -> np.ndarray:
    """Solve a positive definite system (Hestenes and Stiefel 1952).

    The penalty makes these so well conditioned that a dozen steps do, at a tenth of the cost of a factorisation.
    """
    size = len(right_side)
    solution = np.zeros(size, np.float32)
    residual = right_side.copy()
    direction = right_side.copy()
    product = np.empty(size, np.float32)
    squared = (residual * residual).sum()
    enough = squared * _TOLERANCE**2
    for _ in range(size):
        if squared <= enough:
            break
        for row in range(size):
            total = np.float32(0)
            for column in range(size):
                total += system[row, column] * direction[column]
            product[row] = total
        length = squared / (direction * product).sum()
        solution += length * direction
        residual -= length * product
        before = squared
        squared = (residual * residual).sum()
        direction = residual + squared / before * direction
    return solution


@compiled
def weighted_labels(
    neighbours: np.ndarray, weights: np.ndarray, indptr: np.ndarray, terms: np.ndarray, targets: np.ndarray,
    term_count: int,
) -> np.ndarray:  # fmt: skip
    """Sum one gene's neighbours' labels under each row of `weights`, giving weightings x terms."""
    sums = np.zeros((len(weights), term_count), np.float32)
    for at in range(len(neighbours)):
        if neighbours[at] < 0:
            break
        own_terms = terms[indptr[neighbours[at]] : indptr[neighbours[at] + 1]]
        own_targets = targets[indptr[neighbours[at]] : indptr[neighbours[at] + 1]]
        for weighting in range(len(weights)):
            weight = weights[weighting, at]
            if weight != 0:
                row = sums[weighting]
                for k in range(len(own_terms)):
                    row[np.uint32(own_terms[k])] += weight * own_targets[k]
    return sums


@compiled
def mark_partners_terms(
    neighbours: np.ndarray, is_partner: np.ndarray, indptr: np.ndarray, terms: np.ndarray, marks: np.ndarray
) -> None:
    """Set marks[term, gene] for every term that one of the gene's partners has."""
    for gene in range(len(neighbours)):
        for partner in neighbours[gene][is_partner[gene]]:
            for term in terms[indptr[partner] : indptr[partner + 1]]:
                marks[term, gene] = True


@compiled
def partners_with_terms(
    neighbours: np.ndarray, is_partner: np.ndarray, row_of_pair: np.ndarray, term_of_pair: np.ndarray,
    indptr: np.ndarray, terms: np.ndarray, count: int,
) -> np.ndarray:  # fmt: skip
    """For each (gene, term) pair, the gene's first partners that have the term; -1 where there are fewer."""
    found = np.full((len(row_of_pair), count), -1, np.int32)
    for pair in range(len(row_of_pair)):
        row = row_of_pair[pair]
        named = 0
        for at in range(neighbours.shape[1] if row >= 0 else 0):
            if is_partner[row, at]:
                partner = neighbours[row, at]
                low = indptr[partner]
                high = indptr[partner + 1]
                # A binary search, since a gene's terms ascend.
                while low < high:
                    middle = (low + high) // 2
                    if terms[middle] < term_of_pair[pair]:
                        low = middle + 1
                    else:
                        high = middle
                if low < indptr[partner + 1] and terms[low] == term_of_pair[pair]:
                    found[pair, named] = partner
                    named += 1
                    if named == count:
                        break
    return found
