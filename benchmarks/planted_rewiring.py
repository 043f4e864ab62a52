"""Whether compare finds genes that follow the cell cycle on one side only: python benchmarks/planted_rewiring.py

The malignant cells of aml_vangalen get labels that differ in their mix. On one side, 20 genes' own counts are dealt out
again, partly in the order of the cells' cycle. So their level, and their relation to depth, stay as they were.
"""

import anndata
import numpy as np
import pandas as pd
from common import show, study
from null_differences import differences_in
from scipy import sparse

from genekin.core.options import CompareOptions
from genekin.knowledge.gold import gold_standard
from genekin.knowledge.names import gene_names

MATURE = ["Mono-like", "ProMono-like", "cDC-like"]
CYCLE = (
    "MKI67 TOP2A PCNA MCM2 MCM3 MCM4 MCM5 MCM6 MCM7 TYMS RRM2 CDK1 CCNB1 CCNA2 NUSAP1 UBE2C BIRC5 CENPF TPX2 HMGB2 "
    "SMC4 CKS1B CKS2 GINS2 FEN1 ASPM"
)
PLANTED = 20


def planted_marrow(adata, strength, seed):
    """The malignant cells with the column `kind`, and the symbols of the planted genes."""
    rng = np.random.default_rng(seed)
    adata = adata[(adata.obs["malignant"] == "malignant").to_numpy()]
    in_a = rng.random(adata.n_obs) < np.where(adata.obs["cell_type"].isin(MATURE), 0.75, 0.25)
    counts = sparse.csc_matrix(adata.X, dtype=np.float32)
    depth = counts.sum(axis=1).A1
    is_cycle = adata.var_names.isin(CYCLE.split())
    cycle = np.log1p(1e4 * counts[:, is_cycle].toarray() / depth[:, None]).mean(axis=1)
    cycle = (cycle - cycle.mean()) / cycle.std()
    detected = np.diff(counts.indptr) / adata.n_obs
    genes = rng.choice(np.flatnonzero((detected > 0.15) & (detected < 0.5) & ~is_cycle), PLANTED, replace=False)

    planted = counts[:, genes].toarray()
    cells = pd.DataFrame({"patient": adata.obs["patient"].to_numpy(str), "depth": depth})[in_a]
    cells["fifth"] = np.ceil(5 * cells.groupby("patient")["depth"].rank(pct=True, method="first"))
    for _, own in cells.groupby(["patient", "fifth"]):
        rows = own.index.to_numpy()
        for column in range(PLANTED):
            drive = strength * cycle[rows] + np.sqrt(1 - strength**2) * rng.normal(size=len(rows))
            planted[rows[np.argsort(drive)], column] = np.sort(planted[rows, column])
    others = np.setdiff1d(np.arange(adata.n_vars), genes)
    values = sparse.hstack([counts[:, others], sparse.csc_matrix(planted)], format="csr")
    obs = adata.obs[["patient", "cell_type"]].assign(kind=np.where(in_a, "a", "b"))
    result = anndata.AnnData(values, obs, adata.var.iloc[np.concatenate([others, genes])])
    return result, set(gene_names("human").match(adata.var_names[genes].tolist()).symbols)


def recovered(adata, genes):
    """How many planted genes are rewired, and how many others that are not among the listed genes of the cycle."""
    pairs, _ = differences_in(adata, gold_standard(CompareOptions(), "human"))
    rewired = set(pairs["gene"][pairs["q"] <= 0.05])
    return len(rewired & genes), len(rewired - genes - set(CYCLE.split()))


def main():
    marrow = anndata.read_h5ad(study("aml_vangalen"))
    rows = []
    for strength in (0.5, 0.3):
        plantings = [planted_marrow(marrow, strength, seed) for seed in range(10, 15)]
        for types in ("given", "withheld"):
            found, others = np.transpose([recovered(adata, genes) for adata, genes in plantings])
            rows.append({"Strength": strength, "Cell types": types, "Found": found, "Others": others})
            for adata, _ in plantings:
                adata.obs = adata.obs[["patient", "kind"]]
    show(rows)


if __name__ == "__main__":
    main()
