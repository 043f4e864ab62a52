"""Running one function on many items."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from genekin.core.journal import track

T = TypeVar("T")
R = TypeVar("R")


def run_each(function: Callable[[T], R], items: Sequence[T], description: str) -> Iterator[R]:
    """Results in order. Each call may use every thread."""
    return track(map(function, items), description, len(items))
