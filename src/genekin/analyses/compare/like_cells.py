"""The cells in which differences are tested: their programs, their states, and which are alike in each contrast."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse

from genekin.analyses.common.tissue_programs import TissuePrograms, tissue_programs
from genekin.core.journal import notice, record_step
from genekin.core.options import CompareOptions
from genekin.core.wording import cells_word
from genekin.designs.cell_types import cell_type_column
from genekin.designs.design import Design, record_dropped
from genekin.designs.even_filtering import evenly_filtered
from genekin.designs.footprint import most_cells
from genekin.designs.held_counts import HeldCounts
from genekin.designs.keyed import capped, draws_by_values, ranks_within
from genekin.designs.matching import Likeness, Matched, match_cells
from genekin.designs.states import States
from genekin.designs.units import UNIT_CELLS, units_for_correlations
from genekin.expression.batches import program_batches
from genekin.expression.cells import Cells
from genekin.expression.labels import labels_of, named_like_cell_types
from genekin.expression.quality import with_rare_genes
from genekin.rewiring.contrast import slopes_bytes

# Where each label stands against the rest, the rest gives at most this many cells for each of the label's. More would
# add little, and the cost would grow with the number of labels.
_REST_PER_CELL = 4
# Bulk samples are few and far apart, so they get a cluster for every so many. More than a few would take the
# programs' own variation for differences between clusters.
_SAMPLES_PER_STATE = 25
_MOST_STATES_OF_BULK = 8


@dataclass(frozen=True)
class LikeCells:
    """The compared cells, or as many of them as a test may hold."""

    cells: Cells
    design: Design
    counts: HeldCounts
    tissue: TissuePrograms
    states: States
    state_names: list[str]
    type_column: str | None  # that of the cell types, whether or not the labels share them
    wants_matching: bool  # false with --within none

    @classmethod
    def of(cls, pool: Cells, design: Design, options: CompareOptions) -> "LikeCells":
        """Find the programs and the states, neither of which sees the labels."""
        wide = with_rare_genes(program_batches(pool, options), options)
        tissue = tissue_programs(wide, options)
        held = _held(pool, design)
        cells = pool.take(held)
        assert cells.sort_key is not None
        twice_read = cells.for_rereading()
        scores = tissue.scorer().of_cells(replace(twice_read, genes=wide.genes))
        clusters_of_bulk = int(np.clip(len(cells) // _SAMPLES_PER_STATE, 1, _MOST_STATES_OF_BULK))
        states = States.of(scores, cells.sort_key, clusters_of_bulk if cells.scale.assay == "bulk" else None)
        counts = HeldCounts.of(twice_read)
        record_step("match_depth", how=counts.how)
        return cls(
            cells=cells,
            design=design.take(held),
            counts=counts,
            tissue=tissue,
            states=states,
            state_names=_state_names(states, scores, tissue.table["name"]),
            type_column=design.groupby if named_like_cell_types([design.groupby]) else cell_type_column(pool.obs),
            wants_matching=(options.within or "").lower() != "none",
        )

    @property
    def labels_are_types(self) -> bool:
        """Whether --groupby itself is a column of cell types."""
        return self.type_column == self.design.groupby

    def most_slopes_bytes(self) -> float:
        """The memory of a contrast's slopes, if every donor has both of its labels."""
        return slopes_bytes(2 * len(self.design.donors.categories), len(self.cells.genes), len(self.tissue.ids))

    def program_weights(self) -> sparse.csr_array:
        """The weights of the scored genes, as the kept genes x programs. The rarest markers are not among those."""
        programs = self.tissue.programs
        places = programs.genes.index.get_indexer(self.cells.genes.index)
        return sparse.diags_array((places >= 0).astype(np.float32)) @ programs.scored_weights()[places]

    def matched(self, contrast: Design) -> Matched | None:
        """Choose and weigh the cells of a design of two labels, and record what became of the others."""
        facts = {"contrast": contrast.labels.categories[0]}
        evened = evenly_filtered(self.cells, contrast)
        count = int(evened.is_compared.sum())
        record_dropped("even_filtering", int(contrast.is_compared.sum()), count, **facts)
        units = units_for_correlations(replace(evened, strata=np.minimum(evened.strata, 0)))
        record_dropped("small_unit", count, 0 if units is None else units.cell_count, least_cells=UNIT_CELLS, **facts)
        if units is None:
            return None
        count = units.cell_count
        if len(self.design.labels.categories) > 2:
            units = replace(units, unit_of_cell=self._with_less_rest(units.unit_of_cell, units.table))
            record_dropped("surplus_rest", count, int((units.unit_of_cell >= 0).sum()), **facts)
            count = int((units.unit_of_cell >= 0).sum())

        positions = np.flatnonzero(units.unit_of_cell >= 0)
        of_cells = units.table.iloc[units.unit_of_cell[positions]]
        likeness = self._likeness(positions, of_cells["label"].to_numpy(), of_cells["block"].to_numpy())
        matched = match_cells(units, likeness, self._strata(likeness), self.states)
        record_dropped("unmatched", count, 0 if matched is None else len(matched.table), **facts)
        return matched

    def _likeness(self, positions: np.ndarray, labels: np.ndarray, blocks: np.ndarray) -> Likeness:
        if self.design.within:
            return "column"
        if not self.wants_matching:
            return "none"
        if not self.labels_are_types and self.states.take(positions).are_shared(labels, blocks):
            return "states"
        return "own_states"

    def _strata(self, likeness: Likeness) -> np.ndarray:
        """Say about whose mean each cell is taken.

        Matched states are not centred, which would hide the programs that part them. Clusters of bulk samples are,
        since they are tissues or cohorts.
        """
        is_bulk = self.design.assay == "bulk"
        if likeness in ("column", "none") or (likeness == "states" and not is_bulk):
            return self.design.strata
        if self.type_column is None or likeness == "states":
            return self.states.codes
        # The cells without a type are one more.
        return labels_of(self.cells.obs, self.type_column, "--within").codes.astype(np.int64) + 1

    def _with_less_rest(self, unit_of_cell: np.ndarray, units: pd.DataFrame) -> np.ndarray:
        """Take the same share of each unit of the rest, but leave it cells enough to be matched."""
        cells_of_label = units.groupby("label")["cells"].sum()
        share = _REST_PER_CELL * cells_of_label[0] / cells_of_label[1]
        most = np.maximum(share * units["cells"], _REST_PER_CELL * UNIT_CELLS).where(units["label"] == 1, np.inf)
        ranks = ranks_within(unit_of_cell, draws_by_values(self.cells))
        return np.where(ranks < most.to_numpy()[unit_of_cell], unit_of_cell, -1)


