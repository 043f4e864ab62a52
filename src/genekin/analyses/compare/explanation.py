"""How one gene differs between the groups."""

import numpy as np
import pandas as pd

from genekin.analyses.common.explanation import Explanation, rows_of
from genekin.core.wording import cells_word
from genekin.runs.comparison import find_target, target_column, target_name
from genekin.runs.gene_notes import NONE_TESTED, hit_names
from genekin.runs.lookup import find_gene
from genekin.runs.run import Run

_CHANGES_SHOWN = 10


def explain_difference(run: Run, name: str, target: str | None) -> Explanation:
    """Describe a gene's detection, its changes with programs, its partners, and its strongest change donor by donor."""
    gene = find_gene(run, name)
    pairs = rows_of(run, "differences", gene)
    if target is not None:
        pairs = pairs[pairs[target_column(run)] == find_target(run, target)].reset_index(drop=True)
    kept = rows_of(run, "genes", gene)
    if kept.empty:
        hits = run.tables["hits"]
        note = hits["note"][hit_names(hits) == gene].iloc[0]
        return Explanation(gene=gene, lines=[f"{gene}: {note}"], terms=pairs, neighbours=pd.DataFrame())
    facts = kept.iloc[0]

    lines = [_introduction(facts), "", *_changes(run, pairs)]
    if facts["gained"] or facts["lost"]:
        lines += ["", *_partner_lines(facts)]
    if not pairs.empty:
        lines += _by_donor(run, strongest=pairs.iloc[0])
    return Explanation(gene=gene, lines=lines, terms=pairs, neighbours=_partners(facts))


def _introduction(facts: pd.Series) -> str:
    detected = facts[facts.index.str.startswith("detected_")].dropna()
    shares = ", ".join(f"{column.removeprefix('detected_')} {share:.0%}" for column, share in detected.items())
    return f"{facts['gene']}: {facts['status']}. Detected in: {shares}."


def _changes(run: Run, pairs: pd.DataFrame) -> list[str]:
    """A line for each of the gene's strongest changes."""
    if pairs.empty and run.tables["genes"]["effect"].isna().all():
        return [NONE_TESTED]
    if pairs.empty:
        return [f"No such pair was tested. Enough {cells_word(run.assay)} of both sides must detect a gene."]
    lines = [f"Correlation with the {target_column(run)}'s other genes (Fisher's z), strongest changes first:"]
    for pair in pairs.head(_CHANGES_SHOWN).to_dict("records"):
        known = f" (known for {pair['name']}, {pair['term']})" if pair["known"] else ""
        sides = f"{pair['z_group']:.2f} in {pair['group']}, {pair['z_versus']:.2f} in {pair['versus']}"
        support = "no replicates" if np.isnan(pair["q"]) else f"q = {pair['q']:.2g}"
        lines.append(f"  {target_name(pair)}{known}: {sides}; {support}")
    return lines


def _partner_lines(facts: pd.Series) -> list[str]:
    return [
        f"Partners gained, closer in {facts['group']} than in {facts['versus']}: {facts['gained'] or 'none'}",
        f"Partners lost, closer in {facts['versus']} than in {facts['group']}: {facts['lost'] or 'none'}",
    ]


def _partners(facts: pd.Series) -> pd.DataFrame:
    """The partners gained and lost, one to a row."""
    rows = []
    for change in ("gained", "lost"):
        rows += [(partner, change) for partner in facts[change].split(", ") if partner]
    return pd.DataFrame(rows, columns=["neighbour", "change"])


def _by_donor(run: Run, strongest: pd.Series) -> list[str]:
    """A table of donors by sides for one pair, if the run kept those values."""
    column = target_column(run)
    rows = rows_of(run, "by_donor", strongest["gene"])
    rows = rows[(rows[column] == strongest[column]) & (rows["contrast"] == strongest["group"])]
    if rows.empty:
        return []
    table = rows.astype({"donor": str, "group": str}).pivot(index="donor", columns="group", values="z")
    text = table.to_string(na_rep="", float_format="{:.2f}".format)
    return ["", f"By donor, for {target_name(strongest)}:", *text.splitlines()]
