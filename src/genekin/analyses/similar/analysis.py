"""The steps of `similar`, in order."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from genekin.analyses.common.entry import run_info
from genekin.analyses.similar.queries import read_queries, seeds_table
from genekin.analyses.similar.result import SimilarResult
from genekin.analyses.similar.tables import candidate_rows, queries_table, query_summary
from genekin.analyses.similar.tissue import Tissue, open_tissue
from genekin.analyses.similar.verdict import judge
from genekin.core.journal import notice, record_step, timed, track
from genekin.core.options import SimilarOptions
from genekin.core.threads import blas_per_thread, imap
from genekin.prediction.sources import reference_sources
from genekin.prediction.sources.protein_networks import ProteinNetworks
from genekin.runs.similar import USED
from genekin.similar_genes.likeness import Likeness, likenesses
from genekin.similar_genes.random_sets import RANDOM_SETS, RandomSets
from genekin.similar_genes.ranking import rank_genes


class _Answer(NamedTuple):
    candidates: pd.DataFrame
    left_out_ranks: pd.Series  # by the rows of seeds.tsv
    summary: dict[str, Any]


def run_similar(data: Any, options: SimilarOptions) -> SimilarResult:
    """Read the queries and the tissue, and answer each query."""
    # The queries come first, so that a faulty list is refused before any data is read.
    given = read_queries(options.genes)
    tissue = open_tissue(data, given["input_name"].unique().tolist(), options)
    seeds = seeds_table(given, tissue)
    with timed("knowledge"):
        kinds = _evidence(tissue, options)
    record_step(
        "similar",
        sources=[kind.name for kind in kinds],
        from_run=tissue.from_run,
        dimensions=tissue.coexpression.coordinates.shape[1],
        random_sets=RANDOM_SETS,
    )
    with timed("ranking"):
        answers = _answers(seeds, tissue, kinds, options.seed)

    candidates = pd.concat({query: answer.candidates for query, answer in answers.items()}, names=["query", "row"])
    candidates = candidates.reset_index("query").reset_index(drop=True)
    seeds.insert(4, "left_out_rank", pd.concat([answer.left_out_ranks for answer in answers.values()]))
    queries = queries_table(seeds, {query: answer.summary for query, answer in answers.items()})
    verdict = judge(queries, seeds, has_reference=len(kinds) > 1)
    info = run_info("similar", options, tissue.read, verdict.text, signal=verdict.signal)
    genes = tissue.coexpression.genes[["input_name"]].rename_axis("gene").reset_index()
    return SimilarResult(info, {"candidates": candidates, "seeds": seeds, "queries": queries}, {"genes": genes})


def _evidence(tissue: Tissue, options: SimilarOptions) -> list[Likeness]:
    """Expression, and the reference sources that the options allow and the species has."""
    species = tissue.read["species"]
    sources = reference_sources(options, species)
    if not sources and not options.expression_only:
        notice(f"genekin has no reference evidence for this species ({species}), so expression stands alone.")
    for source in sources:
        if options.ppi is not None and isinstance(source, ProteinNetworks):
            source.networks[0].proteins.require_joining(tissue.coexpression.genes.index)
    return likenesses(tissue.coexpression, sources)


def _answers(seeds: pd.DataFrame, tissue: Tissue, kinds: list[Likeness], random_seed: int) -> dict[str, _Answer]:
    """Answer each query that has a seed."""
    genes = tissue.coexpression.genes
    random_sets = RandomSets(genes["mean"].to_numpy(), kinds, random_seed)
    used = seeds[seeds["status"] == USED]
    places = pd.Series(genes.index.get_indexer(used["gene"]), used.index)
    # Sorted, so that the order in which the seeds were given does not matter.
    by_query = {query: own.sort_values() for query, own in places.groupby(used["query"], sort=False)}

    def answer(own: pd.Series) -> _Answer:
        positions = np.asarray(own)
        ranking = rank_genes(kinds, positions, tissue.may_be_listed)
        return _Answer(
            candidates=candidate_rows(ranking, kinds, positions, genes),
            left_out_ranks=pd.Series(ranking.left_out_ranks, own.index),
            summary=query_summary(ranking, positions, random_sets, genes.index),
        )

    with blas_per_thread():
        answers = list(track(imap(answer, by_query.values()), "Ranking genes", len(by_query)))
    return dict(zip(by_query, answers, strict=True))
