"""A run: everything that its tables, plots and report need, without the input."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from genekin.core.errors import InputError
from genekin.runs.steps import Step

# The format in which runs are saved. Raising it takes a step in migrations.py, and a folder of runs in tests/.
FORMAT = 3

S = TypeVar("S", bound=Step)


@dataclass(repr=False, eq=False)
class Run:
    """What an analysis found and what it did, as plain tables and data."""

    info: dict[str, Any]  # run.json
    tables: dict[str, pd.DataFrame]  # the TSV files
    details: dict[str, pd.DataFrame]  # what figures and explanations draw on
    sources: tuple[Path, ...] = ()  # the files and folders that the analysis read
    folder: Path | None = None  # where it was loaded from

    @property
    def command(self) -> str:
        """The analysis that made the run, such as "predict"."""
        return self.info["command"]

    @property
    def verdict(self) -> str:
        """The finding, in plain words."""
        return self.info["verdict"]

    @property
    def notices(self) -> list[str]:
        """What was read, filtered and assumed."""
        return self.info["notices"]

    @property
    def assay(self) -> str:
        """The kind of expression data that was read, such as "umi" or "bulk". It is empty if none was."""
        return self.info["input"].get("assay") or ""

    @property
    def resolved(self) -> dict[str, Any]:
        """The values that options took where they were left to genekin, as `unit="auto"` is."""
        return self.info["resolved"]

    def option(self, name: str) -> Any:
        """The value that an option had in effect, whether the user or genekin chose it."""
        return self.resolved.get(name, self.info["parameters"].get(name))

    def steps_of(self, kind: type[S]) -> list[S]:
        """What the run did of one kind, in the order in which it was done. The kinds are in `genekin.runs.steps`."""
        return [kind.from_record(record) for record in self.info["steps"] if record["step"] == kind.name]

    def table(self, name: str) -> pd.DataFrame:
        """Any table of the run, by the name of its file."""
        if name not in self.tables and name not in self.details:
            raise InputError(f"This {self.command} run has no {name} table. It comes from another command or option.")
        return self.tables[name] if name in self.tables else self.details[name]
