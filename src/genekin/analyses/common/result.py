"""What all results that are saved as a folder can do."""

import html
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from genekin.analyses.common.argument_types import AnnData, FilePath
from genekin.analyses.common.explanation import Explanation
from genekin.core.errors import InputError
from genekin.core.h5ad import plain_frame
from genekin.core.scratch import matplotlib_cache
from genekin.core.threads import using_threads
from genekin.expression.dataset import symbols_of
from genekin.knowledge.names import likely_species
from genekin.runs.folder import Writer, check_destination, save_run
from genekin.runs.record import SavedFile
from genekin.runs.run import Run

HEADLINE_ROWS = 10
# Longer text, such as a term's name, is cut in a printed table.
_WIDEST_COLUMN = 50
# If fewer of an AnnData's genes than this share were in the run's input, it may be of another species.
_LEAST_SHARE_IN_COMMON = 0.01
# What `annotate` writes for a gene that the run did not keep, by NumPy's letter for the column's kind. Text gets "".
_BLANKS: dict[str, Any] = {"b": False, "f": np.nan, "i": 0}


class Result(Run):
    """The tables of a run as DataFrames, with its `verdict`, `notices` and `info` (run.json)."""

    def save(self, folder: FilePath, *, overwrite: bool = False) -> Path:
        """Write the run's folder, with report.html, and return its path. Only `overwrite` replaces an earlier run."""
        files: dict[str, Writer] = {"report.html": self._write_report, **self._extra_files()}
        with using_threads(self.info["parameters"]["threads"]):
            return save_run(self, Path(folder), overwrite, files)

    @staticmethod
    def check_destination(folder: Path | str, overwrite: bool, sources: Iterable[Path] = ()) -> Path:
        """Refuse a folder that `save` would refuse. `sources` is what the run reads."""
        return check_destination(folder, overwrite, sources)

    def explain(self, gene: str, term: str | None = None) -> Explanation:
        """One gene's results and their evidence. Only the results of `predict` and `compare` have them."""
        raise InputError(f"A {self.command} run does not explain single genes. Give a predict or compare run.")

    def headline(self) -> pd.DataFrame:
        """The few rows that sum the run up."""
        main_table = next(iter(self.tables.values()))
        return main_table.head(HEADLINE_ROWS)

    def __str__(self) -> str:
        """The headline table and the verdict, as text."""
        rows = self.headline()
        if rows.empty:
            return self.verdict
        table = rows.to_string(index=False, na_rep="", float_format=_short_number, max_colwidth=_WIDEST_COLUMN)
        return f"{table}\n\n{self.verdict}"

    def __repr__(self) -> str:
        return f"{type(self).__name__} with tables {', '.join(self.tables)}\n\n{self}"

    def _repr_html_(self) -> str:
        """What a notebook shows."""
        table = self.headline().to_html(index=False, na_rep="", float_format=_short_number, border=0)
        tables = ", ".join(f"<code>.{name}</code>" for name in self.tables)
        return f"<p><b>genekin {self.command}.</b> {html.escape(self.verdict)}</p>{table}<p>Tables: {tables}</p>"

    def _annotate(self, adata: AnnData, by_gene: pd.DataFrame, tables: list[str]) -> None:
        """Write the columns of `by_gene`, which is indexed by symbol, to `.var`, and the named tables to `.uns`."""
        self._require_anndata(adata)
        symbols = self._symbols_for(adata.var)
        for name, column in by_gene.items():
            blank = _BLANKS.get(column.dtype.kind, "")
            adata.var[f"genekin_{name}"] = column.reindex(symbols, fill_value=blank).to_numpy()
        parameters = {name: str(value) for name, value in self.info["parameters"].items()}
        stored = {name: plain_frame(self.table(name)) for name in tables}
        adata.uns[f"genekin_{self.command}"] = {"params": parameters, "verdict": self.verdict, **stored}

    @staticmethod
    def _require_anndata(adata: AnnData) -> None:
        if not hasattr(adata, "var_names"):
            raise InputError(
                f"annotate writes into an AnnData, not a {type(adata).__name__}. Join result.genes to it instead."
            )

    def _symbols_for(self, var: pd.DataFrame) -> pd.Series:
        """The symbol of each gene of an AnnData: the one that the run gave its name, or else its current one."""
        genes = self.table("genes")
        species = self.info["input"]["species"]
        names = symbols_of(var, species)
        symbol_by_input_name = dict(zip(genes["input_name"], genes["gene"], strict=True))
        symbols = names["input_name"].map(symbol_by_input_name)
        has_few_in_common = symbols.notna().mean() < _LEAST_SHARE_IN_COMMON
        if has_few_in_common and likely_species(names["input_name"], species) != species:
            raise InputError(f"This run is {species}, and adata is not. Give data of the same species.")
        symbols = symbols.fillna(names["gene"])
        if len(genes) and not symbols.isin(genes["gene"]).any():
            raise InputError("None of this run's genes is in adata.var. Give the AnnData that the run was made from.")
        return symbols

    def _extra_files(self) -> dict[str, Writer]:
        """The files that a subclass saves besides its tables, each with the function that writes it."""
        return {}

    def _adopt_extra_files(self, files: dict[str, SavedFile]) -> None:
        """Called by `gk.load` with every file of the folder, for a subclass that reads its extra files back."""

    def _write_report(self, path: Path) -> None:
        # The run is being built in a staging folder, which can be written even when nothing else can.
        staging_folder = path.parent.parent
        with matplotlib_cache(last_resort=staging_folder):
            # matplotlib settles on its folders as it is imported.
            from genekin.report.page import render

            path.write_text(render(self), encoding="utf-8")


def _short_number(value: float) -> str:
    """Three decimals, or scientific notation where those would all be zero."""
    return f"{value:.1e}" if 0 < abs(value) < 0.001 else f"{value:.3f}"
