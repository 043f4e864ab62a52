"""Choosing the genes in which programs are sought."""

import numpy as np
import pandas as pd

# The genes that are correlated. More would add mostly noise, and the cost grows with their square.
MOST_GENES = 4000
# A gene's variance is compared with the median of this many genes of like mean.
_LIKE_GENES = 201


def informative_genes(genes: pd.DataFrame, assay: str) -> pd.Index:
    """Choose among genes that have the columns detected, mean and variance. The result keeps their order.

    In single cells, the best detected genes and the most overdispersed ones are taken in turns. The first hold the
    programs that vary little, such as the ribosome's, and the second the markers of rare cell types. Bulk samples
    detect nearly every gene, so there the most variable take the place of the best detected.
    """
    if len(genes) <= MOST_GENES:
        return genes.index
    well_measured = genes["variance" if assay == "bulk" else "detected"]
    # The excess of a gene that few cells detect is mostly chance, so it is weighed by its precision.
    overdispersed = _excess_variance(genes) * np.sqrt(genes["detected"])
    ranks = pd.concat([well_measured, overdispersed], axis=1).rank(ascending=False).min(axis=1)
    chosen = ranks.sort_index().sort_values(kind="stable").index[:MOST_GENES]
    return genes.index[genes.index.isin(chosen)]


def _excess_variance(genes: pd.DataFrame) -> pd.Series:
    """Each gene's log variance, less the median of the genes whose means are nearest to its own."""
    by_mean = genes.sort_index().sort_values("mean", kind="stable")
    log_variance = np.log(by_mean["variance"])
    # Among rare genes the variance is in proportion to the mean. Taking that out leaves the median little slope.
    if by_mean["mean"].iloc[0] > 0:
        log_variance -= np.log(by_mean["mean"])
    usual = log_variance.rolling(_LIKE_GENES, center=True, min_periods=1).median()
    return (log_variance - usual)[genes.index]
