"""The evaluation of DiffGE on the mouse cells of Islam et al.: python benchmarks/islam.py

Each method ranks the genes detected in 10 to 90% of cells, against the genes of Moliner et al. The peers in R run
where Rscript has limma, Monocle 2 or MAST.
"""

import shutil
import subprocess
import tempfile
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
from common import DATA, HERE, show, study
from scipy.stats import mannwhitneyu
from sklearn.metrics import roc_auc_score

import genekin as gk

OPTIONS = {
    "groupby": "cell_type",
    "assay": "umi",
    "ppi": DATA / "knowledge/ppi/string_v12.0_mouse_ge800.tsv.gz",
    "quiet": True,
}


def cells():
    adata = anndata.read_h5ad(study("islam"))
    return adata[:, ~(adata.var["spike_in"] | adata.var["repeat"])].copy()


def truth(adata):
    detected = (adata.to_df() > 0).mean()
    return adata.var["moliner_de"][(detected >= 0.1) & (detected < 0.9)]


def our_scores(adata, **options):
    genes = gk.groups(adata, **OPTIONS | options).genes
    return genes.assign(name=genes["input_name"].str.split("|")).explode("name").set_index("name")["score"]


def auc(true, scores):
    return roc_auc_score(true, scores.reindex(true.index).fillna(scores.min()))


def peers_in_r(counts, labels):
    if not shutil.which("Rscript"):
        return {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        counts.T.to_csv(folder / "counts.csv")
        labels.to_csv(folder / "labels.csv")
        subprocess.run(["Rscript", HERE / "islam_peers.R", folder], check=True, stdout=subprocess.DEVNULL)
        return {path.stem: pd.read_csv(path, index_col=0).iloc[:, 0] for path in sorted(folder.glob("*.scores"))}


def main():
    adata = cells()
    true, counts, is_stem = truth(adata), adata.to_df(), adata.obs["cell_type"] == "ES"
    logs = np.log2(1e6 * counts.div(counts.sum(axis=1), axis=0) + 1)[true.index]
    scores = {
        "genekin": our_scores(adata),
        "genekin --method paper": our_scores(adata, method="paper"),
        "mean expression": logs.mean(),
        "Wilcoxon": pd.Series(-mannwhitneyu(logs[is_stem], logs[~is_stem]).pvalue, true.index),
    } | peers_in_r(counts, adata.obs["cell_type"])
    print(f"{len(true):,} genes, of which {true.sum()} are in the reference.")
    show([{"Method": name, "AUC": f"{auc(true, own):.4f}"} for name, own in scores.items()])
    for method in ("paper", "test"):
        table = gk.groups(adata, method=method, stability=True, **OPTIONS).stability
        show(table.groupby("share").mean().drop(columns="repeat").reset_index().assign(method=method))


if __name__ == "__main__":
    main()
