"""DiffGE: finding the groups of interacting genes that differ between cells.

1. `grouping` puts the genes into groups, by a `mixture`, by `louvain` communities of the protein network, or by both.
2. `activity` scores each group in each cell, by the expression at both ends of its protein edges.
3. `entropy` gives the paper's entropy of those scores, and the part of it that the labels explain: the entropy gap.
4. `changes` measures the gap on `matched_activity`, where the labels are equally deep, and `permutation` tests it.
5. `selection` picks the groups, by that test or by the paper's entropy.
6. `composition` marks the changes that a different mix of cell types could explain, within `coarse_states`.

Source: Identification of Differential Gene Groups From Single-Cell Transcriptomes Using Network Entropy. Frontiers in
Cell and Developmental Biology 8 (2020), doi:10.3389/fcell.2020.588041. The entropy gap and its test are genekin's own.
"""
