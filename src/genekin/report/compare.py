"""The page of a `compare` run."""

from functools import partial

from genekin import plots
from genekin.core.stats import FDR
from genekin.core.wording import cells_word
from genekin.plots.style import Size
from genekin.report.methods.data import shared_genes_sentences
from genekin.report.methods.design import design_sentences, unlabelled_sentences
from genekin.report.methods.phrases import span, with_and
from genekin.report.methods.prediction import prediction_sentences
from genekin.report.parts import Figure, Margins, Page, Section, Table, curve_figures, row_figure
from genekin.runs.comparison import target_column
from genekin.runs.lookup import compared_groups
from genekin.runs.run import Run
from genekin.runs.specific_shares import meaning_of_shares
from genekin.runs.steps import Design, DropCells, MatchDepth, Read

# The page holds only this many of the tested pairs, the strongest, so that it stays small enough to send.
_PAIRS_SHOWN = 20_000
# How many genes, those with the strongest changes, are drawn donor by donor.
_GENES_DRAWN = 2


def page(run: Run) -> Page:
    """The tested differences first, and then the comparison of accuracy that Yuan et al. made."""
    evaluation = [_accuracy(run), _recall(run)] if compared_groups(run) else []
    return Page(
        title="Functions compared",
        sections=[_differences(run), _genes(run), *_composition(run), *evaluation, _cells(run)],
        methods=[*unlabelled_sentences(run), *_evaluation_sentences(run), *_test_sentences(run)],
        view_tables=["terms", "parents", "by_donor"],
        view_settings={"fdr": FDR},
    )


def _differences(run: Run) -> Section:
    pairs = run.tables["differences"]
    figures = []
    if pairs["p"].notna().any():
        figures.append(Figure(name="volcano", caption="All tested pairs.", draw=partial(plots.volcano, run)))
    for gene in pairs["gene"].unique()[:_GENES_DRAWN]:
        figure = row_figure(
            name=f"by_donor_{len(figures)}",
            caption="One of the strongest changes, in each replicate.",
            draw=partial(plots.by_donor, run, gene),
            rows=run.details["by_donor"].query("gene == @gene")["donor"].nunique(),
        )
        figures.append(figure)
    return Section(
        title="Differences in function",
        text=f"How closely a gene follows a {target_column(run)}'s other genes (Fisher's z). "
        "The effect is z in the group less z in the other.",
        tables=[Table("differences", pairs.head(_PAIRS_SHOWN), rows_in_file=len(pairs))],
        figures=figures,
    )


def _genes(run: Run) -> Section:
    genes = run.tables["genes"]
    # There is a column of detection for each group, and these would push the findings out of sight.
    last = [name for name in genes.columns if name.startswith(("detected_", "input_"))]
    return Section(
        title="Genes",
        text="Rewired genes keep other company; on/off genes are missing from a group.",
        tables=[Table("genes", genes[[*genes.columns.drop(last), *last]])],
    )


def _composition(run: Run) -> list[Section]:
    if "composition" not in run.tables or run.tables["composition"].empty:
        return []
    text = "Each type's or state's mean share in a group. Shares sum to one, so when one rises the others fall."
    figure = Figure(
        name="composition",
        caption="Each type's or state's share, donor by donor.",
        draw=partial(plots.composition, run),
        size=None,
        margins=Margins(left=2.5, bottom=0.55, right=0.9, top=0.45),
    )
    return [
        Section(
            title=f"The mix of {cells_word(run.assay)}",
            text=text,
            tables=[Table("composition", run.tables["composition"])],
            figures=[figure],
        )
    ]


def _accuracy(run: Run) -> Section:
    return Section(
        title="Accuracy by group",
        text="On the genes that all groups share. The baselines are those of the largest group.",
        tables=[Table("summary", run.tables["summary"]), Table("baselines", run.tables["baselines"])],
        figures=curve_figures(run),
    )


def _recall(run: Run) -> Section:
    group_count = len(compared_groups(run))
    specificity = row_figure(
        name="specificity",
        caption="Specific pairs, beside those of random groups. An excess is not a finding.",
        draw=partial(plots.specificity, run),
        rows=len(run.tables["summary"]),
    )
    overlap = Figure(
        name="overlap",
        caption="Of a row's recalled pairs, the share that a column recalls.",
        draw=partial(plots.overlap, run),
        size=Size(width=4.8, height=3.2 + group_count / 10),
        margins=Margins(left=1.4, bottom=1.25, right=0.5, top=0.1),
    )
    plot_of_measure = {
        "recalled_terms": plots.per_gene,
        "auprc": plots.per_gene,
        "recalled_genes": plots.per_term,
        "auroc": plots.per_term,
    }
    spreads = [
        row_figure(name=measure, draw=partial(plot, run, measure), rows=group_count)
        for measure, plot in plot_of_measure.items()
    ]
    return Section(
        title="What each group recalls",
        text=_on_recall(run),
        tables=[Table("tests", run.tables["tests"])],
        figures=[specificity, overlap, *spreads, *_examples(run, group_count)],
    )


def _on_recall(run: Run) -> str:
    """Say what the shares and tests can mean. Older runs matched only the sizes, and have only the paper's p."""
    opening = (
        "The comparison of Yuan et al. Its 'specific' pairs are no findings: noise at the threshold gives them to "
        "random groups too."
    )
    match = run.info["findings"].get("null_match")
    if match is None:
        return (
            f"{opening} An excess over those may be chance, depth or mix. The Wilcoxon tests take genes and terms as "
            "independent, so their p is too small."
        )
    return (
        f"{opening} {meaning_of_shares(match, cells_word(run.assay))} In the tests, p is calibrated on the random "
        "groups, and allows for no more than they do. The paper's p_wilcoxon is far too small."
    )


def _examples(run: Run, group_count: int) -> list[Figure]:
    """Figures of the term and of the gene with the most specific pairs."""
    specific = run.tables["recalled"].query("specific")
    if specific.empty:
        return []
    term = str(specific["term"].value_counts().idxmax())
    gene = str(specific["gene"].value_counts().idxmax())
    return [
        Figure(
            name="recalled_genes",
            caption="The term whose recalled genes differ most. Chance alone gives such terms.",
            draw=partial(plots.recalled_genes, run, term),
            size=Size(width=9.6, height=1.5 + 0.22 * group_count),
            margins=Margins(left=1.7, bottom=0.8, right=0.1, top=0.35),
        ),
        Figure(
            name="go_graph",
            caption="The gene whose recalled terms differ most. Chance alone gives such genes.",
            draw=partial(plots.dag, run, gene),
            size=None,
            margins=Margins(left=0.1, bottom=0.1, right=0.1, top=0.5),
        ),
    ]


def _cells(run: Run) -> Section:
    return Section(
        title=cells_word(run.assay).capitalize(),
        text="For each donor and group.",
        tables=[Table("cells", run.tables["cells"])],
    )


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
