"""From cells to selected gene groups."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from genekin.core.journal import record_step, timed, working
from genekin.core.options import GroupsOptions
from genekin.designs.design import Design
from genekin.designs.replicates import choose_replicates, record_design
from genekin.expression.cells import Cells
from genekin.gene_groups.activity import GeneGroups
from genekin.gene_groups.grouping import edges_within, group_genes
from genekin.gene_groups.selection import Selection, select_by_entropy, select_by_test


@dataclass(frozen=True)
class GroupSearch:
    """All that is needed to find and select groups, so that it can be repeated on some of the cells."""

    cells: Cells
    design: Design | None
    adjacency: sparse.csr_array  # the protein network on the kept genes
    grouping: str
    options: GroupsOptions
    checks_mix: bool  # whether changes are checked within cell states

    def take(self, positions: np.ndarray) -> "GroupSearch":
        """Return the same search in the cells at these ascending positions."""
        design = None if self.design is None else self.design.take(positions)
        return replace(self, cells=self.cells.take(positions), design=design)

    def find(self) -> tuple[GeneGroups, Selection | None]:
        """Group the genes and select among the groups. There is no selection without edges, or without units."""
        with timed("grouping"), working("Grouping genes"):
            of_gene = group_genes(self.cells, self.adjacency, self.grouping, self.options.components)
            groups = GeneGroups(of_gene, edges_within(self.adjacency, of_gene))
        if not len(groups.edges):
            return groups, None
        with timed("selection"), working("Testing groups"):
            if self.options.method == "paper" or self.design is None:
                return groups, self._select_as_published(groups)
            return groups, self._select_by_test(groups, self.design)

    def _select_as_published(self, groups: GeneGroups) -> Selection:
        if self.design is not None:
            # The paper's method averages each label's cells as they are, and knows neither donors nor strata.
            record_step(
                "design",
                groupby=self.design.groupby,
                groups=self.design.labels.categories,
                kind="descriptive",
                donor_column=None,
                donors=0,
                cells=len(self.cells),
                within=None,
            )
        record_step("match_depth", how="none")
        return select_by_entropy(self.cells, groups, self.design)

    def _select_by_test(self, groups: GeneGroups, design: Design) -> Selection | None:
        units = choose_replicates(self.cells, design)
        if units is None:
            return None
        record_design(units, units.kind)
        return select_by_test(self.cells, groups, units, self.checks_mix)
