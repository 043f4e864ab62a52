"""The result of `compare`."""

import pandas as pd

from genekin.analyses.common.argument_types import AnnData
from genekin.analyses.common.explanation import Explanation
from genekin.analyses.common.result import HEADLINE_ROWS, Result
from genekin.analyses.compare.explanation import explain_difference
from genekin.runs.comparison import target_column


class CompareResult(Result):
    """Functions by group, and the differences between groups."""

    @property
    def summary(self) -> pd.DataFrame:
        """Each group's metrics, and its specific shares beside their nulls."""
        return self.table("summary")

    @property
    def differences(self) -> pd.DataFrame:
        """Every tested pair of a gene and a program, with its effect, p and q."""
        return self.table("differences")

    @property
    def genes(self) -> pd.DataFrame:
        """Each gene's detection by group, strongest change, and partners gained and lost."""
        return self.table("genes")

    @property
    def composition(self) -> pd.DataFrame:
        """Each cell type's or state's share under each label, with its test across donors."""
        return self.table("composition")

    @property
    def programs(self) -> pd.DataFrame:
        """The tissue's programs, against which the genes were tested, with the GO term that describes each."""
        return self.table("programs")

    @property
    def hits(self) -> pd.DataFrame:
        """With `genes`, what became of each name."""
        return self.table("hits")

    @property
    def recalled(self) -> pd.DataFrame:
        """The known pairs that each group recalls."""
        return self.table("recalled")

    @property
    def tests(self) -> pd.DataFrame:
        """Tests of accuracy between groups: `p` is calibrated on random groups, and `p_wilcoxon` is the paper's."""
        return self.table("tests")

    @property
    def baselines(self) -> pd.DataFrame:
        """The baselines' metrics, in the largest group."""
        return self.table("baselines")

    @property
    def cells(self) -> pd.DataFrame:
        """The cells of each donor and group."""
        return self.table("cells")

    def explain(self, gene: str, term: str | None = None) -> Explanation:
        """Whether a gene is on/off or rewired, its changes, and the partners that it gains and loses.

        `term` narrows that to one program, given by its id, its name or the GO term that describes it.
        """
        return explain_difference(self, gene, term)

    def annotate(self, adata: AnnData) -> None:
        """Write into `adata`, in place.

        `.var` gets `genekin_status`, `genekin_change`, `genekin_gained` and `genekin_lost` (str), and
        `genekin_effect` and `genekin_q` (float). `.uns["genekin_compare"]` gets the summary, verdict and parameters.
        """
        genes = self.genes.set_index("gene")
        genes["change"] = genes["program_name" if target_column(self) == "program" else "name"]
        self._annotate(adata, genes[["status", "change", "effect", "q", "gained", "lost"]], tables=["summary"])

    def headline(self) -> pd.DataFrame:
        """The rewired genes or, if there are none, each group's accuracy above the best baseline's."""
        rewired = self.genes[self.genes["status"] == "rewired"].head(HEADLINE_ROWS)
        if len(rewired) and target_column(self) == "program":
            return rewired[["gene", "program", "program_name", "group", "versus", "effect", "q"]]
        if self.baselines.empty:
            return self.cells.groupby("group", observed=True, as_index=False)["cells"].sum().head(HEADLINE_ROWS)
        # The specific shares are left out, since on their own they would read as a finding.
        columns = ["group", "cells", "auroc", "fmax"]
        best_baseline = self.baselines.nlargest(1, "auroc")
        best_baseline = best_baseline.assign(group="baseline: " + best_baseline["method"])
        # The baseline has no count of cells, and its blank would turn the other counts into floats.
        summary = self.summary.astype({"cells": object})
        return pd.concat([summary, best_baseline])[columns]
