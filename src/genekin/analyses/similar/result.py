"""The result of `similar`."""

import pandas as pd

from genekin.analyses.common.argument_types import AnnData
from genekin.analyses.common.result import HEADLINE_ROWS, Result
from genekin.runs.similar import USED


class SimilarResult(Result):
    """The genes that are most like each query's seeds."""

    @property
    def candidates(self) -> pd.DataFrame:
        """Each query's best genes, without its seeds, with the score and the reason of each."""
        return self.table("candidates")

    @property
    def seeds(self) -> pd.DataFrame:
        """What became of each name, and each seed's rank when it is left out."""
        return self.table("seeds")

    @property
    def queries(self) -> pd.DataFrame:
        """Whether each query's seeds hang together, by all the evidence and by expression alone."""
        return self.table("queries")

    def annotate(self, adata: AnnData) -> None:
        """Write into `adata`, in place.

        Each candidate's best row goes to `.var`: `genekin_similar_query` and `genekin_similar_reason` (str, empty for
        other genes), `genekin_similar_score` (float) and `genekin_similar_rank` (int, 0 for other genes).
        `genekin_similar_seed` (bool) marks the seeds. The three tables, the verdict and the parameters go to
        `.uns["genekin_similar"]`.
        """
        best = self.candidates.sort_values("score", ascending=False, kind="stable").drop_duplicates("gene")
        best = best.set_index("gene")[["query", "rank", "score", "reason"]]
        seeds = pd.Index(self.seeds.loc[self.seeds["status"] == USED, "gene"].unique())
        by_gene = best.reindex(best.index.union(seeds))
        by_gene = by_gene.fillna({"query": "", "rank": 0, "reason": ""}).astype({"rank": int})
        by_gene["seed"] = by_gene.index.isin(seeds)
        self._annotate(adata, by_gene.add_prefix("similar_"), ["candidates", "seeds", "queries"])

    def headline(self) -> pd.DataFrame:
        """The first candidates of a lone query. Of several, the first queries."""
        if len(self.queries) == 1:
            return self.candidates.head(HEADLINE_ROWS)[["gene", "score", "reason"]]
        return self.queries.head(HEADLINE_ROWS)[["query", "seeds", "recovered", "q", "q_expression", "top_genes"]]
