"""The model, put together from its sources of evidence. `predict`, `compare` and `sweep` all get it from here."""

from dataclasses import dataclass

from genekin.evaluation.scorecard import Evaluation
from genekin.prediction.model.fit import Fit, ModelSink
from genekin.prediction.model.join import Join
from genekin.prediction.model.labels import TrainingLabels
from genekin.prediction.model.reference import Reference
from genekin.prediction.model.scorer import Scorer
from genekin.prediction.sources.expression import Expression

# The ridge penalty is the least one plus an extra, all of which applies up to this many cells. With few cells,
# chance correlations make the kernel noisier.
_LEAST_PENALTY = 4
_EXTRA_PENALTY = 12
_FEW_CELLS = 300


@dataclass(frozen=True)
class Model:
    """Kernel ridge regression on the user's expression, joined with the reference evidence if there is any."""

    labels: TrainingLabels
    expression: Expression
    seed: int
    reference: Reference | None = None

    @property
    def penalty(self) -> float:
        return _LEAST_PENALTY + _EXTRA_PENALTY * min(1, _FEW_CELLS / self.expression.cell_count)

    def evaluate(self, sink: ModelSink | None = None) -> dict[str, Evaluation]:
        """Fit the model, and evaluate it and each of its halves. A sink is given every gene's predictions."""
        task = self.labels.task
        scorer = Scorer(self.labels, self.expression.kernel, self.penalty)
        if self.reference is None:
            return Fit(task, scorer).evaluate(sink)
        join = Join(task.for_learning, self.reference, self.seed)
        return Fit(task, scorer, join, len(self.reference.genes) - len(task.fold)).evaluate(sink)
