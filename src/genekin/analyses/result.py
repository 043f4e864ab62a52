"""What all results can do."""

from pathlib import Path
from typing import Any

import pandas as pd

from genekin.core.threads import using_threads
from genekin.runs.folder import Writer, save_run
from genekin.runs.run import Run


def table_property(name: str, doc: str) -> Any:
    return property(lambda result: result.table(name), doc=doc)


class Result(Run):
    """The tables of a run as DataFrames, with its `verdict`, `notices` and `info` (run.json)."""

    def save(self, folder: Path | str, *, overwrite: bool = False) -> Path:
        """Write the run's folder, with report.html. An earlier run there is replaced only with `overwrite`."""
        with using_threads(self.info["parameters"]["threads"]):
            return save_run(self, folder, overwrite, {"report.html": self._write_report} | self._extra_files())

    def headline(self) -> pd.DataFrame:
        """The few rows that sum the run up."""
        return next(iter(self.tables.values())).head(10)

    def summary(self) -> str:
        """The verdict and the headline table, as text."""
        rows = self.headline()
        table = rows.to_string(index=False, na_rep="", float_format=_short, max_colwidth=50) if len(rows) else ""
        return f"{table}\n\n{self.verdict}".lstrip("\n")

    def __repr__(self) -> str:
        return f"{type(self).__name__} with tables {', '.join(self.tables)}\n\n{self.summary()}"

    def _extra_files(self) -> dict[str, Writer]:
        return {}

    def _write_report(self, path: Path) -> None:
        from genekin.report.page import render

        path.write_text(render(self), encoding="utf-8")


def _short(value: float) -> str:
    return f"{value:.1e}" if 0 < abs(value) < 0.001 else f"{value:.3f}"
