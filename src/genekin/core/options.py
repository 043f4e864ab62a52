"""Every option, with its default and its help. They feed the library, the command line and run.json.

To add an option, declare it here and add its keyword to the signature of each function that takes it, in
`analyses/NAME/api.py`. A subclass may declare an option again, to give it another default or help.
"""

from dataclasses import dataclass
from typing import Any

from genekin.core.errors import InputError
from genekin.core.option_fields import Options, choice, option
from genekin.core.species import ALL_SPECIES, SPECIES

# The networks of Yuan et al. "_abs" ranks by absolute value, and "_dp" leaves out the dropout pairs: the cells in
# which either gene is undetected. "mi" is mutual information.
_PEARSON = ("pearson", "pearson_abs", "pearson_dp", "pearson_dp_abs")
_SPEARMAN = ("spearman", "spearman_abs", "spearman_dp", "spearman_dp_abs")
_MUTUAL_INFORMATION = ("mi", "mi_dp")
SINGLE_NETWORKS = (*_PEARSON, *_SPEARMAN, *_MUTUAL_INFORMATION)
# An integrated network averages the ranks of these single ones.
INTEGRATED = {
    "integrated_pearson": _PEARSON,
    "integrated_spearman": _SPEARMAN,
    "integrated_mi": _MUTUAL_INFORMATION,
    "integrated_all": SINGLE_NETWORKS,
}
NETWORKS = (*SINGLE_NETWORKS, *INTEGRATED)
UNITS = ("auto", "counts", "tpm", "fpkm", "log")
EXPERIMENTAL_EVIDENCE = "EXP,IDA,IMP,IGI,IEP,TAS,IC"
# No draw or evaluated group may be smaller: a correlation over fewer cells means nothing.
_FEWEST_CELLS = 5
# The most genes in one query of `similar`.
MOST_SEEDS = 500
# Without --cells, `compare` evaluates this many cells of a group at most. Its correlations are then right to 0.005.
MOST_EVALUATED_CELLS = 50_000


@dataclass(frozen=True, kw_only=True)
class QuietOptions(Options):
    """What every command takes."""

    quiet: bool = option(False, "Show no progress, notices or summary.", "flag")


@dataclass(frozen=True, kw_only=True)
class RunningOptions(QuietOptions):
    """The seed, and what an analysis may use of the machine."""

    seed: int = option(0, "Seed of every random step.", "integer", high=2**32 - 1)
    threads: int | None = option(
        None, "Threads to use. Default: all that the machine or job allows.", "integer", low=1, high=1024
    )
    memory: str | None = option(
        None, "Most memory to use, such as 8GB. Default: what the machine or job allows.", metavar="SIZE"
    )
    scheduler: str | None = option(None, "Dask scheduler to run the heavy passes on.", metavar="ADDRESS")


@dataclass(frozen=True, kw_only=True)
class SpeciesOptions(RunningOptions):
    """The species, for every analysis that reads gene names."""

    species: str = option(
        "auto",
        f"Species of the genes. Any but {', '.join(SPECIES)} needs --annotations.",
        choices=("auto", *ALL_SPECIES),
        metavar="NAME",
    )


