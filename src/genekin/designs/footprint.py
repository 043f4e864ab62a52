"""The memory of a test. It holds its cells' counts (`held_counts`), so their number is bounded."""

import numpy as np

from genekin.core.memory import GB, check_fits, memory_limit
from genekin.core.wording import cells_word
from genekin.expression.cells import Cells
from genekin.expression.footprint import streaming_bytes

# For each non-zero value: its count and gene, its rate of thinning, its log value, and the copies between those.
_BYTES_PER_VALUE = 38
# What a test needs besides its values.
_OTHER_BYTES = 2.5e8
# A test holds as many values as fit in the memory beyond this reserve, within the two bounds below.
_RESERVED_BYTES = 1.1 * GB
_FEWEST_HELD_VALUES = 5_000_000
_MOST_HELD_VALUES = 30_000_000
# A cell counts as at least this many values, since tests also make dense arrays with a row for each cell.
_FEWEST_VALUES_PER_CELL = 500


def most_cells(cells: Cells) -> int:
    """Work out how many of the cells a test may hold in memory."""
    fitting = (memory_limit() - _RESERVED_BYTES) / _BYTES_PER_VALUE
    values = np.clip(fitting, _FEWEST_HELD_VALUES, _MOST_HELD_VALUES)
    return int(values / max(cells.values_per_cell, _FEWEST_VALUES_PER_CELL))


def testing_bytes(cells: Cells) -> float:
    """Estimate the peak memory of a test of these cells, or of its bounded share of them."""
    values = min(len(cells), most_cells(cells)) * cells.values_per_cell
    return _BYTES_PER_VALUE * values + _OTHER_BYTES + streaming_bytes(cells)


def check_tests(cells: Cells) -> None:
    """Refuse a test of these cells if even its bounded share of them would not fit."""
    word = cells_word(cells.scale.assay)
    check_fits(testing_bytes(cells), f"Testing {len(cells):,} {word}", f"Give fewer {word} with --subset")
