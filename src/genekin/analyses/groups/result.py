"""The result of `groups`."""

from pathlib import Path

import numpy as np
import pandas as pd

from genekin.analyses.common.argument_types import AnnData
from genekin.analyses.common.result import HEADLINE_ROWS, Result
from genekin.core.options import InputOptions
from genekin.core.tsv import write_rows
from genekin.expression.inputs import named_inputs
from genekin.expression.opening import read_cells
from genekin.gene_groups.activity import GeneGroups
from genekin.runs.folder import Writer


class GroupsResult(Result):
    """Groups of interacting genes, by how much they differ."""

    @property
    def groups(self) -> pd.DataFrame:
        """Each group's size, edges, entropy, entropy gap, p and q."""
        return self.table("groups")

    @property
    def genes(self) -> pd.DataFrame:
        """Every kept gene's group and score."""
        return self.table("genes")

    @property
    def enrichment(self) -> pd.DataFrame:
        """The enriched gene sets of every group, in the order of the groups."""
        return self.table("enrichment")

    @property
    def activity(self) -> pd.DataFrame:
        """Each group's mean share of the activity, for each label."""
        return self.table("activity")

    @property
    def edges(self) -> pd.DataFrame:
        """The protein edges inside groups."""
        return self.table("edges")

    @property
    def stability(self) -> pd.DataFrame:
        """With `stability`, the genes found in shares of the cells."""
        return self.table("stability")

    def annotate(self, adata: AnnData, *, layer: str | None = None) -> None:
        """Write into `adata`, in place. It may hold other cells than the run's.

        `.obsm["genekin_activity"]` gets each cell's activity of each group (a float32 DataFrame), from `layer` or
        else the run's own layer. `.var` gets `genekin_group` (str), `genekin_score` (float) and `genekin_selected`
        (bool), and `.uns["genekin_groups"]` the groups, the verdict and the parameters.
        """
        by_gene = self.genes.set_index("gene")[["group", "score", "selected"]]
        self._annotate(adata, by_gene, tables=["groups"])
        adata.obsm["genekin_activity"] = self._activity_in(adata, layer)

    def _activity_in(self, adata: AnnData, layer: str | None) -> pd.DataFrame:
        """Each cell's activity of each group, on the scale that the run used."""
        given = self.info["parameters"]
        options = InputOptions(layer=layer or given["layer"], unit=given["unit"], assay=self.assay)
        cells = read_cells(named_inputs(adata), options)

        group_of_gene = self.genes[self.genes["group"] != ""].set_index("gene")["group"]
        members = group_of_gene.index
        present = members[members.isin(cells.genes.index)]
        cells = cells.in_log_tpm().with_genes(present)
        # Genes that adata lacks come last, beyond the columns of the matrix, so their edges add no activity.
        genes = present.append(members.difference(present))
        edges = np.column_stack([genes.get_indexer(self.edges[end]) for end in ("gene_a", "gene_b")])
        group_ids = pd.Index(self.groups["group"].to_numpy(), dtype=object)
        groups = GeneGroups(group_ids.get_indexer(group_of_gene[genes]), edges)

        activity = np.vstack([groups.activity(block.values) for block in cells.blocks()])
        return pd.DataFrame(activity, index=adata.obs_names, columns=group_ids)

    def headline(self) -> pd.DataFrame:
        """The first groups, with the figures that the run's method selects them by."""
        if self.info["findings"]["design"] == "paper":
            figures = ["entropy", "selected"]
        else:
            figures = ["fold", "q", "selected", "consistent"]
            # Runs of formats 1 and 2 have no fold.
            if "fold" not in self.groups:
                figures[0] = "entropy_gap"
        columns = ["group", "name", "genes", "edges", *figures, "highest_in"]
        if not ("caution" in self.groups and self.groups["caution"].ne("").any()):
            return self.groups.head(HEADLINE_ROWS)[columns]
        # Marked groups come last in the table, but a selected one is of more interest than one that did not change.
        selected = self.groups[self.groups["selected"]]
        shown = selected if len(selected) else self.groups
        return shown.head(HEADLINE_ROWS)[[*columns, "caution"]]

    def _extra_files(self) -> dict[str, Writer]:
        return {"groups.gmt": self._write_gmt}

    def _write_gmt(self, path: Path) -> None:
        """Write the groups as gene sets: a line for each, with its id, its name and its genes."""
        members = self.genes.groupby("group")["gene"].agg(sorted)
        lines = [[row.group, row.name or "unnamed", *members[row.group]] for row in self.groups.itertuples()]
        write_rows(lines, path)
