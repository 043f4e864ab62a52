"""DiffGE's study of stability: the genes that random shares of the cells find, against those that all cells find."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from genekin.analyses.groups.search import GroupSearch
from genekin.core.executor import run_each
from genekin.core.journal import keeping
from genekin.gene_groups.activity import GeneGroups
from genekin.gene_groups.selection import Selection

# As in the paper, each of these shares of the cells is drawn this many times.
_SHARES = (0.1, 0.3, 0.5, 0.7, 0.9)
_REPEATS = 10
# However small its share, a draw has this many cells.
_FEWEST_CELLS = 3


@dataclass(frozen=True)
class _Draw:
    share: float
    cells: int
    repeat: int


def stability_table(search: GroupSearch, groups: GeneGroups, selection: Selection) -> pd.DataFrame:
    """Repeat the whole search on each draw, and give the precision and recall of its genes against those of all cells.

    The genes found are those of the selected groups, or of the consistent ones if all the cells select none.
    """
    mark = "selected" if selection.groups["selected"].any() else "consistent"
    found_by_all = _found_genes(groups, selection, mark)
    # The check of composition only marks groups, so it does not change which genes are found.
    search = replace(search, checks_mix=False)
    draws = []
    for share in _SHARES:
        cells = max(round(share * len(search.cells)), _FEWEST_CELLS)
        draws += [_Draw(share, cells, repeat) for repeat in range(_REPEATS)]
    found = np.array(list(run_each(partial(_found_in_draw, search, mark), draws, "Subsampling")))
    table = pd.DataFrame(draws).assign(genes=found.sum(axis=1))
    shared = pd.Series((found & found_by_all).sum(axis=1))
    return table.assign(precision=shared / table["genes"], recall=shared / found_by_all.sum())


def _found_in_draw(search: GroupSearch, mark: str, draw: _Draw) -> np.ndarray:
    rng = np.random.default_rng([search.options.seed, round(100 * draw.share), draw.repeat])
    assert search.cells.sort_key is not None
    in_own_order = np.argsort(search.cells.sort_key, kind="stable")
    positions = np.sort(rng.choice(in_own_order, draw.cells, replace=False))
    # What holds for one draw is not news of the run.
    with keeping(quiet=True):
        groups, selection = search.take(positions).find()
    return _found_genes(groups, selection, mark)


def _found_genes(groups: GeneGroups, selection: Selection | None, mark: str) -> np.ndarray:
    """Tell for each gene whether its group is true in the selection's column `mark`."""
    if selection is None:
        return np.zeros(len(groups.of_gene), bool)
    return np.isin(groups.of_gene, np.flatnonzero(selection.groups[mark]))
