"""Running every contrast of a comparison, and tabulating the differences. `rewiring.contrast` has the test itself."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from genekin.analyses.common.tables import empty_table
from genekin.analyses.compare.like_cells import LikeCells
from genekin.core.journal import notice, record_step, track
from genekin.core.stats import FDR, benjamini_hochberg
from genekin.core.texts import named
from genekin.designs.design import Design
from genekin.designs.matching import Matched
from genekin.enrichment.naming import best_go_terms
from genekin.gene_programs.scoring import SCORED_GENES
from genekin.knowledge.gene_sets import GeneSets
from genekin.rewiring.contrast import Contrast, run_contrast
from genekin.rewiring.on_off import is_on_and_off
from genekin.rewiring.partners import changed_partners
from genekin.rewiring.values import matched_values

# The contrasts share these numbers. The table lists this many pairs, those with the lowest p, besides each gene's
# strongest. Each donor's z is kept, for the figures, for this many. Partners are sought for this many genes.
MOST_PAIRS = 1_500_000
_PAIRS_BY_DONOR = 3000
_GENES_WITH_PARTNERS = 1000
# Genes that are not rewired have their partners sought too, up to this rank.
_LEADING_GENES = 50
# A pair without a p is ranked by its effect less this, which puts it below every pair that has one.
_UNTESTED_PENALTY = 100
# Among some 100,000 pairs, a change stands out from about this many standard errors.
_DETECTABLE_ERRORS = 5
_PAIR_COLUMNS = {
    "gene": int,
    "program": int,
    "contrast": int,
    "effect": float,
    "z_group": float,
    "z_versus": float,
    "p": float,
    "least_q": float,
}
_BY_DONOR_COLUMNS = {"gene": str, "program": str, "contrast": str, "donor": str, "group": str, "cells": int, "z": float}
_DESIGN_COLUMNS = [
    "group",
    "versus",
    "design",
    "likeness",
    "donors",
    "cells",
    "effective_cells",
    "genes",
    "pairs",
    "detectable",
]
_LISTED_COLUMNS = [
    "gene", "program", "program_name", "term", "name", "group", "versus", "effect", "p", "q", "known", "z_group",
    "z_versus",
]  # fmt: skip


@dataclass(frozen=True)
class Differences:
    """The tables of all contrasts together."""

    pairs: pd.DataFrame  # differences.tsv
    strongest: pd.DataFrame  # indexed by gene: its strongest pair, and the partners gained and lost in that contrast
    by_donor: pd.DataFrame  # the z of the strongest pairs in each donor and group
    designs: pd.DataFrame  # a row for each contrast that was compared
    programs: pd.DataFrame  # programs.tsv, with the term that describes each, and whether it was tested
    on_off: pd.Index | None  # the genes that one side lacks in like cells; None if no cells could be set side by side
    too_small: list[str]  # the labels that had too few cells beside the others


def find_differences(like: LikeCells | None, sets: GeneSets, requested: pd.Index) -> Differences:
    """Test each contrast, one at a time. `sets` is on the kept genes, and without cells nothing is tested.

    The `requested` genes get their partners and all their pairs, whether or not they change.
    """
    if like is None:
        return _Findings(sets, _describe(pd.DataFrame(columns=["program", "name"]), [], sets), requested, 1).tables()
    programs = _describe(like.tissue.table, like.tissue.programs.leading(SCORED_GENES), sets)
    weights = like.program_weights()
    contrasts = like.design.contrasts()
    findings = _Findings(sets, programs, requested, len(contrasts))
    for design in track(contrasts, "Testing differences", len(contrasts)):
        matched = like.matched(design)
        if matched is None:
            findings.too_small.append(design.labels.categories[0])
            continue
        values = matched_values(like.counts.take(matched.positions), matched)
        findings.on_off.append(is_on_and_off(values.detected, values.levels, matched.effective_cells))
        _record_design(design, matched)
        # Following a technical program more closely is no finding.
        contrast = run_contrast(values, matched, weights, is_asked=~programs["technical"].to_numpy())
        if contrast is not None:
            findings.add(contrast, design)
    return findings.tables()


def most_significant_first(table: pd.DataFrame) -> pd.DataFrame:
    """Sort rows by q, then by p, then by falling size of effect. Ties keep their order."""
    return table.iloc[np.lexsort([-table["effect"].abs(), table["p"], table["q"]])]


def _describe(programs: pd.DataFrame, leading: list[list[str]], sets: GeneSets) -> pd.DataFrame:
    terms = best_go_terms(leading, sets, sets.genes)
    return programs.assign(term=terms["term"].to_numpy(object), term_name=terms["name"].to_numpy(object))


def _record_design(design: Design, matched: Matched) -> None:
    record_step(
        "design",
        groupby=design.groupby,
        groups=design.labels.categories,
        kind=matched.kind,
        donor_column=design.donor_column if matched.donor_names.equals(design.donors.categories) else None,
        donors=matched.donor_count,
        cells=len(matched.table),
        within=design.within,
        likeness=matched.likeness,
        contrast=design.labels.categories[0],
    )


class _Findings:
    """What is kept of each contrast once its values are gone."""

    def __init__(self, sets: GeneSets, programs: pd.DataFrame, requested: pd.Index, contrast_count: int) -> None:
        self.too_small: list[str] = []
        self.on_off: list[np.ndarray] = []
        self._sets = sets
        self._programs = programs
        self._is_requested = sets.genes.isin(requested)
        self._contrast_count = contrast_count
        # The empty first tables give the columns their types, should no contrast be tested.
        self._pairs = [empty_table(**_PAIR_COLUMNS)]
        self._by_donor = [empty_table(**_BY_DONOR_COLUMNS)]
        self._designs: list[dict[str, Any]] = []
        # For each gene, its strongest pair so far, as a row among the pairs of all contrasts.
        self._strongest = pd.DataFrame(
            {"strength": -np.inf, "row": -1, "gained": "", "lost": ""}, index=range(len(sets.genes))
        )

    def add(self, contrast: Contrast, design: Design) -> None:
        """Take in one contrast."""
        outcome = contrast.significance
        effects = outcome.z_group - outcome.z_versus
        is_tested = contrast.matched.kind != "descriptive"
        strength = -np.log(np.maximum(outcome.p, 1e-300)) if is_tested else np.abs(effects) - _UNTESTED_PENALTY
        is_best = strength.argmax(axis=1)[:, None] == np.arange(strength.shape[1])
        is_listed = is_best | self._is_requested[contrast.genes, None]
        if is_tested:
            is_listed |= _are_highest(strength, MOST_PAIRS // self._contrast_count)
        rows, columns = np.nonzero(is_listed)
        pairs = pd.DataFrame({"gene": contrast.genes[rows], "program": contrast.programs[columns]})
        pairs["contrast"] = len(self._designs)
        measures = {"effect": effects, "z_group": outcome.z_group, "z_versus": outcome.z_versus}
        for name, values in (measures | {"p": outcome.p, "least_q": outcome.least_q}).items():
            pairs[name] = values[rows, columns].astype(float)

        is_stronger = self._update_strongest(contrast, strength, np.flatnonzero(is_best[rows, columns]))
        is_drawn = _are_highest(strength, _PAIRS_BY_DONOR // self._contrast_count) & is_listed
        is_drawn |= (is_best & is_stronger[:, None]) | self._is_requested[contrast.genes, None]
        self._by_donor.append(self._donors_table(contrast, design, *np.nonzero(is_drawn)))
        self._pairs.append(pairs)
        self._designs.append(_design_row(contrast, design))

    def tables(self) -> Differences:
        """Put all contrasts together. Only now can q be worked out."""
        designs = pd.DataFrame(self._designs, columns=_DESIGN_COLUMNS)
        pairs = self._pairs_table(pd.concat(self._pairs, ignore_index=True), designs)
        if designs["pairs"].sum() > pairs["p"].count():
            notice(
                f"differences.tsv lists {pairs['p'].count():,} of the {designs['pairs'].sum():,} tested pairs: those "
                "with the lowest p, and each gene's strongest in each contrast. Give --group for all of one label's."
            )
        tested = self._strongest[self._strongest["row"] >= 0]
        strongest = pairs.iloc[tested["row"]].assign(gained=tested["gained"].to_numpy(), lost=tested["lost"].to_numpy())
        strongest = strongest.set_index(strongest["gene"].to_numpy())
        return Differences(
            pairs=most_significant_first(pairs).reset_index(drop=True),
            strongest=strongest.drop(columns=["gene", "known", "z_group", "z_versus"]),
            by_donor=pd.concat(self._by_donor, ignore_index=True),
            designs=designs,
            programs=self._programs.assign(tested=self._programs["program"].isin(pairs["program"].unique())),
            on_off=self._sets.genes[np.any(self.on_off, axis=0)] if self.on_off else None,
            too_small=self.too_small,
        )

    def _update_strongest(self, contrast: Contrast, strength: np.ndarray, best_rows: np.ndarray) -> np.ndarray:
        """Note the genes whose strongest pair so far is in this contrast, and return which of its genes those are.

        `best_rows` has the row of each gene's strongest pair among the contrast's listed pairs.
        """
        of_gene = strength.max(axis=1)
        is_stronger = of_gene > self._strongest["strength"].to_numpy()[contrast.genes]
        genes = contrast.genes[is_stronger]
        self._strongest.loc[genes, "strength"] = of_gene[is_stronger].astype(float)
        self._strongest.loc[genes, "row"] = sum(len(table) for table in self._pairs) + best_rows[is_stronger]
        self._strongest.loc[genes, ["gained", "lost"]] = ""

        p = contrast.significance.p
        may_be_rewired = (benjamini_hochberg(p.ravel()).reshape(p.shape) <= FDR).any(axis=1)
        most = max(_GENES_WITH_PARTNERS // self._contrast_count, _LEADING_GENES)
        is_described = _are_highest(of_gene, int(np.clip(may_be_rewired.sum(), _LEADING_GENES, most)))
        described = contrast.genes[is_stronger & (is_described | self._is_requested[contrast.genes])]
        if len(described):
            partners = changed_partners(contrast, described, self._sets.genes)
            self._strongest.loc[described, partners.columns] = partners.to_numpy()
        return is_stronger

    def _pairs_table(self, pairs: pd.DataFrame, designs: pd.DataFrame) -> pd.DataFrame:
        """Name the pairs, and give each its q: Benjamini-Hochberg's over all contrasts, or what relabelling allows."""
        genes = pairs["gene"].to_numpy()
        programs = pairs["program"].to_numpy()
        terms = self._sets.terms.index.get_indexer(self._programs["term"])[programs]
        known = np.zeros(len(pairs), bool)
        known[terms >= 0] = self._sets.has(genes[terms >= 0], terms[terms >= 0])
        table = pairs.assign(
            gene=named(genes, self._sets.genes),
            program=named(programs, self._programs["program"]),
            program_name=named(programs, self._programs["name"]),
            term=named(programs, self._programs["term"]),
            name=named(programs, self._programs["term_name"]),
            group=named(pairs["contrast"], designs["group"]),
            versus=named(pairs["contrast"], designs["versus"]),
            q=np.maximum(benjamini_hochberg(pairs["p"].to_numpy(), int(designs["pairs"].sum())), pairs["least_q"]),
            known=known,
        )
        return table[_LISTED_COLUMNS]

    def _donors_table(self, contrast: Contrast, design: Design, rows: np.ndarray, columns: np.ndarray) -> pd.DataFrame:
        """Tabulate the z of these pairs in each donor and label."""
        units = contrast.matched.units
        of_pair = np.repeat(np.arange(len(rows)), len(units))
        of_unit = units.iloc[np.tile(np.arange(len(units)), len(rows))]
        return pd.DataFrame(
            {
                "gene": named(contrast.genes[rows][of_pair], self._sets.genes),
                "program": named(contrast.programs[columns][of_pair], self._programs["program"]),
                "contrast": design.labels.categories[0],
                "donor": named(of_unit["donor"], contrast.matched.donor_names),
                "group": named(of_unit["label"], design.labels.categories),
                "cells": of_unit["cells"].to_numpy(),
                "z": contrast.unit_z(rows, columns).T.ravel().astype(float),
            }
        )


def _are_highest(values: np.ndarray, count: int) -> np.ndarray:
    if count >= values.size:
        return np.ones(values.shape, bool)
    return values > np.partition(values, -count - 1, axis=None)[-count - 1]


def _design_row(contrast: Contrast, design: Design) -> dict[str, Any]:
    group, versus = design.labels.categories
    matched = contrast.matched
    p = contrast.significance.p
    return {
        "group": group,
        "versus": versus,
        "design": matched.kind,
        "likeness": matched.likeness,
        "donors": matched.donor_count,
        "cells": len(matched.table),
        "effective_cells": round(matched.effective_cells),
        "genes": len(contrast.genes),
        "pairs": int(np.count_nonzero(~np.isnan(p))),
        "detectable": _DETECTABLE_ERRORS * float(np.median(contrast.significance.errors)),
    }
