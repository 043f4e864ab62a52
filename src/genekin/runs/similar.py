"""The words in the tables of a `similar` run."""

from typing import NamedTuple

import pandas as pd

from genekin.core.errors import InputError, listing, suggestion
from genekin.runs.run import Run

# The status in seeds.tsv of a name that served as a seed.
USED = "used"
# A seed is recovered if, when it is left out, it ranks among this first share of the genes.
RECOVERED_SHARE = 0.05


class Kind(NamedTuple):
    """How a kind of evidence appears in candidates.tsv."""

    score_column: str  # its part of the score
    seeds_column: str  # the seeds that it links to the candidate, as a column of `runs.predictions.EVIDENCE`
    indirect_words: str  # what introduces the nearest seeds, for a candidate that has no direct link to any


KINDS = {
    "expression": Kind("score_expression", "supporting_genes", "its expression leans towards"),
    "protein networks": Kind("score_networks", "interacting_genes", "is close in the protein network to"),
    "protein families": Kind("score_families", "family_genes", "resembles"),
}


def query_row(run: Run, query: str | None) -> pd.Series:
    """The row of queries.tsv that has this name or, without a name, the first that has a seed."""
    queries = run.table("queries")
    if query is None:
        return queries[queries["seeds"] > 0].iloc[0]
    names = queries["query"]
    if query not in names.to_numpy():
        raise InputError(f"This run has no query {query!r}.{suggestion(query, names)} It has {listing(names)}.")
    return queries[names == query].iloc[0]
