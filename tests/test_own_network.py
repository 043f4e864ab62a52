"""A protein network that could say nothing of a run's genes is refused."""

import pandas as pd
import pytest
from synthetic import real_symbols

import genekin as gk


def ring(genes):
    return pd.DataFrame({"a": genes, "b": [*genes[1:], genes[0]]})


def other_genes(adata):
    return real_symbols(1000).difference(adata.var_names)[:50].tolist()


def test_predict_refuses_a_network_of_other_genes(planted, modules):
    with pytest.raises(gk.InputError, match="touches any of the kept genes"):
        gk.predict(planted, annotations=modules, ppi=ring(other_genes(planted)), quiet=True)


def test_predict_refuses_a_network_of_unannotated_genes(planted, modules):
    with pytest.raises(gk.InputError, match="touches any of the annotated genes"):
        gk.predict(planted, annotations=modules, ppi=ring(planted.var_names[-50:].tolist()), quiet=True)


def test_groups_refuses_a_network_of_other_genes(planted):
    with pytest.raises(gk.InputError, match="joins the kept genes"):
        gk.groups(planted, groupby="kind", ppi=ring(other_genes(planted)), quiet=True)
