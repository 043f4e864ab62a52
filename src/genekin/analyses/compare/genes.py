"""The tables that say, for each gene and for each name in --genes, whether it is rewired, or simply on and off."""

import numpy as np
import pandas as pd

from genekin.analyses.common.named_genes import why_not_kept
from genekin.analyses.compare.compared_groups import ComparedGroups
from genekin.analyses.compare.differences import Differences, most_significant_first
from genekin.core.stats import FDR, benjamini_hochberg
from genekin.expression.cells import Cells
from genekin.rewiring.on_off import is_on_and_off
from genekin.runs.gene_notes import NONE_TESTED, WHY_ABSENT

_TEXT_COLUMNS = ["program", "program_name", "term", "name", "group", "versus", "gained", "lost"]
_NOT_TESTED = "not tested"
_TOO_FEW_MOLECULES = "Too few of its molecules are left in like cells of both sides."


def genes_table(compared: ComparedGroups, differences: Differences) -> pd.DataFrame:
    """List each gene with its status, its detection in each group and its strongest change, the clearest first."""
    table = compared.pool.genes[["input_name"]].join(compared.detected.add_prefix("detected_"))
    table = table.join(differences.strongest)
    is_on_off = _on_and_off_as_wholes(compared) if differences.on_off is None else table.index.isin(differences.on_off)
    # A gene gets the first status that holds for it.
    statuses = {
        "rewired": table["q"] <= FDR,
        "on/off": is_on_off,
        "no clear change": table["p"].notna(),
        "descriptive": table["effect"].notna(),
    }
    table.insert(1, "status", np.select(list(statuses.values()), list(statuses), _NOT_TESTED))
    return most_significant_first(_with_blanks(table).sort_index()).rename_axis("gene").reset_index()


def _on_and_off_as_wholes(compared: ComparedGroups) -> np.ndarray:
    """Tell on from off in the whole groups, where no like cells could be set side by side.

    Only groups of the pool count. Between platforms, or between cells and bulk, detection differs for every gene.
    """
    pooled = {name: cells for name, cells in compared.groups.items() if cells.source is compared.pool.source}
    if len(pooled) < 2:
        return np.zeros(len(compared.pool.genes), bool)
    smallest = min(map(len, pooled.values()))
    detected = compared.detected[list(pooled)].to_numpy().T
    levels = compared.levels[list(pooled)].to_numpy().T
    return is_on_and_off(detected, levels, 2 * smallest)


def hits_table(names: pd.DataFrame, pool: Cells, genes: pd.DataFrame, pairs: pd.DataFrame) -> pd.DataFrame:
    """Give each name of `match_names` its gene's row of `genes`, or the reason why it has none.

    `q_named` controls the false discoveries among the pairs of these genes alone. It holds only if they were chosen
    without a look at this data.
    """
    assert pool.surveyed_genes is not None
    own_pairs = pairs[pairs["gene"].isin(names["gene"])]
    q_named = pd.Series(benjamini_hochberg(own_pairs["p"].to_numpy()), own_pairs["gene"].to_numpy(object))
    table = names[["input_name", "gene"]].join(genes.drop(columns="input_name").set_index("gene"), on="gene")
    table.insert(table.columns.get_loc("q") + 1, "q_named", table["gene"].map(q_named.groupby(level=0).min()))
    detected = table["gene"].map(pool.surveyed_genes["detected"])
    absent = np.where(detected.notna(), why_not_kept(detected), names["status"])
    table["status"] = table["status"].astype(object).where(table["status"].notna(), absent)
    is_any_tested = genes["effect"].notna().any()
    notes = WHY_ABSENT | {_NOT_TESTED: _TOO_FEW_MOLECULES if is_any_tested else NONE_TESTED}
    table["note"] = table["status"].map(notes).astype(object).fillna("") + names["suggestion"]
    return _with_blanks(table)


def _with_blanks(table: pd.DataFrame) -> pd.DataFrame:
    texts = table[_TEXT_COLUMNS]
    return table.assign(**texts.astype(object).where(texts.notna(), ""))
