"""Tests of whether one group is more accurate than another: the paper's, and one calibrated on the random groups.

The paper's signed-rank test takes genes and terms as independent. But all are scored from the same cells, so they rise
and fall together. The calibrated test differs in three ways:

1. Recall is counted at one threshold in all groups. The threshold of Fmax jumps by chance, and moves all genes.
2. A difference counts only as far as it exceeds that of the random groups, which holds what size, mix and depth give.
3. Its z is divided by the root mean square of the random groups' own z, over all measures and comparisons. There are
   few of those, so the ratio is referred to a t distribution with few degrees of freedom.
"""

from collections.abc import Iterator
from itertools import permutations

import numpy as np
import pandas as pd
from scipy import special

from genekin.analyses.compare.recall import common_threshold, recalled_at
from genekin.evaluation.scorecard import Evaluation, mean_defined
from genekin.evaluation.task import Task

COLUMNS = {
    "group": str,
    "versus": str,
    "measure": str,
    "pairs": int,
    "mean_difference": float,
    "p": float,
    "p_wilcoxon": float,
}

# Up to this many groups are tested against each other in pairs. More are each tested against the rest.
_MOST_GROUPS_IN_PAIRS = 4
# The figures that are tested, in each table of `accuracy_tables`.
_MEASURES = {"gene_accuracy": ("auprc", "recalled_terms"), "term_accuracy": ("auroc", "recalled_genes")}
# Both counts of recall add up to the number of recalled pairs, so one calibrated test serves both.
_CALIBRATED_AS = {"auprc": "auprc", "recalled_terms": "recall", "auroc": "auroc", "recalled_genes": "recall"}
# AUPRC and recall go together, so the three statistics of a comparison are worth two independent ones.
_FREEDOM_PER_COMPARISON = 2
# Differences are rounded to this many digits, so that rounding errors break no ties.
_TIE_DIGITS = 10
# This keeps a z finite where all differences are equal.
_LEAST_SQUARE = 1e-20


def tests_table(
    task: Task,
    accuracy: dict[str, pd.DataFrame],
    real: dict[str, Evaluation],
    null: dict[str, Evaluation],
    bulk: str | None,
    rest: str,
) -> pd.DataFrame:
    """Test whether `group` exceeds `versus` in each measure. `null` has the random group that stands for each."""
    calibrated = _calibrated_p(task, real, null, bulk, rest)
    rows = []
    for name, table in accuracy.items():
        for measure in _MEASURES[name]:
            values = {group: own.to_numpy(float) for group, own in table.groupby("group", sort=False)[measure]}
            for group, versus, difference in _paired_differences(values, bulk, rest):
                defined = difference[~np.isnan(difference)].round(_TIE_DIGITS)
                rows.append(
                    {
                        "group": group,
                        "versus": versus,
                        "measure": measure,
                        "pairs": len(defined),
                        "mean_difference": float(mean_defined(defined, 0)),
                        "p": calibrated[group, versus, _CALIBRATED_AS[measure]],
                        "p_wilcoxon": signed_rank_p(defined),
                    }
                )
    return pd.DataFrame(rows, columns=list(COLUMNS))


def signed_rank_p(differences: np.ndarray) -> float:
    """Wilcoxon's one-sided test that differences are positive, by the normal approximation. Zeros are left out."""
    differing = differences[differences != 0]
    if not len(differing):
        return 1.0
    ranks = pd.Series(np.abs(differing)).rank().to_numpy()
    z = np.sign(differing) @ ranks / np.sqrt(ranks @ ranks)
    return float(special.ndtr(-z))


def _calibrated_p(
    task: Task, real: dict[str, Evaluation], null: dict[str, Evaluation], bulk: str | None, rest: str
) -> dict[tuple[str, str, str], float]:
    """Give the p of each group, what it is held against, and statistic."""
    threshold = common_threshold(real.values())
    z_of_test = {}
    z_by_chance = []
    for statistic in dict.fromkeys(_CALIBRATED_AS.values()):
        observed, by_chance = (
            _paired_differences(
                {name: _figures(task, each, statistic, threshold) for name, each in groups.items()}, bulk, rest
            )
            for groups in (real, null)
        )
        for (group, versus, difference), (_, _, chance) in zip(observed, by_chance, strict=True):
            # The group must both lead, and lead by more than its random group does.
            z_of_test[group, versus, statistic] = min(
                _z(task, statistic, difference), _z(task, statistic, difference - chance)
            )
            z_by_chance.append(_z(task, statistic, chance))
    inflation = np.sqrt(max(float(np.mean(np.square(z_by_chance))), 1.0))
    freedom = _FREEDOM_PER_COMPARISON * (len(real) - 1)
    return {test: float(special.stdtr(freedom, -z / inflation)) for test, z in z_of_test.items()}


def _figures(task: Task, evaluation: Evaluation, statistic: str, threshold: float) -> np.ndarray:
    """The statistic of each judged term, for AUROC, or of each tested gene."""
    if statistic == "auroc":
        return evaluation.term_auroc[task.judged]
    if statistic == "auprc":
        return evaluation.gene_auprc[task.tested]
    recalled_genes = task.gene_of_label[recalled_at(evaluation, threshold)]
    return np.bincount(recalled_genes, minlength=len(task.fold))[task.tested].astype(float)


def _z(task: Task, statistic: str, differences: np.ndarray) -> float:
    """The mean difference over its standard error, if the genes were independent. Terms share their genes."""
    is_defined = ~np.isnan(differences)
    defined = differences[is_defined].round(_TIE_DIGITS)
    if len(defined) < 2:
        return 0.0
    squares = np.maximum((defined - defined.mean()) ** 2, _LEAST_SQUARE) * len(defined) / (len(defined) - 1)
    if statistic != "auroc":
        return float(defined.sum() / np.sqrt(squares.sum()))
    # A term's AUROC is a mean over its genes, so the sum over terms is a weighted sum over genes.
    terms = task.judged[is_defined]
    sizes = task.sets.sizes[terms]
    shares = np.zeros(task.labels.shape[1])
    shares[terms] = 1 / sizes
    gene_weights = task.labels @ shares
    gene_variance = np.mean(sizes * squares)
    return float(defined.sum() / np.sqrt(gene_variance * (gene_weights @ gene_weights)))


def _paired_differences(
    values: dict[str, np.ndarray], bulk: str | None, rest: str
) -> Iterator[tuple[str, str, np.ndarray]]:
    """Yield a group, what it is held against, and their differences.

    A few groups are taken in every ordered pair. More are each held against the median of the rest, and against bulk.
    """
    if len(values) <= _MOST_GROUPS_IN_PAIRS:
        for first, second in permutations(values, 2):
            yield first, second, values[first] - values[second]
        return
    names = [name for name in values if name != bulk]
    for name in names:
        others = [values[other] for other in names if other != name]
        yield name, rest, values[name] - np.median(others, axis=0)
    if bulk:
        for name in names:
            yield name, bulk, values[name] - values[bulk]
