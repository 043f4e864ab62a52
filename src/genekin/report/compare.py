"""The page of a `compare` run."""

from functools import partial

from genekin import plots
from genekin.report.parts import Figure, Section, Table, curve_figures, row_figure
from genekin.runs.run import Run

_PAIRS_SHOWN = 20_000


def sections(run: Run) -> list[Section]:
    groups, cells = len(run.tables["summary"]) - 1, run.tables["cells"]
    measures = {
        "recalled_terms": plots.per_gene,
        "auprc": plots.per_gene,
        "recalled_genes": plots.per_term,
        "auroc": plots.per_term,
    }
    spreads = [row_figure(measure, "", partial(draw, run, measure), groups) for measure, draw in measures.items()]
    return [
        *_differences(run),
        Section(
            "Accuracy by group",
            "On the genes that all groups share. The baselines are those of the largest group.",
            [Table("summary", run.tables["summary"]), Table("baselines", run.tables["baselines"])],
            curve_figures(run),
        ),
        Section(
            "What each group recalls",
            "The comparison of Yuan et al. Random groups have 'specific' pairs too, from noise at the threshold, "
            "so only what exceeds them means anything. "
            "The Wilcoxon tests take genes and terms as independent, which they are not.",
            [Table("tests", run.tables["tests"])],
            [
                row_figure(
                    "specificity", "Specific pairs, beside their null.", partial(plots.specificity, run), groups + 1
                ),
                Figure(
                    "overlap",
                    "Of a row's recalled pairs, the share that a column recalls.",
                    partial(plots.overlap, run),
                    (4.8, 3.2 + groups / 10),
                    (1.4, 1.25, 0.5, 0.1),
                ),
                *spreads,
                *_examples(run, groups),
            ],
        ),
        Section("Cells", "For each donor and group.", [Table("cells", cells)]),
    ]


def _differences(run: Run) -> list[Section]:
    pairs, genes = run.tables["differences"], run.tables["genes"]
    figures = [Figure("volcano", "All tested pairs.", partial(plots.volcano, run))] if pairs["p"].notna().any() else []
    for gene in pairs["gene"].unique()[:2]:
        donors = run.details["by_donor"].query("gene == @gene")["donor"].nunique()
        figures.append(
            row_figure(
                f"by_donor_{len(figures)}",
                "One of the strongest changes, donor by donor.",
                partial(plots.by_donor, run, gene),
                donors,
            )
        )
    columns = sorted(genes.columns, key=lambda name: name.startswith(("detected_", "input_")))
    return [
        Section(
            "Differences in function",
            "How closely a gene follows a term's other genes (Fisher's z), after matching depth, cell number and "
            "the gene's level. The effect is z in the group less z in the other.",
            [Table("differences", pairs.head(_PAIRS_SHOWN), len(pairs))],
            figures,
        ),
        Section(
            "Genes",
            "Rewired genes keep other company; on/off genes are missing from a group.",
            [Table("genes", genes[columns])],
        ),
    ]


def _examples(run: Run, groups: int) -> list[Figure]:
    """The gene and the term with the most specific pairs."""
    specific = run.tables["recalled"].query("specific")
    if specific.empty:
        return []
    gene, term = (str(specific[column].value_counts().idxmax()) for column in ("gene", "term"))
    return [
        Figure(
            "recalled_genes",
            "The term whose recalled genes differ most.",
            partial(plots.recalled_genes, run, term),
            (9.6, 1.5 + 0.22 * groups),
            (1.7, 0.8, 0.1, 0.35),
        ),
        Figure("go_graph", "The gene whose recalled terms differ most.", partial(plots.dag, run, gene), size=None),
    ]
