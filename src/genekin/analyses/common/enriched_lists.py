"""The enrichment of gene lists that an analysis found itself, such as groups or programs."""

import numpy as np
import pandas as pd

from genekin.core.journal import notice
from genekin.core.stats import FDR
from genekin.enrichment.over_representation import enrich_lists, record_enrichment
from genekin.knowledge.collections import Collection
from genekin.knowledge.ontology import incidence


def enrich_found_lists(
    members: pd.Series, list_count: int, kept: pd.Index, background: pd.Index | None, collections: list[Collection]
) -> pd.DataFrame:
    """Find each list's enriched gene sets, against the user's background or else against the kept genes.

    `members` has a list's number for each of its genes, and is indexed by their symbols.
    """
    if background is None:
        background = kept.sort_values()
        notice(f"Enrichment is against {len(background):,} tested genes.")
        record_enrichment(background, "kept_genes", collections)
    else:
        notice(f"Enrichment is against {len(background):,} background genes.")
        record_enrichment(background, "given", collections)
    places = background.get_indexer(members.index)
    is_listed = places >= 0
    # Where there is no list, one empty list gives a table that has the columns and no row.
    shape = (max(list_count, 1), len(background))
    lists = incidence(members.to_numpy(np.int64)[is_listed], places[is_listed], shape)
    return enrich_lists(lists, background, collections, highest_q=FDR)
