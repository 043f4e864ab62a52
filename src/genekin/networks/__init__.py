"""Similarities between genes, and the rank-standardised networks made from them."""
