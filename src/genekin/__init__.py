"""What genes do in your own tissue: co-expression networks and GO functions from RNA-seq."""

from typing import TYPE_CHECKING

from genekin.core.errors import InputError as InputError
from genekin.core.version import __version__ as __version__

if TYPE_CHECKING:
    # Only editors and type checkers read these imports. A test holds them to analyses/registry.py.
    from genekin import plots
    from genekin.analyses.common.explanation import Explanation as Explanation
    from genekin.analyses.common.result import Result as Result
    from genekin.analyses.compare.api import compare as compare
    from genekin.analyses.compare.result import CompareResult as CompareResult
    from genekin.analyses.enrich.api import enrich as enrich
    from genekin.analyses.enrich.result import EnrichResult as EnrichResult
    from genekin.analyses.groups.api import groups as groups
    from genekin.analyses.groups.result import GroupsResult as GroupsResult
    from genekin.analyses.load import load as load
    from genekin.analyses.network.api import network as network
    from genekin.analyses.network.result import NetworkResult as NetworkResult
    from genekin.analyses.predict.api import demo as demo
    from genekin.analyses.predict.api import predict as predict
    from genekin.analyses.predict.result import PredictResult as PredictResult
    from genekin.analyses.programs.api import programs as programs
    from genekin.analyses.programs.result import ProgramsResult as ProgramsResult
    from genekin.analyses.similar.api import similar as similar
    from genekin.analyses.similar.result import SimilarResult as SimilarResult
    from genekin.analyses.sweep.api import sweep as sweep
    from genekin.analyses.sweep.result import SweepResult as SweepResult
    from genekin.knowledge import update

    pl = plots
    data = update
else:
    # When the program runs, each name is imported on first use, so that `genekin --help` does not wait for NumPy.
    from genekin.analyses import registry as _registry

    __all__ = ["InputError", "__version__", *_registry.public_names()]

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'genekin' has no attribute {name!r}")
        return _registry.import_public(name)

    def __dir__() -> list[str]:
        return __all__
