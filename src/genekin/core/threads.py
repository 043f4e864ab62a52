"""Parallel work on threads. The compiled loops release the GIL, so threads can use every core and share memory."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

from threadpoolctl import ThreadpoolController, threadpool_limits

from genekin.core import address_space, cgroups

T = TypeVar("T")
R = TypeVar("R")

# By default `imap` starts this many calls for each thread before it waits, so that no thread stands idle.
_CALLS_AHEAD_PER_THREAD = 4


@dataclass
class Loan:
    """Threads that one job has lent to another, which runs beside it (see `side_job`)."""

    threads: int
    is_returned: bool = False
    # Set when either job has failed or the lender has ended. The other job then raises it at its next parallel step.
    stop: BaseException | None = None


_limit: ContextVar[int | None] = ContextVar("threads", default=None)
_lent: ContextVar[Loan | None] = ContextVar("lent", default=None)
_borrowed: ContextVar[Loan | None] = ContextVar("borrowed", default=None)


def thread_count() -> int:
    """The number of threads to use here: that of --threads or else all that are allowed, less any that are lent."""
    if loan := _borrowed.get():
        return loan.threads
    count = _limit.get() or _allowed_threads()
    loan = _lent.get()
    if loan is not None and not loan.is_returned:
        return count - loan.threads
    return count


@contextmanager
def lending(loan: Loan) -> Iterator[None]:
    """Do without a loan's threads until they are returned. At the end, work that still runs on them is told to stop."""
    token = _lent.set(loan)
    try:
        yield
    finally:
        loan.stop = CancelledError()
        _lent.reset(token)


def borrow(loan: Loan) -> None:
    """Hold this thread's work to the threads of a loan."""
    _borrowed.set(loan)


def _until_stopped(items: Iterable[T]) -> Iterator[T]:
    loan = _borrowed.get() or _lent.get()
    for item in items:
        if loan is not None and loan.stop is not None:
            raise loan.stop
        yield item


def _cores() -> int:
    """The cores that this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _allowed_threads() -> int:
    """A thread for each core, unless a container, a scheduler or ulimit allows less."""
    by_quota = math.ceil(min(_cores(), cgroups.cores()))
    return int(min(by_quota, address_space.most_threads()))


@contextmanager
def using_threads(count: int | None) -> Iterator[None]:
    """Limit our loops and BLAS to `count` threads, or else to what is allowed, and restore both afterwards."""
    token = _limit.set(count)
    try:
        with _limiting_libraries(count):
            yield
    finally:
        _limit.reset(token)


def _limiting_libraries(count: int | None) -> AbstractContextManager:
    """Hold the thread pools of native libraries, which would otherwise start a thread for every core."""
    allowed = _allowed_threads()
    if not count and allowed == _cores():
        return nullcontext()
    import scipy.linalg  # noqa: F401  (its BLAS must be loaded to be limited)

    if count:
        return threadpool_limits(count)
    # A library that the user has already set lower stays so.
    pools = ThreadpoolController()
    too_wide = [pool["filepath"] for pool in pools.info() if pool["num_threads"] > allowed]
    return pools.select(filepath=too_wide).limit(limits=allowed)


def imap(function: Callable[[T], R], items: Iterable[T], ahead: int | None = None) -> Iterator[R]:
    """Like `map`, but on threads. At most `ahead` calls are started before their results are asked for.

    Inside `function` the thread count is 1, so that nested parallel work does not multiply the threads.
    """
    items = _until_stopped(items)
    count = thread_count()
    if count == 1:
        yield from map(function, items)
        return
    pending: deque[Future[R]] = deque()
    pool = ThreadPoolExecutor(count, initializer=_limit.set, initargs=(1,))
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > (ahead or _CALLS_AHEAD_PER_THREAD * count):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def each(function: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """Call `function` on every item, on threads, and return the results in order."""
    return list(imap(function, items))


def spans(length: int, step: int) -> list[slice]:
    """Consecutive slices of at most `step` that cover `length`."""
    return [slice(start, min(start + step, length)) for start in range(0, length, step)]


def blas_per_thread() -> AbstractContextManager:
    """Hold BLAS to one thread, around parallel work that calls it from each of ours.

    Where only one thread runs, as inside other parallel work, there is nothing to change.
    """
    return threadpool_limits(1, "blas") if thread_count() > 1 else nullcontext()
