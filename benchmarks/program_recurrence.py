"""How many programs of four donors recur in the other four: python benchmarks/program_recurrence.py [PEERS_PYTHON]

PEERS_PYTHON is a Python that has the packages cnmf and hotspotsc. They are then run beside genekin on the first split.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
from common import HERE, measure, show, study
from scipy.optimize import linear_sum_assignment

LEADING = 30
SHARED = 15
SPLITS = 5


def halves_of(adata, split):
    """The cells of one half of the donors, and of the other. Split 0 goes by their names, and the rest are random."""
    donors = np.sort(adata.obs["donor"].unique().astype(str))
    if split:
        donors = np.random.default_rng(split).permutation(donors)
    is_first = adata.obs["donor"].astype(str).isin(donors[: len(donors) // 2]).to_numpy()
    return adata[is_first].copy(), adata[~is_first].copy()


def recurring(first, second):
    """The most pairs of programs, matched one to one, that share half of their leading genes."""
    agree = np.array([[len(set(a[:LEADING]) & set(b[:LEADING])) >= SHARED for b in second] for a in first])
    return int(agree[linear_sum_assignment(agree, maximize=True)].sum())


def run(tool, path, peers_python):
    """Each program's genes, best first, and the seconds that the whole process took."""
    folder = path.with_name(f"{tool}-{path.stem}")
    start = time.perf_counter()
    if tool == "genekin":
        measure("-m", "genekin", "programs", path, "-o", folder, "--quiet")
    else:
        subprocess.run([peers_python, HERE / "program_peers.py", tool, path, folder], check=True, capture_output=True)
    seconds = time.perf_counter() - start
    return pd.read_csv(folder / "genes.tsv", sep="\t").groupby("program")["gene"].agg(list).tolist(), seconds


def main(peers_python):
    adata = anndata.read_h5ad(study("kang_8donors"))
    rows = []
    for split in range(SPLITS):
        with tempfile.TemporaryDirectory() as folder:
            paths = [Path(folder) / f"{name}.h5ad" for name in ("first", "second")]
            for half, path in zip(halves_of(adata, split), paths, strict=True):
                half.write_h5ad(path)
            tools = ["genekin", "cnmf", "hotspot"] if peers_python and not split else ["genekin"]
            for tool in tools:
                (first, one), (second, other) = (run(tool, path, peers_python) for path in paths)
                rows.append(
                    {
                        "Split": split,
                        "Tool": tool,
                        "Programs": f"{len(first)} and {len(second)}",
                        "Recur": recurring(first, second),
                        "Seconds a half": (one + other) / 2,
                    }
                )
    show(rows)


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else None)
