"""A job that runs beside the main work: its threads, its journal, and how it stops."""

import threading

import pytest

from genekin.core import journal
from genekin.core.side_job import side_job
from genekin.core.threads import each, thread_count, using_threads


def test_the_two_jobs_share_the_allowed_threads():
    may_end = threading.Event()

    def job():
        may_end.wait()
        return thread_count()

    with using_threads(5), side_job(job) as result:
        meanwhile = thread_count()
        may_end.set()
        assert (result(), meanwhile, thread_count()) == (2, 3, 5)


@pytest.mark.parametrize(("threads", "overlap"), [(1, True), (2, True), (2, False)])
def test_the_record_is_the_same_whichever_ends_first(threads, overlap, capsys):
    def job():
        journal.notice("From the side.")
        journal.record_step("side")

    with using_threads(threads), journal.keeping(quiet=False) as kept, side_job(job, overlap) as result:
        journal.notice("From the main work.")
        journal.record_step("main")
        result()
    assert kept.notices == ["From the main work.", "From the side."]
    assert kept.steps == [{"step": "main"}, {"step": "side"}]
    assert capsys.readouterr().err.count("From the side.") == 1


def test_an_interrupted_run_does_not_wait_for_an_endless_job():
    def endless():
        while True:
            each(abs, range(10))

    with pytest.raises(KeyboardInterrupt), using_threads(2), side_job(endless):
        raise KeyboardInterrupt


def test_the_jobs_error_reaches_the_caller():
    with pytest.raises(ZeroDivisionError), using_threads(2), side_job(lambda: 1 / 0) as result:
        result()
