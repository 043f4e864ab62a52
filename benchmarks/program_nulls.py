"""False discoveries of the tests of programs: python benchmarks/program_nulls.py [--runs N] [NULL ...]

Each run tests a study's programs against labels or a trait that mean nothing, within its own cell types. Programs are
found without the labels, so they are found again only where a null changes the counts.
"""

import argparse
from dataclasses import replace

import anndata
import numpy as np
import pandas as pd
from common import show, study
from nulls import donors_in_random_arms, half_depth, half_depth_in_tpm, relabelled
from scipy import sparse

from genekin.analyses.common.tissue_programs import tissue_programs
from genekin.analyses.programs.differences import program_differences
from genekin.core.options import ProgramsOptions
from genekin.expression.batches import with_batches
from genekin.expression.opening import open_cells
from genekin.expression.quality import with_rare_genes
from genekin.knowledge.collections import collections_for

DONOR_COLUMNS = {"aml_vangalen": "patient", "kang_8donors": "donor"}


def read(name):
    adata = anndata.read_h5ad(study(name))
    obs = pd.DataFrame({"donor": adata.obs[DONOR_COLUMNS[name]].astype(str), "cell_type": adata.obs["cell_type"]})
    return anndata.AnnData(sparse.csr_matrix(adata.X, dtype=np.float32), obs, adata.var)


def three_donors_against_the_rest(adata, rng):
    chosen = rng.choice(adata.obs["donor"].unique(), 3, replace=False)
    return relabelled(adata, np.where(adata.obs["donor"].isin(chosen), "a", "b"))


def random_trait_of_donors(adata, rng):
    codes, donors = pd.factorize(adata.obs["donor"])
    return relabelled(adata, rng.normal(60, 10, len(donors))[codes])


def skewed_trait_of_donors(adata, rng):
    codes, donors = pd.factorize(adata.obs["donor"])
    return relabelled(adata, rng.lognormal(0, 1.5, len(donors))[codes])


def random_trait_of_cells(adata, rng):
    return relabelled(adata, rng.random(adata.n_obs))


def skewed_mix(adata, rng):
    """A cell of one half of the cell types is in `a` 85% of the time, and any other cell 15%."""
    codes, types = pd.factorize(adata.obs["cell_type"])
    odds = np.where(rng.permutation(len(types)) % 2, 0.85, 0.15)
    return relabelled(adata, np.where(rng.random(adata.n_obs) < odds[codes], "a", "b"))


NULLS = {
    null.__name__: null
    for null in (
        donors_in_random_arms,
        three_donors_against_the_rest,
        random_trait_of_donors,
        skewed_trait_of_donors,
        random_trait_of_cells,
        skewed_mix,
        half_depth,
        half_depth_in_tpm,
    )
}


def scored(adata, options):
    """The cells, their scores and the scorer, as `programs` has them."""
    cells = with_batches(with_rare_genes(open_cells(adata, options), options), options)
    scorer = tissue_programs(cells, options, collections_for(options, cells.species), None).scorer()
    return cells, scorer.of_cells(cells), scorer


def has_discovery(null, adata, of_study):
    options = ProgramsOptions(groupby="kind", assay="umi")
    cells, scores, scorer = of_study if null.X is adata.X else scored(null, options)
    table = program_differences(replace(cells, obs=null.obs.iloc[cells.rows]), scores, scorer, options).table
    assert table["p"].notna().any(), "Nothing was tested."
    return bool((table["q"] <= 0.05).any())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nulls", nargs="*", default=list(NULLS))
    parser.add_argument("--runs", type=int, default=20)
    arguments = parser.parse_args()
    studies = {name: read(name) for name in DONOR_COLUMNS}
    of_studies = {name: scored(adata, ProgramsOptions()) for name, adata in studies.items()}
    for null in arguments.nulls:
        row = {"Null": null, "Runs": arguments.runs}
        for name, adata in studies.items():
            made = (NULLS[null](adata, np.random.default_rng(seed)) for seed in range(arguments.runs))
            row[name] = sum(has_discovery(each, adata, of_studies[name]) for each in made)
        show([row])


if __name__ == "__main__":
    main()
