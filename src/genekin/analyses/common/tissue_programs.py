"""A tissue's programs with their names, flags and cell types. `programs` and `predict` both get them from here."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from genekin.core.journal import timed
from genekin.core.memory import check_fits
from genekin.core.options import InputOptions
from genekin.designs.cell_types import cell_type_column
from genekin.designs.units import averager
from genekin.enrichment.naming import DISSOCIATION_STRESS, GENES, Namer
from genekin.expression.cells import Cells
from genekin.expression.footprint import streaming_bytes
from genekin.expression.labels import donor_column, labels_of
from genekin.expression.traits import grouping_trait
from genekin.gene_programs.ambient import is_ambient
from genekin.gene_programs.donors import ByDonor, in_two_sets
from genekin.gene_programs.finder import MOST_CELLS, Programs, find_programs, finding_bytes, sought_in
from genekin.gene_programs.nuisance import Nuisance
from genekin.gene_programs.positions import is_one_locus
from genekin.gene_programs.scoring import SCORED_GENES, Scorer
from genekin.gene_programs.selection import LEADING_GENES
from genekin.gene_programs.weights import is_leading
from genekin.knowledge.collections import Collection
from genekin.knowledge.names import gene_names
from genekin.knowledge.naming_sets import CHROMOSOME

# The genes that a row of programs.tsv shows.
_TOP_GENES = 10
# A label needs this many cells or samples before a program can be called highest in it.
_FEWEST_CELLS = 5
# In bulk tissue, the genes that dissociation induces come from the time before it was frozen.
_BULK_STRESS = "handling stress"
_TABLE_COLUMNS = [
    "program", "name", "genes", "top_genes", "stability", "donors", "donors_tested", "technical", "technical_reason",
    "highest_in", "name_source",
]  # fmt: skip
_ACTIVITY_COLUMNS = ["program", "kind", "column", "label", "cells", "score", "correlation", "holds"]


@dataclass(frozen=True)
class TissuePrograms:
    """The programs of some cells, as they are reported."""

    programs: Programs
    table: pd.DataFrame  # programs.tsv
    activity: pd.DataFrame  # each program's mean score in each cell type, donor and label
    scales: np.ndarray  # what gives each program's scores a standard deviation of 1

    @property
    def ids(self) -> pd.Index:
        return pd.Index(self.table["program"], dtype=object)

    def scorer(self) -> Scorer:
        """The scorer of cells that have the programs' genes."""
        return self.programs.scorer().scaled(self.scales)

    def genes_table(self) -> pd.DataFrame:
        """Each program's members, and at least its leading genes, by falling weight."""
        programs = self.programs
        genes, columns = np.nonzero(programs.is_member | is_leading(programs.weights, LEADING_GENES))
        weights = programs.weights[genes, columns]
        table = pd.DataFrame(
            {
                "program": self.ids[columns],
                "gene": programs.genes.index[genes],
                "weight": weights.astype(float),
                "member": programs.is_member[genes, columns],
                "input_name": programs.genes["input_name"].to_numpy()[genes],
                "detected": programs.genes["detected"].to_numpy()[genes],
            }
        )
        return table.iloc[np.lexsort([-weights, columns])].reset_index(drop=True)

    def scoring_table(self) -> pd.DataFrame:
        """All that scoring needs: a score is the sum of weight x (log value - mean) / sqrt(variance)."""
        entries = self.programs.scored_weights().tocoo()
        genes, columns = entries.coords
        table = self.programs.genes[["mean", "variance"]].iloc[genes].rename_axis("gene").reset_index()
        return table.assign(program=self.ids[columns], weight=entries.data * self.scales[columns])


def _programs_bytes(cells: Cells) -> float:
    """Estimate the peak memory of `tissue_programs`."""
    return finding_bytes(cells) + streaming_bytes(cells)


def can_overlap(cells: Cells, spare_bytes: float) -> bool:
    """Whether to find these cells' programs beside other work, which leaves so much memory.

    Very many cells keep every thread busy with reading, so that nothing would be gained for the memory.
    """
    return len(cells) <= MOST_CELLS and _programs_bytes(cells) <= spare_bytes


