"""Running one function on many items: here, or on a Dask cluster."""

import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from genekin.core.errors import InputError
from genekin.core.journal import notice, track
from genekin.core.threads import using_threads
from genekin.core.version import __version__

T = TypeVar("T")
R = TypeVar("R")

_client: ContextVar[Any] = ContextVar("client", default=None)
CONNECT_SECONDS, _WORKER_SECONDS = 15, 1800


@contextmanager
def using_cluster(address: str | None) -> Iterator[None]:
    if address is None:
        yield
        return
    try:
        import dask
        from distributed import Client
    except ImportError as error:
        raise InputError("--scheduler needs Dask. Install genekin with its extra: pip install '.[cluster]'.") from error
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address}. Check the address, such as tcp://host:8786."
        ) from error
    token = _client.set(client)
    try:
        # The plan for reading the cells is part of each task, and may be large.
        with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": "100GB"}):
            if not client.nthreads():
                notice("Waiting for the cluster's first worker.")
                client.wait_for_workers(1, _WORKER_SECONDS)
            yield
    finally:
        _client.reset(token)


def worker_count() -> int:
    """How many parts a pass over the cells should have."""
    return 1 if _client.get() is None else max(len(_client.get().nthreads()), 1)


def run_each(function: Callable[[T], R], items: Sequence[T], description: str) -> Iterator[R]:
    """Results in order. Here, each call may use every thread. On a cluster, a lost worker's calls are made again."""
    client = _client.get()
    if client is None:
        return track(map(function, items), description, len(items)) if len(items) > 1 else map(function, items)
    shared, whole_worker = client.submit(pickle.loads, pickle.dumps(function)), len(items) <= worker_count()
    futures = [
        client.submit(_on_worker, shared, pickle.dumps(item), whole_worker, __version__, pure=False) for item in items
    ]
    return track((futures.pop(0).result() for _ in items), description, len(items))


def _on_worker(function: Callable[[Any], R], item: bytes, whole_worker: bool, version: str) -> R:
    from distributed import get_worker

    if version != __version__:
        raise InputError(
            f"The workers have genekin {__version__}, and this process has {version}. Install one version on all."
        )
    with using_threads(get_worker().state.nthreads if whole_worker else 1):
        return function(pickle.loads(item))
