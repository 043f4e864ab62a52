"""The sentences on what was read, how it was transformed, and which cells and genes were kept."""

from genekin.core.wording import cells_word
from genekin.report.methods.phrases import in_brackets, with_and
from genekin.runs.run import Run
from genekin.runs.steps import DropCells, FilterGenes, Read, Transform

# The reasons for which cells are dropped as an input is read. Other reasons belong to a comparison. In runs of format 1
# the reason is unknown.
_READING_REASONS = ("subset", "quality", "drawn", "unknown")


def data_sentences(run: Run) -> list[str]:
    """Describe each matrix that the run read: the pooled inputs, or each of those that it kept apart."""
    sentences = []
    for read in run.steps_of(Read):
        word = cells_word(read.assay)
        sentences.append(_reading(read, word))
        sentences += [_transform(step) for step in run.steps_of(Transform) if step.input == read.input]
        drops = [step for step in run.steps_of(DropCells) if step.input == read.input and step.only_from is None]
        sentences += _kept_cells([step for step in drops if step.reason in _READING_REASONS], word)
        filters = [step for step in run.steps_of(FilterGenes) if step.input == read.input]
        sentences += [_kept_genes(step, word) for step in filters if step.rule != "shared"]
    return sentences


def shared_genes_sentences(run: Run, shared_by: str) -> list[str]:
    """Say on which genes several groups or data sets were evaluated, so that their accuracies can be compared."""
    return [
        f"Accuracy was compared on the {step.kept:,} genes that passed the filters in all {shared_by}."
        for step in run.steps_of(FilterGenes)
        if step.rule == "shared"
    ]


def _reading(read: Read, word: str) -> str:
    remarks = [f"{read.assay} data"]
    if read.matrix:
        remarks.append(f"matrix {read.matrix}")
    if len(read.inputs) > 1:
        remarks.append(f"pooled from {len(read.inputs):,} inputs")
    opening = f"From {read.input} we read" if read.input else "We read"
    return f"{opening} {read.cells:,} {read.species} {word} and {read.genes:,} genes{in_brackets(remarks)}."


def _transform(step: Transform) -> str:
    if step.scale == "as given":
        return "Log values were used as given."
    if step.per_gene_length:
        return f"Values ({step.unit}) were divided by gene length and converted to {step.scale}."
    return f"Values ({step.unit}) were converted to {step.scale}."


def _kept_cells(drops: list[DropCells], word: str) -> list[str]:
    """One sentence for all the reasons, in the order in which they applied."""
    clauses = [f"{step.dropped:,} {word}{_why_dropped(step)}" for step in drops if step.dropped]
    if clauses:
        return [f"We left out {with_and(clauses)}, which left {drops[-1].kept:,}."]
    return [f"All {word} passed quality control{_thresholds(step)}." for step in drops if step.reason == "quality"]


def _why_dropped(step: DropCells) -> str:
    match step.reason:
        case "subset":
            return f" outside the subset{in_brackets(step.subset)}"
        case "quality":
            return f" that failed quality control{_thresholds(step)}"
        case "drawn":
            return " at random"
    return ""


def _thresholds(step: DropCells) -> str:
    thresholds = []
    if step.min_genes > 1:
        thresholds.append(f"at least {step.min_genes:,} detected genes")
    if step.min_housekeeping:
        thresholds.append(f"a mean log value of housekeeping genes of at least {step.min_housekeeping:g}")
    return in_brackets(thresholds)


def _kept_genes(step: FilterGenes, word: str) -> str:
    if step.rule == "rare":
        least = f"{100 * (step.min_detected or 0):.2g}%"
        return f"Programs were sought in the {step.kept:,} genes detected in at least {least} of {word}."
    if step.rule == "paper":
        return (
            f"As in [DiffGE], we then kept the {step.kept:,} detected in under {_percent(step.max_detected)} of {word}."
        )
    rules = []
    if step.min_detected:
        rules.append(f"detected in at least {_percent(step.min_detected)} of {word}")
    if step.min_mean:
        rules.append(f"log2(mean TPM + 1) above {step.min_mean:g}")
    if rules and step.or_in_one_group:
        rules[-1] += ", or well in one group"
    if step.passing > step.kept:
        rules.append(f"the best detected of {step.passing:,} that passed")
    return f"We kept {step.kept:,} genes{in_brackets(rules)}."


def _percent(share: float) -> str:
    """Unlike a fixed number of decimals, this writes both 2% and 0.5% exactly."""
    return f"{100 * share:g}%"
