"""The order of the genes within a group, by which the group is named."""

import numpy as np
import pandas as pd

from genekin.gene_groups.activity import GeneGroups


def genes_by_activity(groups: GeneGroups, means: pd.Series) -> list[list[str]]:
    """List each group's genes, with those first that add most to its activity in an average cell.

    `means` is each gene's mean log expression, by symbol. A gene adds its own mean times the sum of its partners', so
    the leading genes are both well connected and well expressed. Genes without a partner follow, by their means.
    """
    levels = means.to_numpy()
    edge_activity = levels[groups.edges].prod(axis=1)
    activity = np.bincount(groups.edges.ravel(), np.repeat(edge_activity, 2), minlength=len(levels))
    order = np.lexsort([means.index, -levels, -activity])
    symbols = means.index[order]
    group_of_symbol = groups.of_gene[order]
    return [symbols[group_of_symbol == group].tolist() for group in range(len(groups.sizes))]