def _held(pool: Cells, design: Design) -> np.ndarray:
    """The positions of the compared cells that have a donor, with the largest units cut down if they would not fit."""
    word = cells_word(design.assay)
    positions = np.flatnonzero(design.is_compared)
    compared = len(positions)
    # Bulk samples are pooled across their donors.
    if design.assay != "bulk":
        positions = positions[design.donors.codes[positions] >= 0]
    record_dropped("no_donor", compared, len(positions), column=design.donor_column)
    if len(positions) <= most_cells(pool):
        return positions
    units = design.labels.codes[positions] + len(design.labels.categories) * design.donors.codes[positions].astype(int)
    is_kept, cap = capped(pd.factorize(units)[0], draws_by_values(pool)[positions], most_cells(pool), UNIT_CELLS)
    notice(f"Tests use at most {cap:,} random {word} of each donor and label: donors limit their power, not {word}.")
    record_dropped("capped", len(positions), int(is_kept.sum()), most_cells=cap)
    return positions[is_kept]


def _state_names(states: States, scores: np.ndarray, program_names: pd.Series) -> list[str]:
    """Number the states by size, and name each after the program that is highest in it."""
    numbers = [f"state {number}" for number in range(1, states.shares.shape[1] + 1)]
    if not scores.size:
        return numbers
    highest = (states.shares.T @ scores).argmax(axis=1)
    return [f"{number}: {name}" for number, name in zip(numbers, program_names.iloc[highest], strict=True)]
