"""Folds, and the gene-centric and term-centric metrics."""
