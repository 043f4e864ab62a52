"""The tables that say, for each gene and for each name in --genes, whether it is rewired, or simply on and off."""

import numpy as np
import pandas as pd

from genekin.analyses.common.named_genes import why_not_kept
from genekin.analyses.compare.compared_groups import ComparedGroups
from genekin.analyses.compare.differences import Differences, most_significant_first
from genekin.core.stats import FDR, benjamini_hochberg
from genekin.expression.cells import Cells
from genekin.rewiring.on_off import is_on_and_off
from genekin.runs.gene_notes import WHY_ABSENT

_TEXT_COLUMNS = ["program", "program_name", "term", "name", "group", "versus", "gained", "lost"]
_NOT_TESTED = "not tested"


def genes_table(compared: ComparedGroups, differences: Differences) -> pd.DataFrame:
    """List each gene with its status, its detection in each group and its strongest change, the clearest first."""
    table = compared.pool.genes[["input_name"]].join(compared.detected.add_prefix("detected_"))
    table = table.join(differences.strongest)
    if differences.on_off is not None:
        is_on_off = table.index.isin(differences.on_off)
    elif len(compared.groups) > 1:
        # No like cells could be set side by side, so on is told from off in the whole groups.
        smallest = min(len(cells) for cells in compared.groups.values())
        is_on_off = is_on_and_off(compared.detected.to_numpy().T, compared.levels.to_numpy().T, 2 * smallest)
    else:
        is_on_off = np.zeros(len(table), bool)
    # A gene gets the first status that holds for it.
    statuses = {
        "rewired": table["q"] <= FDR,
        "on/off": is_on_off,
        "no clear change": table["p"].notna(),
        "descriptive": table["effect"].notna(),
    }
    table.insert(1, "status", np.select(list(statuses.values()), list(statuses), _NOT_TESTED))
    return most_significant_first(_with_blanks(table).sort_index()).rename_axis("gene").reset_index()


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
    notes = WHY_ABSENT | {_NOT_TESTED: "Too few of its molecules are left in like cells of both sides."}
    table["note"] = table["status"].map(notes).astype(object).fillna("") + names["suggestion"]
    return _with_blanks(table)


def _with_blanks(table: pd.DataFrame) -> pd.DataFrame:
    texts = table[_TEXT_COLUMNS]
    return table.assign(**texts.astype(object).where(texts.notna(), ""))
