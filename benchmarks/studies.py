"""The studies of Yuan et al., on the public data: python benchmarks/studies.py"""

import anndata
from common import show, study
from nulls import malignant_and_lymphoid

import genekin as gk

SHARES = ["specific_gene_share", "specific_gene_share_null", "specific_term_share", "specific_term_share_null"]
PLATFORMS = {
    "pbmc3k": "10x",
    "brca_wu": "10x",
    "aml_vangalen": "Seq-Well",
    "gbm_neftel": "Smart-seq2",
    "oligo_tirosh": "Smart-seq2",
}


def comparison(title, data, **options):
    result = gk.compare(data, quiet=True, **options)
    print(f"## {title}\n\n{result.verdict}\n")
    show(result.summary[["group", "cells", "fmax", "smin", "auroc", *SHARES]])
    show(result.baselines[["method", "fmax", "auroc"]])
    show(result.tests.head(8))


def sweep(title, data, **options):
    result = gk.sweep(data, quiet=True, **options)
    print(f"## {title}\n\n{result.verdict}\n")
    show(result.headline())


def main():
    marrow = study("aml_vangalen")
    comparison("Single cells against bulk", marrow, bulk=study("tcga_laml"))
    comparison(
        "Malignant (a) against lymphoid (b) cells", malignant_and_lymphoid(anndata.read_h5ad(marrow)), groupby="kind"
    )
    comparison("Patients", marrow, groupby="patient")
    sweep("Cell numbers", marrow, sizes="20,100,500,1000,2000,5000")
    sweep("Platforms", {f"{name} ({platform})": study(name) for name, platform in PLATFORMS.items()}, over="platforms")
    sweep("Networks", marrow, over="networks")


if __name__ == "__main__":
    main()
