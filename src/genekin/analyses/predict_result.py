"""The result of `predict`."""

from pathlib import Path
from typing import Any

import pandas as pd

from genekin.analyses.result import Result, table_property
from genekin.core.errors import InputError
from genekin.core.h5ad import write_h5ad
from genekin.runs.folder import Writer


class PredictResult(Result):
    """Predicted functions, and how well this data predicts them."""

    predictions = table_property("predictions", "Each gene's terms that stand well above their base rates.")
    metrics = table_property("metrics", "Accuracy of each method and baseline on held-out genes.")
    genes = table_property("genes", "Each kept gene's detection, AUPRC and recalled terms.")
    terms = table_property("terms", "Each term's size, AUROC and recalled genes.")
    _scores: Any = None  # an AnnData, or the file that holds it

    @property
    def scores(self) -> Any:
        """With `save_scores`, an AnnData of every kept gene x every term."""
        if self._scores is None:
            raise InputError("This run did not keep its scores. Run it again with save_scores=True.")
        if isinstance(self._scores, Path):
            import anndata

            self._scores = anndata.read_h5ad(self._scores)
        return self._scores

    def headline(self) -> pd.DataFrame:
        return self.metrics

    def _extra_files(self) -> dict[str, Writer]:
        return {} if self._scores is None else {"scores.h5ad": lambda path: write_h5ad(self.scores, path)}
