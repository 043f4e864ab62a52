"""Nothing is lost or left half done, and users' text stays text."""

import errno
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from synthetic import module_edges, raised_cells

import genekin as gk
from genekin.runs import folder as run_folder

HOSTILE = ["=1+1", "<script>alert(1)</script>", "G2/M", "NA", "../x", "$a^$"]


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("fault", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_save_spoils_nothing(voted, tmp_path, monkeypatch, fault):
    before = contents(voted.save(tmp_path / "run").parent)

    def fail(*_):
        raise fault

    monkeypatch.setattr(run_folder, "_write_parquet", fail)
    for name in ("run", "new"):
        with pytest.raises(type(fault)):
            voted.save(tmp_path / name, overwrite=True)
    assert contents(tmp_path) == before
    assert [path.name for path in tmp_path.iterdir()] == ["run"]


@pytest.mark.parametrize("moment", ["Path.write_text", "Path.rename"])
def test_a_killed_save_spoils_nothing_and_the_next_clears_up(voted, tmp_path, moment):
    """The second moment is between moving the earlier run aside and moving the new one in."""
    before = contents(voted.save(tmp_path / "run"))
    code = f"""
import os, sys, genekin; from pathlib import Path
real = {moment}
{moment} = lambda *given, **named: (real(*given, **named), os.kill(os.getpid(), 9))
genekin.load(sys.argv[1]).save(sys.argv[1], overwrite=True)
"""
    assert subprocess.run([sys.executable, "-c", code, tmp_path / "run"]).returncode == -9
    assert len(gk.load(tmp_path / "run").predictions) == len(voted.predictions)
    voted.save(tmp_path / "other")
    assert contents(tmp_path / "run") == before
    assert sorted(path.name for path in tmp_path.iterdir()) == ["other", "run"]


@pytest.mark.parametrize("overwrite", [False, True])
def test_runs_that_share_a_folder_leave_one_whole_run(tmp_path, overwrite):
    runs = [gk.enrich([gene, "MYC"], gene_sets="Reactome", quiet=True) for gene in ("TP53", "EGFR", "KRAS", "PTEN")]

    def save(run):
        with suppress(gk.InputError):
            return run_folder.save_run(run, tmp_path / "run", overwrite, {})

    with ThreadPoolExecutor(4) as pool:
        saved = [path for path in pool.map(save, runs) if path]
    assert len(saved) == 1 or (overwrite and saved)
    loaded = gk.load(tmp_path / "run")
    winner = next(run for run in runs if run.genes["gene"][0] == loaded.genes["gene"][0])
    assert loaded.enrichment["genes"].tolist() == winner.enrichment["genes"].tolist()
    assert [path.name for path in tmp_path.iterdir()] == ["run"]


@pytest.mark.parametrize("command", ["predict", "compare", "groups"])
def test_labels_and_names_stay_text(command, tmp_path):
    adata = raised_cells(cells=1200, donors=2)
    adata.var_names = [*HOSTILE, *adata.var_names[len(HOSTILE) :]]
    adata.obs["kind"] = np.where(adata.obs["kind"] == "a", HOSTILE[0], np.resize(np.repeat(HOSTILE[1:], 2), 1200))
    sets = ["\t".join([name, "", *adata.var_names[adata.var["module"] == at]]) for at, name in enumerate(HOSTILE)]
    (tmp_path / "sets.gmt").write_text("\n".join(sets))
    options = {"groups": {"ppi": module_edges(adata), "components": 8}, "predict": {"genes": HOSTILE}}.get(command, {})
    result = getattr(gk, command)(adata, groupby="kind", annotations=tmp_path / "sets.gmt", quiet=True, **options)
    folder = result.save(tmp_path / "out" / "run")
    loaded = gk.load(folder)
    assert set(HOSTILE) <= set(loaded.genes["gene"])
    for name, table in result.tables.items():
        texts = table.select_dtypes(exclude="number").astype(str)
        pd.testing.assert_frame_equal(loaded.tables[name][texts.columns].astype(str), texts)
    for path in [*folder.glob("*.tsv"), *folder.glob("*.gmt")]:
        assert not re.search(r'(?m)(^|\t)"?=', path.read_text())
    assert "<script>alert" not in (folder / "report.html").read_text()
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["run"]


def test_a_job_that_cannot_fit_is_refused_with_an_option_that_makes_it_fit():
    with pytest.raises(gk.InputError, match=r"needs about \d\.\d GB, and `memory` allows 0.8 GB") as refusal:
        gk.demo(memory="800MB", quiet=True)
    genes = int(re.search(r"max_genes=(\d+) would fit", str(refusal.value))[1])
    assert gk.demo(memory="800MB", max_genes=genes, quiet=True).info["input"]["genes_kept"] == genes


def test_too_many_groups_are_refused(planted):
    with pytest.raises(gk.InputError, match="the limit is 500"):
        gk.compare(planted, obs=planted.obs.assign(each=planted.obs_names), groupby="each", quiet=True)


def test_smoothed_values_are_flagged_as_imputed(planted):
    rng, logs = np.random.default_rng(0), np.log1p(planted.to_df())
    smoothed = pd.DataFrame(
        rng.dirichlet(np.full(5, 0.3), 1200) @ logs.to_numpy()[:500].reshape(5, 100, -1).mean(axis=1),
        columns=logs.columns,
    )
    assert any("imputed" in notice for notice in gk.network(smoothed, quiet=True).info["notices"])
    assert not any("imputed" in notice for notice in gk.network(planted, quiet=True).info["notices"])


def test_dependence_on_depth_is_reported(voted):
    assert any("depth" in notice and "r = " in notice for notice in voted.notices)


def test_correlations_of_exactly_one_are_counted(planted):
    notices = gk.network(planted[:12], network="pearson_dp", quiet=True).info["notices"]
    assert any("exactly 1 or -1" in notice for notice in notices)
