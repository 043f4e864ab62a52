"""Small data with a known answer."""

from functools import cache

import anndata
import numpy as np
import pandas as pd
from scipy import sparse

from genekin.core.options import InputOptions, KnowledgeOptions
from genekin.expression.opening import open_cells
from genekin.knowledge.gold import gold_standard

MODULES, MODULE_GENES = 8, 30


@cache
def real_symbols(count):
    genes = gold_standard(KnowledgeOptions(), "human").genes.sort_values()
    return pd.Index(genes[:: len(genes) // count][:count], dtype=object)


def planted_cells(cells=600, genes=400, donors=6, seed=0):
    """UMI counts in which each of the first modules follows a factor of its own. The labels mean nothing."""
    rng = np.random.default_rng(seed)
    module = np.minimum(np.arange(genes) // MODULE_GENES, MODULES)
    factors = np.column_stack([rng.normal(0, 0.7, (cells, MODULES)), np.zeros(cells)])
    rates = np.exp(rng.normal(-0.3, 0.6, genes) + factors[:, module] + rng.normal(0, 0.2, (cells, 1)))
    obs = pd.DataFrame(
        {"donor": [f"d{cell % donors}" for cell in range(cells)], "kind": rng.choice(["a", "b"], cells)},
        index=[f"cell_{cell}" for cell in range(cells)],
    )
    var = pd.DataFrame({"module": module}, index=real_symbols(genes))
    return anndata.AnnData(sparse.csr_matrix(rng.poisson(rates).astype(np.float32)), obs, var)


def write_gmt(adata, path, without=()):
    sets = {f"module{number}": adata.var_names[adata.var["module"] == number] for number in range(MODULES)}
    lines = ["\t".join([name, "planted", *genes.difference(without)]) for name, genes in sets.items()]
    path.write_text("\n".join(lines) + "\n")
    return path


def cells_of(data, **options):
    return open_cells(data, InputOptions(**options))


def log_values(data, **options):
    """What genekin computes from, as cells x genes with the genes in order of name."""
    cells = cells_of(data, **options)
    return pd.DataFrame(cells.matrix().toarray(), columns=cells.genes.index).sort_index(axis=1)


def as_cells(values):
    """Ready values under real gene names, with the genes in their own order."""
    names = real_symbols(values.shape[1])
    return cells_of(pd.DataFrame(values, columns=names), unit="log", no_qc=True).with_genes(names)


def rewired_cells(cells=2000, donors=8):
    """In cells of kind b, the first three genes of module 0 follow module 1, at the same level."""
    adata = planted_cells(cells, donors=donors)
    counts, in_b = adata.X.toarray(), (adata.obs["kind"] == "b").to_numpy()
    rng = np.random.default_rng(1)
    drive = np.where(
        in_b,
        *(
            counts[:, first : first + 25].sum(axis=1) / counts[:, first : first + 25].sum(axis=1).mean()
            for first in (35, 5)
        ),
    )
    counts[:, :3] = rng.poisson(2 * drive[:, None], (cells, 3))
    adata.X = sparse.csr_matrix(counts)
    return adata


def raised_cells(cells=800, donors=8):
    """Module 0 is four times as high in cells of kind b."""
    adata = planted_cells(cells, donors=donors)
    counts, in_a = adata.X.toarray(), (adata.obs["kind"] == "a").to_numpy()
    counts[in_a, :MODULE_GENES] = np.random.default_rng(1).binomial(counts[in_a, :MODULE_GENES].astype(int), 0.25)
    adata.X = sparse.csr_matrix(counts)
    return adata


def module_edges(adata):
    """A protein network that joins each module's genes."""
    modules = [adata.var_names[adata.var["module"] == number] for number in range(MODULES)]
    return pd.DataFrame([(a, b) for genes in modules for a in genes for b in genes[:6] if a != b])


def frame_of(adata):
    """Dense, which to_df() no longer is in every version of anndata."""
    return pd.DataFrame(adata.X.toarray(), adata.obs_names, adata.var_names)
