"""What `compare`, `groups`, `sweep` and `enrich` record of their designs, and how often they read their inputs."""

from collections import Counter

import numpy as np
import pytest
from scipy import sparse
from synthetic import frame_of, module_edges, planted_cells

import genekin as gk
from genekin.analyses.compare import like_cells
from genekin.designs import replicates
from genekin.expression import opening
from genekin.expression.cells import Cells


def steps(result, name):
    return [step for step in result.info["steps"] if step["step"] == name]


def find_groups(data, modules, **options):
    network = module_edges(planted_cells())
    return gk.groups(data, ppi=network, gene_sets=modules, components=8, quiet=True, **options)


@pytest.fixture(scope="module")
def untidy():
    """Cells that are lost for every reason there is. Each reason has its own run of cells."""
    adata = planted_cells(cells=1500)
    obs = adata.obs.assign(kind=np.repeat(["a", "b"], 750), tissue="blood").astype(object)
    obs.loc[obs.index[:10], "kind"] = ""
    obs.loc[obs.index[10:30], "kind"] = "c"
    obs.loc[obs.index[30:37], "tissue"] = ""
    obs.loc[obs.index[37:67], "donor"] = ""
    obs.loc[obs.index[67:79], "donor"] = "tiny"
    counts = adata.X.toarray()
    counts[-75:, 5:] = 0
    adata.obs = obs
    adata.X = sparse.csr_matrix(counts)
    return adata


@pytest.fixture(scope="module")
def bulk(planted):
    return frame_of(planted).groupby(np.arange(600) // 10).sum().rename(index="sample{}".format) * 200


@pytest.mark.parametrize("command", ["compare", "groups"])
def test_the_cells_dropped_and_used_add_up_to_those_read(untidy, modules, monkeypatch, command):
    monkeypatch.setattr(replicates, "most_cells", lambda cells: 600)
    monkeypatch.setattr(like_cells, "most_cells", lambda cells: 600)
    options = {"groupby": "kind", "group": "a", "versus": "b", "within": "tissue"}
    if command == "compare":
        result = gk.compare(untidy, annotations=modules, quiet=True, **options)
    else:
        result = find_groups(untidy, modules, **options)
    drops = steps(result, "drop_cells")
    counted = [(drop["reason"], drop["dropped"]) for drop in drops]
    assert counted[:4] == [("quality", 75), ("unlabelled", 10), ("other_labels", 20), ("unlabelled", 7)]
    assert sorted(drop["reason"] for drop in drops[4:]) == ["capped", "even_filtering", "no_donor", "small_unit"]
    left = 1500
    for drop in drops:
        left -= drop["dropped"]
        assert drop["kept"] == left
    (design,) = steps(result, "design")
    (capped,) = [drop for drop in drops if drop["reason"] == "capped"]
    assert design["cells"] == left <= 12 * capped["most_cells"] <= 600
    # A unit that is under the cap keeps all its cells.
    assert left > 11 * capped["most_cells"] > 500
    expected = {"groups": ["a", "b"], "kind": "paired", "donor_column": "donor", "donors": 6, "within": "tissue"}
    assert expected.items() <= design.items()
    assert steps(result, "match_depth") == [{"step": "match_depth", "how": "expected"}]


def test_each_contrast_has_its_own_account_and_a_small_group_is_still_tested(untidy, modules):
    result = gk.compare(untidy, groupby="kind", donor="none", annotations=modules, quiet=True)
    drops = steps(result, "drop_cells")
    (small,) = [drop for drop in drops if drop["reason"] == "small_group"]
    assert (small["dropped"], small["only_from"]) == (20, "evaluation")
    assert small["kept"] == result.summary["cells"].iloc[-1]
    designs = steps(result, "design")
    assert [design["contrast"] for design in designs] == ["a", "b", "c"]
    assert [design["cells"] for design in designs] == result.table("designs")["cells"].tolist()
    for design in designs:
        own = [drop for drop in drops if drop is not small and drop.get("contrast") in (None, design["contrast"])]
        assert design["cells"] + sum(drop["dropped"] for drop in own) == 1500


@pytest.mark.parametrize(
    ("options", "grouping"),
    [({}, "network"), ({"method": "paper"}, "mixture"), ({"grouping": "combined"}, "combined")],
)
def test_groups_records_the_grouping_that_it_used(planted, modules, options, grouping):
    result = find_groups(planted, modules, groupby="kind", **options)
    assert [step["method"] for step in steps(result, "grouping")] == [grouping]
    assert result.info["resolved"].get("grouping", result.info["parameters"]["grouping"]) == grouping
    (enrichment,) = steps(result, "enrichment")
    assert (enrichment["background"], enrichment["background_from"]) == (len(result.genes), "kept_genes")


def test_enrich_records_its_background(planted, modules):
    genes = list(planted.var_names)
    (step,) = steps(gk.enrich(genes[:30], background=genes, gene_sets=modules, quiet=True), "enrichment")
    assert (step["background"], step["background_from"]) == (400, "given")


def test_a_sweep_of_bulk_data_records_its_method_and_speaks_of_samples(bulk, modules):
    result = gk.sweep(bulk, assay="bulk", repeats=1, annotations=modules, quiet=True)
    (step,) = steps(result, "predict")
    assert (step["method"], step["batched"]) == ("vote", False)
    assert result.info["resolved"]["sizes"] == [20, 50, 60]
    assert "60 samples" in result.verdict
    assert "cells" not in result.verdict


@pytest.mark.parametrize("pooled", [True, False])
def test_compare_reads_each_input_once(planted, bulk, modules, monkeypatch, tmp_path, pooled):
    reads = Counter()
    read_grid = opening.read_grid

    def counting(item, layer):
        reads[item] += 1
        return read_grid(item, layer)

    monkeypatch.setattr(opening, "read_grid", counting)
    inputs = [tmp_path / "first.csv", tmp_path / "second.csv"]
    frame_of(planted[:300]).to_csv(inputs[0])
    (frame_of(planted[300:]) if pooled else bulk).to_csv(inputs[1])
    result = gk.compare(inputs, annotations=modules, quiet=True)
    assert reads == dict.fromkeys(inputs, 1)
    assert len(steps(result, "read")) == (1 if pooled else 2)


def test_an_input_that_the_filters_empty_is_refused(planted, modules):
    adata = planted.copy()
    adata.obs["part"] = np.repeat(["x", "y", "z"], 200)
    inputs = {part: adata[adata.obs["part"] == part] for part in "xyz"}
    with pytest.raises(gk.InputError, match="cells of z pass the filters"):
        gk.compare(inputs, subset="part!=z", annotations=modules, quiet=True)


def test_groups_reads_the_tested_cells_once(planted, modules, monkeypatch):
    reads = []
    linear_matrix = Cells.linear_matrix

    def counting(cells):
        reads.append(len(cells))
        return linear_matrix(cells)

    monkeypatch.setattr(Cells, "linear_matrix", counting)
    find_groups(planted, modules, groupby="kind")
    assert reads == [600]
