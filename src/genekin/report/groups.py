"""The page of a `groups` run."""

from functools import partial

import pandas as pd

from genekin import plots
from genekin.core.stats import FDR
from genekin.core.wording import cells_word
from genekin.plots.gene_groups import TOP_GROUPS
from genekin.plots.style import Size
from genekin.report.drawn_figure import Figure, Margins
from genekin.report.enriched_sets import ENRICHMENT_SETTINGS, enrichment_section
from genekin.report.methods.design import design_sentences, replicates_of, unlabelled_sentences
from genekin.report.methods.knowledge import enrichment_sentence
from genekin.report.methods.phrases import some_of
from genekin.report.parts import Page, Section, Table, enrichment_rows, led_by
from genekin.runs.enrichment import parents_of_listed
from genekin.runs.figure_settings import MOST_RING_GENES
from genekin.runs.run import Run
from genekin.runs.steps import CheckComposition, Design, Grouping, SelectGroups

_ENRICHMENT_SCOPE = f"Sets with q ≤ {FDR} are listed"
_OF_SOME_GROUPS = ", of selected groups or, where none can be selected, of the first few"
# What each measure of stability counts.
_STABILITY_TITLES = {
    "genes": "Genes found",
    "precision": "Precision against the whole",
    "recall": "Recall of the whole",
}


def page(run: Run) -> Page:
    """The ranked groups, their enrichment, their genes and, if it was measured, their stability."""
    # Runs of formats 1 and 2 saved the enrichment of some groups only.
    of_all_groups = run.info["findings"].get("enrichment_of_all_groups", False)
    scope = f"{_ENRICHMENT_SCOPE}{'' if of_all_groups else _OF_SOME_GROUPS}."
    enrichment = _with_cautions(run, enrichment_rows(run))
    sections = [_gene_groups(run), enrichment_section(run, enrichment, scope), _genes(run)]
    if "stability" in run.tables:
        sections.append(_stability(run))
    return Page(
        title="Differential gene groups",
        sections=sections,
        methods=_methods(run),
        view_tables=["edges", "activity"],
        made_tables={"parents": parents_of_listed(run)},
        view_settings={
            "enrichment": ENRICHMENT_SETTINGS,
            "of_all_groups": of_all_groups,
            "ring_genes": MOST_RING_GENES,
        },
    )


def _with_cautions(run: Run, table: pd.DataFrame) -> pd.DataFrame:
    """Set the caution of each row's group beside that group, if the run marks any."""
    groups = run.tables["groups"].set_index("group")
    if "caution" not in groups or not groups["caution"].any():
        return table
    marked = table.copy()
    marked.insert(list(table).index("group") + 1, "caution", table["group"].map(groups["caution"]))
    return marked


def _gene_groups(run: Run) -> Section:
    groups = run.tables["groups"]
    labels = run.tables["activity"]["label"].nunique()
    figures = []
    if labels > 1:
        activity = Figure(
            name="activity",
            title="Activity of gene groups, by label",
            caption=f"{some_of(TOP_GROUPS, (groups['edges'] > 0).sum(), 'groups with an edge')}.",
            draw=partial(plots.activity, run),
            size=Size(width=4.7 + 0.25 * labels, height=1.5 + 0.2 * min(len(groups), TOP_GROUPS)),
            margins=Margins(left=3.0, bottom=1.1, right=0.8, top=0.1),
        )
        figures.append(activity)
    # A caution must be in sight on the narrowest screen.
    leading = ["group", "name", "caution", "selected", "highest_in", "fold"]
    return Section(
        title="Gene groups",
        text=_how_to_read(run),
        tables=[Table("groups", led_by(groups, leading))],
        figures=figures,
        drawing="networks",
    )


def _how_to_read(run: Run) -> str:
    sentences = ["The entropy gap is the part of a group's entropy that the labels explain."]
    selections = run.steps_of(SelectGroups)
    if selections:
        sentences.append("A fold is a change in activity, beside that of the typical group.")
        sentences.append(f"A low q alone did not select a group: it also had to change {_least_change(selections[0])}.")
    else:
        sentences.append("Shares sum to one, so when one group rises the others fall: read from the top.")
    if run.steps_of(CheckComposition):
        sentences.append(
            "A group whose change does not hold within cell states is marked 'may be composition', and comes last."
        )
    return " ".join(sentences)


def _least_change(step: SelectGroups) -> str:
    return f"{step.least_fold}-fold, or {step.if_seldom_active}-fold if it was seldom active"


def _genes(run: Run) -> Section:
    genes = _with_cautions(run, run.tables["genes"])
    figures = []
    if "reference" in genes:
        figures.append(
            Figure(
                name="roc",
                title="Scores against your reference list",
                draw=partial(plots.roc, run),
                margins=Margins(top=0.5),
            )
        )
    return Section(
        title="Genes", text="A higher score is more differential.", tables=[Table("genes", genes)], figures=figures
    )


def _stability(run: Run) -> Section:
    figures = [
        Figure(
            name=f"stability_{measure}",
            title=title,
            draw=partial(plots.stability, run, measure),
            size=Size(width=3.4, height=3),
            margins=Margins(left=0.8),
        )
        for measure, title in _STABILITY_TITLES.items()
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
            sentences.append(f"A selected group also had to change {_least_change(step)}.")
    for check in run.steps_of(CheckComposition):
        sentences.append(
            f"Changes were checked within up to {check.states} cell states, found by k-means on principal components "
            "of other genes, and those that did not hold there were marked as possibly due to composition."
        )
    return sentences
