"""The activity of gene groups in cells whose depth is matched between the labels, without any draw.

Genes are thinned independently, so an edge's expected product is that of its two genes' expected values.
"""

import numpy as np

from genekin.core.threads import imap, spans
from genekin.designs.depth import matching_rates
from genekin.designs.expected_depth import CellDepths, expected_logs
from genekin.designs.held_counts import IMPLIED_SHARE, HeldCounts
from genekin.designs.units import Units
from genekin.expression.scale import TPM_TOTAL
from genekin.expression.source import BLOCK_CELLS
from genekin.gene_groups.activity import GeneGroups

# The blocks that are worked on at once, which bounds the memory that many threads take.
_BLOCKS_AHEAD = 4


def matched_activity(counts: HeldCounts, groups: GeneGroups, units: Units) -> np.ndarray:
    """Return cells x groups of the activity to expect if each block's labels were as shallow as its shallowest.

    Values are on the scale log2(TPM + 1). Bulk samples are taken as they are.
    """
    if counts.how == "none":
        return groups.activity(counts.values)
    in_unit = units.unit_of_cell >= 0
    rates = np.ones(len(in_unit))
    rates[in_unit] = matching_rates(counts.depth[in_unit], units.unit_of_cell[in_unit], units.table)
    if counts.how == "implied_counts":
        rates *= IMPLIED_SHARE

    def of_block(span: slice) -> np.ndarray:
        values = counts.values[span]
        depths = CellDepths(molecules=counts.depth[span], worth=TPM_TOTAL / counts.depth[span])
        values.data = expected_logs(values, depths, rates[span]) / np.float32(np.log(2))
        return groups.activity(values)

    return np.vstack(list(imap(of_block, spans(len(rates), BLOCK_CELLS), ahead=_BLOCKS_AHEAD)))
