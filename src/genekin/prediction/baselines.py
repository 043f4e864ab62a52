"""Baselines: how well terms can be predicted without knowing which genes are co-expressed.

Each goes through the same metrics as a real method, which shows signal only by as much as it beats them.
"""

import numpy as np

from genekin.core.lanes import LANES
from genekin.core.threads import each, spans
from genekin.evaluation.scorecard import Evaluation, Scorecard
from genekin.evaluation.task import Task
from genekin.networks.ranking import rank
from genekin.networks.triangle import Triangle
from genekin.prediction.voting import Voters, Voting

# Joined to the run's seed, so that the shuffle is independent of the folds, which are drawn from the seed alone.
_SHUFFLE_STREAM = 1


def without_network(voters: Voters, means: np.ndarray) -> dict[str, Evaluation]:
    """Evaluate the baselines that know nothing of co-expression. `means` is each gene's mean expression.

    One of them takes as much memory as a network, so call this before the cells are correlated.
    """
    return {"term_frequency": term_frequency(voters.task), "expression_level": expression_level(voters, means)}


def on_network(voting: Voting, seed: int) -> dict[str, Evaluation]:
    """Evaluate the baselines that know the shape of the network, but not which genes it joins."""
    return {"degree": degree(voting), "shuffled": shuffled(voting, seed)}


def term_frequency(task: Task) -> Evaluation:
    """Give every gene the commonest terms, as the naive baseline of CAFA does.

        score(gene, term) = the term's genes other than this one / the other genes that are annotated or in a fold

    With a whole fold hidden, all its genes get the same score for a term, so the AUROC is 0.5.
    """
    scorecard = Scorecard(task)
    other_genes = len(np.union1d(task.annotated, task.training)) - 1
    frequencies = (task.sets.sizes / other_genes).astype(np.float32)

    def score_fold(fold: int) -> None:
        genes = task.folds[fold]
        scores = np.repeat(frequencies[:, None], LANES, axis=1)
        for span in spans(len(genes), LANES):
            lanes, own_terms = task.labels[genes[span]].tocoo().coords
            # Leave each gene out of its own terms, and then restore the array for the next genes.
            scores[own_terms, lanes] -= 1 / other_genes
            scorecard.add_genes(genes[span], scores)
            scores[own_terms, lanes] = frequencies[own_terms]
        all_tied = np.zeros((len(task.judged), len(genes)), np.float32)
        scorecard.add_fold(fold, all_tied)

    each(score_fold, range(len(task.folds)))
    return scorecard.finish()


def expression_level(voters: Voters, means: np.ndarray) -> Evaluation:
    """Vote on a network whose weights rank how close two genes are in mean expression."""
    voting = Voting(rank(Triangle.closeness(means)), voters)
    return voting.evaluate()


def degree(voting: Voting) -> Evaluation:
    """Score each gene by its summed weights, for every term alike.

    This shows how much is gained by favouring hubs (Gillis and Pavlidis 2011, PLoS ONE 6:e17258). A degree is not a
    score between 0 and 1, so there are no gene-centric metrics.
    """
    task = voting.voters.task
    scorecard = Scorecard(task)
    for fold, genes in enumerate(task.folds):
        degrees = voting.degrees[genes].astype(np.float32)
        scorecard.add_fold(fold, np.tile(degrees, (len(task.judged), 1)))
    return scorecard.finish()


def shuffled(voting: Voting, seed: int) -> Evaluation:
    """Vote with the genes' names permuted, which keeps the network's shape and breaks its link to the terms."""
    rng = np.random.default_rng([seed, _SHUFFLE_STREAM])
    return voting.evaluate(place=rng.permutation(len(voting.degrees)))
