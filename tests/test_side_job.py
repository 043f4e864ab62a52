"""A job that runs beside the main work: its threads, its journal, and how it stops."""

import threading
import time
from functools import partial

import pytest
from pandas.testing import assert_frame_equal
from synthetic import rewired_cells

import genekin as gk
from genekin.core import journal
from genekin.core.side_job import side_job
from genekin.core.threads import each, thread_count, using_threads

# Seconds after which a test fails, and does not hang.
PATIENCE = 30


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


@pytest.mark.parametrize(
    ("threads", "overlap", "first"), [(1, True, "side"), (2, False, "side"), (2, True, "side"), (2, True, "main")]
)
def test_the_record_is_the_same_whichever_ends_first(threads, overlap, first, capsys):
    first_has_ended = threading.Event()

    def work(name, notice):
        assert name == first or first_has_ended.wait(PATIENCE)
        journal.notice(notice)
        journal.record_step(name)
        first_has_ended.set()

    job = partial(work, "side", "From the side.")
    with using_threads(threads), journal.keeping(quiet=False) as kept, side_job(job, overlap) as result:
        work("main", "From the main work.")
        result()
    assert kept.notices == ["From the main work.", "From the side."]
    assert kept.steps == [{"step": "main"}, {"step": "side"}]
    assert capsys.readouterr().err.count("From the side.") == 1


def endless(unstopped):
    """Work until told to stop. If that never comes, say so in the list."""
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        each(abs, range(10))
    unstopped.append(True)


def test_an_interrupted_run_stops_the_job():
    unstopped = []
    with pytest.raises(KeyboardInterrupt), using_threads(2), side_job(partial(endless, unstopped)):
        raise KeyboardInterrupt
    assert not unstopped


def test_the_jobs_error_stops_the_main_work():
    with pytest.raises(ZeroDivisionError), using_threads(2), side_job(lambda: 1 / 0):
        endless([])


@pytest.mark.parametrize("command", ["predict", "compare"])
def test_a_run_is_the_same_with_and_without_a_side_job(command, modules):
    adata = rewired_cells(cells=600, donors=4)
    analysis = getattr(gk, command)
    alone, beside = (
        analysis(adata, groupby="kind", annotations=modules, threads=count, quiet=True) for count in (1, 4)
    )
    assert len(alone.tables["programs"])
    assert (alone.notices, alone.info["steps"], alone.verdict) == (beside.notices, beside.info["steps"], beside.verdict)
    for name, table in (alone.tables | alone.details).items():
        assert_frame_equal(table, beside.table(name), rtol=1e-4, atol=1e-5)
