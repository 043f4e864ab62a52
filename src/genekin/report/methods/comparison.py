"""The sentences on what `compare` evaluated and tested."""

from genekin.core.wording import cells_word
from genekin.report.methods.data import shared_genes_sentences
from genekin.report.methods.design import design_sentences, unlabelled_sentences
from genekin.report.methods.phrases import span, with_and
from genekin.report.methods.prediction import prediction_sentences
from genekin.runs.comparison import target_column
from genekin.runs.lookup import compared_groups
from genekin.runs.run import Run
from genekin.runs.steps import Design, DropCells, MatchDepth, Read


def comparison_sentences(run: Run) -> list[str]:
    """Say which cells were left out, how the groups were evaluated, and how genes and the mix were tested."""
    return [*unlabelled_sentences(run), *_evaluation_sentences(run), *_test_sentences(run), *_mix_sentences(run)]


def _mix_sentences(run: Run) -> list[str]:
    """Describe the test of composition, if one was made. Runs before format 3 made none."""
    if "composition" not in run.tables or run.tables["composition"]["p"].isna().all():
        return []
    kind = run.info["findings"]["composition_column"] or "state"
    return [f"The share of each {kind} was compared between the groups, with Benjamini-Hochberg q-values."]


def _what_was_matched(run: Run) -> str:
    """Depth and a gene's level are both matched by thinning, which bulk samples do not undergo."""
    number = f"the number of {cells_word(run.assay)}"
    was_thinned = any(step.how != "none" for step in run.steps_of(MatchDepth))
    return f"depth, {number} and the gene's level" if was_thinned else number


def _evaluation_sentences(run: Run) -> list[str]:
    """Describe how each group's accuracy was measured."""
    groups = compared_groups(run)
    if not groups:
        return []
    sizes = run.tables["summary"]["cells"].head(len(groups)).astype(int).tolist()
    word = cells_word(run.assay)
    # A bulk reference is a group of samples beside the groups of cells.
    words = " or ".join(dict.fromkeys(cells_word(read.assay) for read in run.steps_of(Read)))
    sentences = [f"Each of {len(groups)} groups, of {span(sizes)} {words}, was evaluated apart."]
    for step in run.steps_of(DropCells):
        if step.reason == "small_group":
            sentences.append(f"Groups of under {step.least_cells:,} were not evaluated ({step.dropped:,} {word}).")
        elif step.reason == "drawn" and step.only_from == "evaluation":
            sentences.append(
                f"At most {step.most_cells:,} of each group were drawn at random for this, "
                f"which left out {step.dropped:,} {word}."
            )
    return [
        *sentences,
        *shared_genes_sentences(run, shared_by="groups"),
        *prediction_sentences(run),
        *_null_sentences(run),
    ]


def _null_sentences(run: Run) -> list[str]:
    """Describe the random groups, and the tests that are calibrated on them."""
    match = run.info["findings"].get("null_match")
    likeness = {
        "mix": "of the same sizes, depth and mix of types or states",
        "depth": "of the same sizes and depth",
        "donors": "of as many whole donors",
    }
    sentences = [
        f"Group-specific pairs were set beside those of random groups {likeness.get(match, 'of the same sizes')}."
    ]
    if match is not None:
        sentences.append("Tests of accuracy between the groups were calibrated on those random groups.")
    return sentences


def _test_sentences(run: Run) -> list[str]:
    """Describe the test of genes against programs."""
    if target_column(run) == "term":
        return _term_test_sentences(run)
    designs = run.steps_of(Design)
    if run.tables["differences"].empty:
        return ["No gene was tested for a change of co-expression."]
    word = cells_word(run.assay)
    likeness = {
        "column": f"The {word} were weighted so that both groups had the same mix of {designs[0].within}.",
        "states": f"The {word} were clustered on their program scores, without their labels, and weighted so that both "
        "groups had the same mix of those states.",
        "own_states": f"Where the groups had no like {word}, each one's co-expression was taken within its own types "
        "or states.",
        "none": f"The mix of {word} was not matched.",
    }
    sentences = [
        *design_sentences(run),
        *(likeness[way] for way in dict.fromkeys(str(each.likeness) for each in designs)),
    ]
    if any(step.how != "none" for step in run.steps_of(MatchDepth)):
        sentences.append("Each gene was matched in its level in the same way.")
    sentences.append(
        f"Each gene was regressed on the scores of the tissue's {len(run.tables['programs'])} programs, and the slopes "
        "of its residuals on each score were compared between the groups."
    )
    if any(design.kind in ("paired", "unpaired") for design in designs):
        sentences.append(
            "The donors' differences were combined by inverse-variance weights, and tested with an empirical Bayes "
            "allowance for their scatter; Benjamini-Hochberg q-values were no lower than relabelled donors allowed."
        )
    if any(design.kind == "cells" for design in designs):
        sentences.append(f"Without donors, differences were tested across {word}, with Benjamini-Hochberg q-values.")
    return sentences


def _term_test_sentences(run: Run) -> list[str]:
    """Describe the test of genes against terms, which runs before format 3 made."""
    kinds = {design.kind for design in run.steps_of(Design)}
    if not kinds:
        return ["Single pairs of a gene and a term were not compared."]
    association = (
        "For each gene and term, we took Fisher's z of the gene's depth-regressed correlation with the term's other "
        f"genes, in each replicate and group, after matching {_what_was_matched(run)}; the "
        f"{len(run.tables['differences']):,} pairs with the highest mean z were compared."
    )
    replicates = []
    if kinds & {"paired", "unpaired"}:
        replicates.append("donors")
    if "cells" in kinds:
        replicates.append(f"random parts of the {cells_word(run.assay)}")
    if replicates:
        test = (
            f"Differences were tested across {with_and(replicates)} by a moderated t-test, with Benjamini-Hochberg "
            "q-values that were no lower than relabelling allowed."
        )
    else:
        test = "Without replicates, differences were not tested."
    return [*design_sentences(run), association, test]
