"""The partners that a gene gains and loses between two labels. They describe a change, and are not tested."""

import numpy as np
import pandas as pd

from genekin.core.linear import PanelMultiplier
from genekin.core.texts import joined, named
from genekin.networks.neighbour_loops import top_columns
from genekin.rewiring.contrast import Contrast

_MOST_PARTNERS = 5
# A partner's correlation is higher in one label by at least this much, and by at least this many standard errors.
_LEAST_CHANGE = 0.05
_LEAST_STANDARD_ERRORS = 4


def changed_partners(contrast: Contrast, genes: np.ndarray, symbols: pd.Index) -> pd.DataFrame:
    """List each gene's partners in the first label only (`gained`) and in the second only (`lost`), best first.

    `genes` are positions among the kept genes, which `symbols` names, and are the index of the result.
    """
    in_group, in_versus = (_correlations(contrast, genes, label) for label in (0, 1))
    # A weak correlation over half of n cells has the variance 2 / n, and the difference of two has twice that.
    least_change = max(_LEAST_CHANGE, _LEAST_STANDARD_ERRORS * np.sqrt(4 / contrast.matched.effective_cells))
    columns = {
        "gained": _partners_only_in(in_group, in_versus, least_change, symbols),
        "lost": _partners_only_in(in_versus, in_group, least_change, symbols),
    }
    return pd.DataFrame(columns, index=genes)


def _correlations(contrast: Contrast, genes: np.ndarray, label: int) -> np.ndarray:
    """Return these genes x all genes: the correlation in one label's matched cells, with depth regressed out."""
    centred = contrast.centred
    cells = np.flatnonzero(contrast.matched.codes("label") == label)
    weights = centred.weights[cells]
    values = centred.values.expected[cells]
    depth = centred.centre(centred.values.log_depth[:, None])[cells, 0]
    depth /= max(np.sqrt(weights @ depth**2), 1e-4)
    with_depth = (weights * depth) @ values
    own = values[:, genes].toarray() - centred.means[:, genes][centred.groups[cells]]
    products = PanelMultiplier(values.T).apply(own.T * weights) - np.outer(with_depth[genes], with_depth)
    squares = centred.squares(cells, weights[:, None])[:, 0] - with_depth**2 + centred.draw_squares(cells)
    scales = np.where(centred.values.is_tested, 1 / np.sqrt(np.maximum(squares, 1e-6)), 0).astype(np.float32)
    correlations = products * scales * scales[genes, None]
    # A gene is not its own partner.
    correlations[np.arange(len(genes)), genes] = 0
    return correlations


def _partners_only_in(own: np.ndarray, other: np.ndarray, least_change: float, symbols: pd.Index) -> np.ndarray:
    """Name, for each row, the columns whose correlation in `own` most exceeds that in `other`."""
    # A negative correlation counts as none, since its loss makes no partner.
    change = own - np.maximum(other, 0)
    best = top_columns(np.where(change >= least_change, change, np.float32(-np.inf)), _MOST_PARTNERS)
    rows, places = np.nonzero(best >= 0)
    return joined(rows, named(best[rows, places], symbols), len(own))
