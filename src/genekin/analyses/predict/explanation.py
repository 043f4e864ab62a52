"""What one gene does here: its known functions, its predictions, and the evidence for each."""

from typing import Any

import numpy as np
import pandas as pd

from genekin.analyses.common.explanation import Explanation, rows_of
from genekin.core.wording import cells_word
from genekin.evaluation.task import JUDGED_SIZES_TEXT
from genekin.runs.gene_notes import gene_notes
from genekin.runs.lookup import find_gene, find_term
from genekin.runs.predictions import EVIDENCE, NO_SUPPORT, NOT_KNOWN, NOT_TESTED, SUPPORTED, known_status, statuses
from genekin.runs.programs import memberships, program_text
from genekin.runs.run import Run

# A row of a table, by the names of its columns.
Row = dict[Any, Any]

# For a term that is not predicted, this many of the gene's neighbours that have it are named.
_MEMBERS_NAMED = 5


def explain_prediction(run: Run, name: str, term_name: str | None) -> Explanation:
    """Describe a gene's known and predicted terms, or the one that is asked for, with the genes behind each."""
    gene = find_gene(run, name)
    term = None if term_name is None else find_term(run, term_name)
    terms = run.table("terms").set_index("term")
    predictions = rows_of(run, "predictions", gene, term).join(terms[["size", "auroc"]], on="term")
    predictions["status"] = statuses(predictions)
    known = rows_of(run, "known", gene, term) if "known" in run.tables else pd.DataFrame()
    support = rows_of(run, "support", gene, term)
    neighbours = rows_of(run, "neighbours", gene)

    paragraphs = [_introduction(run, gene), _programs(run, gene), _known_functions(run, known, support)]
    if term is None and "known" in run.tables:
        paragraphs += _new_functions(run, predictions[~predictions["known"]], support, has_known=not known.empty)
        paragraphs.append(_recovered_functions(predictions[predictions["known"]]))
    else:
        paragraphs += [_predicted_term(run, row, support) for row in predictions.to_dict("records")]
    if term is not None and predictions.empty and known.empty:
        paragraphs.append(_unlisted_term(run, gene, terms.loc[term], neighbours))
    if not neighbours.empty:
        paragraphs.append([f"Nearest neighbours: {_with_correlations(neighbours)}"])

    lines = "\n\n".join("\n".join(paragraph) for paragraph in paragraphs if paragraph).split("\n")
    evidence = neighbours if support.empty else support
    return Explanation(gene=gene, lines=lines, terms=predictions, neighbours=evidence.drop(columns="gene"), known=known)


def _introduction(run: Run, gene: str) -> list[str]:
    note = gene_notes(run)[gene]
    kept = rows_of(run, "genes", gene)
    if kept.empty:
        return [f"{gene}: {note}"]
    facts = kept.iloc[0]
    heading = (
        f"{gene}: detected in {facts['detected']:.0%} of the {cells_word(run.assay)}; "
        f"annotated with {facts['known_terms']} terms."
    )
    return [heading, note] if note else [heading]


def _programs(run: Run, gene: str) -> list[str]:
    """The programs that the gene belongs to, with their leading genes. Voting and older runs sought none."""
    if "programs" not in run.tables:
        return []
    own = memberships(run)
    own = own[own["gene"] == gene]
    if own.empty:
        is_kept = not rows_of(run, "genes", gene).empty
        return ["It belongs to none of the tissue's programs."] if is_kept else []
    top_genes = run.tables["programs"].set_index("program")["top_genes"]
    lines = ["Programs that it belongs to"]
    for row in own.to_dict("records"):
        lines.append(f"  {program_text(row)}: weight {row['weight']:.2f}; led by {top_genes[row['program']]}")
    return lines


def _known_functions(run: Run, known: pd.DataFrame, support: pd.DataFrame) -> list[str]:
    if known.empty:
        return []
    heading = known_status(run).capitalize()
    is_tested = (known["support"] != NOT_TESTED).any()
    lines = [f"{heading}, best supported by this tissue first" if is_tested else heading]
    for row in known.to_dict("records"):
        if row["support"] == SUPPORTED:
            lines += [
                f"  {row['name']} ({row['term']}): {SUPPORTED}",
                f"    Expression alone gives {row['probability_expression_only']:.2f}, "
                f"where the base rate is {row['base_rate']:.4f}.",
                *_evidence(run, row, support, indent="    "),
            ]
        else:
            lines.append(f"  {row['name']} ({row['term']}): {row['support']}")
    return lines


