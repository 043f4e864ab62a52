"""Figures of a result (`gk.pl`). Each takes `ax` and returns the Axes."""

from genekin.plots.accuracy import precision_recall, ru_mi

__all__ = ["precision_recall", "ru_mi"]
