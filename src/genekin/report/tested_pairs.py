"""Which of a `compare` run's tested pairs its page holds, and what it says of the rest."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from genekin.core.stats import FDR
from genekin.runs.run import Run

# The page holds this many of the strongest pairs, so that it stays small enough to send.
STRONGEST_PAIRS = 20_000
# It holds the pairs of the genes in --genes too, up to this many.
_NAMED_PAIRS = 10_000


@dataclass(frozen=True)
class TestedPairs:
    """The pairs of differences.tsv, and the part of them that is on the page."""

    in_file: pd.DataFrame
    on_page: pd.DataFrame
    tested: int  # more than the file has, where there were too many to list
    has_named_genes: bool

    @classmethod
    def of(cls, run: Run) -> Self:
        """Keep the strongest pairs, each gene's own strongest, and those of the genes that the user named."""
        pairs = run.tables["differences"]
        is_held = ~pairs["gene"].duplicated().to_numpy()
        is_held[:STRONGEST_PAIRS] = True
        if "hits" in run.tables:
            of_hits = np.flatnonzero(pairs["gene"].isin(run.tables["hits"]["gene"]))
            is_held[of_hits[:_NAMED_PAIRS]] = True
        # Runs before format 3 listed every pair that they tested.
        tested = run.info["findings"].get("tested_pairs", int(pairs["p"].count()))
        return cls(pairs, pairs[is_held], tested, "hits" in run.tables)

    @property
    def lists_all(self) -> bool:
        """Whether the file has all the tested pairs, and no others. Without replicates, pairs are listed untested."""
        return self.tested == len(self.in_file) == self.in_file["p"].count()

    def summary(self) -> str:
        """Say how many pairs were tested, how many are on the page, and where the others are."""
        held = len(self.on_page)
        if held == len(self.in_file):
            return f"{self._on_file()} All that are listed are on this page."
        kinds = f"the strongest {STRONGEST_PAIRS:,}, and each gene's strongest"
        if self.has_named_genes:
            kinds += f", and up to {_NAMED_PAIRS:,} of your own genes"
        return (
            f"{self._on_file()} This page holds {held:,}: {kinds}. "
            f"The other {len(self.in_file) - held:,} are in differences.tsv."
        )

    def settings(self) -> dict[str, Any]:
        """What the views need, to say the same of one gene or program."""
        return {"lists_all": bool(self.lists_all), "in_file": self._on_file()}

    def counts(self) -> dict[str, pd.DataFrame]:
        """Tables of the pairs and the discoveries that the file has of each gene, program, term and group."""
        is_found = self.in_file["q"] <= FDR
        tables = {}
        for column in self.in_file.columns.intersection(["gene", "program", "term", "group"]):
            counts = is_found.groupby(self.in_file[column], observed=True, sort=False).agg(["size", "sum"])
            tables[f"pairs_by_{column}"] = counts.set_axis(["pairs", "discoveries"], axis=1).reset_index()
        return tables

    def _on_file(self) -> str:
        if self.lists_all:
            return f"{self.tested:,} pairs were tested."
        with_p = self.in_file["p"].count()
        sentences = []
        if self.tested:
            sentences.append(f"Of the {self.tested:,} pairs that were tested, differences.tsv lists {with_p:,}.")
        if with_p < len(self.in_file):
            sentences.append(f"{len(self.in_file) - with_p:,} pairs without replicates are listed, but not tested.")
        return " ".join(sentences)
