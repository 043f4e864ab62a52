"""Neighbor voting, the method of Yuan et al. (PMC11830296). With w the weights of a network,

    score(gene, term) = sum of w(gene, voter) over the term's genes / sum of w(gene, other) over all genes.

The voters are the annotated genes, while the denominator, the gene's *degree*, includes the unannotated ones. A gene
has no weight to itself, so its own terms never enter its scores: they are leave-one-out scores as they stand. For the
term-centric metrics, the votes of the gene's whole fold are left out of the numerator too.
"""

from collections.abc import Callable

import numpy as np

from genekin.core.journal import track
from genekin.core.lanes import LANES, new_panel
from genekin.core.threads import each, imap, spans, thread_count
from genekin.evaluation.scorecard import Evaluation, Scorecard
from genekin.evaluation.task import Task
from genekin.networks.triangle import Triangle
from genekin.prediction.voting_loops import gather_panel, vote_panel

# Takes some genes and their scores, as terms x genes with perhaps further columns to ignore. It is called from several
# threads, and must copy what it keeps, because the array of scores is used again.
ScoreSink = Callable[[np.ndarray, np.ndarray], None]

# The genes that are in no fold go to the threads this many at a time.
_GENES_AT_ONCE = 8 * LANES

# Peak bytes for each entry of a genes x genes matrix: the network's similarities and weights (3), its weights as a
# square (2), and room for working arrays.
_ONE_NETWORK_BYTES = 6
# When several networks vote in turn, the four integrated ones' sums and two more similarities may be waiting.
_WAITING_NETWORKS_BYTES = 15
_BYTES_PER_SCORE = 4


def voting_bytes(genes: int, task: Task, networks: int = 1) -> float:
    """Estimate the peak memory of voting and its baselines, with the network itself, on `genes` of the task's genes.

    `networks` is the number of networks that are built together and vote in turn.
    """
    per_entry = _ONE_NETWORK_BYTES
    if networks > 1:
        per_entry += _WAITING_NETWORKS_BYTES
    # Each thread holds one fold's scores for the judged terms.
    share_in_folds = len(task.training) / len(task.fold)
    share_of_folds_at_once = min(thread_count() / len(task.folds), 1)
    held_out = _BYTES_PER_SCORE * genes * share_in_folds * share_of_folds_at_once * len(task.judged)
    return per_entry * genes**2 + held_out


class Voters:
    """Each term's genes, arranged for voting. They depend on the task alone, so several networks can share them.

    The voters are ordered by fold, after those that are in none. Hiding a fold therefore leaves out one consecutive
    range of each term's voters.
    """

    def __init__(self, task: Task) -> None:
        self.task = task
        # The gene of each voter.
        self.genes = task.annotated[np.argsort(task.fold[task.annotated], kind="stable")]

        # Term t has the voters `indices[indptr[t]:indptr[t + 1]]`, and each of them has one vote.
        by_term = task.labels[self.genes].tocsc()
        self.indptr = by_term.indptr.astype(np.int64)
        self.indices = by_term.indices.astype(np.int32, copy=False)
        self.votes = np.ones(by_term.nnz, np.float32)

        # Those of them that are in fold f are `indices[fold_starts[f, t]:fold_starts[f + 1, t]]`.
        terms = by_term.shape[1]
        in_no_fold = np.flatnonzero(task.fold < 0)
        counts = [np.bincount(task.labels[genes].indices, minlength=terms) for genes in [in_no_fold, *task.folds]]
        self.fold_starts = self.indptr[:-1] + np.cumsum(counts, axis=0)

        # Each term's position among the judged terms, or -1.
        self.judged_row = np.full(terms, -1)
        self.judged_row[task.judged] = np.arange(len(task.judged))


class Voting:
    """Neighbor voting on one network's weights."""

    def __init__(self, weights: Triangle, voters: Voters) -> None:
        self.voters = voters
        self.weights = weights.square()
        self.degrees = np.concatenate(weights.by_rows(lambda span: self.weights[span].sum(axis=1, dtype=np.uint32)))
        self._inverse_degrees = (1 / np.maximum(self.degrees, 1)).astype(np.float32)

    def evaluate(self, sink: ScoreSink | None = None, place: np.ndarray | None = None) -> Evaluation:
        """Score the genes of the folds, and return the metrics.

        A `sink` is given the leave-one-out scores of every gene, whether it is in a fold or not. With `place`, gene g
        takes the place of gene `place[g]` in the network, and keeps its own terms.
        """
        task = self.voters.task
        node_of_gene = np.arange(len(task.fold)) if place is None else place
        scorecard = Scorecard(task)
        sinks: list[ScoreSink] = [scorecard.add_genes]
        if sink:
            sinks.append(sink)

        def score_fold(fold: int) -> None:
            held_out = self._score(task.folds[fold], fold, node_of_gene, sinks)
            scorecard.add_fold(fold, held_out)

        for _ in track(imap(score_fold, range(len(task.folds))), "Voting", len(task.folds)):
            pass
        if sink:
            self._score_outside_folds(node_of_gene, sink)
        return scorecard.finish()

    def _score_outside_folds(self, node_of_gene: np.ndarray, sink: ScoreSink) -> None:
        genes = np.flatnonzero(self.voters.task.fold < 0)

        def score(span: slice) -> None:
            # The held-out scores are not used, so any fold may be the hidden one.
            self._score(genes[span], hidden_fold=0, node_of_gene=node_of_gene, sinks=[sink])

        each(score, spans(len(genes), _GENES_AT_ONCE))

    def _score(
        self, genes: np.ndarray, hidden_fold: int, node_of_gene: np.ndarray, sinks: list[ScoreSink]
    ) -> np.ndarray:
        """Hand the genes' leave-one-out scores to the sinks, 64 genes at a time.

        Returns their scores without the votes of `hidden_fold`, as judged terms x genes.
        """
        voters = self.voters
        judged_count = len(voters.task.judged)
        voter_nodes = node_of_gene[voters.genes]
        shares = new_panel(len(voter_nodes))
        scores = new_panel(voters.task.labels.shape[1])
        held_out_panel = new_panel(judged_count)
        held_out = np.empty((judged_count, len(genes)), np.float32)
        for span in spans(len(genes), LANES):
            gather_panel(self.weights, node_of_gene[genes[span]], voter_nodes, self._inverse_degrees, shares)
            vote_panel(
                shares=shares,
                indptr=voters.indptr,
                voters=voters.indices,
                votes=voters.votes,
                hidden_starts=voters.fold_starts[hidden_fold],
                hidden_stops=voters.fold_starts[hidden_fold + 1],
                judged_row=voters.judged_row,
                scores=scores,
                held_out=held_out_panel,
            )
            held_out[:, span] = held_out_panel[:, : span.stop - span.start]
            for sink in sinks:
                sink(genes[span], scores)
        return held_out
