"""Whether the seeds hang together, and what was found, in plain words."""

import pandas as pd

from genekin.core.errors import listing
from genekin.core.stats import FDR
from genekin.evaluation.verdict import Verdict
from genekin.runs.similar import RECOVERED_SHARE

_RANDOM_GENES = "random genes of their kind"
# A seed is a stray if, when it is left out, this share of the genes rank above it.
_STRAY_SHARE = 0.25


def judge(queries: pd.DataFrame, seeds: pd.DataFrame, has_reference: bool) -> Verdict:
    """Judge a run by its tables. `has_reference` says whether it had more evidence than expression."""
    if len(queries) > 1:
        return _on_several(queries, has_reference)
    query = queries.iloc[0]
    verdict = _on_one(query, has_reference)
    sentences = [verdict.text]
    strays = seeds.loc[seeds["left_out_rank"] > _STRAY_SHARE * query["ranked"], "gene"]
    if len(strays) and query["p"] <= FDR:
        sentences.append(f"Seeds that do not fit the rest bring in candidates of their own: {listing(strays, 5)}.")
    if query["top_genes"]:
        sentences.append(f"The first candidates are {query['top_genes']}.")
    if query["seeds"] < query["names"]:
        sentences.append(f"Of the {query['names']} names, {query['seeds']} could be used; seeds.tsv says why.")
    return Verdict(verdict.signal, " ".join(sentences))


def _on_one(query: pd.Series, has_reference: bool) -> Verdict:
    if query["seeds"] == 1:
        return Verdict("unknown", "There is one seed, so nothing tests how far its candidates can be trusted.")
    recovery = (
        f"When each is left out in turn, {query['recovered']} of them come back among the first {RECOVERED_SHARE:.0%} "
        f"of {query['ranked']:,} genes, and their median rank is {query['median_rank']:,.0f}."
    )
    if query["p"] > FDR:
        return Verdict(
            "none",
            f"The {query['seeds']} seeds are no more alike than {_RANDOM_GENES} (p = {query['p']:.2g}), so a candidate "
            f"may resemble only one or two of them. {recovery}",
        )
    text = f"The {query['seeds']} seeds hang together: they are more alike than {_RANDOM_GENES} (p = {query['p']:.2g})."
    if not has_reference:
        return Verdict("clear", f"{text} {recovery}")
    by_expression = f"(p = {query['p_expression']:.2g})"
    if query["p_expression"] <= FDR:
        return Verdict("clear", f"{text} Your expression alone shows that too {by_expression}. {recovery}")
    return Verdict(
        "weak",
        f"{text} Your expression alone does not show that {by_expression}, so it rests on what is known of the "
        f"proteins in any tissue. {recovery}",
    )


def _on_several(queries: pd.DataFrame, has_reference: bool) -> Verdict:
    tested = queries[queries["p"].notna()]
    if tested.empty:
        return Verdict("unknown", f"None of the {len(queries):,} queries has two seeds, so none could be tested.")
    coherent = (tested["q"] <= FDR).sum()
    text = (
        f"In {coherent:,} of {len(tested):,} queries, the seeds are more alike than {_RANDOM_GENES} at {FDR:.0%} FDR."
    )
    if has_reference:
        text += f" By your expression alone, that holds in {(tested['q_expression'] <= FDR).sum():,}."
    text += (
        f" When each seed is left out in turn, {tested['recovered'].sum() / tested['seeds'].sum():.0%} of them come "
        f"back among the first {RECOVERED_SHARE:.0%} of the genes."
    )
    if len(tested) < len(queries):
        text += f" With fewer than two seeds, {len(queries) - len(tested):,} more could not be tested."
    return Verdict("clear" if coherent else "none", text)
