"""Nulls, steadiness and clustering speed of `groups`: python benchmarks/gene_groups.py [PART ...]

The parts are clustering, steadiness, nulls and mixes.
"""

import sys
import time
from itertools import product

import anndata
import numpy as np
from common import show, study
from null_differences import MIXES
from nulls import NULLS, malignant_and_lymphoid, skewed_mix
from scipy import sparse
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

import genekin as gk
from genekin.core.options import InputOptions
from genekin.expression.opening import open_cells
from genekin.gene_groups.mixture import VARIANCE_FLOOR, fit_mixture


def marrow():
    adata = anndata.read_h5ad(study("aml_vangalen"))
    obs = adata.obs[["patient", "malignant"]].astype(str).rename(columns={"patient": "donor"})
    return anndata.AnnData(sparse.csr_matrix(adata.X, dtype=np.float32), obs, adata.var)


def show_false_findings(name, nulls):
    """Count the runs that select a group, and those that select one without marking it."""
    tables = [gk.groups(null, groupby="kind", assay="umi", quiet=True).groups.query("selected") for null in nulls]
    row = {
        "Null": name,
        "Runs": len(tables),
        "With a selected group": sum(len(table) > 0 for table in tables),
        "With an unmarked one": sum((table["caution"] == "").any() for table in tables),
    }
    show([row])


def nulls(runs=20):
    adata = malignant_and_lymphoid(anndata.read_h5ad(study("aml_vangalen")))
    for name, null in NULLS.items():
        # Cutting some genes changes their level, which is a true change to a test of activity.
        if name.startswith("genes_cut"):
            continue
        show_false_findings(name, (null(adata, np.random.default_rng(seed)) for seed in range(runs)))


def mixes(runs=20, studies=("aml_vangalen", "kang_8donors")):
    for name in studies:
        is_kept, types = MIXES[name]
        adata = anndata.read_h5ad(study(name))
        adata = adata[is_kept(adata.obs).to_numpy()].copy()
        for odds, given in product((85, 65), ("given", "withheld")):
            rngs = (np.random.default_rng(seed) for seed in range(runs))
            made = (skewed_mix(adata, rng, types, odds / 100, keeps_types=given == "given") for rng in rngs)
            show_false_findings(f"{name}, {odds}%, types {given}", made)


def agreement(first, second):
    both = first.genes.merge(second.genes, on="gene").query("group_x != '' and group_y != ''")
    return adjusted_rand_score(both["group_x"], both["group_y"])


def steadiness():
    adata, rows = marrow(), []
    for grouping in ("network", "combined", "mixture"):
        first = gk.groups(adata, groupby="malignant", grouping=grouping, quiet=True)
        halves = [gk.groups(adata[start::2], groupby="malignant", grouping=grouping, quiet=True) for start in (0, 1)]
        table = first.groups
        rows.append(
            {
                "Grouping": grouping, "Groups": len(table), "Named": int((table["name"] != "").sum()),
                "Largest": table["genes"].max(), "Genes covered": (first.genes["group"] != "").mean(),
                "Rand, halves of the cells": agreement(*halves),
            }
        )  # fmt: skip
    show(rows)


def clustering():
    for name in ("aml_vangalen", "pbmc3k", "gbm_neftel"):
        values = open_cells(study(name), InputOptions(min_detected=0.1)).matrix()
        fit_mixture(values[:50], 2)
        start = time.perf_counter()
        likelihood, dense = fit_mixture(values, 30)[1], values.T.toarray()
        ours, start = time.perf_counter() - start, time.perf_counter()
        mixture = GaussianMixture(30, covariance_type="diag", reg_covar=VARIANCE_FLOOR, random_state=0).fit(
            dense.astype(float)
        )
        row = {"Data": name, "Speed-up": (time.perf_counter() - start) / ours}
        show(
            [
                row
                | {
                    "Log likelihood, ours": f"{likelihood:.1f}",
                    "scikit-learn": f"{mixture.score(dense.astype(float)):.1f}",
                }
            ]
        )


if __name__ == "__main__":
    for part in sys.argv[1:] or ("clustering", "steadiness", "nulls", "mixes"):
        {"nulls": nulls, "mixes": mixes, "steadiness": steadiness, "clustering": clustering}[part]()
