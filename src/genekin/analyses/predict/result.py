"""The result of `predict`."""

import pandas as pd

from genekin.analyses.common.argument_types import AnnData
from genekin.analyses.common.explanation import Explanation
from genekin.analyses.common.result import Result
from genekin.analyses.predict.candidates import term_candidates
from genekin.analyses.predict.explanation import explain_prediction
from genekin.core.errors import InputError, reading
from genekin.core.h5ad import write_h5ad
from genekin.runs.folder import Writer
from genekin.runs.lookup import find_term
from genekin.runs.predictions import statuses
from genekin.runs.record import SavedFile

_SCORES_FILE = "scores.h5ad"


class PredictResult(Result):
    """Predicted functions, and how well this data predicts them."""

    _scores: AnnData | SavedFile | None = None  # a loaded run has the file, until the scores are asked for

    @property
    def predictions(self) -> pd.DataFrame:
        """Each gene's terms that stand well above their base rates."""
        return self.table("predictions")

    @property
    def known(self) -> pd.DataFrame:
        """From the model, each annotated gene's known functions, best supported by this tissue first."""
        return self.table("known")

    @property
    def metrics(self) -> pd.DataFrame:
        """Accuracy of each method and baseline on held-out genes."""
        return self.table("metrics")

    @property
    def genes(self) -> pd.DataFrame:
        """Each kept gene's detection, AUPRC and recalled terms."""
        return self.table("genes")

    @property
    def terms(self) -> pd.DataFrame:
        """Each term's size, AUROC and recalled genes."""
        return self.table("terms")

    @property
    def programs(self) -> pd.DataFrame:
        """From the model, the tissue's gene programs, as `gk.programs` finds them. `genes` names each gene's."""
        return self.table("programs")

    @property
    def hits(self) -> pd.DataFrame:
        """With `genes`, what became of each name."""
        return self.table("hits")

    @property
    def scores(self) -> AnnData:
        """With `save_scores`, an AnnData of every kept gene x every term."""
        if self._scores is None:
            raise InputError("This run did not keep its scores. Run it again with --save-scores.")
        if isinstance(self._scores, SavedFile):
            import anndata

            with reading(self._scores.path, "the scores of a run"):
                self._scores.require_unchanged()
                self._scores = anndata.read_h5ad(self._scores.path)
        return self._scores

    def explain(self, gene: str, term: str | None = None) -> Explanation:
        """A gene's known functions by this tissue's support, and then its predictions with their evidence."""
        return explain_prediction(self, gene, term)

    def candidates(self, term: str) -> pd.DataFrame:
        """Every gene that is likely for a term or one of its descendants, the likeliest first. Give an id or a name.

        `known` and `status` are about the term itself. `probability` is the highest that the run holds for the term or
        a descendant. If one of those is among the gene's predictions, `listed_as` names it, and its evidence follows.
        """
        return term_candidates(self, find_term(self, term))

    def annotate(self, adata: AnnData) -> None:
        """Write into `adata`, in place.

        Each gene's first prediction goes to `.var`: `genekin_term`, `genekin_function` and `genekin_status` (str, empty
        if there is none), `genekin_probability` and `genekin_lift` (float), `genekin_known` (bool), and
        `genekin_reference_only` (bool, true for a hit that is not expressed). All predictions, the known functions,
        the metrics, the verdict and the parameters go to `.uns["genekin_predict"]`.
        """
        first = self.predictions.drop_duplicates("gene").set_index("gene").rename(columns={"name": "function"})
        by_gene = first[["term", "function", "probability", "lift", "known"]].assign(
            status=statuses(first), reference_only=~first.index.isin(self.genes["gene"])
        )
        tables: list[str] = [name for name in ("predictions", "known", "metrics") if name in self.tables]
        self._annotate(adata, by_gene, tables)

    def headline(self) -> pd.DataFrame:
        """The metrics."""
        return self.metrics

    def _adopt_extra_files(self, files: dict[str, SavedFile]) -> None:
        """The scores are large, so they are read, and checked in full, only when they are asked for."""
        if _SCORES_FILE not in files:
            return
        file = files[_SCORES_FILE]
        file.require_same_size()
        if file.check is None:
            import h5py

            # No size was recorded, but HDF5 notices a cut file on opening it.
            with reading(file.path, "the scores of a run"):
                h5py.File(file.path).close()
        self._scores = file

    def _extra_files(self) -> dict[str, Writer]:
        if self._scores is None:
            return {}
        return {_SCORES_FILE: lambda path: write_h5ad(self.scores, path)}
