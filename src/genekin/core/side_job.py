"""Running a job beside the main work, so that the steps of either that use one thread leave no core idle."""

import math
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from functools import partial
from typing import TypeVar

from genekin.core import address_space, journal
from genekin.core.executor import is_on_cluster
from genekin.core.threads import Loan, blas_per_thread, borrow, lending, thread_count

R = TypeVar("R")


@contextmanager
def side_job(job: Callable[[], R], overlap: bool = True) -> Iterator[Callable[[], R]]:
    """Start `job` on half of the threads, and yield the call that gives it the rest and waits for its result.

    Without `overlap`, or where there is no room beside, the job is done first. Either way its notices and steps enter
    the journal when its result is asked for, so the record does not depend on which work ended first.
    """
    if not (overlap and _is_room_beside()):
        outcome = _with_own_journal(job, quiet=journal.current().quiet)
        yield lambda: _entered(*outcome)
        return
    all_threads = thread_count()
    loan = Loan(all_threads // 2)

    def on_loan() -> tuple[R, journal.Journal]:
        borrow(loan)
        try:
            return _with_own_journal(job, quiet=True)
        except Exception as error:
            loan.stop = error
            raise
        finally:
            loan.is_returned = True

    def wait_for(started: Future[tuple[R, journal.Journal]]) -> R:
        loan.threads = all_threads
        return _entered(*started.result())

    # BLAS's limit belongs to the process. Held from here, it cannot be lifted by one job under the other.
    with blas_per_thread(), ThreadPoolExecutor(1) as pool:
        started = pool.submit(copy_context().run, on_loan)
        with lending(loan):
            yield partial(wait_for, started)


def _is_room_beside() -> bool:
    """A job that waits for a cluster cannot be stopped, and under ulimit each job would change the other's limits."""
    return thread_count() > 1 and not is_on_cluster() and address_space.limit_bytes() == math.inf


def _with_own_journal(job: Callable[[], R], quiet: bool) -> tuple[R, journal.Journal]:
    with journal.keeping(quiet) as own:
        return job(), own


def _entered(result: R, own: journal.Journal) -> R:
    journal.take_over(own)
    return result
