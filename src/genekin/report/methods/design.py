"""The sentences on who was compared with whom, for `compare`, `groups` and `programs`."""

from genekin.core.wording import cells_word
from genekin.report.methods.phrases import in_brackets, span, with_and
from genekin.runs.run import Run
from genekin.runs.steps import Design, DropCells, MatchDepth, ProgramTests

# Why cells were left out, as words to follow their number. The gaps are filled from the step's facts.
_WITHOUT_A_GROUP = {
    "unlabelled": "with no {column}",
    "other_labels": "with another {column}",
}
_OUT_OF_THE_TEST = {
    "even_filtering": "so that quality control took the same share of each group",
    "no_donor": "with no {column}",
    "small_unit": "whose replicate had under {least_cells} or no counterpart in another group",
    "no_counterpart": "whose replicate had no counterpart in another group",
    "surplus_rest": "of the rest, at random, which already outnumbered the label",
    "unmatched": "that had too few like cells in the other group",
    "capped": "at random, so that no replicate had more than {most_cells:,}",
}
_DEPTH_MATCHING = {
    "thinned": "Sequencing depth was matched between the groups by binomial thinning of counts.",
    "implied_counts": "Sequencing depth was matched between the groups by binomial thinning of implied counts.",
    "expected": ("Sequencing depth was matched by taking each value's expectation under binomial thinning of counts."),
    "linear": "For the tests, cells were scored on linear values, whose means do not depend on sequencing depth.",
    None: "Sequencing depth was matched between the groups.",
}
# More labels than this are counted and not named.
_MOST_NAMED = 12


def unlabelled_sentences(run: Run) -> list[str]:
    """Say which cells belong to none of the compared groups, if any do."""
    clauses = [
        f"{step.dropped:,} {cells_word(run.assay)} {_why(step, _WITHOUT_A_GROUP)}"
        for step in run.steps_of(DropCells)
        if step.reason in _WITHOUT_A_GROUP
    ]
    return [f"We left out {with_and(clauses)}."] if clauses else []


def design_sentences(run: Run) -> list[str]:
    """Describe the contrasts, the cells that they left out, and the matching of depth."""
    sentences = [_contrasts(own, cells_word(run.assay)) for own in _by_kind(run.steps_of(Design))]
    sentences += _left_out_of_tests(run)
    sentences += [_DEPTH_MATCHING[step.how] for step in run.steps_of(MatchDepth) if step.how != "none"]
    return sentences


def design_facts(run: Run) -> list[str]:
    """The comparison in a few phrases: the labels, the pairing, and the cells that took part. Empty without one."""
    designs = run.steps_of(Design)
    if not designs:
        return []
    first = designs[0]
    word = cells_word(run.assay)
    if first.is_trait:
        facts = [f"against {first.groupby}"]
    else:
        labels = _compared_labels(designs)
        facts = [f"{first.groupby}: {labels}" if first.groupby else labels]
    if first.within:
        facts.append(f"within each {first.within}")
    facts += [_pairing(own, word) for own in _by_kind(designs)]
    cells = [design.cells for design in designs if design.cells is not None]
    if cells:
        kept = run.info["input"]["cells_kept"]
        of_kept = f" of {kept:,}" if min(cells) < kept else ""
        in_each = " in each contrast" if len(designs) > 1 else ""
        facts.append(f"{span(cells)}{of_kept} {word} compared{in_each}")
    return facts


