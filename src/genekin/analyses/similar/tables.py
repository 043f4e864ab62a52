"""Turning the answer to a query into rows of the run's tables."""

from typing import Any

import numpy as np
import pandas as pd

from genekin.core.stats import benjamini_hochberg
from genekin.core.texts import joined
from genekin.runs.predictions import EVIDENCE
from genekin.runs.similar import KINDS, RECOVERED_SHARE, USED
from genekin.similar_genes.likeness import Likeness
from genekin.similar_genes.random_sets import RandomSets
from genekin.similar_genes.ranking import Ranking

# A column of evidence names at most this many seeds, and a reason this many of each kind.
_SEEDS_IN_COLUMN = 10
_SEEDS_IN_REASON = 3
_TOP_GENES = 5
_NO_REASON = "no evidence links it to the seeds"
_TEST_COLUMNS = ("recovered", "median_rank", "likeness", "likeness_random", "p", "p_expression")


def candidate_rows(ranking: Ranking, kinds: list[Likeness], seeds: np.ndarray, genes: pd.DataFrame) -> pd.DataFrame:
    """Tabulate one query's candidates, with each kind's part of the score and the seeds that it links them to."""
    symbols = genes.index.to_numpy(dtype=object)
    linked_seeds = {}
    direct_clauses = []
    indirect_clauses = []
    for kind, to_seeds in zip(kinds, ranking.to_seeds, strict=True):
        shown = KINDS[kind.name]
        is_linked = kind.is_linked(ranking.candidates, seeds)
        linked_seeds[shown.seeds_column] = _nearest_seeds(to_seeds, is_linked, symbols[seeds], _SEEDS_IN_COLUMN)
        names = _nearest_seeds(to_seeds, is_linked, symbols[seeds], _SEEDS_IN_REASON)
        counts = is_linked.sum(axis=1)
        words = EVIDENCE[shown.seeds_column]
        direct_clauses.append([_clause(words, own, count) for own, count in zip(names, counts, strict=True)])
        names = _nearest_seeds(to_seeds, to_seeds > 0, symbols[seeds], _SEEDS_IN_REASON)
        indirect_clauses.append([_clause(shown.indirect_words, own) for own in names])
    parts = {KINDS[kind.name].score_column: own for kind, own in zip(kinds, ranking.parts.T, strict=True)}
    reasons = map(_reason, ranking.parts, zip(*direct_clauses, strict=True), zip(*indirect_clauses, strict=True))
    return pd.DataFrame(
        {
            "rank": np.arange(1, len(ranking.candidates) + 1),
            "gene": symbols[ranking.candidates],
            "score": ranking.parts.sum(axis=1),
            "reason": np.array(list(reasons), dtype=object),
            "detected": genes["detected"].to_numpy()[ranking.candidates],
            **parts,
            **linked_seeds,
        }
    )


def query_summary(ranking: Ranking, seeds: np.ndarray, random_sets: RandomSets, symbols: pd.Index) -> dict[str, Any]:
    """A query's row of queries.tsv. A lone seed has no other to hang together with, and so no test."""
    row: dict[str, Any] = {"ranked": ranking.ranked, "top_genes": ", ".join(symbols[ranking.candidates[:_TOP_GENES]])}
    if len(seeds) < 2:
        return row
    by_all, by_expression = random_sets.test(seeds)
    return row | {
        "recovered": np.count_nonzero(ranking.left_out_ranks <= RECOVERED_SHARE * ranking.ranked),
        "median_rank": np.median(ranking.left_out_ranks),
        "likeness": by_all.likeness,
        "likeness_random": by_all.likeness_random,
        "p": by_all.p,
        "p_expression": by_expression.p,
    }


def queries_table(seeds: pd.DataFrame, summaries: dict[str, dict[str, Any]]) -> pd.DataFrame:
    """Give every query a row, also one that has no seed left, and correct the tests for their number."""
    is_used = (seeds["status"] == USED).groupby(seeds["query"], sort=False)
    table = pd.DataFrame({"names": is_used.size(), "seeds": is_used.sum()})
    found = pd.DataFrame(list(summaries.values()), list(summaries), [*_TEST_COLUMNS, "ranked", "top_genes"])
    table = table.join(found).astype(dict.fromkeys(_TEST_COLUMNS, float))
    table = table.fillna({"recovered": 0, "ranked": 0, "top_genes": ""}).astype({"recovered": int, "ranked": int})
    for p, q in (("p", "q"), ("p_expression", "q_expression")):
        table.insert(table.columns.get_loc(p) + 1, q, benjamini_hochberg(table[p].to_numpy()))
    return table.rename_axis("query").reset_index()


def _nearest_seeds(to_seeds: np.ndarray, is_eligible: np.ndarray, names: np.ndarray, most: int) -> np.ndarray:
    """For each candidate, a text of the eligible seeds that it is most like."""
    nearest = np.argsort(np.where(is_eligible, -to_seeds, np.inf), axis=1, kind="stable")[:, :most]
    is_named = np.take_along_axis(is_eligible, nearest, axis=1)
    return joined(np.nonzero(is_named)[0], names[nearest[is_named]], len(to_seeds))


def _clause(words: str, names: str, count: int = 0) -> str:
    """Write "binds or works with A, B, C and 4 more", where `count` seeds could have been named."""
    if not names:
        return ""
    if count > _SEEDS_IN_REASON:
        return f"{words} {names} and {count - _SEEDS_IN_REASON} more"
    return f"{words} {names}"


def _reason(parts: np.ndarray, direct: tuple[str, ...], indirect: tuple[str, ...]) -> str:
    """Join each kind's direct links, the weightiest kind first. That kind is named even if it has no direct link."""
    weightiest, *others = np.argsort(-parts, kind="stable")
    clauses = [direct[weightiest] or indirect[weightiest], *(direct[kind] for kind in others)]
    return "; ".join(filter(None, clauses)) or _NO_REASON
