"""A busy machine, and a comparison of many labels: python benchmarks/hard_cases.py"""

import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import anndata
import numpy as np
from common import genekin, show, study
from scale import CONTRAST

COMMANDS = [("predict", ()), ("predict", ("--method", "vote")), ("programs", ()), ("compare", CONTRAST)]
LABEL_COUNTS = (2, 10, 100)


@contextmanager
def every_core_busy():
    rivals = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(os.cpu_count())]
    try:
        yield
    finally:
        for rival in rivals:
            rival.kill()
            rival.wait()


def on_a_busy_machine():
    """Threads that spin while they wait take more CPU time than one thread does, once other work has the cores."""
    with every_core_busy():
        for command, options in COMMANDS:
            one = genekin(command, study("aml_vangalen"), *options, "--threads", 1)
            default = genekin(command, study("aml_vangalen"), *options)
            yield {
                "Command": " ".join([command, *options]),
                "CPU seconds, one thread": one.cpu_seconds,
                "Default threads over one": default.cpu_seconds / one.cpu_seconds,
            }


def by_label_count(name):
    """The same cells under more and more labels, dealt at random."""
    adata = anndata.read_h5ad(study(name))
    row = {"Data": name}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "cells.h5ad"
        for count in LABEL_COUNTS:
            numbers = np.random.default_rng(0).permutation(adata.n_obs) % count
            adata.obs["dealt"] = [f"label {number}" for number in numbers]
            adata.write_h5ad(path)
            row[f"{count} labels"] = genekin("compare", path, "--groupby", "dealt", "--donor", "none").seconds
    return row


def main():
    show(list(on_a_busy_machine()))
    show([by_label_count(name) for name in ("kang_ifnb", "aml_vangalen")])


if __name__ == "__main__":
    main()
