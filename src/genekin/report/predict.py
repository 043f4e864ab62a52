"""The page of a `predict` run."""

import pandas as pd

from genekin.report.curves import curve_settings
from genekin.report.methods.prediction import judged_terms, prediction_sentences
from genekin.report.methods.programs import summary_sentences
from genekin.report.parts import Page, Section, Table
from genekin.report.programs import programs_section
from genekin.runs import predictions as words
from genekin.runs.figure_settings import STATUS_COLOURS
from genekin.runs.gene_notes import gene_notes
from genekin.runs.lookup import named_genes
from genekin.runs.run import Run

# The candidates are many, so their probabilities are packed as whole numbers of so many steps. The page shows no more.
_PROBABILITY_STEPS = 1000
# Programs are sought in more genes than functions are predicted for.
_ONLY_IN_PROGRAMS = "The filters kept it for finding programs, but not for predicting functions."


def page(run: Run) -> Page:
    """The predictions, their accuracy, and the accuracy of each term. The user's own genes, if any, come first."""
    sections = [_predictions(run), _accuracy(run), _terms(run)]
    if _has_programs(run):
        sections.insert(1, programs_section(run))
    if "hits" in run.tables:
        sections.insert(0, _hits(run))
    # Only the model gives probabilities, and so has a calibration.
    calibration = ["calibration"] if "calibration" in run.details else []
    return Page(
        title="Predicted functions",
        sections=sections,
        methods=[*prediction_sentences(run), *summary_sentences(run)],
        view_tables=["genes", "neighbours", "support", "parents", "annotations", "curves", *calibration],
        made_tables=_made_tables(run),
        view_settings={
            "judged_terms": judged_terms(run),
            "evidence": list(words.EVIDENCE.items()),
            "known": words.known_status(run),
            "inferred": words.INFERRED,
            "not_known": words.NOT_KNOWN,
            "status_colours": STATUS_COLOURS,
            "probability_steps": _PROBABILITY_STEPS,
            "curves": curve_settings(run),
        },
        scripts=["curves.js", "program_parts.js"],
        absent_gene="No such gene passed this run's filters. Name it in --genes, and it gets an answer even so.",
    )


def _has_programs(run: Run) -> bool:
    """Voting and older runs sought none."""
    return "programs" in run.tables and not run.tables["programs"].empty


def _made_tables(run: Run) -> dict[str, pd.DataFrame]:
    """Every gene that has a view, with its note, and the model's long tables without what the page has elsewhere."""
    genes = named_genes(run)
    tables = {"named_genes": genes.assign(note=genes["gene"].map(gene_notes(run)))}
    if _has_programs(run):
        tables["program_genes"] = run.details["program_genes"]
        rare = tables["program_genes"][["gene", "input_name"]].drop_duplicates()
        rare = rare[~rare["gene"].isin(genes["gene"])].assign(note=_ONLY_IN_PROGRAMS)
        tables["named_genes"] = pd.concat([tables["named_genes"], rare], ignore_index=True)
    if "known" in run.tables:
        tables["known"] = run.tables["known"].drop(columns=["name", "supporting_genes"])
    if "candidates" in run.details:
        candidates = run.details["candidates"]
        steps = (candidates["probability"] * _PROBABILITY_STEPS).round().astype(int)
        tables["candidates"] = candidates[["gene", "term", "status"]].assign(steps=steps)
    return tables


def _hits(run: Run) -> Section:
    hits = run.tables["hits"]
    if "note" in hits:
        # As a column of its own the note would be off the screen, so it becomes the last line of the functions.
        functions = (hits["functions"] + "; " + hits["note"]).str.strip("; ")
        hits = hits.assign(functions=functions).drop(columns=["note", "evidence"])
    return Section(
        title="Your genes",
        text="What became of each name in --genes. Open a gene for its evidence, which is also in hits.tsv.",
        tables=[Table("hits", hits)],
    )


def _predictions(run: Run) -> Section:
    return Section(
        title="Predictions",
        text="Terms that stand well above their base rate. None uses the gene's own annotations, so a known one is "
        "a check, and the others are hypotheses.",
        tables=[Table("predictions", run.tables["predictions"], empty="No function is likely enough to list.")],
    )


def _accuracy(run: Run) -> Section:
    metrics = run.tables["metrics"].copy()
    metrics.insert(1, "evidence", [words.METHODS.get(method, "a baseline") for method in metrics["method"]])
    text = (
        "Every figure is for held-out genes. Watch AUROC and average precision: Fmax is almost wholly a matter of how "
        "common each term is."
    )
    if words.uses_reference(run):
        text += " What your data adds is the gap between model and model_reference_only."
    return Section(
        title="Accuracy, beside its baselines",
        text=text,
        tables=[Table("metrics", metrics)],
        drawing="curves",
    )


def _terms(run: Run) -> Section:
    return Section(
        title="Terms",
        text=f"How well this run predicts each of the {judged_terms(run)}. The other terms follow, without a score.",
        tables=[Table("terms", run.tables["terms"].sort_values("auroc", ascending=False))],
    )
