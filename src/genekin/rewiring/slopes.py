"""How much more closely each gene follows each program in a unit than it does in all cells together.

Each gene is first regressed on all the programs, in the cells of both labels. A unit's *excess slope* is that of the
gene's residuals on one program's score. So a program that merely varies more under one label changes nothing, and
neither does what is left of a difference in the mix of cells, as far as the programs describe it.
"""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from genekin.core.threads import blas_per_thread, each
from genekin.rewiring.moments import UnitMoments

# This share is added to each program's variance in the regression, since some programs are much alike.
_RIDGE = 0.01
_TINY = 1e-6


@dataclass(frozen=True)
class Slopes:
    """All in units of correlation: a slope times the program's standard deviation over the gene's, in all cells."""

    pooled: np.ndarray  # genes x programs: the correlation in all cells
    excess: np.ndarray  # units x genes x programs
    variances: np.ndarray  # of `excess`, from the sampling of cells

    @classmethod
    def of(
        cls, moments: list[UnitMoments], coefficients: np.ndarray, genes: np.ndarray, programs: np.ndarray, paired: bool
    ) -> "Slopes":
        """Work them out for the tested genes and programs. `coefficients` is the A of `moments`, for all of both."""
        own = coefficients[genes]
        products = reduce(np.add, (unit.products for unit in moments))[genes]
        gene_squares = np.maximum(reduce(np.add, (unit.gene_squares for unit in moments))[genes], _TINY)
        score_products = reduce(np.add, (unit.score_products for unit in moments))
        regression = _regress(products, gene_squares, score_products, own)
        information = np.array([np.maximum(np.diag(unit.score_products), _TINY) for unit in moments])[:, programs]
        to_correlation = np.sqrt(information.sum(axis=0) / gene_squares[:, None]).astype(np.float32)

        excess = np.empty((len(moments), len(genes), len(programs)), np.float32)
        for number, unit in enumerate(moments):
            excess[number] = _residual_products(unit, genes, regression, own)[:, programs] / information[number]
        excess *= to_correlation
        variances = _product_variances(moments, genes, programs, paired)
        shortfall = np.maximum(_fitted_variances(moments, regression, programs) - variances.sum(axis=0), 0)
        variances += shortfall * (information / information.sum(axis=0))[:, None]
        variances /= information[:, None] ** 2
        variances *= to_correlation**2
        members_part = own * (2 * products + gene_squares[:, None] * own)
        score_squares = np.maximum(np.diag(score_products) - members_part, _TINY)
        pooled = (products / np.sqrt(gene_squares[:, None] * score_squares))[:, programs]
        return cls(pooled, excess, np.maximum(variances, np.float32(_TINY**2), out=variances))


def _product_variances(moments: list[UnitMoments], genes: np.ndarray, programs: np.ndarray, paired: bool) -> np.ndarray:
    """Return the variance of each unit's products from the sampling of its cells, as units x genes x programs.

    A unit's own cells answer to its outliers, but give too little where it happens to have none. So they count half,
    and all the cells the other half. A few heavily weighted cells may still all lack a rare gene by chance. So the
    units' sum is never less than if the labels were dealt out again, within each donor if the units are paired.
    """

    def if_dealt(units: list[UnitMoments]) -> np.ndarray:
        variances = reduce(np.add, (unit.dealt_variances for unit in units))
        leverage = reduce(np.add, (unit.dealt_leverage for unit in units))
        return (variances / np.maximum(leverage, _TINY))[genes][:, programs]

    of_all = if_dealt(moments)
    variances = np.empty((len(moments), len(genes), len(programs)), np.float32)
    of_pool = of_all
    least_sum = np.zeros_like(of_all)
    for number, unit in enumerate(moments):
        if paired and number % 2 == 0:
            of_pool = if_dealt(moments[number : number + 2])
        leverage = unit.observed_leverage[programs]
        variances[number] = (unit.observed_variances[genes][:, programs] + leverage * of_all) / 2
        least_sum += leverage * of_pool
    variances *= np.maximum(least_sum / np.maximum(variances.sum(axis=0), _TINY**2), 1)
    return variances


def _fitted_variances(moments: list[UnitMoments], regression: np.ndarray, programs: np.ndarray) -> np.ndarray:
    """Return the variance of all units' products of the fitted values with each score, as genes x programs.

    A gene that is silent in the few cells that carry a program seems to have no noise there. But its residuals in them
    are its fitted values with the sign turned, and those do vary. So its products never have less variance than this.
    """
    scores = np.vstack([unit.scores for unit in moments])
    leverage = np.vstack([unit.leverage_of_cells for unit in moments])

    def with_score(program: int) -> np.ndarray:
        weighted_products = (scores * leverage[:, [program]]).T @ scores
        return np.einsum("gp,gp->g", regression @ weighted_products, regression)

    with blas_per_thread():
        return np.column_stack(each(with_score, programs))


def _regress(products: np.ndarray, gene_squares: np.ndarray, score_products: np.ndarray, own: np.ndarray) -> np.ndarray:
    """Return the coefficients of each gene on the scores that lack it, as genes x programs.

    With c a gene's products and a its row of A, those scores have the products S - a c' - c a' - (v'v) a a'.
    """
    penalised = score_products.astype(float) + np.diag(_RIDGE * np.diag(score_products) + _TINY)
    regression = np.linalg.solve(penalised, products.T.astype(float)).T
    members = np.flatnonzero(own.any(axis=1))
    a = own[members].astype(float)
    c = products[members].astype(float)
    one_way = a[:, :, None] * (c + gene_squares[members, None] * a / 2)[:, None, :]
    without_gene = penalised - one_way - one_way.transpose(0, 2, 1)
    regression[members] = np.linalg.solve(without_gene, c[..., None])[..., 0]
    return regression.astype(np.float32)


def _residual_products(unit: UnitMoments, genes: np.ndarray, regression: np.ndarray, own: np.ndarray) -> np.ndarray:
    """Return c - (S - a c' - c a' - (v'v) a a') b for each gene in one unit, where b is its regression."""
    products = unit.products[genes]
    residual = products - regression @ unit.score_products
    members = np.flatnonzero(own.any(axis=1))
    a = own[members]
    c = products[members]
    a_b = (a * regression[members]).sum(axis=1, keepdims=True)
    c_b = (c * regression[members]).sum(axis=1, keepdims=True)
    residual[members] += a * (c_b + unit.gene_squares[genes][members, None] * a_b) + c * a_b
    return residual
