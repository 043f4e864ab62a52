"""Which programs go with a label or a trait: the tests across donors, as tables."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from genekin.analyses.programs.difference_verdict import difference_sentences
from genekin.core.errors import listing
from genekin.core.journal import notice, record_step
from genekin.core.options import ProgramsOptions
from genekin.core.stats import FDR, benjamini_hochberg
from genekin.core.wording import cells_word
from genekin.designs.cell_types import tell_of_unmatched_mix
from genekin.designs.comparable import ComparableScores, comparable_scores, unit_moments
from genekin.designs.covariates import Covariate
from genekin.designs.design import Design
from genekin.designs.expected_depth import Score
from genekin.designs.score_contrasts import Contrast, contrasts_of
from genekin.designs.score_test import ContrastTest, Estimate, contrast_test
from genekin.designs.units import Kind
from genekin.expression.cells import Cells

_KEYS = ["program", "group", "versus"]
_TABLE_COLUMNS = [
    *_KEYS,
    *("effect", "standard_error", "p", "q", "highest_in", "consistent"),
    *("strongest_in", "strongest_effect", "changed_in", "design", "donors", "cells"),
]
_CELL_TYPE_COLUMNS = [*_KEYS, "cell_type", "effect", "standard_error", "p", "q", "consistent", "donors", "cells"]
_UNIT_COLUMNS = ["program", "donor", "group", "trait", "cell_type", "cells", "score"]
_MIXED = "mixed"
# Where contrasts differ in kind, the run is named after the first of these that occurs.
_KINDS: tuple[Kind, ...] = ("paired", "unpaired", "cells", "descriptive")


@dataclass(frozen=True)
class Differences:
    """The tests of every program. In each table, `program` is its column in the scores.

    An effect is in standard deviations of the score: `group` less `versus`, or the change for one standard deviation
    of a trait. A trait's name is in `group`, and its table also has `slope`, the change for one of its own units.
    """

    table: pd.DataFrame  # a row for each program and contrast: discoveries first, by the size of their effect
    by_cell_type: pd.DataFrame  # a row for each of those and each cell type; empty without cell types
    units: pd.DataFrame  # each program's mean score, as tested, in each donor, label or step of a trait, and cell type
    kind: Kind
    groupby: str
    within: str | None
    is_trait: bool
    word: str  # cells or samples
    replicates: str  # donors, or samples where those name no donor

    def sentences(self, names: Sequence[str]) -> list[str]:
        """Say what was found. `names` has a name for each column of the scores."""
        return difference_sentences(self, list(names))


def program_differences(cells: Cells, scores: np.ndarray, score: Score, options: ProgramsOptions) -> Differences:
    """Test each program against --groupby, across donors and within cell types.

    `scores` is kept cells x programs, and `score` gives the same from a matrix of cells x kept genes of log values.
    """
    assert options.groupby
    design = Design.of(cells.obs, options.groupby, options, cells.scale.assay)
    if design.within is None and options.within_is_auto:
        tell_of_unmatched_mix(cells.obs, design.groupby, design.assay)
    covariates = _covariates(cells.obs, options, design)
    comparable = comparable_scores(cells, scores, score, design, covariates) if scores.shape[1] else None
    contrasts = []
    if comparable is not None:
        contrasts = list(contrasts_of(comparable, [covariate.column for covariate in covariates]))
        _report_untested(design, contrasts)

    table = pd.DataFrame(columns=_TABLE_COLUMNS)
    by_cell_type = pd.DataFrame(columns=_CELL_TYPE_COLUMNS)
    units = pd.DataFrame(columns=_UNIT_COLUMNS)
    if comparable is not None and contrasts:
        table, by_cell_type = _tables(contrasts, [contrast_test(each.means, each.kind) for each in contrasts], design)
        units = _units_table(comparable)
        record_step("program_tests", programs=scores.shape[1], by_stratum=design.within is not None)
    kinds = {contrast.kind for contrast in contrasts}
    word = cells_word(design.assay)
    return Differences(
        table=table,
        by_cell_type=by_cell_type,
        units=units,
        kind=min(kinds, key=_KINDS.index, default="descriptive"),
        groupby=design.groupby,
        within=design.within,
        is_trait=design.trait is not None,
        word=word,
        replicates="donors" if len(design.donors.categories) > 1 else word,
    )


def _covariates(obs: pd.DataFrame, options: ProgramsOptions, design: Design) -> list[Covariate]:
    """Read --covariate, and then --batch, unless the design already accounts for its column."""
    covariates = [Covariate.of(obs, column, "--covariate") for column in dict.fromkeys(options.covariate)]
    accounted_for = (design.donor_column, design.within, *options.covariate)
    if options.batch and options.batch.lower() != "none" and options.batch not in accounted_for:
        covariates.append(Covariate.of(obs, options.batch, "--batch"))
    return covariates


def _report_untested(design: Design, contrasts: list[Contrast]) -> None:
    if design.trait is not None or len(design.labels.categories) == 2:
        return
    untested = design.labels.categories.difference([contrast.group for contrast in contrasts])
    if len(untested):
        word = cells_word(design.assay)
        notice(f"These labels have too few {word} beside the others, and were not tested: {listing(untested)}.")


def _tables(contrasts: list[Contrast], tests: list[ContrastTest], design: Design) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the table of programs and that of their cell types, with q over all contrasts."""
    floors = benjamini_hochberg(np.array([test.floor for test in tests]))
    overall = []
    in_types = []
    for contrast, test, floor in zip(contrasts, tests, floors, strict=True):
        rows = _rows(contrast, test.overall).assign(p=test.p, floor=floor, design=contrast.kind)
        overall.append(rows.assign(highest_in=_highest_in(contrast, rows["effect"])))
        for stratum, estimate in test.by_stratum.items():
            in_types.append(_rows(contrast, estimate).assign(cell_type=design.stratum_names[stratum]))
    table = pd.concat(overall, ignore_index=True)
    table["q"] = np.maximum(benjamini_hochberg(table["p"].to_numpy()), table["floor"])
    table = _ranked(table)

    by_cell_type = table[[*_KEYS, "q"]].merge(pd.concat(in_types), on=_KEYS)
    # A change is placed in a cell type only if the program itself is a discovery.
    by_cell_type["q"] = np.maximum(benjamini_hochberg(by_cell_type["p"].to_numpy()), by_cell_type["q"])
    if design.within is None:
        by_cell_type = by_cell_type.iloc[:0]
    slope = ["slope"] if design.trait is not None else []
    return _with_cell_types(table, by_cell_type)[_TABLE_COLUMNS + slope], by_cell_type[_CELL_TYPE_COLUMNS + slope]


