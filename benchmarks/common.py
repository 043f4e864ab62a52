"""What the benchmarks share: where the data is, and timing whole processes."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
from scipy import sparse

HERE = Path(__file__).parent
# The folder that holds expression/ and knowledge/; docs/contributing.md lists the studies in it.
DATA = Path(os.environ.get("GENEKIN_DATA", HERE.parent.parent / "shared" / "data"))
GO = DATA / "knowledge/go/2026-03"


def study(name):
    return DATA / "expression" / name / f"{name}.h5ad"


@dataclass
class Cost:
    seconds: float
    gigabytes: float
    cpu_seconds: float


def measure(*arguments, **environment):
    """Wall time, peak memory and CPU time of Python run with these arguments, start-up included."""
    with tempfile.NamedTemporaryFile("r") as usage:
        # Through a small parent: a child's peak memory starts from that of the process that forked it.
        launcher = (
            "import resource, subprocess, sys; subprocess.run(sys.argv[2:], check=True); "
            "used = resource.getrusage(resource.RUSAGE_CHILDREN); "
            "print(used.ru_maxrss, used.ru_utime + used.ru_stime, file=open(sys.argv[1], 'w'), flush=True)"
        )
        command = [sys.executable, "-S", "-c", launcher, usage.name, sys.executable, *map(str, arguments)]
        start = time.perf_counter()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=os.environ | environment)
        seconds = time.perf_counter() - start
        peak, cpu_seconds = map(float, usage.read().split())
        return Cost(seconds, peak / (1e9 if sys.platform == "darwin" else 1e6), cpu_seconds)


def genekin(command, *arguments, repeats=1, **environment):
    """The median of some runs of a genekin command."""
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / ("network.tsv" if command == "network" else "run")
        full = ("-m", "genekin", command, *arguments, "-o", output, "--overwrite", "--quiet")
        return sorted((measure(*full, **environment) for _ in range(repeats)), key=lambda cost: cost.seconds)[
            repeats // 2
        ]


def plain(path, assay):
    with tempfile.TemporaryDirectory() as folder:
        return measure(HERE / "plain_pipeline.py", path, assay, folder)


def write_dense(path, samples=300, genes=9000, seed=0):
    """Bulk-like log values: random mixtures of the TCGA colorectal tumours, with noise."""
    tumours = anndata.read_h5ad(study("tcga_coadread"))
    counts = tumours.X.toarray().astype(float)
    kept = np.sort(np.argsort(-counts.mean(axis=0))[:genes])
    logs = np.log2(1e6 * counts / counts.sum(axis=1, keepdims=True) + 1)[:, kept]
    rng = np.random.default_rng(seed)
    mixed = rng.dirichlet(np.full(len(logs), 0.05), samples) @ logs + rng.normal(0, 0.2, (samples, genes))
    obs = pd.DataFrame(index=[f"sample{number}" for number in range(samples)])
    anndata.AnnData(sparse.csr_matrix(np.abs(mixed), dtype=np.float32), obs, tumours.var.iloc[kept]).write_h5ad(path)
    return path


def show(rows):
    """Print as a Markdown table."""
    table = pd.DataFrame(rows).map(
        lambda value: f"{value:.3g}" if isinstance(value, float) and value < 1000 else str(value)
    )
    for line in [table.columns, ["---"] * table.shape[1], *table.to_numpy()]:
        print("| " + " | ".join(map(str, line)) + " |")
    print(flush=True)
