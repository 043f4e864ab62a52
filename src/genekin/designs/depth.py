"""Matching depth before a comparison, since a shallower cell detects fewer genes and has noisier values.

Depth is a cell's total count. To *thin* a count c at the rate r is to draw from Binomial(c, r), which is what
sequencing the cell to r times its depth would have given.

This file works out the rates. Nothing is drawn: `expected_depth` gives the values to expect at those rates.
"""

import numpy as np
import pandas as pd

# A unit's depths are summarised by these quantiles.
_QUANTILES = np.linspace(0, 1, 101)


def matching_rates(
    depth: np.ndarray, unit: np.ndarray, table: pd.DataFrame, weights: np.ndarray | None = None
) -> np.ndarray:
    """Work out the rate that brings each cell to the depth of its block's lowest label.

    A unit's curve is its depth at each quantile. A label's curve in a block is the geometric mean of its units'
    curves; in a paired design it has only one. A cell that lies at the quantile u of its own unit gets the rate

        (the lowest label's curve at u) / (its own label's curve at u).

    With `weights`, the quantiles are those of the weighted cells.
    """
    quantile = _quantiles_in_units(depth, unit, np.ones(len(depth)) if weights is None else weights)
    by_depth = np.lexsort([depth, unit])
    of_units = np.split(by_depth, np.flatnonzero(np.diff(unit[by_depth])) + 1)
    # Each of these has a row for each unit, and a column for each quantile.
    curves = pd.DataFrame([np.interp(_QUANTILES, quantile[own], np.log(depth[own])) for own in of_units])
    label_curves = curves.groupby([table["block"], table["label"]]).transform("mean")
    lowest_curves = label_curves.groupby(table["block"]).transform("min")
    excess = (label_curves - lowest_curves).to_numpy()

    place = quantile * (len(_QUANTILES) - 1)
    below = np.minimum(place.astype(int), len(_QUANTILES) - 2)
    interpolated = (below + 1 - place) * excess[unit, below] + (place - below) * excess[unit, below + 1]
    return np.exp(-interpolated)


def _quantiles_in_units(depth: np.ndarray, unit: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Give each cell the share of its unit's weight that is shallower, with half of what is as deep."""
    cells = pd.DataFrame({"unit": unit, "depth": depth, "weight": weights})
    by_depth = cells.groupby(["unit", "depth"])["weight"]
    of_depth = by_depth.sum()
    in_units = of_depth.groupby("unit")
    quantiles = (in_units.cumsum() - of_depth / 2) / in_units.transform("sum")
    return quantiles.to_numpy()[by_depth.ngroup()]
