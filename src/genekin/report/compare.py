"""The page of a `compare` run."""

from functools import partial
from typing import Any

import pandas as pd

from genekin import plots
from genekin.core.stats import FDR
from genekin.core.wording import cells_word
from genekin.plots.comparison import GENE_MEASURES, TERM_MEASURES
from genekin.plots.style import Size
from genekin.report.curves import curve_settings
from genekin.report.drawn_figure import Figure, Margins, row_figure
from genekin.report.methods.comparison import comparison_sentences
from genekin.report.parts import Page, Section, Table, led_by
from genekin.report.programs import programs_section
from genekin.report.tested_pairs import TestedPairs
from genekin.runs.comparison import target_column
from genekin.runs.lookup import compared_groups
from genekin.runs.run import Run
from genekin.runs.specific_shares import meaning_of_shares
from genekin.runs.term_marks import recalled_marks

# The columns that tell a gene's strongest change, in the order in which a narrow screen should show them.
_CHANGE_COLUMNS = ["gene", "status", "program", "program_name", "group", "versus", "effect", "q", "gained", "lost"]


def page(run: Run) -> Page:
    """The rewired genes and the change of mix first, and last the comparison of accuracy that Yuan et al. made."""
    pairs = TestedPairs.of(run)
    sections = [_genes(run), *_composition(run), *_hits(run), _differences(run, pairs)]
    view_tables = ["terms", "parents", "by_donor"]
    made_tables = pairs.counts() | {"groups": _groups_table(run)}
    settings: dict[str, Any] = {"fdr": FDR, "target": target_column(run), "pairs": pairs.settings()}
    if len(run.tables.get("programs", ())):
        sections.append(programs_section(run))
        view_tables.append("program_genes")
    if compared_groups(run):
        specific = run.tables["recalled"].query("specific")
        sections += [_accuracy(run), _recall(run, specific)]
        view_tables.append("curves")
        settings["curves"] = curve_settings(run)
        if len(specific):
            made_tables["recalled_terms"], settings["recalled"] = _recalled_terms(run, _commonest(specific["gene"]))
    return Page(
        title="Functions compared",
        sections=[*sections, _cells(run)],
        methods=comparison_sentences(run),
        view_tables=view_tables,
        made_tables=made_tables,
        view_settings=settings,
        scripts=["curves.js", "program_parts.js"],
    )


def _groups_table(run: Run) -> pd.DataFrame:
    """Every name that a column `group` of the page may hold, each of which has a view."""
    names = [run.tables[name]["group"].astype(object) for name in ("cells", "summary")]
    return pd.concat(names).drop_duplicates().to_frame()


def _changes_table(name: str, genes: pd.DataFrame, run: Run, **options: Any) -> Table:
    """Genes with their strongest change first. There is a column of detection for each group, and those come last."""
    leading = _CHANGE_COLUMNS if target_column(run) == "program" else ["gene", "status", "name", *_CHANGE_COLUMNS[4:]]
    if name == "hits":
        leading = ["input_name", *leading[:2], "note", *leading[2:]]
    last = [column for column in genes.columns if column.startswith("detected_")]
    return Table(name, led_by(genes[[*genes.columns.drop(last), *last]], leading), **options)


def _genes(run: Run) -> Section:
    genes = run.tables["genes"]
    rewired = (genes["status"] == "rewired").sum()
    target = target_column(run)
    text = (
        f"A rewired gene's correlation with a {target} differs between groups. It is higher, or less negative, in the "
        "one under 'group' if the effect is positive. Gained partners are closer there, and lost ones in the other. An "
        "on/off gene is missing from a group."
    )
    if rewired:
        opening = f"Rewired: {rewired:,} of the {len(genes):,} kept genes, each with its strongest change."
    elif genes["effect"].isna().all():
        opening = "No gene could be tested, so the table says only how often each is detected."
    else:
        opening = "No gene was found to be rewired, so the table has all genes, each with its strongest change."
    return Section(
        title="Rewired genes",
        text=f"{opening} {text}",
        tables=[_changes_table("genes", genes, run, filters={"status": "rewired"} if rewired else {})],
        drawing="strongest",
    )


def _hits(run: Run) -> list[Section]:
    if "hits" not in run.tables:
        return []
    text = (
        "What became of each name in --genes. q named is for these genes alone, and holds only if you chose them "
        "without a look at this data."
    )
    return [Section(title="Your genes", text=text, tables=[_changes_table("hits", run.tables["hits"], run)])]


