"""A job that runs beside the main work: its threads, its journal, and how it stops."""

import threading

import pytest

from genekin.core import journal
from genekin.core.side_job import side_job
from genekin.core.threads import each, thread_count, using_threads


def test_the_two_jobs_share_the_allowed_threads():
    has_counted = threading.Event()

    def job():
        at_first = thread_count()
        has_counted.set()
        # It gets the other threads too, once the main work only waits.
        while thread_count() == at_first:
            pass
        return at_first, thread_count()

    with using_threads(5), side_job(job) as result:
        has_counted.wait()
        assert thread_count() == 3
        assert result() == (2, 5)
        assert thread_count() == 5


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


def endless():
    while True:
        each(abs, range(10))


def test_an_interrupted_run_does_not_wait_for_an_endless_job():
    with pytest.raises(KeyboardInterrupt), using_threads(2), side_job(endless):
        raise KeyboardInterrupt


def test_the_jobs_error_stops_the_main_work():
    with pytest.raises(ZeroDivisionError), using_threads(2), side_job(lambda: 1 / 0):
        endless()
