"""Data in which nothing differs but chance, depth, level or the mix of cell types. The tests use these too."""

import anndata
import numpy as np
from scipy import sparse

LYMPHOID = ["T", "CTL", "NK", "B", "Plasma"]
MYELOID = ["CD14 Mono", "CD16 Mono", "DC"]


def malignant_and_lymphoid(adata):
    side = np.select([adata.obs["malignant"] == "malignant", adata.obs["cell_type"].isin(LYMPHOID)], ["a", "b"], "")
    obs = adata.obs.assign(kind=side, donor=adata.obs["patient"].astype(str))[["donor", "kind"]]
    return anndata.AnnData(sparse.csr_matrix(adata.X, dtype=np.float32), obs, adata.var)[side != ""].copy()


def relabelled(adata, kinds, values=None):
    return anndata.AnnData(adata.X if values is None else values, adata.obs.assign(kind=kinds), adata.var)


def shuffled_within_donors(adata, rng):
    return relabelled(
        adata, adata.obs.groupby("donor", observed=True)["kind"].transform(lambda own: rng.permutation(own.to_numpy()))
    )


def swapped_in_random_donors(adata, rng):
    donors = adata.obs["donor"].unique()
    swapped = adata.obs["donor"].isin(donors[rng.random(len(donors)) < 0.5])
    return relabelled(adata, np.where(swapped == (adata.obs["kind"] == "a"), "b", "a"))


def donors_in_random_arms(adata, rng):
    donors = rng.permutation(np.asarray(adata.obs["donor"].unique()))
    return relabelled(adata, np.where(adata.obs["donor"].isin(donors[::2]), "a", "b"))


def skewed_mix(adata, rng, types, share=0.85, keeps_types=True):
    """A cell of these types gets the label a with the chance `share`, and any other cell the label b."""
    chances = np.where(adata.obs["cell_type"].isin(types), share, 1 - share)
    labelled = relabelled(adata, np.where(rng.random(adata.n_obs) < chances, "a", "b"))
    kept = ["donor", "patient", "kind", "cell_type"] if keeps_types else ["donor", "patient", "kind"]
    labelled.obs = labelled.obs[labelled.obs.columns.intersection(kept)]
    return labelled


def thinned(adata, rng, rates):
    half, values = rng.random(adata.n_obs) < 0.5, adata.X.copy()
    chosen = np.repeat(half, np.diff(values.indptr))
    values.data[chosen] = rng.binomial(values.data[chosen].astype(int), rates[values.indices[chosen]])
    values.eliminate_zeros()
    return relabelled(adata, np.where(half, "a", "b"), values)


def half_depth(adata, rng):
    return thinned(adata, rng, np.full(adata.n_vars, 0.5))


def genes_cut_to_a_quarter(adata, rng):
    return thinned(adata, rng, np.where(rng.random(adata.n_vars) < 0.1, 0.25, 1))


def as_tpm(adata, rng):
    """With made-up gene lengths and amplification noise, so that the counts cannot be recovered."""
    values = adata.X.copy()
    values.data *= (rng.lognormal(0, 0.5, adata.n_vars)[values.indices] * rng.lognormal(0, 0.3, values.nnz)).astype(
        np.float32
    )
    return relabelled(adata, adata.obs["kind"], sparse.diags(1e6 / values.sum(axis=1).A1).dot(values).tocsr())


def half_depth_in_tpm(adata, rng):
    return as_tpm(half_depth(adata, rng), rng)


def genes_cut_in_tpm(adata, rng):
    return as_tpm(genes_cut_to_a_quarter(adata, rng), rng)


NULLS = {
    null.__name__: null
    for null in (
        shuffled_within_donors, swapped_in_random_donors, donors_in_random_arms, half_depth, genes_cut_to_a_quarter,
        half_depth_in_tpm, genes_cut_in_tpm,
    )
}  # fmt: skip
