"""What a user should know about a network before trusting it."""

import numpy as np

from genekin.core.journal import notice
from genekin.expression.cells import Cells
from genekin.networks.network import Network

_SAMPLED_PAIRS = 100_000
_IMPUTED_CORRELATION, _IMPUTED_CELLS = 0.35, 300


def report_cautions(network: Network, cells: Cells) -> None:
    values = network.similarity.packed[:: len(network.similarity.packed) // _SAMPLED_PAIRS + 1]
    if undefined := np.isnan(values).mean():
        notice(
            f"About {undefined:.1%} of the pairs have no {network.kind} value, since too few cells vary in both "
            "genes. They weigh 0."
        )
    _report_depth(cells)
    if not network.kind.startswith(("pearson", "spearman")) or undefined == 1:
        return
    if (perfect := np.mean(np.abs(values) > 1 - 1e-6)) > 0.001:
        notice(
            f"About {perfect:.1%} of the correlations are exactly 1 or -1, from very few cells. Raise --min-detected."
        )
    typical = np.nanmedian(np.abs(values))
    if typical > _IMPUTED_CORRELATION and len(cells) > _IMPUTED_CELLS and cells.genes["detected"].median() > 0.95:
        notice(
            f"Nearly no value is zero and the median correlation is {typical:.2f}. If the values are imputed or "
            "smoothed, "
            "most of that is made by the smoothing: give the raw counts."
        )


def _report_depth(cells: Cells) -> None:
    if cells.scale.assay == "bulk":
        return
    block = next(cells.take(np.arange(min(len(cells), 20_000))).evenly(1000).blocks())
    depth = np.log(np.maximum(block.detected, 1))
    if np.ptp(depth):
        depth = (depth - depth.mean()) / depth.std()
        spread = np.sqrt(np.maximum(block.values.power(2).mean(axis=0) - block.values.mean(axis=0) ** 2, 1e-12))
        typical = np.median(depth @ block.values / len(depth) / spread)
        notice(
            f"After normalising, the median gene still follows sequencing depth with r = {typical:.2f}; the "
            "expression_level and degree baselines show what that alone can predict."
        )
