"""Find programs with cNMF or Hotspot, for program_recurrence.py: python program_peers.py cnmf|hotspot H5AD FOLDER

Both follow their own tutorials, and write each program's genes, best first, to FOLDER/genes.tsv.
"""

import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import scanpy as sc


def by_cnmf(path, folder):
    """20 programs from 2,000 genes and ten restarts, ranked by cNMF's gene scores."""
    from cnmf import cNMF

    run = cNMF(output_dir=str(folder), name="run")
    run.prepare(counts_fn=str(path), components=[20], n_iter=10, seed=0, num_highvar_genes=2000)
    run.factorize(worker_i=0, total_workers=1)
    run.combine()
    run.consensus(k=20, density_threshold=2.0, show_clustering=False)
    scores = run.load_results(K=20, density_threshold=2.0)[1]
    return {program: own.nlargest(100).index for program, own in scores.items()}


def by_hotspot(path, folder):
    """Modules of the 1,000 most autocorrelated genes, ranked by each gene's mean local correlation in its module."""
    import hotspot

    adata = sc.read_h5ad(path)
    sc.pp.filter_genes(adata, min_cells=10)
    adata.layers["counts"] = adata.X.astype(np.float64).tocsc()
    adata.obs["total"] = np.asarray(adata.layers["counts"].sum(axis=1)).ravel()
    latent = adata.copy()
    sc.pp.normalize_total(latent)
    sc.pp.log1p(latent)
    sc.pp.highly_variable_genes(latent, n_top_genes=2000, subset=True)
    sc.pp.scale(latent, max_value=10)
    adata.obsm["pca"] = sc.pp.pca(latent.X, n_comps=30)
    run = hotspot.Hotspot(adata, layer_key="counts", model="danb", latent_obsm_key="pca", umi_counts_obs_key="total")
    run.create_knn_graph(weighted_graph=False, n_neighbors=30)
    genes = run.compute_autocorrelations(jobs=os.cpu_count()).query("FDR < 0.05").nlargest(1000, "Z").index
    pairs = run.compute_local_correlations(genes, jobs=os.cpu_count())
    modules = run.create_modules(min_gene_threshold=15, core_only=True, fdr_threshold=0.05)
    members = modules[modules >= 0].groupby(modules).groups
    return {module: pairs.loc[own, own].mean().sort_values(ascending=False).index for module, own in members.items()}


def main(tool, path, folder):
    folder.mkdir()
    programs = {"cnmf": by_cnmf, "hotspot": by_hotspot}[tool](path, folder)
    rows = [(program, gene) for program, genes in programs.items() for gene in genes]
    pd.DataFrame(rows, columns=["program", "gene"]).to_csv(folder / "genes.tsv", sep="\t", index=False)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