def program_test_sentences(run: Run) -> list[str]:
    """Describe the tests of programs against --groupby: their designs, and then their statistics."""
    tests = run.steps_of(ProgramTests)
    if not tests:
        return []
    sentences = [*unlabelled_sentences(run), *design_sentences(run)]
    designs = run.steps_of(Design)
    across_donors = [design for design in designs if design.kind in ("paired", "unpaired")]
    if across_donors:
        replicates = replicates_of(across_donors[0], cells_word(run.assay))
        sentences.append(
            f"Each program's mean scores were tested by weighted least squares across {replicates}, with a two-sided "
            "t-test."
        )
    if any(design.kind == "cells" for design in designs):
        sentences.append("Without donors as replicates, mean scores were tested by a two-sided t-test across cells.")
    if all(design.kind == "descriptive" for design in designs):
        return sentences
    if tests[0].by_stratum:
        sentences.append(
            f"The test was made over all values of {designs[0].within} and in each, and its p-values were joined by "
            "the weighted Simes rule."
        )
    control = f"The false discovery rate over the {tests[0].programs:,} programs was controlled by Benjamini-Hochberg"
    if across_donors:
        control += ", and checked against relabelled replicates where those were enough"
    return [*sentences, f"{control}."]


def replicates_of(design: Design, word: str) -> str:
    """What stood as replicates. Bulk samples that name no donor are each taken to be from another one."""
    if design.kind == "cells" or (word == "samples" and design.donor_column is None):
        return word
    return "donors"


def _by_kind(designs: list[Design]) -> list[list[Design]]:
    """Contrasts of one run may differ in kind, as when a rare cell type is found in only one donor."""
    kinds = dict.fromkeys(design.kind for design in designs)
    return [[design for design in designs if design.kind == kind] for kind in kinds]


def _contrasts(designs: list[Design], word: str) -> str:
    """One sentence for contrasts of one kind. Where there are several, each sets one label against the rest."""
    first = designs[0]
    sentence = f"We regressed the scores on {first.groupby}" if first.is_trait else _compared(designs)
    if first.within:
        sentence += f" within each {first.within}"
    cells = [design.cells for design in designs if design.cells is not None]
    if cells:
        sentence += f", in {span(cells)} {word}"
    sentence += f", {_pairing(designs, word)}"
    if first.covariates:
        sentence += f", adjusting for {with_and(first.covariates)}"
    return f"{sentence}."


def _compared(designs: list[Design]) -> str:
    first = designs[0]
    labels = _compared_labels(designs)
    return f"We compared {labels} (by {first.groupby})" if first.groupby else f"We compared {labels}"


def _compared_labels(designs: list[Design]) -> str:
    if len(designs) == 1:
        return _labels(designs[0].groups)
    return f"each of {_labels([design.groups[0] for design in designs])} with the rest"


def _labels(labels: list[str]) -> str:
    return f"{len(labels):,} labels" if len(labels) > _MOST_NAMED else with_and(labels)


def _pairing(designs: list[Design], word: str) -> str:
    first = designs[0]
    donors = f"{span([design.donors for design in designs])} {replicates_of(first, word)}"
    if first.donor_column:
        donors += in_brackets([f"column {first.donor_column}"])
    match first.kind:
        case "paired" if first.is_trait:
            return f"with a slope in each of {donors}"
        case "unpaired" if first.is_trait:
            return f"across {donors}"
        case "paired":
            return f"paired within {donors}"
        case "unpaired":
            return f"unpaired, between {donors}"
        case "cells":
            return f"without donors as replicates, so that the result speaks of these {word} only"
    return "without replicates"


def _left_out_of_tests(run: Run) -> list[str]:
    """Several contrasts lose different numbers of cells, and for each reason the largest loss is given."""
    drops = run.steps_of(DropCells)
    has_several_contrasts = len(run.steps_of(Design)) > 1
    clauses = []
    for reason in _OUT_OF_THE_TEST:
        steps = [step for step in drops if step.reason == reason]
        if steps:
            largest = max(steps, key=lambda step: step.dropped)
            count = f"up to {largest.dropped:,}" if has_several_contrasts else f"{largest.dropped:,}"
            clauses.append(f"{count} {cells_word(run.assay)} {_why(largest, _OUT_OF_THE_TEST)}")
    if not clauses:
        return []
    subject = "A comparison" if has_several_contrasts else "The comparison"
    return [f"{subject} left out {with_and(clauses)}."]


def _why(step: DropCells, wordings: dict[str, str]) -> str:
    return wordings[step.reason].format(column=step.column, least_cells=step.least_cells, most_cells=step.most_cells)
