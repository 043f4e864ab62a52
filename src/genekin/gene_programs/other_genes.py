"""The correlations of the genes that were not among the informative ones with each program, from two more passes."""

from functools import partial

import numpy as np

from genekin.core.executor import run_each
from genekin.core.linear import PanelMultiplier
from genekin.expression.cells import Cells
from genekin.gene_programs.quarters import clip


def activity_of_cells(cells: Cells, coefficients: np.ndarray) -> np.ndarray:
    """Multiply the cells' clipped values by genes x programs coefficients."""
    parts = cells.parts(np.zeros(len(cells), np.int8))
    return np.concatenate(list(run_each(partial(_activity_of_part, coefficients), parts, "Weighing genes")))


def correlations_with(cells: Cells, activity: np.ndarray) -> np.ndarray:
    """Correlate each gene with cells x programs activities, which are already free of the nuisance.

    The gene's whole variance is used, which is a little cautious where some of it is due to batch or depth.
    """
    products = sum(run_each(_products_of_part, cells.parts(activity), "Weighing genes"))
    gene_norms = np.sqrt(len(cells) * cells.genes["variance"].to_numpy())
    activity_norms = np.linalg.norm(activity, axis=0)
    return products / gene_norms[:, None] / np.where(activity_norms > 0, activity_norms, 1)


def _activity_of_part(coefficients: np.ndarray, part: tuple[Cells, np.ndarray]) -> np.ndarray:
    cells, _ = part
    by_block = [PanelMultiplier(clip(block.values, cells)).apply(coefficients.T).T for block in cells.blocks()]
    return np.concatenate(by_block)


def _products_of_part(part: tuple[Cells, np.ndarray]) -> np.ndarray:
    cells, activity = part
    products = np.zeros((len(cells.genes), activity.shape[1]))
    for block in cells.blocks():
        products += clip(block.values, cells).T @ activity[block.span]
    return products
