"""The sentences on how functions were predicted and evaluated, for `predict`, `compare` and `sweep`."""

from genekin.report.methods.phrases import in_brackets, with_and
from genekin.runs.run import Run
from genekin.runs.steps import Batches, CopyNumber, Predict

# What the model takes from each source of evidence. A source that is not listed is called by its name.
_EVIDENCE = {
    "expression": "gene-gene Pearson correlations",
    # In format 1, this was a part of the same kernel as expression.
    "protein network": "protein-network neighbourhoods",
}
# The same for the sources that are fitted apart from expression, as the reference.
_REFERENCE = {
    "protein networks": "protein-network neighbourhoods",
    "protein families": "shared protein domains, gene groups and similar sequences",
}


def prediction_sentences(run: Run) -> list[str]:
    """Describe the run's method and how its accuracy was measured."""
    (step,) = run.steps_of(Predict)
    if step.method == "vote":
        method = voting_sentences(run, networks=f"a {run.option('network')} network")
    else:
        method = model_sentences(run)
    return [*method, accuracy_sentence(run)]


def voting_sentences(run: Run, networks: str) -> list[str]:
    """Describe voting on the given networks, such as "a pearson network"."""
    return [
        f"Functions were predicted by neighbor voting on {networks} of rank-standardised co-expression [Yuan].",
        *_batch_sentences(run, "vote"),
    ]


def model_sentences(run: Run) -> list[str]:
    """Describe the model, with its sources of evidence and its corrections."""
    (step,) = run.steps_of(Predict)
    evidence = with_and([_EVIDENCE.get(source, source) for source in step.sources if source not in _REFERENCE])
    return [
        f"Functions were predicted by kernel ridge regression on {evidence}, extending the neighbor voting of [Yuan].",
        *_batch_sentences(run, "model"),
        *_copy_number_sentences(run),
        *_reference_sentences(step),
        "No score uses its gene's own annotations, and scores were calibrated into probabilities by cross-fitting.",
    ]


def accuracy_sentence(run: Run) -> str:
    """Describe what was held out, and the baselines."""
    (step,) = run.steps_of(Predict)
    return (
        f"Accuracy was measured on held-out genes (leave-one-out for Fmax and Smin; {step.folds} folds for AUROC and "
        f"average precision, over {judged_terms(run)}), beside term-frequency, expression-level, degree and "
        "shuffled-name baselines."
    )


def judged_terms(run: Run) -> str:
    """The terms for which accuracy is measured, as "terms of 20 to 1,000 genes"."""
    (step,) = run.steps_of(Predict)
    least, most = step.judged_sizes
    return f"terms of {least:,} to {most:,} genes"


def _reference_sentences(step: Predict) -> list[str]:
    evidence = [_REFERENCE[source] for source in step.sources if source in _REFERENCE]
    if not evidence:
        return []
    return [
        "A reference that does not depend on the expression data was fitted by local kernel ridge regression "
        f"[Bottou] on {' and on '.join(evidence)}.",
        "The two were joined by logistic regression on held-out scores [Wolpert], and each was also evaluated alone.",
    ]


def _batch_sentences(run: Run, method: str) -> list[str]:
    sentences = []
    for step in run.steps_of(Batches):
        if method in step.used_by:
            remarks = [f"{step.count:,} of them"]
            if step.input:
                remarks.append(f"in {step.input}")
            sentences.append(f"Co-expression was taken within each {step.column}{in_brackets(remarks)}.")
    return sentences


def _copy_number_sentences(run: Run) -> list[str]:
    """`predict` fits one model, and records what it found. The other commands fit many, and each decides for itself."""
    if run.command == "predict":
        return [copy_number_sentence(step) for step in run.steps_of(CopyNumber)]
    return ["Each model regressed out copy number only if its genes' nearest neighbours showed it."]


def copy_number_sentence(step: CopyNumber) -> str:
    sign = (
        f"{step.own_chromosome_share:.0%} of genes' nearest neighbours were on their own chromosome "
        f"(chance is {step.chance:.0%})"
    )
    if step.corrected:
        return f"Copy number was regressed out, since {sign}; this left {step.share_after:.0%}."
    return f"Copy number was not regressed out, since only {sign}."