@dataclass(frozen=True, kw_only=True)
class InputOptions(SpeciesOptions):
    """How expression data is read, labelled and filtered."""

    obs: tuple[Any, ...] = option(
        (), "Table of cell labels, joined by cell name. Repeatable.", "sources", metavar="TABLE"
    )
    layer: str | None = option(
        None, "Layer to read instead of X; 'raw' reads .raw.", metavar="NAME", special_values=("raw",)
    )
    subset: tuple[str, ...] = option(
        (), "Keep cells by label; != drops them. Repeatable.", "conditions", metavar="COLUMN=VALUE"
    )
    unit: str = choice("Unit of the values; log values are used as they are.", *UNITS)
    assay: str = choice("Kind of sequencing.", "auto", "umi", "full-length", "bulk")
    orientation: str = choice("Where a table has its genes.", "auto", "genes-in-rows", "genes-in-columns")
    preset: str = choice("Filters: suited to the assay, or those of Yuan et al.", "auto", "paper")
    no_qc: bool = option(False, "Keep every cell, and every gene that varies.", "flag")
    min_genes: int | None = option(None, "Fewest detected genes in a kept cell.", "integer")
    min_housekeeping: float | None = option(None, "Lowest mean housekeeping value in a kept cell.", "number")
    min_detected: float | None = option(None, "Least share of cells that detect a kept gene.", "number", high=1)
    min_mean: float | None = option(None, "A kept gene's log2(mean TPM + 1) exceeds this.", "number")
    max_genes: int | None = option(None, "Keep at most this many best-detected genes.", "integer", low=2)
    cells: int | None = option(None, "Draw this many of the kept cells at random.", "integer", low=_FEWEST_CELLS)
    groupby: str | None = option(None, "Column of cell labels, such as the cell type.", metavar="COLUMN")
    donor: str | None = option(
        None, "Column of donors, or 'none'. Default: a column named like one.", metavar="COLUMN|none"
    )


@dataclass(frozen=True, kw_only=True)
class KnowledgeOptions(Options):
    """Which annotations are learned from and judged on."""

    annotations: Any = option(
        None, "Your own annotations. Default: GO.", "source", metavar="GAF|GMT", is_file=True, takes_sets=True
    )
    ontology: Any = option(None, "Your own release of the ontology.", "source", metavar="OBO", is_file=True)
    aspect: str = choice("GO aspect: process, molecular function or component.", "BP", "MF", "CC")
    evidence: str | None = option(
        None,
        f"GO evidence codes to accept, or 'all'. Default: {EXPERIMENTAL_EVIDENCE}.",
        metavar="CODES",
        special_values=("all",),
        joins=True,
    )


@dataclass(frozen=True, kw_only=True)
class ProteinOptions(Options):
    """Which protein network is used."""

    ppi: Any = option(None, "Protein network: a STRING links file, or two columns of genes.", "source", metavar="FILE")
    ppi_score: int = option(700, "Least score of a link in a STRING download or --ppi file.", "integer", high=1000)


