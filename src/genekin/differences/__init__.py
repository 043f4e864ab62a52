"""Tests between groups of cells, gene groups and their entropy, and enrichment."""
