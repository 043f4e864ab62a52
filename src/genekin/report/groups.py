"""The page of a `groups` run."""

from functools import partial

from genekin import plots
from genekin.core.stats import FDR
from genekin.core.wording import cells_word
from genekin.plots.gene_groups import TOP_GROUPS
from genekin.plots.style import Size
from genekin.report.enrich import enrichment_section, enrichment_sentence
from genekin.report.methods.design import design_sentences, replicates_of, unlabelled_sentences
from genekin.report.parts import Figure, Margins, Page, Section, Table
from genekin.runs.run import Run
from genekin.runs.steps import CheckComposition, Design, Grouping, SelectGroups

# How many of the first groups have their protein edges drawn.
_NETWORKS_SHOWN = 2


def page(run: Run) -> Page:
    """The ranked groups, their enrichment, their genes and, if it was measured, their stability."""
    sections = [_gene_groups(run), enrichment_section(run), _genes(run)]
    if "stability" in run.tables:
        sections.append(_stability(run))
    return Page(title="Differential gene groups", sections=sections, methods=_methods(run), view_tables=["edges"])


def _gene_groups(run: Run) -> Section:
    groups = run.tables["groups"]
    labels = run.tables["activity"]["label"].nunique()
    figures = []
    if labels > 1:
        activity = Figure(
            name="activity",
            caption="Activity of the first groups.",
            draw=partial(plots.activity, run),
            size=Size(width=4.7 + 0.25 * labels, height=1.5 + 0.2 * min(len(groups), TOP_GROUPS)),
            margins=Margins(left=3.0, bottom=1.1, right=0.8, top=0.1),
        )
        figures.append(activity)
    figures += [_network_figure(run, group) for group in groups["group"].head(_NETWORKS_SHOWN)]
    return Section(
        title="Gene groups",
        text=_how_to_read(run),
        tables=[Table("groups", groups)],
        figures=figures,
    )


def _how_to_read(run: Run) -> str:
    sentences = ["The entropy gap is the part of a group's entropy that the labels explain."]
    if run.steps_of(SelectGroups):
        sentences.append("A fold is a change in activity, beside that of the typical group.")
    else:
        sentences.append("Shares sum to one, so when one group rises the others fall: read from the top.")
    if run.steps_of(CheckComposition):
        sentences.append(
            "A group whose change does not hold within cell states is marked 'may be composition', and comes last."
        )
    return " ".join(sentences)


def _network_figure(run: Run, group: str) -> Figure:
    return Figure(
        name=f"network_{group}",
        caption="Larger genes score higher; pale ones have no edge in the group.",
        draw=partial(plots.group_network, run, group),
        size=Size(width=3.4, height=3.8),
        margins=Margins(left=0, bottom=0, right=0, top=0.45),
    )


def _genes(run: Run) -> Section:
    genes = run.tables["genes"]
    figures = []
    if "reference" in genes:
        figures.append(Figure(name="roc", caption="Against your reference list.", draw=partial(plots.roc, run)))
    return Section(
        title="Genes", text="A higher score is more differential.", tables=[Table("genes", genes)], figures=figures
    )


def _stability(run: Run) -> Section:
    figures = [
        Figure(
            name=f"stability_{measure}",
            draw=partial(plots.stability, run, measure),
            size=Size(width=3.4, height=3),
            margins=Margins(left=0.8),
        )
        for measure in ("genes", "precision", "recall")
    ]
    text = f"What random shares of the {cells_word(run.assay)} find, against what all of them find."
    return Section(title="Stability", text=text, figures=figures)


def _methods(run: Run) -> list[str]:
    word = cells_word(run.assay)
    (grouping,) = run.steps_of(Grouping)
    return [
        *unlabelled_sentences(run),
        f"Genes were grouped, without the {word}' labels, by {_grouping_phrase(grouping)}.",
        f"A group's activity in a {word.removesuffix('s')} was the summed product of expression over its protein "
        "edges, divided by its size [DiffGE].",
        *_selection_sentences(run, word),
        enrichment_sentence(run),
    ]


def _grouping_phrase(step: Grouping) -> str:
    mixture = f"a Gaussian mixture of {step.components} components"
    communities = "Louvain communities of the protein network, weighted by co-expression"
    if step.by_shared_partners:
        communities += " and shared partners"
    phrases = {
        "mixture": mixture,
        "network": communities,
        "combined": f"the small components of {mixture} and, for the other genes, {communities}",
    }
    return phrases[step.method]


def _selection_sentences(run: Run, word: str) -> list[str]:
    """Say how groups were selected: as published, or by a test of the labels."""
    if run.option("method") == "paper":
        over = f"the labels of {run.option('groupby')}" if run.option("groupby") else word
        return [f"The tenth of the groups with the highest entropy over {over} was selected."]
    (design,) = run.steps_of(Design)
    ranking = "Gene groups were ranked by the part of their entropy that the labels explain"
    sentences = design_sentences(run)
    selections = run.steps_of(SelectGroups)
    if selections:
        sentences.append(
            "Activities were scaled by their median ratio over the groups, and each group's was divided by the square "
            "root of its mean."
        )
    if design.kind == "descriptive":
        sentences.append(f"{ranking}; without replicates, this was not tested.")
    else:
        permuted = "within each donor" if design.kind == "paired" else f"between {replicates_of(design, word)}"
        sentences.append(f"{ranking}, and tested by permuting labels {permuted} (permutation FDR {FDR:.0%}).")
        for step in selections:
            sentences.append(
                f"A selected group also had to change {step.least_fold}-fold, or {step.if_seldom_active}-fold if it "
                "was seldom active."
            )
    for check in run.steps_of(CheckComposition):
        sentences.append(
            f"Changes were checked within up to {check.states} cell states, found by k-means on principal components "
            "of other genes, and those that did not hold there were marked as possibly due to composition."
        )
    return sentences
