"""The one list of genekin's analyses, from which come the command line, the names in `genekin`, and `gk.load`.

An analysis NAME is a package `analyses/NAME`, with the function NAME in its `api.py` and the class NameResult in its
`result.py`, and a page `report/NAME.py`. To add one, write those, add a line to `COMMANDS`, and add the two imports for
editors to `genekin/__init__.py`. Nothing here, nor any class of options, may import NumPy: --help would wait for it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType
from typing import Any

from genekin.core import address_space, options


@dataclass(frozen=True)
class Input:
    """What a command takes before its options."""

    parameter: str  # its name in the Python function
    metavar: str
    takes_several: bool = False


@dataclass(frozen=True)
class Output:
    """What a command's -o names."""

    help: str = "Folder for the results."
    metavar: str = "DIR"
    default: str | None = None


EXPRESSION = Input("data", "INPUT...", takes_several=True)
GENE_LIST = Input("genes", "LIST")


@dataclass(frozen=True)
class Command:
    """An analysis, as a function of the library and as a command."""

    name: str
    options_type: type[options.RunningOptions]
    summary: str  # its line in --help
    input: Input | None = EXPRESSION
    output: Output = Output()
    variant_of: str | None = None  # the analysis whose package and result it shares

    @property
    def package(self) -> str:
        return f"genekin.analyses.{self.variant_of or self.name}"

    @property
    def result_name(self) -> str:
        return f"{(self.variant_of or self.name).capitalize()}Result"

    def function(self) -> Callable[..., Any]:
        return import_public(self.name)

    def result_type(self) -> Any:
        return import_public(self.result_name)


# In the order of --help.
COMMANDS = (
    Command(
        "demo",
        options.PredictOptions,
        "Run predict on the bundled oligodendroglioma cells.",
        input=None,
        output=Output(default="genekin-demo"),
        variant_of="predict",
    ),
    Command("predict", options.PredictOptions, "Predict the functions of every gene, and evaluate them."),
    Command("similar", options.SimilarOptions, "Find more genes like these, in expression data or a predict run."),
    Command(
        "programs", options.ProgramsOptions, "Find gene programs, score them in each cell, and test their changes."
    ),
    Command(
        "network",
        options.NetworkOptions,
        "Write the co-expression network itself.",
        output=Output("File for the network: top edges as .tsv or .graphml, or all of it as .h5ad.", metavar="FILE"),
    ),
    Command("compare", options.CompareOptions, "Compare functions by cell type, sample or data set, and against bulk."),
    Command("sweep", options.SweepOptions, "Measure accuracy over cell numbers, networks or platforms."),
    Command("groups", options.GroupsOptions, "Find differential gene groups on the protein network."),
    Command("enrich", options.EnrichOptions, "Test a gene list for enriched GO terms and pathways.", input=GENE_LIST),
)

# The other public names: those that are modules, and those that are defined in one.
_PUBLIC_MODULES = {"pl": "genekin.plots", "data": "genekin.knowledge.update"}
_SHARED_OBJECTS = {
    "load": "genekin.analyses.load",
    "Result": "genekin.analyses.common.result",
    "Explanation": "genekin.analyses.common.explanation",
}


def command_named(name: str) -> Command:
    return {command.name: command for command in COMMANDS}[name]


def public_names() -> list[str]:
    """The names in `genekin` that are imported on first use."""
    return sorted([*_PUBLIC_MODULES, *_modules_of_objects()])


def import_public(name: str) -> Any:
    """The function, class or module that `genekin` offers under a name."""
    if name in _PUBLIC_MODULES:
        return _import(_PUBLIC_MODULES[name])
    return getattr(_import(_modules_of_objects()[name]), name)


def _modules_of_objects() -> dict[str, str]:
    """The module that defines each public function and class."""
    modules = dict(_SHARED_OBJECTS)
    for command in COMMANDS:
        modules[command.name] = f"{command.package}.api"
        modules[command.result_name] = f"{command.package}.result"
    return modules


def _import(module: str) -> ModuleType:
    # Every one of these modules imports NumPy, and the limits on memory must be in place before it loads.
    address_space.prepare()
    return import_module(module)