def _differences(run: Run, pairs: TestedPairs) -> Section:
    figures = []
    if pairs.tested:
        volcano = Figure(
            name="volcano",
            title=f"Changes of genes with {target_column(run)}s",
            caption=f"All {pairs.in_file['p'].count():,} tested pairs of differences.tsv.",
            draw=partial(plots.volcano, run),
            margins=Margins(top=0.3),
        )
        figures.append(volcano)
    text = (
        f"How closely a gene follows a {target_column(run)}'s other genes (Fisher's z). The effect is z in the group "
        "less z in the other."
    )
    if len(pairs.in_file):
        text += f" {pairs.summary()}"
    table = Table("differences", pairs.on_page, hidden=["term"], empty="No pair was tested.")
    return Section(title="Tested pairs", text=text, tables=[table], figures=figures)


def _composition(run: Run) -> list[Section]:
    if "composition" not in run.tables or run.tables["composition"].empty:
        return []
    text = "Each type's or state's mean share in a group. Shares sum to one, so when one rises the others fall."
    figure = Figure(
        name="composition",
        title=f"Share of each {run.info['findings']['composition_column'] or 'state'}",
        caption="A dot for each replicate, and a bar at their mean.",
        draw=partial(plots.composition, run),
        size=None,
        margins=Margins(left=2.5, bottom=0.55, right=0.9, top=0.3),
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
        drawing="curves",
    )


def _recall(run: Run, specific: pd.DataFrame) -> Section:
    """`specific` has the recalled pairs that are specific to a group."""
    group_count = len(compared_groups(run))
    specificity = row_figure(
        name="specificity",
        title="Genes with a specific term",
        caption="Beside those of random groups. An excess is not a finding.",
        draw=partial(plots.specificity, run),
        rows=len(run.tables["summary"]),
    )
    # Each group needs the room of its label, both across and down.
    side = max(1.8, 0.18 * group_count)
    overlap = Figure(
        name="overlap",
        title="Recalled pairs that groups share",
        caption="Of a row's recalled pairs, the share that a column recalls.",
        draw=partial(plots.overlap, run),
        size=Size(width=1.9 + 1.25 * side, height=1.35 + side),
        margins=Margins(left=1.4, bottom=1.25, right=0.5, top=0.1),
    )
    spreads = [
        row_figure(name=measure, title=title, draw=partial(plot, run, measure), rows=group_count)
        for plot, measures in ((plots.per_gene, GENE_MEASURES), (plots.per_term, TERM_MEASURES))
        for measure, title in measures.items()
    ]
    figures = [specificity, overlap, *spreads]
    if len(specific):
        figures.append(_recalled_genes(run, _commonest(specific["term"]), group_count))
    return Section(
        title="What each group recalls",
        text=_on_recall(run),
        tables=[Table("tests", run.tables["tests"])],
        figures=figures,
        drawing="recalled_terms" if len(specific) else "",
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


def _commonest(names: pd.Series) -> str:
    return str(names.value_counts().idxmax())


def _recalled_genes(run: Run, term: str, group_count: int) -> Figure:
    return Figure(
        name=f"{term}_recalled_genes",
        title=f"Recalled genes of {term}",
        caption="The term whose recalled genes differ most. Chance alone gives such terms.",
        draw=partial(plots.recalled_genes, run, term),
        size=Size(width=11, height=1.5 + 0.22 * group_count),
        margins=Margins(left=1.7, bottom=0.8, right=0.1, top=0.35),
    )


def _recalled_terms(run: Run, gene: str) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The table and the settings from which the browser draws a gene's recalled terms on the GO graph."""
    marks = recalled_marks(run, gene)
    rows = [
        (term, marks.colour_of_kind[kind], marks.note_of_term.get(term, ""))
        for term, kind in marks.kind_of_term.items()
    ]
    # Of many groups, several share a colour.
    kinds_of_colour: dict[str, list[str]] = {}
    for kind, colour in marks.colour_of_kind.items():
        kinds_of_colour.setdefault(colour, []).append(kind)
    key = {colour: " or ".join(kinds) for colour, kinds in kinds_of_colour.items()}
    return pd.DataFrame(rows, columns=["term", "colour", "note"]), {"gene": gene, "key": key}


def _cells(run: Run) -> Section:
    return Section(
        title=cells_word(run.assay).capitalize(),
        text="Those that were kept, for each donor and group. The methods say how many the tests left out.",
        tables=[Table("cells", run.tables["cells"])],
    )