def _new_functions(run: Run, new: pd.DataFrame, support: pd.DataFrame, *, has_known: bool) -> list[list[str]]:
    """A paragraph for each prediction that is not yet known, under a heading."""
    if new.empty:
        return [["No further function is predicted."]] if has_known else []
    heading = ["Predicted, and not yet known, the most informative first"]
    return [heading, *(_predicted_term(run, row, support) for row in new.to_dict("records"))]


def _recovered_functions(recovered: pd.DataFrame) -> list[str]:
    """No score uses its gene's own annotations, so the known functions among its predictions are a check."""
    if recovered.empty:
        return []
    functions = "; ".join(f"{row.name} ({row.probability:.2f})" for row in recovered.itertuples())
    return [f"Known functions that the model finds without the gene's own annotations: {functions}"]


def _predicted_term(run: Run, prediction: Row, support: pd.DataFrame) -> list[str]:
    # Voting gives a score, and no probability.
    if np.isnan(prediction["probability"]):
        strength = f"Score {prediction['score']:.4f}"
    else:
        strength = f"Probability {prediction['probability']:.2f}"
    strength += f", where the base rate is {prediction['base_rate']:.4f}."
    by_expression = prediction.get("probability_expression_only", np.nan)
    if not np.isnan(by_expression) and prediction.keys() & {"interacting_genes", "family_genes"}:
        strength += f" Expression alone gives {by_expression:.2f}."
    return [
        f"{prediction['name']} ({prediction['term']}): {prediction['status']}",
        f"  {strength}",
        *_evidence(run, prediction, support, indent="  "),
        f"  {_reliability(prediction['size'], prediction['auroc'])}",
    ]


def _evidence(run: Run, row: Row, support: pd.DataFrame, indent: str) -> list[str]:
    """A line for each kind of evidence, with the genes that have the term."""
    genes = {column: row.get(column, "") for column in EVIDENCE}
    carriers = support[support["term"] == row["term"]]
    if not carriers.empty:
        genes["supporting_genes"] = f"{_with_correlations(carriers)}, by {_measure(run)}"
    lines = [f"{EVIDENCE[column].capitalize()} {names}." for column, names in genes.items() if names]
    if carriers.empty and row.get("expressed", True):
        lines.append(f"Co-expression: {NO_SUPPORT} from any genes that stand out.")
    return [indent + line for line in lines]


def _measure(run: Run) -> str:
    """What the number beside each neighbour is."""
    options = run.info["parameters"]
    is_correlation = options["method"] == "model" or options["network"].startswith(("pearson", "spearman"))
    return "correlation" if is_correlation else "similarity"


def _unlisted_term(run: Run, gene: str, term: pd.Series, neighbours: pd.DataFrame) -> list[str]:
    """Why a term is not among the gene's predictions. `term` is its row of the terms table."""
    term_id = str(term.name)  # pandas' name for a row is its index
    annotations = run.table("annotations")
    members = annotations["gene"][annotations["term"] == term_id]
    likely = rows_of(run, "candidates", gene, term_id) if "candidates" in run.details else pd.DataFrame()
    reason = "It is too near its base rate, or a more specific term stands for it."
    if not likely.empty:
        status = f"{likely['status'][0]} for {gene}, and "
        reason = f"Probability {likely['probability'][0]:.2f}. The listed terms say more."
    elif (members == gene).any():
        status = f"{known_status(run)} for {gene}, and "
    elif not rows_of(run, "genes", gene).empty:
        status = f"{NOT_KNOWN} for {gene}, and "
    else:
        # A run holds all the annotations only of the genes that it kept.
        status = ""
    carriers = neighbours[neighbours["neighbour"].isin(members)].head(_MEMBERS_NAMED)
    return [
        f"{term['name']} ({term_id}): {status}not listed.",
        f"  {reason} {_reliability(term['size'], term['auroc'])}",
        f"  Nearest neighbours with the term: {_with_correlations(carriers) or 'none'}",
    ]


def _reliability(size: int, auroc: float) -> str:
    """How well the term's held-out genes were predicted."""
    if np.isnan(auroc):
        return f"The term has {size:,} genes here; accuracy is measured from {JUDGED_SIZES_TEXT}."
    return f"In this run the term's {size:,} genes are predicted with AUROC {auroc:.2f}."


def _with_correlations(neighbours: pd.DataFrame) -> str:
    return ", ".join(f"{row.neighbour} ({row.correlation:.2f})" for row in neighbours.itertuples())
