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
# How long the scheduler may take to answer.
CONNECT_SECONDS = 15
# How long to wait for the first worker, which may be in a batch system's queue.
_WORKER_SECONDS = 1800


@contextmanager
def using_cluster(address: str | None) -> Iterator[None]:
    """Send the calls of `run_each` inside to the Dask scheduler at this address. With None, they run here."""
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


def is_on_cluster() -> bool:
    return _client.get() is not None


def worker_count() -> int:
    """The number of workers, which is how many parts a pass over the cells should have."""
    client = _client.get()
    return 1 if client is None else max(len(client.nthreads()), 1)


def run_each(function: Callable[[T], R], items: Sequence[T], description: str) -> Iterator[R]:
    """Call `function` on each item, under a progress bar with this description, and give the results in order.

    Without a cluster the calls are made one after another, and each may use every thread. On a cluster, the calls of
    a worker that is lost are made again.
    """
    client = _client.get()
    if client is not None:
        return track(_on_cluster(client, function, items), description, len(items))
    results = map(function, items)
    # A single call is left to show a bar of its own.
    return track(results, description, len(items)) if len(items) > 1 else results


def _on_cluster(client: Any, function: Callable[[T], R], items: Sequence[T]) -> Iterator[R]:
    # The function may carry much data, so it is sent once. Pickling keeps Dask from searching it and the items.
    shared = client.submit(pickle.loads, pickle.dumps(function))
    whole_worker = len(items) <= worker_count()
    futures = [
        client.submit(_on_worker, shared, pickle.dumps(item), whole_worker, __version__, pure=False) for item in items
    ]
    # Letting go of a future frees its result on the worker.
    return (futures.pop(0).result() for _ in items)


def _on_worker(function: Callable[[Any], R], item: bytes, whole_worker: bool, version: str) -> R:
    """Make one call. It gets all the worker's threads only if no other call will run beside it."""
    from distributed import get_worker

    if version != __version__:
        raise InputError(
            f"The workers have genekin {__version__}, and this process has {version}. Install one version on all."
        )
    with using_threads(get_worker().state.nthreads if whole_worker else 1):
        return function(pickle.loads(item))
