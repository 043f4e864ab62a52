"""False discoveries of compare's test: python benchmarks/null_differences.py [--runs N] [NULL ...]

It runs the test as `compare` does, without the evaluation of each group. The nulls of mix are run on blood and marrow
with the cell types given and withheld, small_label on all of aml_vangalen, and the others on its malignant and lymphoid
cells.
"""

import argparse
from dataclasses import replace
from functools import partial

import anndata
import numpy as np
import pandas as pd
from common import show, study
from nulls import LYMPHOID, MYELOID, NULLS, malignant_and_lymphoid, skewed_mix

from genekin.analyses.compare.differences import find_differences
from genekin.analyses.compare.like_cells import LikeCells
from genekin.core.options import CompareOptions
from genekin.designs.design import Design
from genekin.expression.opening import open_cells
from genekin.knowledge.gold import gold_standard

# Each study's cells, and the types that go to the label a with the higher odds.
MIXES = {
    "aml_vangalen": (lambda obs: obs["malignant"] == "normal", LYMPHOID),
    "kang_8donors": (lambda obs: obs["condition"] == "ctrl", MYELOID),
    "brca_wu": (lambda obs: obs["cell_type"].notna(), ["T-cells", "B-cells", "Myeloid", "Endothelial"]),
    "pbmc3k": (lambda obs: obs["cell_type"] != "unlabelled", ["CD14+ Mono", "FCGR3A+ Mono", "DC", "B"]),
}


def differences_in(adata, gold, earlier=None, **options):
    """The pairs of the test of the column `kind`, and the cells that it used.

    Programs and states do not see the labels, so those of an `earlier` run on the same values can serve again.
    """
    chosen = CompareOptions(groupby="kind", **options)
    if earlier is None:
        cells = open_cells(adata, chosen)
        like = LikeCells.of(cells, Design.of(cells.obs, "kind", chosen, cells.scale.assay), chosen)
    else:
        design = Design.of(adata.obs.loc[earlier.cells.obs.index], "kind", chosen, earlier.design.assay)
        like = replace(earlier, design=design)
    return find_differences(like, gold.on(like.cells.genes.index), requested=pd.Index([])).pairs, like


def discoveries(adatas, gold, **options):
    """The number of discoveries in each of these data sets."""
    counts = []
    like = values = None
    for adata in adatas:
        pairs, like = differences_in(adata, gold, like if adata.X is values else None, **options)
        values = adata.X
        counts.append(int((pairs["q"] <= 0.05).sum()))
    return np.array(counts)


def small_label(adata, rng):
    """One cell in a hundred against the rest, with the donors pooled."""
    obs = adata.obs[["cell_type"]].assign(kind=np.where(rng.random(adata.n_obs) < 0.01, "a", "b"))
    return anndata.AnnData(adata.X, obs, adata.var)


def nulls_by_name():
    """For each null, a function that reads its cells, and one that labels them."""

    def read(name, is_kept):
        adata = anndata.read_h5ad(study(name))
        return adata[is_kept(adata.obs).to_numpy()].copy()

    marrow = lambda: malignant_and_lymphoid(anndata.read_h5ad(study("aml_vangalen")))  # noqa: E731
    nulls = {name: (marrow, null) for name, null in NULLS.items()}
    nulls["small_label"] = (partial(read, "aml_vangalen", lambda obs: obs["cell_type"].notna()), small_label)
    for name, (is_kept, types) in MIXES.items():
        for odds in (85, 65):
            for given in ("given", "withheld"):
                null = partial(skewed_mix, types=types, share=odds / 100, keeps_types=given == "given")
                nulls[f"{name}_{odds}_{given}"] = (partial(read, name, is_kept), null)
    return nulls


def main():
    nulls = nulls_by_name()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nulls", nargs="*", default=list(nulls))
    parser.add_argument("--runs", type=int, default=20)
    arguments = parser.parse_args()
    gold = gold_standard(CompareOptions(), "human")
    for name in arguments.nulls:
        read, null = nulls[name]
        adata = read()
        made = (null(adata, np.random.default_rng(seed)) for seed in range(arguments.runs))
        counts = discoveries(made, gold, assay="umi")
        row = {"Null": name, "Runs": len(counts), "With any discovery": (counts > 0).sum(), "Most": counts.max()}
        show([row])


if __name__ == "__main__":
    main()
