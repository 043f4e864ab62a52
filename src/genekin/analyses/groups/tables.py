"""Turning the groups that were found into the tables of a run."""

import numpy as np
import pandas as pd

from genekin.core.texts import named
from genekin.expression.cells import Cells
from genekin.gene_groups.activity import GeneGroups
from genekin.gene_groups.selection import Selection


def groups_tables(
    cells: Cells, groups: GeneGroups, selection: Selection, names: pd.DataFrame, enrichment: pd.DataFrame
) -> dict[str, pd.DataFrame]:
    """Make all tables but that of stability.

    `names` is the namer's table, with a row for each group. `enrichment` has every group's enriched sets, best first.
    """
    ranked = _ranked_groups(groups, selection, names)
    id_of_group = ranked["group"].sort_index()
    edges = pd.DataFrame(named(groups.edges, cells.genes.index), columns=["gene_a", "gene_b"])
    shares = selection.shares.set_axis(id_of_group, axis=1)[ranked["group"]].rename_axis("label")
    return {
        "groups": ranked.reset_index(drop=True),
        "genes": _genes_table(cells, groups, selection, id_of_group),
        "enrichment": _enrichment_table(ranked, enrichment),
        "activity": shares.melt(var_name="group", value_name="share", ignore_index=False).reset_index(),
        "edges": edges.assign(group=named(groups.of_edge, id_of_group)),
    }


def _ranked_groups(groups: GeneGroups, selection: Selection, names: pd.DataFrame) -> pd.DataFrame:
    """Rank the groups as G1, G2 and so on. Those with a caution come last. The index stays the group's number."""
    table = pd.DataFrame({"name": names["name"], "genes": groups.sizes, "edges": groups.edge_counts})
    table = table.join(selection.groups).assign(name_source=names["source"])
    measure = "entropy" if selection.kind == "paper" else "entropy_gap"
    table = table.sort_values(["caution", measure], ascending=[True, False], kind="stable")
    table.insert(0, "group", [f"G{rank}" for rank in range(1, len(table) + 1)])
    return table


def _enrichment_table(ranked: pd.DataFrame, enrichment: pd.DataFrame) -> pd.DataFrame:
    table = ranked[["group"]].merge(enrichment, left_index=True, right_on="list")
    return table.drop(columns="list").reset_index(drop=True)


def _genes_table(cells: Cells, groups: GeneGroups, selection: Selection, id_of_group: pd.Series) -> pd.DataFrame:
    # An ungrouped gene has the group -1, which picks the value that is appended at the end.
    table = pd.DataFrame(
        {
            "gene": cells.genes.index,
            "group": np.append(id_of_group, "")[groups.of_gene],
            "score": selection.gene_scores,
            "selected": np.append(selection.groups["selected"], False)[groups.of_gene],
            "partners": np.bincount(groups.edges.ravel(), minlength=len(cells.genes)),
        }
    )
    table = table.join(cells.genes[["input_name", "detected", "mean"]], on="gene")
    return table.sort_values(["score", "gene"], ascending=[False, True], ignore_index=True)
