"""The kinds of evidence that the model joins, one in each file."""

from genekin.core.options import EvidenceOptions
from genekin.prediction.sources.protein_families import ProteinFamilies
from genekin.prediction.sources.protein_networks import ProteinNetworks
from genekin.prediction.sources.source import ReferenceSource


def reference_sources(options: EvidenceOptions, species: str) -> list[ReferenceSource]:
    """The sources, besides the user's expression, that the options allow and the species has."""
    if options.expression_only:
        return []
    sources: list[ReferenceSource | None] = [
        None if options.with_ppi is False else ProteinNetworks.of(options, species),
        ProteinFamilies.of(species),
    ]
    return [source for source in sources if source is not None]
