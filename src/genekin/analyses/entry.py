"""What every analysis does on the way in and out: options, threads, the journal and run.json."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from genekin.core import journal
from genekin.core.executor import using_cluster
from genekin.core.memory import using_memory
from genekin.core.options import RunningOptions
from genekin.core.threads import using_threads
from genekin.core.version import __version__
from genekin.runs.run import FORMAT

F = TypeVar("F", bound=Callable[..., Any])


def takes(options_type: type[RunningOptions]) -> Callable[[F], F]:
    """Show a function's `**options` by name in its signature and its help."""

    def describe(function: F) -> F:
        signature = inspect.signature(function)
        specs = options_type.specs()
        keywords = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default)
            for name, (_, default) in specs.items()
        ]
        leading = list(signature.parameters.values())[:-1]
        function.__signature__ = signature.replace(parameters=leading + keywords)  # type: ignore[attr-defined]
        lines = [
            f"{name}\n    {spec.help}" + f" One of {', '.join(spec.choices)}." * bool(spec.choices)
            for name, (spec, _) in specs.items()
        ]
        function.__doc__ = (
            inspect.cleandoc(function.__doc__ or "") + "\n\nOther Parameters\n----------------\n" + "\n".join(lines)
        )
        return function

    return describe


@contextmanager
def running(options: RunningOptions) -> Iterator[None]:
    with (
        journal.keeping(options.quiet),
        using_threads(options.threads),
        using_memory(options.memory),
        using_cluster(options.scheduler),
    ):
        yield


def run_info(
    command: str, options: RunningOptions, read: dict[str, Any], verdict: str, **findings: Any
) -> dict[str, Any]:
    kept = journal.current()
    return {
        "format": FORMAT,
        "version": __version__,
        "command": command,
        "verdict": verdict,
        "findings": findings,
        "input": read,
        "parameters": options.record(),
        "seed": options.seed,
        "knowledge": kept.knowledge,
        "notices": kept.notices,
        "timings": kept.timings,
    }
