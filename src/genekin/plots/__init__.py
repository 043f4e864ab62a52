"""Figures of a result (`gk.pl`). Each takes `ax` and returns the Axes."""

from genekin.plots.accuracy import calibration, precision_recall, ru_mi
from genekin.plots.comparison import overlap, per_gene, per_term, recalled_genes, specificity
from genekin.plots.composition import composition
from genekin.plots.differences import by_donor, volcano
from genekin.plots.enrichment import bubbles, pathways
from genekin.plots.gene_groups import activity, roc, stability
from genekin.plots.gene_programs import program_activity, program_genes, program_umap
from genekin.plots.go_graph import dag
from genekin.plots.program_changes import program_by_donor, program_differences
from genekin.plots.protein_ring import group_network
from genekin.plots.similar_genes import candidates, seeds
from genekin.plots.sweeps import by_cells, by_network

__all__ = [
    "activity", "bubbles", "by_cells", "by_donor", "by_network", "calibration", "candidates", "composition", "dag",
    "group_network", "overlap", "pathways", "per_gene", "per_term", "precision_recall", "program_activity",
    "program_by_donor", "program_differences", "program_genes", "program_umap", "recalled_genes", "roc", "ru_mi",
    "seeds", "specificity", "stability", "volcano",
]  # fmt: skip
