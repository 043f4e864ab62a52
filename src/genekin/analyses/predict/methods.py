"""Running each method of `predict` to the same kind of outcome."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy import sparse

from genekin.core.journal import timed, working
from genekin.core.options import PredictOptions
from genekin.evaluation.scorecard import Evaluation
from genekin.evaluation.task import Task
from genekin.expression.batches import voting_batches
from genekin.expression.cells import Cells
from genekin.knowledge.gold import Knowledge
from genekin.knowledge.ontology import has_pairs
from genekin.networks.cautions import report_cautions
from genekin.networks.network import Network, Rows, build_network, square_rows
from genekin.networks.similarity import Similarities
from genekin.networks.triangle import Triangle
from genekin.prediction.baselines import on_network, without_network
from genekin.prediction.evidence import neighbours_table
from genekin.prediction.model.assembly import Model
from genekin.prediction.model.fit import Predictions
from genekin.prediction.model.labels import TrainingLabels, membership
from genekin.prediction.model.listing import Listing
from genekin.prediction.model.reference import Reference
from genekin.prediction.shortlist import VoteShortlist
from genekin.prediction.sources.correlation import square_correlation
from genekin.prediction.sources.expression import Expression
from genekin.prediction.sources.protein_networks import ProteinNetworks
from genekin.prediction.sources.source import ReferenceSource
from genekin.prediction.voting import ScoreSink, Voters, Voting
from genekin.runs.predictions import INFERRED, KNOWN, KNOWN_OTHERWISE, NEW
from genekin.similar_genes.coexpression import CORRELATION_NETWORKS, coordinates_table


@dataclass
class Outcome:
    """What a method found. In its tables, terms are positions in the task, and genes are positions in `genes`."""

    genes: pd.Index  # the kept genes, and then those that only the reference could predict
    evaluations: dict[str, Evaluation]  # the chosen method first
    baselines: dict[str, Evaluation]
    predictions: pd.DataFrame
    similarity: Rows  # what the co-expressed genes are read from
    neighbours: pd.DataFrame
    coordinates: pd.DataFrame | None  # for `similar`, if the similarities are correlations
    absolute: bool = False  # whether a negative similarity counts as much as a positive one
    scores: np.ndarray | None = None  # kept genes x terms, if they are to be saved
    known: pd.DataFrame | None = None
    candidates: pd.DataFrame | None = None
    partner_columns: list[str] = field(default_factory=list)  # those of `predictions` that name reference evidence

    def forget_coexpression(self) -> None:
        """In data without signal, what co-expression seems to support is luck."""
        self.predictions["is_coexpressed"] = False
        if self.known is not None:
            self.known["is_coexpressed"] = False


def by_voting(cells: Cells, task: Task, options: PredictOptions) -> Outcome:
    """Predict by neighbor voting."""
    voters = Voters(task)
    baselines = _baselines_without_network(voters, cells)
    network = _checked_network(options.network, Similarities(cells, cells.batches))
    shortlist = VoteShortlist(task)
    saved = _empty_scores(task, options)

    def keep(genes: np.ndarray, scores: np.ndarray) -> None:
        shortlist(genes, scores)
        if saved is not None:
            saved[genes] = scores[:, : len(genes)].T

    vote, network_baselines = _vote_with_baselines(network.weights, voters, options.seed, keep)
    listed = shortlist.table()
    listed = listed.assign(
        known=task.sets.has(listed["gene"].to_numpy(), listed["term"].to_numpy()), is_coexpressed=True
    )
    return Outcome(
        genes=task.sets.genes,
        evaluations={"vote": vote},
        baselines=baselines | network_baselines,
        predictions=listed,
        similarity=network.rows,
        neighbours=neighbours_table(network.rows, len(cells.genes), network.absolute),
        coordinates=coordinates_table(network.rows, cells) if options.network in CORRELATION_NETWORKS else None,
        absolute=network.absolute,
        scores=saved,
    )


@timed("reference")
def fit_reference(
    sources: list[ReferenceSource],
    cells: Cells,
    task: Task,
    options: PredictOptions,
    knowledge: Knowledge,
    requested: list[str],
) -> Reference:
    """Fit the sources for the kept genes, and for the `requested` ones even if they were not kept."""
    all_annotations = knowledge.all_annotations(cells.species)
    genes = task.sets.genes.append(pd.Index(requested, dtype=object).difference(task.sets.genes))
    if options.ppi is not None:
        _check_own_network(sources, genes, all_annotations.genes)
    return Reference(sources, task, knowledge.gold(cells.species), all_annotations, genes)


def by_model(
    cells: Cells, task: Task, options: PredictOptions, knowledge: Knowledge, reference: Reference | None
) -> Outcome:
    """Predict by the model, and vote too, for comparison."""
    gold = knowledge.gold(cells.species)
    all_annotations = knowledge.all_annotations(cells.species)
    genes = task.sets.genes if reference is None else reference.genes
    vote, baselines, pearson = _vote_and_correlate(cells, task, options)
    with timed("model"):
        with working("Placing genes"):
            # Each form of the correlations is let go as soon as the next is made, since they set the peak of memory.
            correlation = square_correlation(pearson, cells)
            del pearson
            expression = Expression(correlation, cells, task, options.seed)
            neighbours = neighbours_table(square_rows(correlation), len(cells.genes))
            coordinates = coordinates_table(square_rows(correlation), cells)
            del correlation
            model = Model(TrainingLabels.of(task, all_annotations), expression, options.seed, reference)
        terms = task.sets.terms.index
        is_known = membership(gold, genes, terms)
        listing = Listing(task, model, is_known)
        saved = _empty_scores(task, options)

        def keep(predicted: Predictions) -> None:
            listing(predicted)
            if saved is not None and predicted.by_expression is not None:
                saved[np.ix_(predicted.genes, task.learnable)] = predicted.probabilities[:, : len(predicted.genes)].T

        evaluations = model.evaluate(keep) | {"vote": vote}
        listed = listing.tables()
    is_inferred = membership(all_annotations, genes, terms)
    # The user's own sets have no hierarchy, and no evidence codes.
    is_experimental = options.evidence is None and gold.parents.nnz > 0
    return Outcome(
        genes=genes,
        evaluations=evaluations,
        baselines=baselines,
        predictions=_with_status(listed.predictions, is_known, is_inferred, is_experimental),
        similarity=expression.correlation.rows,
        neighbours=neighbours,
        coordinates=coordinates,
        scores=saved,
        known=listed.known,
        candidates=_with_status(listed.candidates, is_known, is_inferred, is_experimental).drop(columns="known"),
        partner_columns=[] if reference is None else [source.column for source in reference.sources],
    )


def _check_own_network(sources: list[ReferenceSource], predicted: pd.Index, annotated: pd.Index) -> None:
    """A network can carry functions only from annotated genes to those that are predicted, so it needs both."""
    for source in sources:
        if isinstance(source, ProteinNetworks):
            for network in source.networks:
                network.proteins.require_touching(predicted, "kept")
                network.proteins.require_touching(annotated, "annotated")


def _with_status(
    pairs: pd.DataFrame, is_known: sparse.csr_array, is_inferred: sparse.csr_array, is_experimental: bool
) -> pd.DataFrame:
    """Add what the annotations already say of each pair."""
    places = (pairs["gene"].to_numpy(), pairs["term"].to_numpy())
    known = has_pairs(is_known, *places)
    words = [KNOWN if is_experimental else KNOWN_OTHERWISE, INFERRED, NEW]
    codes = np.select([known, has_pairs(is_inferred, *places)], [0, 1], 2)
    return pairs.assign(known=known, status=pd.Categorical.from_codes(codes, words))


def _vote_and_correlate(
    cells: Cells, task: Task, options: PredictOptions
) -> tuple[Evaluation, dict[str, Evaluation], Triangle]:
    """Evaluate voting and the baselines, and give the Pearson correlations that the model starts from.

    One pass over the cells serves both, though their batches may differ.
    """
    voters = Voters(task)
    baselines = _baselines_without_network(voters, cells)
    similarities = Similarities(cells, voting_batches(cells, options))
    with timed("network"):
        pearson = similarities.pearson_within(cells.batches)
    weights = _checked_network(options.network, similarities).weights
    vote, network_baselines = _vote_with_baselines(weights, voters, options.seed)
    return vote, baselines | network_baselines, pearson


def _checked_network(kind: str, similarities: Similarities) -> Network:
    network = build_network(kind, similarities)
    report_cautions(network, similarities.cells)
    return network


def _baselines_without_network(voters: Voters, cells: Cells) -> dict[str, Evaluation]:
    with timed("baselines"):
        return without_network(voters, cells.genes["mean"].to_numpy())


def _vote_with_baselines(
    weights: Triangle, voters: Voters, seed: int, sink: ScoreSink | None = None
) -> tuple[Evaluation, dict[str, Evaluation]]:
    with timed("voting"):
        voting = Voting(weights, voters)
        vote = voting.evaluate(sink)
    with timed("baselines"):
        return vote, on_network(voting, seed)


def _empty_scores(task: Task, options: PredictOptions) -> np.ndarray | None:
    return np.zeros(task.labels.shape, np.float32) if options.save_scores else None
