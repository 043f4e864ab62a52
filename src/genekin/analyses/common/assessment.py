"""Evaluating one method on many sets of cells, with the same genes and folds."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from genekin.core.errors import InputError
from genekin.core.journal import keeping
from genekin.core.options import StudyOptions
from genekin.core.texts import in_all
from genekin.evaluation.scorecard import Evaluation
from genekin.evaluation.task import Task
from genekin.expression.batches import voting_batches
from genekin.expression.cells import Cells
from genekin.expression.moments import Moments
from genekin.knowledge.gene_sets import GeneSets
from genekin.knowledge.gold import Knowledge
from genekin.networks.network import Network, build_network
from genekin.networks.similarity import Similarities
from genekin.prediction.baselines import on_network, without_network
from genekin.prediction.model.assembly import Model
from genekin.prediction.model.fit import MODEL
from genekin.prediction.model.labels import TrainingLabels
from genekin.prediction.sources.correlation import square_correlation
from genekin.prediction.sources.expression import Expression
from genekin.prediction.voting import Voters, Voting

# The baselines hardly change with the number of cells, so they are taken on at most this many.
_BASELINE_CELLS = 20_000
# With fewer genes than this in common, no metric means anything.
FEWEST_SHARED = 20


@dataclass(frozen=True)
class Assessor:
    """Evaluates the method of a study on whatever cells it is called with. It pickles, and so runs on a cluster."""

    task: Task
    all_annotations: GeneSets | None  # for the model only
    options: StudyOptions

    @classmethod
    def of(cls, genes: pd.Index, species: str, options: StudyOptions, knowledge: Knowledge) -> "Assessor":
        all_annotations = knowledge.all_annotations(species) if options.method == "model" else None
        return cls(Task.of(knowledge.gold(species), genes, options.seed), all_annotations, options)

    @cached_property
    def _voters(self) -> Voters:
        return Voters(self.task)

    @cached_property
    def _training_labels(self) -> TrainingLabels:
        assert self.all_annotations is not None
        return TrainingLabels.of(self.task, self.all_annotations)

    def similarities(self, cells: Cells) -> Similarities:
        """For voting, which pools the cells unless --batch is given, even where the model goes by donors."""
        batches = voting_batches(cells, self.options)
        return Similarities(cells.with_genes(self.task.sets.genes), batches)

    def __call__(self, cells: Cells) -> Evaluation:
        # What holds for one draw of cells is not news of the run.
        with keeping(quiet=True):
            if self.options.method == "vote":
                return self.vote(build_network(self.options.network, self.similarities(cells)))
            cells = cells.with_genes(self.task.sets.genes)
            cells = replace(cells, genes=Moments.of(cells).describe(cells.genes))
            correlation = square_correlation(Similarities(cells, cells.batches)("pearson"), cells)
            expression = Expression(correlation, cells, self.task, self.options.seed)
            del correlation
            return Model(self._training_labels, expression, self.options.seed).evaluate()[MODEL]

    def vote(self, network: Network) -> Evaluation:
        return Voting(network.weights, self._voters).evaluate()

    def with_baselines(self, cells: Cells) -> tuple[Evaluation, dict[str, Evaluation]]:
        """Evaluate the method and the baselines, on one network where they have the same."""
        is_plain_vote = self.options.method == "vote" and self.options.network == "pearson"
        if not is_plain_vote or voting_batches(cells, self.options) is not None:
            return self(cells), self.baselines(cells)
        with keeping(quiet=True):
            voting, baselines = self._pooled_voting(cells)
            return voting.evaluate(), baselines

    def baselines(self, cells: Cells) -> dict[str, Evaluation]:
        """Evaluate the baselines. They use the Pearson network, whichever is being assessed."""
        with keeping(quiet=True):
            _, baselines = self._pooled_voting(cells.drawn(_BASELINE_CELLS, np.random.default_rng(self.options.seed)))
            return baselines

    def _pooled_voting(self, cells: Cells) -> tuple[Voting, dict[str, Evaluation]]:
        """Set up voting on the Pearson network of the pooled cells, and evaluate its baselines."""
        cells = cells.with_genes(self.task.sets.genes)
        baselines = without_network(self._voters, Moments.of(cells).mean[0])
        voting = Voting(build_network("pearson", Similarities(cells)).weights, self._voters)
        return voting, baselines | on_network(voting, self.options.seed)


def shared_genes(each: list[pd.Index]) -> pd.Index:
    """Give the genes that every group has, in the order of the first, which is by detection."""
    shared = in_all(each)
    if len(shared) < FEWEST_SHARED:
        raise InputError(
            f"Only {len(shared)} genes pass the filters in every group. Raise --min-cells, or lower --min-detected."
        )
    return shared
