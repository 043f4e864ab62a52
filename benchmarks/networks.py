"""The pair kernels beside a loop over pairs, and the slowest commands: python benchmarks/networks.py"""

import time

import numpy as np
from common import genekin, show, study
from scipy.stats import spearmanr
from sklearn.metrics import mutual_info_score

from genekin.core.options import InputOptions
from genekin.expression.opening import open_cells
from genekin.networks.similarity import Similarities


def binned(values):
    count = round(len(values) ** 0.5)
    size, spare = divmod(len(values), count)
    places = np.arange(1, count)
    return np.searchsorted(np.sort(values)[places * size + (places <= spare) - 1], values)


LOOPS = {"spearman_dp": spearmanr, "mi_dp": lambda x, y: mutual_info_score(binned(x), binned(y))}


def main():
    cells, rng, rows = open_cells(study("aml_vangalen"), InputOptions()), np.random.default_rng(0), []
    cells = cells.with_genes(cells.genes.index[::4])
    columns, genes = cells.matrix().T.toarray(order="C"), len(cells.genes)
    Similarities(cells.with_genes(cells.genes.index[:5]))("mi_dp")
    for name, loop in LOOPS.items():
        start = time.perf_counter()
        for first, second in rng.integers(genes, size=(2000, 2)):
            both = (columns[first] > 0) & (columns[second] > 0)
            if both.sum() > 2:
                loop(columns[first][both], columns[second][both])
        per_pair, start = (time.perf_counter() - start) / 2000, time.perf_counter()
        Similarities(cells)(name)
        ours = (time.perf_counter() - start) / (genes * (genes - 1) / 2)
        rows.append(
            {"Network": name, "Loop, µs a pair": per_pair * 1e6, "Ours": ours * 1e6, "Speed-up": per_pair / ours}
        )
    show(rows)
    runs = {
        "predict": ("predict",),
        "predict --method vote --network integrated_all": (
            "predict",
            "--method",
            "vote",
            "--network",
            "integrated_all",
        ),
        "compare --groupby malignant": ("compare", "--groupby", "malignant"),
        "compare --groupby patient": ("compare", "--groupby", "patient"),
    }
    costs = {name: genekin(command, study("aml_vangalen"), *options) for name, (command, *options) in runs.items()}
    show([{"Command": name, "Seconds": cost.seconds, "GB": cost.gigabytes} for name, cost in costs.items()])


if __name__ == "__main__":
    main()
