"""Two ridge regressions in a row, with exact held-out weights.

Let Y be the n training genes' labels, genes x terms, less each term's mean.

1. The first regression smooths the labels, so that a gene borrows from genes that are annotated like it. With B the
   cosines between genes' annotations, and P = (B + mu I)^-1, the smoothed labels are Z = S Y, where
   S = B (B + mu I)^-1 = I - mu P.
2. The second predicts Z from the kernel K, with an unpenalised intercept (kernel ridge regression; Saunders,
   Gammerman and Vovk 1998). With A = (K + lambda I)^-1, where lambda is `penalty`, t = A 1 and
   b = t / sum(t), a gene whose kernel row is k gets (k M + b) Z, where M = A - t b'.

A score is that prediction less the mean of Z. Every step is linear in the labels, so a gene's scores for all terms
come from one vector of weights on the training genes: scores = weights @ labels. The weights are centred, which is
the same as centring the labels, so the labels can stay sparse.

Hiding genes needs no new fit. Let H be the hidden genes and V the visible ones. By the formula for the inverse of a
block matrix, the inverse of the V block of any matrix whose whole inverse is W is

    W_VV - W_VH (W_HH)^-1 W_HV.

For the second regression this gives the prediction of the hidden genes from the visible ones as
Z_H - (M_HH)^-1 (M Z)_H (An, Liu and Venkatesh 2007). So their weights on Z are

    u = I_H - (M_HH)^-1 M_H,

which are zero on H; taking off the mean of Z takes 1 / |V| off each of the others. For the first it gives
the smoother S_V of the visible genes alone. For any such u, with w = u S,

    u S_V = w - w_H (P_HH)^-1 P_H.

Only matrices as large as H are inverted. `tests/test_model.py` holds the result to both regressions solved afresh.
"""

import numpy as np
from scipy import sparse

from genekin.core.inversion import invert_in_place
from genekin.core.linear import PanelMultiplier
from genekin.core.threads import spans

# mu above. A higher one smooths the labels more.
SMOOTHING_PENALTY = 4.0
# How much each aspect of GO counts in the likeness of two genes' annotations.
_ASPECT_WEIGHTS = {"BP": 0.5, "CC": 0.3, "MF": 0.2}
# Genes that are each hidden alone are worked on this many at a time, as one block whose inverses are diagonal.
_GENES_AT_ONCE = 32


def label_precision(profiles: sparse.csr_array, aspects: np.ndarray) -> np.ndarray:
    """Compute P = (B + mu I)^-1 from each gene's annotations (genes x terms) and each term's aspect.

    B is the weighted mean, over the aspects, of the cosine between two genes' annotations. No third gene enters an
    entry of B, so hiding a gene is exactly deleting its row and column.
    """
    parts = []
    for aspect in np.unique(aspects):
        part = profiles[:, aspects == aspect].astype(np.float32)
        terms_of_gene = np.maximum(np.diff(part.indptr), 1)
        scales = np.sqrt(_ASPECT_WEIGHTS.get(aspect, 1) / terms_of_gene)
        parts.append(sparse.diags_array(scales) @ part)
    features = sparse.hstack(parts, format="csr", dtype=np.float32)
    cosines = PanelMultiplier(features).apply(features)
    return invert_in_place(cosines, SMOOTHING_PENALTY)


class Ridge:
    """Both regressions, fitted. Each method gives genes x training genes: weights that sum to zero in every row.

    The training genes must stand fold by fold, as `folds` says. `kernel` is overwritten, to save its memory.
    """

    def __init__(self, kernel: np.ndarray, penalty: float, precision: np.ndarray, folds: list[slice]) -> None:
        self._precision = precision
        self._folds = folds
        self._size = len(kernel)
        inverse = invert_in_place(kernel, penalty)
        totals = inverse.sum(axis=1, dtype=np.float64)
        intercept = (totals / totals.sum()).astype(np.float32)
        # A fold's rows at a time, A becomes M, whose diagonal block is kept, and then M S.
        self._diagonal_blocks = []
        for fold in folds:
            inverse[fold] -= np.outer(totals[fold].astype(np.float32), intercept)
            self._diagonal_blocks.append(inverse[fold, fold].copy())
            inverse[fold] = self._smoothed(inverse[fold])
        self._coefficients = inverse
        self._smoothed_ones = self._smoothed(np.ones(self._size, np.float32))
        self._smoothed_intercept = self._smoothed(intercept)

    def outside(self, kernel_rows: np.ndarray) -> np.ndarray:
        """Give the weights of genes that are not training genes: (k M + b - 1/n) S, centred."""
        weights = kernel_rows @ self._coefficients + (self._smoothed_intercept - self._smoothed_ones / self._size)
        return weights - weights.mean(axis=1, keepdims=True)

    def fold_hidden(self, number: int) -> np.ndarray:
        """Give the weights of a fold's genes, with all of them hidden."""
        return self._hidden(self._folds[number], self._diagonal_blocks[number], together=True)

    def each_hidden(self, number: int) -> np.ndarray:
        """Give the weights of a fold's genes, each with only itself hidden."""
        first = self._folds[number].start
        block = self._diagonal_blocks[number]
        weights = []
        for part in spans(len(block), _GENES_AT_ONCE):
            rows = slice(first + part.start, first + part.stop)
            weights.append(self._hidden(rows, block[part, part], together=False))
        return np.vstack(weights)

    def _smoothed(self, weights: np.ndarray) -> np.ndarray:
        """Multiply by S."""
        return weights - np.float32(SMOOTHING_PENALTY) * (weights @ self._precision)

    def _hidden(self, rows: slice, block: np.ndarray, together: bool) -> np.ndarray:
        """Follow the derivation at the top of this file for the genes `rows`, whose part of M is `block`.

        The genes are hidden all `together`, or else each alone.
        """
        identity = np.eye(len(block), dtype=np.float32)
        # Entry (i, j) is 1 if gene j is hidden along with gene i.
        hidden_with = np.ones_like(block) if together else identity
        visible_count = self._size - hidden_with[0].sum()
        precision = self._precision[rows]
        # The hidden genes' own rows of S.
        smoother = np.float32(-SMOOTHING_PENALTY) * precision
        smoother[:, rows] += identity
        # w = u S, where u is also less the mean over the visible genes.
        weights = smoother - invert_in_place(block * hidden_with) @ self._coefficients[rows]
        of_hidden = smoother.sum(axis=0) if together else smoother
        weights -= (self._smoothed_ones - of_hidden) / visible_count
        # u S_V, whose entries on the hidden genes are zero but for rounding.
        weights -= ((weights[:, rows] * hidden_with) @ invert_in_place(precision[:, rows] * hidden_with)) @ precision
        weights[:, rows] *= 1 - hidden_with
        # Centring the weights over the visible genes is the same as centring their labels.
        weights -= weights.sum(axis=1, keepdims=True) / visible_count
        weights[:, rows] *= 1 - hidden_with
        return weights