def tissue_programs(
    cells: Cells, options: InputOptions, collections: Iterable[Collection] = (), cell_types: str | None = None
) -> TissuePrograms:
    """Find the programs of cells that have their batches and rare genes, and describe them.

    `collections` may have the user's own gene sets, which are preferred as names. `cell_types` is their column, if the
    user named one.
    """
    check_fits(_programs_bytes(cells), "Finding programs", "Give fewer --threads or --cells")
    cells = cells.take(sought_in(cells)).for_rereading()
    with timed("programs"):
        programs = find_programs(cells)
        two_scores = Scorer.of(in_two_sets(programs.scored_weights()), cells.genes).of_cells(cells)
    scores = np.add(*np.hsplit(two_scores, 2))
    scales = 1 / np.maximum(scores.std(axis=0), np.finfo(np.float32).tiny)
    scores *= scales
    ids = pd.Index([f"P{number}" for number in range(1, len(programs) + 1)], dtype=object)

    columns = _described_columns(cells, options, cell_types)
    labels = {kind: labels_of(cells.obs, column, "--within") for kind, column in columns.items()}
    activities = {
        kind: _mean_scores(scores, ids, labels[kind]).assign(kind=kind, column=columns[kind]) for kind in labels
    }
    table = pd.DataFrame({"program": ids, "genes": programs.is_member.sum(axis=0), "stability": programs.stability})
    table["top_genes"] = pd.Series([", ".join(genes) for genes in programs.leading(_TOP_GENES)], dtype=object)
    table["highest_in"] = _highest_in(ids, activities.get("cell type", activities.get("label")))
    sole_donors = np.full(len(ids), "", object)
    table["donors"] = table["donors_tested"] = 0
    if "donor" in labels:
        by_donor = _by_donor(cells, two_scores, labels["donor"])
        activities["donor"] = activities["donor"].assign(
            correlation=by_donor.correlations.T.ravel(), holds=by_donor.holds.T.ravel()
        )
        table["donors"] = by_donor.holds.sum(axis=0)
        table["donors_tested"] = by_donor.is_tested.sum()
        sole_donors = np.append(labels["donor"].categories, "")[by_donor.sole_donors()]
    with timed("naming"):
        table = table.join(_names_and_flags(programs, cells, scores, collections, sole_donors))
    return TissuePrograms(programs, table[_TABLE_COLUMNS], _activity_table(activities.values()), scales)


def _described_columns(cells: Cells, options: InputOptions, cell_types: str | None) -> dict[str, str]:
    """The columns by which the scores are summed up, under their kinds. Bulk samples are their own donors."""
    columns = {"cell type": cell_types or cell_type_column(cells.obs)}
    if cells.scale.assay != "bulk":
        columns["donor"] = donor_column(cells.obs, options.donor)
    if options.groupby not in columns.values() and grouping_trait(cells.obs, options) is None:
        columns["label"] = options.groupby
    return {kind: column for kind, column in columns.items() if column}


def _mean_scores(scores: np.ndarray, ids: pd.Index, labels: pd.Categorical) -> pd.DataFrame:
    """A row for each program and label, with the labels of one program together."""
    counts = np.bincount(labels.codes[labels.codes >= 0], minlength=len(labels.categories))
    means = averager(labels.codes, len(counts)) @ scores
    table = pd.MultiIndex.from_product([ids, labels.categories], names=["program", "label"]).to_frame(index=False)
    return table.assign(cells=np.tile(counts, len(ids)), score=means.T.ravel())


def _highest_in(ids: pd.Index, activity: pd.DataFrame | None) -> np.ndarray:
    if activity is None or activity["label"].nunique() < 2:
        return np.full(len(ids), "", object)
    ranked = activity[activity["cells"] >= _FEWEST_CELLS].sort_values("score", ascending=False, kind="stable")
    highest = ranked.drop_duplicates("program").set_index("program")["label"]
    return highest.reindex(ids, fill_value="").to_numpy(object)


def _by_donor(cells: Cells, two_scores: np.ndarray, donors: pd.Categorical) -> ByDonor:
    # Cells without a donor make a batch of their own.
    nuisance = Nuisance.of(replace(cells, batches=donors.codes.astype(np.int64) + 1))
    return ByDonor.of(nuisance.residuals(two_scores), donors.codes.astype(np.int64))


def _names_and_flags(
    programs: Programs, cells: Cells, scores: np.ndarray, collections: Iterable[Collection], sole_donors: np.ndarray
) -> pd.DataFrame:
    """Name each program, and say why it may be technical. The first reason that applies is given."""
    namer = Namer.of(cells.species, cells.genes.index, collections)
    leading = programs.leading(SCORED_GENES)
    names = namer.names(leading)
    is_bulk = cells.scale.assay == "bulk"
    ambient = is_ambient(cells.genes.index, np.where(programs.is_member, programs.weights, 0), scores)
    facts_of = gene_names(cells.species).facts
    reasons = []
    for number, genes in enumerate(leading):
        reason = namer.technical_kind(genes)
        if reason == DISSOCIATION_STRESS and is_bulk:
            reason = _BULK_STRESS
        if not reason and ambient[number] and not is_bulk:
            reason = "ambient RNA"
        source = names["source"][number]
        is_amplicon = source == GENES and is_one_locus(facts_of(pd.Index(genes[:_TOP_GENES])))
        if not reason and (source == CHROMOSOME or is_amplicon):
            reason = "one chromosome"
        if not reason and sole_donors[number]:
            reason = f"one donor ({sole_donors[number]})"
        reasons.append(reason)
    return pd.DataFrame(
        {
            "name": names["name"].astype(object),
            "name_source": names["source"].astype(object),
            "technical": np.array([bool(reason) for reason in reasons], bool),
            "technical_reason": pd.Series(reasons, dtype=object),
        }
    )


def _activity_table(activities: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """Join the tables of the kinds. Only donors have a correlation, and can hold a program."""
    tables = [table if "holds" in table else table.assign(correlation=np.nan, holds=False) for table in activities]
    if not tables:
        return pd.DataFrame(columns=_ACTIVITY_COLUMNS)
    return pd.concat(tables, ignore_index=True)[_ACTIVITY_COLUMNS]
