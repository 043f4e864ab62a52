"""A real cluster of two local processes."""

import os
import signal
import socket

import anndata
import pandas as pd
import pytest
from distributed import Client, LocalCluster, WorkerPlugin

import genekin as gk
from genekin.core import executor


class DieOnce(WorkerPlugin):
    """The first worker to start one of genekin's tasks is killed."""

    def __init__(self, marker):
        self.marker = marker

    def transition(self, key, start, finish, **_):
        if finish == "executing" and str(key).startswith("_on_worker"):
            try:
                self.marker.touch(exist_ok=False)
            except FileExistsError:
                return
            os.kill(os.getpid(), signal.SIGKILL)


def test_two_workers_give_the_local_result_even_if_one_is_killed(planted, modules, tmp_path):
    anndata.concat([planted] * 6, index_unique="-").write_h5ad(tmp_path / "cells.h5ad")
    jobs = [
        (gk.sweep, {"sizes": [20, 100], "repeats": 2}, "sweep"),
        (gk.predict, {}, "metrics"),
        (gk.compare, {"groupby": "kind"}, "summary"),
        (gk.programs, {}, "scores"),
    ]
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None, silence_logs=50)
    with cluster, Client(cluster, set_as_default=False) as client:
        for number, (analysis, options, table) in enumerate(jobs):
            client.register_plugin(DieOnce(tmp_path / f"killed{min(number, 1)}"), name="die")
            options |= {"annotations": modules, "quiet": True}
            there = analysis(tmp_path / "cells.h5ad", scheduler=cluster.scheduler_address, **options)
            pd.testing.assert_frame_equal(
                there.table(table), analysis(tmp_path / "cells.h5ad", **options).table(table), atol=1e-3
            )
    assert len(list(tmp_path.glob("killed*"))) == 2


def test_no_scheduler_is_the_users_fault(planted, monkeypatch):
    monkeypatch.setattr(executor, "CONNECT_SECONDS", 0.3)
    with socket.socket() as unused, pytest.raises(gk.InputError, match="No Dask scheduler"):
        unused.bind(("127.0.0.1", 0))
        gk.predict(planted, scheduler=f"tcp://127.0.0.1:{unused.getsockname()[1]}")
