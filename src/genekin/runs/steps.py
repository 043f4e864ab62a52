"""The steps that a run records, as typed values.

An analysis records a step with `journal.record_step(name, **facts)`, and run.json keeps it as plain data. Each class
here names the facts of one kind of step that the report reads, and `Run.steps_of(DropCells)` gives them back. A fact
with a default may be absent: it does not apply, or the run is from before it was recorded.
"""

from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, Self


@dataclass(frozen=True, kw_only=True)
class Step:
    """Something that a run did."""

    name: ClassVar[str]  # the entry "step" in run.json
    input: str | None = None  # which input it was done to, where several were handled apart

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Self:
        """Take this kind's facts from an entry of run.json, and pass over any others."""
        return cls(**{fact.name: record[fact.name] for fact in fields(cls) if fact.name in record})


@dataclass(frozen=True, kw_only=True)
class Read(Step):
    """An expression matrix was read. The counts are from before any filter."""

    name = "read"
    assay: str
    species: str
    cells: int
    genes: int
    inputs: list[str] = field(default_factory=list)
    matrix: str | None = None  # the layer or measure


@dataclass(frozen=True, kw_only=True)
class Transform(Step):
    """Values were put on the scale that the analysis uses."""

    name = "transform"
    unit: str
    scale: str  # a formula, or "as given"
    per_gene_length: bool = False


@dataclass(frozen=True, kw_only=True)
class DropCells(Step):
    """Cells or samples were left out, of the whole run or of the test of one contrast."""

    name = "drop_cells"
    dropped: int
    kept: int
    reason: str = "unknown"
    contrast: str | None = None
    only_from: str | None = None  # "evaluation" if the cells still took part in the tests of `compare`
    # What lay behind the reason.
    subset: list[str] = field(default_factory=list)
    column: str | None = None
    min_genes: int = 0
    min_housekeeping: float = 0
    least_cells: int = 0
    most_cells: int = 0


@dataclass(frozen=True, kw_only=True)
class FilterGenes(Step):
    """Genes were filtered: by quality, by the rule of the paper on gene groups, or to those that all groups share."""

    name = "filter_genes"
    kept: int
    of: int
    rule: str | None = None
    min_detected: float = 0
    max_detected: float = 1
    min_mean: float = 0
    or_in_one_group: bool = False
    passing: int = 0  # more than `kept` where --max-genes cut the list


@dataclass(frozen=True, kw_only=True)
class Batches(Step):
    """Co-expression was taken within the labels of a column."""

    name = "batches"
    column: str
    count: int
    used_by: list[str]


@dataclass(frozen=True, kw_only=True)
class CopyNumber(Step):
    """The model looked for copy number among genes' nearest neighbours, and regressed it out if it was there."""

    name = "copy_number"
    corrected: bool
    own_chromosome_share: float
    chance: float
    share_after: float


@dataclass(frozen=True, kw_only=True)
class Predict(Step):
    """Functions were predicted and the predictions evaluated."""

    name = "predict"
    method: str
    sources: list[str]
    folds: int
    judged_sizes: list[int]  # the least and the most genes of a term that AUROC and average precision count


@dataclass(frozen=True, kw_only=True)
class Design(Step):
    """Labels were set against each other in one contrast."""

    name = "design"
    kind: str  # paired, unpaired, cells or descriptive
    groups: list[str]
    donors: int
    groupby: str | None = None
    donor_column: str | None = None
    cells: int | None = None  # those that took part
    within: str | None = None
    likeness: str | None = None  # what made cells alike in `compare`: column, states, own_states or none
    is_trait: bool = False  # whether `groupby` was regressed on as a number
    covariates: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class FindPrograms(Step):
    """Gene programs were sought."""

    name = "programs"
    cells: int  # those in which they were sought
    genes: int
    correlated_genes: int
    factors: int  # those beyond noise
    copy_number: int  # recurring candidates that were left out as segments of chromosomes
    kept: int


@dataclass(frozen=True, kw_only=True)
class ProgramTests(Step):
    """The programs' scores were tested in the run's designs."""

    name = "program_tests"
    programs: int
    by_stratum: bool  # whether also in each label of --within


@dataclass(frozen=True, kw_only=True)
class MatchDepth(Step):
    """The labels of a contrast were brought to one sequencing depth, unless `how` is "none"."""

    name = "match_depth"
    how: str | None = None


@dataclass(frozen=True, kw_only=True)
class GeneOntology(Step):
    """The annotations of one aspect of GO, with these evidence codes, were taken as true."""

    name = "gene_ontology"
    aspect: str
    evidence: str


@dataclass(frozen=True, kw_only=True)
class ProteinNetwork(Step):
    """A protein network was read."""

    name = "protein_network"
    release: str
    least_score: float | None = None
    genes: int | None = None
    edges: int | None = None


@dataclass(frozen=True, kw_only=True)
class Grouping(Step):
    """Genes were put in groups."""

    name = "grouping"
    method: str
    components: int | None = None
    by_shared_partners: bool = False  # whether those weighed on the protein edges, beside co-expression


@dataclass(frozen=True, kw_only=True)
class SelectGroups(Step):
    """Gene groups were tested on damped shares, relative to the typical group, and needed a least fold."""

    name = "select_groups"
    least_fold: float
    if_seldom_active: float  # the least fold of a group that few cells have active


@dataclass(frozen=True, kw_only=True)
class CheckComposition(Step):
    """The gene groups that changed in pooled cells were checked within cell states."""

    name = "check_composition"
    states: int  # the most that any group was checked in


@dataclass(frozen=True, kw_only=True)
class Enrichment(Step):
    """Gene sets were tested for over-representation."""

    name = "enrichment"
    background: int | None = None
    background_from: str | None = None
    collections: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Similar(Step):
    """Genes were ranked by their likeness to seeds, and the seeds tested against random sets."""

    name = "similar"
    sources: list[str]
    dimensions: int  # of the genes' coordinates; 0 if there were only nearest neighbours
    random_sets: int
    from_run: str | None = None  # the method of the predict run that gave the co-expression, if one did


def check_steps(records: list[dict[str, Any]]) -> None:
    """Raise KeyError or TypeError if an entry is not a step, or lacks a fact that every step of its kind has."""
    kinds = {kind.name: kind for kind in Step.__subclasses__()}
    for record in records:
        if record["step"] in kinds:
            kinds[record["step"]].from_record(record)