def _rows(contrast: Contrast, estimate: Estimate) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "program": np.arange(len(estimate.effects)),
            "group": contrast.group,
            "versus": contrast.versus,
            "effect": estimate.effects,
            "slope": estimate.effects / (contrast.trait_deviation or np.nan),
            "standard_error": estimate.errors,
            "p": estimate.p,
            "consistent": estimate.consistent,
            "donors": estimate.donors,
            "cells": estimate.cells,
        }
    )


def _highest_in(contrast: Contrast, effects: pd.Series) -> np.ndarray:
    if contrast.trait_deviation is None:
        return np.where(effects > 0, contrast.group, contrast.versus)
    return np.where(effects > 0, f"high {contrast.group}", f"low {contrast.group}")


def _ranked(table: pd.DataFrame) -> pd.DataFrame:
    """Put the discoveries first and the consistent changes next, each by size, and then the others by p."""
    is_discovery = table["q"] <= FDR
    tier = np.select([is_discovery, table["consistent"]], [0, 1], default=2)
    p_of_others = np.where(tier == 2, table["p"].fillna(1), 0)
    return table.iloc[np.lexsort((-table["effect"].abs(), p_of_others, tier))].reset_index(drop=True)


def _with_cell_types(table: pd.DataFrame, by_cell_type: pd.DataFrame) -> pd.DataFrame:
    """Add the cell types in which each program changes, the largest change first, and that change.

    Where those changes do not all go the way of the mean, no side is named as the higher.
    """
    changed = by_cell_type[by_cell_type["q"] <= FDR].sort_values("effect", key=np.abs, ascending=False, kind="stable")
    summary = changed.groupby(_KEYS, as_index=False).agg(
        strongest_in=("cell_type", "first"),
        strongest_effect=("effect", "first"),
        changed_in=("cell_type", ", ".join),
        lowest=("effect", "min"),
        highest=("effect", "max"),
    )
    table = table.merge(summary, on=_KEYS, how="left")
    goes_both_ways = (table["lowest"] < 0) & (table["highest"] > 0)
    goes_against_mean = table["strongest_effect"] * table["effect"] < 0
    table["highest_in"] = table["highest_in"].mask(goes_both_ways | goes_against_mean, _MIXED)
    texts = table[["strongest_in", "changed_in"]].astype(object)
    return table.assign(**texts.where(texts.notna(), ""))


def _units_table(comparable: ComparableScores) -> pd.DataFrame:
    groups = comparable.groups
    design = groups.design
    means, _ = unit_moments(comparable.scores, groups.unit_of_cell)
    # The design's own codes name a unit, since a bulk sample without a donor has been given a code of its own.
    first_cell = np.unique(groups.unit_of_cell, return_index=True)[1]
    described = pd.DataFrame(
        {
            "donor": np.asarray(design.donors[first_cell]),
            "group": np.asarray(design.labels[first_cell]),
            "trait": groups.table.get("trait", np.nan),
            "cell_type": np.array(design.stratum_names, object)[groups.table["stratum"]],
            "cells": groups.table["cells"],
        }
    )
    each_program = [described.assign(program=program, score=scores) for program, scores in enumerate(means.T)]
    return pd.concat(each_program, ignore_index=True)[_UNIT_COLUMNS]
