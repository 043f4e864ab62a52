"""Does `similar` find the rest of a gene set? python benchmarks/similar_genes.py [STUDY ...]

From each set with enough expressed genes, ten are drawn as seeds. The figure is the share of the first 50 candidates
that are the set's other genes, as a mean over sets and draws. Two controls show what a method could get without
looking at what the seeds do: seeds replaced by random genes of their kind, and the genes with the most partners.

The second table is the share of random lists with p <= 0.05, for lists that favour abundant or well-studied genes.
"""

import sys

import numpy as np
import pandas as pd
from common import DATA, show, study

import genekin as gk
from genekin.core.options import EnrichOptions, ProteinOptions, SimilarOptions
from genekin.knowledge.collections import collections_for
from genekin.knowledge.proteins import protein_network
from genekin.prediction.sources import reference_sources
from genekin.similar_genes.coexpression import Coexpression
from genekin.similar_genes.likeness import likenesses
from genekin.similar_genes.random_sets import RandomSets
from genekin.similar_genes.ranking import rank_genes

COLLECTIONS = {"Hallmark": DATA / "knowledge/pathways/hallmark_human.gmt", "Reactome": "Reactome"}
# A set needs this many expressed genes, and may have at most this many.
SMALLEST_SET = 30
LARGEST_SET = 500
SEEDS = 10
FIRST = 50
DRAWS = 5
RANDOM_LISTS = 500


def expressed_sets(source, genes):
    """Each set's genes, as positions in `genes`."""
    [collection] = collections_for(EnrichOptions(gene_sets=source), "human")
    sets = collection.sets.on(genes)
    by_set = sets.members.T.tocsr()
    return [by_set[[at]].indices for at in np.flatnonzero((sets.sizes >= SMALLEST_SET) & (sets.sizes <= LARGEST_SET))]


def coexpression_of(run, with_coordinates=True):
    coordinates = run.details["coordinates"] if with_coordinates else None
    cells = run.info["input"]["cells_kept"]
    return Coexpression.of(run.genes.set_index("gene"), run.details["neighbours"], coordinates, cells)


def rankers(run, voted):
    """Each way of ranking, as a function from seeds to genes, best first."""
    tissue = coexpression_of(run)
    kinds = likenesses(tissue, reference_sources(SimilarOptions(genes=[]), "human"))
    by_votes = likenesses(coexpression_of(voted), [])
    by_neighbours = likenesses(coexpression_of(run, with_coordinates=False), [])
    random_sets = RandomSets(tissue.genes["mean"].to_numpy(), kinds, seed=0)
    everyone = np.ones(len(tissue.genes), bool)
    hubs = np.argsort(-np.diff(kinds[1].links.indptr))
    rng = np.random.default_rng(0)

    def ranking_by(own_kinds):
        return lambda seeds: rank_genes(own_kinds, seeds, everyone).candidates

    return {
        "All evidence": ranking_by(kinds),
        **{f"{kind.name.capitalize()} alone": ranking_by([kind]) for kind in kinds},
        "All evidence, from a vote run": ranking_by(by_votes + kinds[1:]),
        "Expression alone, from a vote run": ranking_by(by_votes),
        "Expression alone, from a run without coordinates": ranking_by(by_neighbours),
        "Control: all evidence, random seeds of the same kind": lambda seeds: ranking_by(kinds)(
            rng.choice(random_sets.like(seeds))
        ),
        "Control: the genes with the most partners": lambda seeds: hubs,
        "Chance": lambda seeds: rng.permutation(len(hubs)),
    }


def found_shares(ranker, sets):
    """The mean share over the sets, for each draw of seeds."""
    shares = np.empty((DRAWS, len(sets)))
    for draw in range(DRAWS):
        rng = np.random.default_rng(draw)
        for number, members in enumerate(sets):
            seeds = rng.choice(members, SEEDS, replace=False)
            ranked = ranker(seeds)
            shares[draw, number] = np.isin(ranked[~np.isin(ranked, seeds)][:FIRST], members).mean()
    return shares.mean(axis=1)


def recovery(run, voted):
    genes = coexpression_of(run).genes.index
    collections = {name: expressed_sets(source, genes) for name, source in COLLECTIONS.items()}
    rows = []
    for method, ranker in rankers(run, voted).items():
        row = {"Ranked by": method}
        for name, sets in collections.items():
            shares = 100 * found_shares(ranker, sets)
            row[f"{name} ({len(sets)} sets)"] = f"{shares.mean():.1f}% ({shares.min():.1f} to {shares.max():.1f})"
        rows.append(row)
    return rows


def false_alarms(run):
    genes = run.genes.set_index("gene")
    level = genes["mean"].rank(pct=True)
    string = protein_network(ProteinOptions(), "human")
    chances = {
        "any gene": pd.Series(1.0, genes.index),
        "the most abundant tenth": (level > 0.9).astype(float),
        "the scarcest tenth": (level <= 0.1).astype(float),
        "genes in proportion to their GO terms": genes["known_terms"],
        "genes in proportion to their STRING partners": pd.Series(string.adjacency(genes.index).sum(axis=1)),
    }
    rng = np.random.default_rng(0)
    rows = []
    for name, weights in chances.items():
        draws = [rng.choice(genes.index, SEEDS, replace=False, p=weights / weights.sum()) for _ in range(RANDOM_LISTS)]
        queries = gk.similar(run, genes=dict(enumerate(draws)), quiet=True).queries
        alarms = (queries[["p", "p_expression"]] <= 0.05).mean()
        rows.append({"Ten genes drawn from": name, **alarms.map("{:.1%}".format)})
    return rows


def main():
    for name in sys.argv[1:] or ["aml_vangalen"]:
        print(name)
        run = gk.predict(study(name), expression_only=True, quiet=True)
        show(recovery(run, gk.predict(study(name), method="vote", quiet=True)))
        show(false_alarms(run))


if __name__ == "__main__":
    main()
