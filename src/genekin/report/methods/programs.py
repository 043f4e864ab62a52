"""The sentences on how gene programs were found, named and scored, for `programs` and `predict`."""

from genekin.core.wording import cells_word
from genekin.runs.run import Run
from genekin.runs.steps import Batches, FindPrograms

_NAMING = (
    "Programs were named after the gene set that best covers their leading genes, or else after those genes; some of "
    "the sets are model-written marker lists."
)


def finding_sentences(run: Run) -> list[str]:
    """Describe the search in full, as far as it went."""
    (step,) = run.steps_of(FindPrograms)
    word = cells_word(run.assay)
    correlated = f"We correlated {step.correlated_genes:,} genes in {step.cells:,} {word}"
    for batches in run.steps_of(Batches):
        correlated += f", within each {batches.column} ({batches.count:,} of them)"
    sentences = [f"{correlated}, after regressing out sequencing depth."]
    if not step.factors:
        return [*sentences, "No factor passed the largest eigenvalue expected of noise [Marchenko]."]
    sentences += [
        f"The leading factors that passed the largest eigenvalue expected of noise [Marchenko], {step.factors:,} in "
        "all, were rotated by independent component analysis [Hyvarinen].",
        f"A candidate was kept if its leading genes recurred in separate halves of the {word} and it repeated no "
        f"stronger one, which left {step.kept:,}.",
    ]
    if step.copy_number:
        sentences.append(f"That is without {step.copy_number:,} whose genes lay in one segment of a chromosome.")
    if not step.kept:
        return sentences
    return [
        *sentences,
        f"Each of {step.genes:,} genes was weighted by its correlation with a program's activity.",
        f"Scores are weighted sums of the standardised log values of a program's leading members, scaled to a standard "
        f"deviation of 1 over all {word}.",
        _NAMING,
    ]


def summary_sentences(run: Run) -> list[str]:
    """Describe the search in brief, for a run that was made for something else and may have sought none."""
    sentences = []
    for step in run.steps_of(FindPrograms):
        sentences.append(
            "Gene programs were sought by independent component analysis [Hyvarinen] of the correlations' factors "
            f"beyond noise [Marchenko], and {step.kept:,} recurred in separate halves of the {cells_word(run.assay)}."
        )
        if step.kept:
            sentences.append(_NAMING)
    return sentences
