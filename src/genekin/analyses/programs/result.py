"""The result of `programs`."""

import re
from pathlib import Path

import pandas as pd

from genekin.analyses.common.argument_types import AnnData, Assay, Inputs, Unit
from genekin.analyses.common.result import HEADLINE_ROWS, Result
from genekin.analyses.programs.other_cohorts import score_cohort
from genekin.core import journal, wording
from genekin.core.options import InputOptions
from genekin.core.tsv import write_rows
from genekin.expression.inputs import named_inputs
from genekin.expression.opening import read_cells
from genekin.runs.folder import Writer
from genekin.runs.programs import memberships

# The columns of `.obs` that `annotate` writes.
_SCORE_COLUMN = re.compile(r"genekin_P\d+")


class ProgramsResult(Result):
    """A tissue's co-expression programs, their scores, and how they change."""

    @property
    def programs(self) -> pd.DataFrame:
        """Each program's name, leading genes, stability and flags, the strongest first."""
        return self.table("programs")

    @property
    def genes(self) -> pd.DataFrame:
        """Each program's members, and at least its 30 leading genes, with their weights."""
        return self.table("genes")

    @property
    def scores(self) -> pd.DataFrame:
        """Each kept cell's score for each program, in standard deviations from the mean of all cells."""
        return self.table("scores").set_index("cell")

    @property
    def activity(self) -> pd.DataFrame:
        """Each program's mean score in each cell type, donor and label, and whether it holds in each donor."""
        return self.table("activity")

    @property
    def enrichment(self) -> pd.DataFrame:
        """The gene sets that are enriched among each program's members."""
        return self.table("enrichment")

    @property
    def differences(self) -> pd.DataFrame:
        """With `groupby`, each program's test across donors."""
        return self.table("differences")

    @property
    def differences_by_cell_type(self) -> pd.DataFrame:
        """With `groupby` and cell types, the same tests in each type."""
        return self.table("differences_by_cell_type")

    def score(
        self, data: Inputs, *, layer: str | None = None, unit: Unit = "auto", assay: Assay = "auto", quiet: bool = False
    ) -> pd.DataFrame:
        """Score the programs in other cells or bulk samples, and return cells x programs.

        `data` is read as any input is, without quality control. Of an AnnData that has the run's layer, that is the
        default. If it has the run's assay and scale, its scores can be set beside the run's. Otherwise they are
        standardised within `data`. A program has no scores (NaN) if `data` lacks most of its genes.
        """
        own_layer = self.info["parameters"]["layer"]
        if layer is None and own_layer in getattr(data, "layers", ()):
            layer = own_layer
        given = {"data": data, "layer": layer, "unit": unit, "assay": assay}
        with wording.called_with(given):
            options = InputOptions(layer=layer, unit=unit, assay=assay)
            # Only what is particular to scoring is told, and not again how an input is read.
            with journal.keeping(quiet=True):
                cells = read_cells(named_inputs(data), options, lambda: self.table("scoring")["gene"].tolist())
            with journal.keeping(quiet=quiet):
                return score_cohort(self, cells)

    def annotate(self, adata: AnnData, *, layer: str | None = None) -> None:
        """Write into `adata`, in place. It may hold other cells than the run's.

        Each program's scores, from `layer` or else the run's own layer, become a column of `.obs`, such as
        `genekin_P1`, and all of them `.obsm["genekin_programs"]`. Those of an earlier run are removed. `.var` gets
        each gene's strongest `genekin_program` (str, empty if it has none) and its `genekin_weight`, and
        `.uns["genekin_programs"]` the programs, their genes, the verdict and the parameters.
        """
        self._require_anndata(adata)
        given = self.info["parameters"]
        scores = self.score(
            adata, layer=layer or given["layer"], unit=given["unit"], assay=given["assay"], quiet=given["quiet"]
        )
        scores.index = adata.obs_names
        by_gene = memberships(self).drop_duplicates("gene").set_index("gene")[["program", "weight"]]
        self._annotate(adata, by_gene, [name for name in ("programs", "genes", "differences") if name in self.tables])
        earlier = [name for name in adata.obs.columns if _SCORE_COLUMN.fullmatch(str(name))]
        adata.obs = pd.concat([adata.obs.drop(columns=earlier), scores.add_prefix("genekin_")], axis=1)
        adata.obsm["genekin_programs"] = scores

    def headline(self) -> pd.DataFrame:
        """The programs that change most or, without a test, the strongest ones."""
        if "differences" in self.tables and len(self.differences):
            return self.differences.head(HEADLINE_ROWS)[["program", "name", "group", "effect", "q", "highest_in"]]
        return self.programs.head(HEADLINE_ROWS)[["program", "name", "genes", "stability", "highest_in", "top_genes"]]

    def _extra_files(self) -> dict[str, Writer]:
        return {"programs.gmt": self._write_gmt}

    def _write_gmt(self, path: Path) -> None:
        """Write the programs as gene sets: a line for each, with its id, its name and its members."""
        members = self.genes[self.genes["member"]].groupby("program")["gene"].agg(list)
        write_rows([[row.program, row.name, *members[row.program]] for row in self.programs.itertuples()], path)
