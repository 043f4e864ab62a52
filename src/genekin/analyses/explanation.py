"""One gene's results and their evidence."""

import html
import textwrap
from dataclasses import dataclass

import numpy as np
import pandas as pd

from genekin.runs.lookup import find_gene, find_term
from genekin.runs.run import Run

_MEMBERS_NAMED, _CHANGES_SHOWN = 5, 10


@dataclass(frozen=True, repr=False, eq=False)
class Explanation:
    """Prints as text. Its tables are `terms` and `neighbours`."""

    gene: str
    lines: list[str]
    terms: pd.DataFrame
    neighbours: pd.DataFrame

    def __repr__(self) -> str:
        return "\n".join(
            textwrap.fill(line, 110, subsequent_indent=" " * (2 + len(line) - len(line.lstrip())))
            for line in self.lines
        )

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"


def with_correlations(table: pd.DataFrame) -> str:
    return ", ".join(
        f"{gene} ({value:.2f})" for gene, value in zip(table["neighbour"], table["correlation"], strict=True)
    )


def rows_of(run: Run, table: str, gene: str, term: str | None = None) -> pd.DataFrame:
    rows = run.table(table)
    rows = rows[rows["gene"] == gene]
    return (rows if term is None else rows[rows["term"] == term]).reset_index(drop=True)


def explain_prediction(run: Run, name: str, term_name: str | None) -> Explanation:
    gene, term = find_gene(run, name), None if term_name is None else find_term(run, term_name)
    facts, terms = rows_of(run, "genes", gene).iloc[0], run.table("terms").set_index("term")
    support, neighbours = rows_of(run, "support", gene, term), rows_of(run, "neighbours", gene)
    listed = rows_of(run, "predictions", gene, term).join(terms[["size", "auroc"]], on="term")
    lines = [f"{gene}: detected in {facts['detected']:.0%} of the cells; annotated with {facts['known_terms']} terms."]
    options = run.info["parameters"]
    measure = (
        "correlation" if options["method"] == "model" or options["network"][:3] in ("pea", "spe") else "similarity"
    )
    for row in listed.to_dict("records"):
        strength = (
            f"Score {row['score']:.4f}" if np.isnan(row["probability"]) else f"Probability {row['probability']:.2f}"
        )
        lines += [
            "",
            f"{row['name']} ({row['term']}): {'already known' if row['known'] else 'new'}",
            f"  {strength}, where the base rate is {row['base_rate']:.4f}. {_reliability(terms.loc[row['term']])}",
            f"  Carried by ({measure}): "
            f"{with_correlations(support[support['term'] == row['term']]) or 'no co-expressed gene'}",
        ]
        if "interacting_genes" in row:
            lines.append(
                f"  Expression alone gives {row['probability_expression_only']:.2f}. Protein partners with the "
                f"term: {row['interacting_genes'] or 'none'}"
            )
    if listed.empty and term is not None:
        annotations = run.table("annotations")
        members = annotations["gene"][annotations["term"] == term]
        carriers = neighbours[neighbours["neighbour"].isin(members)].head(_MEMBERS_NAMED)
        lines += [
            "",
            f"{terms.loc[term, 'name']} ({term}): {'known' if (members == gene).any() else 'not known'} for {gene}, "
            "and not listed.",
            f"  It is too near its base rate, or a more specific term stands for it. {_reliability(terms.loc[term])}",
            f"  Nearest neighbours with the term: {with_correlations(carriers) or 'none'}",
        ]
    elif listed.empty:
        lines += ["", "This data supports no specific function for it."]
    lines += ["", f"Nearest neighbours: {with_correlations(neighbours)}"]
    return Explanation(gene, lines, listed, (neighbours if support.empty else support).drop(columns="gene"))


def _reliability(term: pd.Series) -> str:
    if np.isnan(term["auroc"]):
        return f"The term has {term['size']:,} genes here; accuracy is measured from 20 to 1,000."
    return f"In this data the term's {term['size']:,} genes are predicted with AUROC {term['auroc']:.2f}."


def explain_difference(run: Run, name: str, term_name: str | None) -> Explanation:
    gene, term = find_gene(run, name), None if term_name is None else find_term(run, term_name)
    facts, pairs = rows_of(run, "genes", gene).iloc[0], rows_of(run, "differences", gene, term)
    detected = facts[facts.index.str.startswith("detected_")].dropna()
    shares = ", ".join(f"{column.removeprefix('detected_')} {share:.0%}" for column, share in detected.items())
    lines = [f"{gene}: {facts['status']}. Detected in: {shares}."]
    if pairs.empty:
        lines += [
            "",
            "No such pair was tested. A gene must be detected in 5% of both sides' cells, and follow a term on "
            "average.",
        ]
    else:
        lines += ["", "Correlation with the term's other genes (Fisher's z), strongest changes first:"]
    for row in pairs.head(_CHANGES_SHOWN).to_dict("records"):
        support = "no replicates" if np.isnan(row["q"]) else f"q = {row['q']:.2g}"
        sides = f"{row['z_group']:.2f} in {row['group']}, {row['z_versus']:.2f} in {row['versus']}"
        lines.append(f"  {row['name']} ({row['term']}{', known' * row['known']}): {sides}; {support}")
    changes = {"gained": (facts["group"], facts["versus"]), "lost": (facts["versus"], facts["group"])}
    partners = [(other, change) for change in changes for other in facts[change].split(", ") if other]
    if facts["group"]:
        lines += [
            "",
            *(
                f"Partners {change}, closer in {sides[0]} than in {sides[1]}: {facts[change] or 'none'}"
                for change, sides in changes.items()
            ),
        ]
    by_donor = rows_of(run, "by_donor", gene, pairs["term"][0]) if len(pairs) else pairs
    if len(by_donor := by_donor[by_donor["contrast"] == pairs["group"][0]] if len(pairs) else by_donor):
        table = by_donor.astype({"donor": str, "group": str}).pivot(index="donor", columns="group", values="z")
        lines += [
            "",
            f"By donor, for {pairs['name'][0]}:",
            *table.to_string(na_rep="", float_format="{:.2f}".format).splitlines(),
        ]
    return Explanation(gene, lines, pairs, pd.DataFrame(partners, columns=["neighbour", "change"]))