@dataclass(frozen=True, kw_only=True)
class EvidenceOptions(ProteinOptions):
    """Which reference evidence is joined with the user's expression."""

    expression_only: bool = option(False, "Use your expression alone, without reference evidence.", "flag")
    with_ppi: bool | None = option(
        None, "Whether protein networks are among the evidence. Default: they are.", "flag", off_flag="--no-ppi"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        wanted = self.network_flag()
        if wanted and (self.expression_only or self.with_ppi is False):
            against = "--expression-only" if self.expression_only else "--no-ppi"
            raise InputError(f"{against} uses no protein network. Leave out either that or {wanted}.")

    def network_flag(self) -> str | None:
        """The option by which the user asked for a protein network, if any."""
        if self.ppi is not None:
            return "--ppi"
        return "--with-ppi" if self.with_ppi else None


@dataclass(frozen=True, kw_only=True)
class BatchOptions(InputOptions):
    """Within which batches co-expression is taken."""

    batch: str | None = option(None, "Take co-expression within these batches.", metavar="COLUMN|none")


@dataclass(frozen=True, kw_only=True)
class CoexpressionOptions(BatchOptions):
    """How a co-expression network is built."""

    network: str = option("pearson", "Network to build and vote on.", choices=NETWORKS, metavar="KIND")


@dataclass(frozen=True, kw_only=True)
class NetworkOptions(CoexpressionOptions):
    """The options of `network`."""

    top_k: int = option(20, "Edges to list for each gene.", "integer", low=1)


@dataclass(frozen=True, kw_only=True)
class PredictOptions(EvidenceOptions, KnowledgeOptions, CoexpressionOptions):
    """The options of `predict` and `demo`."""

    method: str = choice("How to predict: the calibrated model, or neighbor voting.", "model", "vote")
    genes: Any = option(
        None, "Genes to keep wherever the data allows, and to report in hits.tsv.", "source", metavar="LIST"
    )
    save_scores: bool = option(False, "Keep every gene's score for every term (scores.h5ad).", "flag")

    def __post_init__(self) -> None:
        super().__post_init__()
        wanted = self.network_flag()
        if wanted and self.method == "vote":
            raise InputError(f"Voting does not use a protein network. Give --method model, or leave out {wanted}.")


@dataclass(frozen=True, kw_only=True)
class SimilarOptions(EvidenceOptions, BatchOptions):
    """The options of `similar`."""

    genes: Any = option(
        None, f"The seeds: a list of 1 to {MOST_SEEDS} genes, or a GMT of such lists.", "source", metavar="LIST|GMT"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.genes is None:
            raise InputError("There are no seeds. Name the genes that you know with --genes.")


@dataclass(frozen=True, kw_only=True)
class ContrastOptions(InputOptions):
    """Which labels are compared with which."""

    group: tuple[str, ...] = option((), "Label of the first side. Repeatable.", "repeated", metavar="LABEL")
    versus: tuple[str, ...] = option(
        (), "Label of the other side. Repeatable. Default: the rest.", "repeated", metavar="LABEL"
    )
    within: str | None = option(
        None,
        "Compare like with like, inside each label of this column; 'auto' looks for cell types.",
        metavar="COLUMN|auto|none",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.group or self.versus or self.within_column) and not self.groupby:
            raise InputError("--group, --versus and --within need --groupby, the column that holds the labels.")
        if self.within_column and self.within_column == self.groupby:
            raise InputError(
                "--within names the same column as --groupby, which leaves nothing to compare. Give another."
            )

    @property
    def within_is_auto(self) -> bool:
        """Whether --within leaves it to genekin to find the cell types."""
        return (self.within or "").lower() == "auto"

    @property
    def within_column(self) -> str | None:
        """The column that --within names. The words 'auto' and 'none' name no column."""
        if not self.within or self.within.lower() in ("auto", "none"):
            return None
        return self.within


@dataclass(frozen=True, kw_only=True)
class StudyOptions(KnowledgeOptions, CoexpressionOptions):
    """What `compare` and `sweep` share: both measure accuracy on several sets of cells."""

    method: str = choice("What to evaluate: neighbor voting, or the model.", "vote", "model")


@dataclass(frozen=True, kw_only=True)
class CompareOptions(ContrastOptions, StudyOptions):
    """The options of `compare`."""

    within: str | None = option(
        "auto",
        "Compare like with like, inside each label of this column; 'auto' takes cell types, or else finds states.",
        metavar="COLUMN|auto|none",
    )
    genes: Any = option(
        None, "Genes to test wherever the data allows, and to report in hits.tsv.", "source", metavar="LIST"
    )
    bulk: Any = option(None, "Bulk samples to compare with.", "source", metavar="FILE")
    bulk_unit: str = choice("Unit of the bulk samples.", *UNITS)
    min_cells: int | None = option(
        None, "Fewest cells in an evaluated group. Default: 50, or 10 bulk samples.", "integer", low=_FEWEST_CELLS
    )
    cells: int | None = option(
        None,
        f"Evaluate this many random cells of each group. Default: {MOST_EVALUATED_CELLS:,} at most.",
        "integer",
        low=_FEWEST_CELLS,
    )


@dataclass(frozen=True, kw_only=True)
class SweepOptions(StudyOptions):
    """The options of `sweep`."""

    over: str = choice(
        "What to vary. 'platforms' compares several inputs at equal cell numbers.", "cells", "networks", "platforms"
    )
    sizes: tuple[str, ...] = option(
        (), "Cell numbers to draw. Default: 20, 50, 100, 200 and so on.", "repeated", metavar="N,N"
    )
    cells: int | None = option(None, "Draw only this cell number.", "integer", low=_FEWEST_CELLS)
    repeats: int = option(10, "Draws of each cell number.", "integer", low=1, high=1000)

    def __post_init__(self) -> None:
        super().__post_init__()
        # This refuses bad sizes before any data is read.
        self.cell_numbers()

    def cell_numbers(self) -> tuple[int, ...]:
        """The numbers that --sizes and --cells ask for, in rising order. It is empty if neither was given."""
        given = ",".join(self.sizes)
        words = given.replace(",", " ").split()
        if not all(word.isdecimal() and int(word) >= _FEWEST_CELLS for word in words):
            raise InputError(
                f"--sizes takes whole numbers of at least {_FEWEST_CELLS}, such as 100,500; not {given!r}."
            )
        numbers = {int(word) for word in words}
        if self.cells:
            numbers.add(self.cells)
        return tuple(sorted(numbers))


@dataclass(frozen=True, kw_only=True)
class GeneSetOptions(KnowledgeOptions):
    """What enrichment is tested in, and against."""

    # Each is a name or a path, or from Python a dict of gene lists or a table with the columns source and target.
    gene_sets: tuple[Any, ...] = option(
        (),
        "GO, Reactome, KEGG (downloaded) or a GMT. Repeatable. Default: GO and Reactome.",
        "repeated",
        metavar="NAME|GMT",
        special_values=("GO", "Reactome", "KEGG"),
        takes_sets=True,
    )
    background: Any = option(
        None, "The genes that could have been found: a list, expression data or a run.", "source", metavar="LIST|INPUT"
    )


@dataclass(frozen=True, kw_only=True)
class EnrichOptions(GeneSetOptions, SpeciesOptions):
    """The options of `enrich`."""


@dataclass(frozen=True, kw_only=True)
class GroupsOptions(ContrastOptions, ProteinOptions, GeneSetOptions):
    """The options of `groups`."""

    within: str | None = option(
        "auto",
        "Compare inside each label of this column; 'auto' takes cell types, or else checks changes within states.",
        metavar="COLUMN|auto|none",
    )
    method: str = choice("A permutation test of the entropy gap, or entropy as published.", "test", "paper")
    grouping: str | None = option(
        None,
        "How genes are grouped. Default: network, or mixture for the paper's method.",
        choices=("combined", "mixture", "network"),
    )
    components: int = option(30, "Components of the mixture, if the grouping has one.", "integer", low=2, high=500)
    stability: bool = option(False, "Repeat on 10 to 90% of the cells, 10 times each.", "flag")
    reference: Any = option(None, "Genes known to differ, for a ROC curve.", "source", metavar="LIST")


@dataclass(frozen=True, kw_only=True)
class ProgramsOptions(ContrastOptions, BatchOptions, GeneSetOptions):
    """The options of `programs`."""

    groupby: str | None = option(
        None, "Column of labels, or of a numeric trait, to test the programs against.", metavar="COLUMN"
    )
    within: str | None = option(
        "auto",
        "Test inside each label of this column; 'auto' looks for cell types.",
        metavar="COLUMN|auto|none",
    )
    covariate: tuple[str, ...] = option(
        (), "Column of numbers or labels to adjust the tests for. Repeatable.", "repeated", metavar="COLUMN"
    )
    batch: str | None = option(
        None, "Find programs within these batches, and adjust the tests for them.", metavar="COLUMN|none"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.covariate and not self.groupby:
            raise InputError("--covariate adjusts a test, so it needs --groupby, the column to test against.")
        if self.groupby in self.covariate:
            raise InputError("--covariate names the same column as --groupby, which leaves nothing to test.")


@dataclass(frozen=True, kw_only=True)
class UpdateOptions(QuietOptions):
    """The options of `data update`."""

    only: str | None = option(None, "Update just this.", choices=("go", "string"))
    string_version: str = option("12.5", "Release of STRING.", metavar="VERSION")
