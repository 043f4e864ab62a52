"""Figures of a result (`gk.pl`). Each takes `ax` and returns the Axes."""

from genekin.plots.accuracy import precision_recall, ru_mi
from genekin.plots.go_graph import dag

__all__ = ["dag", "precision_recall", "ru_mi"]
