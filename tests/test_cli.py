import gzip
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from synthetic import frame_of

import genekin as gk


def test_demo(cli, tmp_path):
    done = cli("demo", "--max-genes", 2000, "-o", tmp_path / "run")
    assert done.exit_code == 0
    assert "term_frequency" in done.stdout
    assert "note:" in done.stderr
    info = json.loads((tmp_path / "run/run.json").read_text())
    assert (info["format"], info["command"], info["input"]["cells_kept"]) == (3, "predict", 184)
    assert 'data-drawing="curves"' in (tmp_path / "run/report.html").read_text()


def test_help_imports_nothing_heavy():
    code = "import sys, genekin.cli; print([name for name in ('numpy', 'pandas', 'numba') if name in sys.modules])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def cut_short(path, content):
    path.write_bytes(content[: len(content) * 2 // 3])


def cut_h5ad(adata, path):
    adata.copy().write_h5ad(path)
    cut_short(path, path.read_bytes())


FAULTS = {
    "scaled.csv": (lambda adata, path: (frame_of(adata) - frame_of(adata).mean()).to_csv(path), "scaled"),
    "empty.csv": (lambda _, path: path.touch(), "is empty"),
    "empty.h5ad": (lambda _, path: path.touch(), "is empty"),
    "header.csv": (lambda adata, path: frame_of(adata)[:0].to_csv(path), "no table of numbers"),
    "cut.h5ad": (cut_h5ad, "truncated"),
    "cut.csv": (lambda adata, path: path.write_text(frame_of(adata).to_csv()[:-500]), "truncated"),
    "cut.csv.gz": (lambda adata, path: cut_short(path, gzip.compress(frame_of(adata).to_csv().encode())), "truncated"),
    "one.h5ad": (lambda adata, path: adata[:1].copy().write_h5ad(path), "has 1 cell"),
    "one.csv": (lambda adata, path: adata[:1].to_df().T.to_csv(path), "has 1 cell"),
    "names.csv": (lambda adata, path: frame_of(adata).add_prefix("x_").to_csv(path), "match no genes of human, mouse"),
    "gaps.csv": (lambda adata, path: frame_of(adata).replace(7, np.nan).to_csv(path), "not a number"),
    "absent.csv": (lambda *_: None, "does not exist"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_bad_input_exits_2_with_its_cause_and_leaves_nothing(cli, planted, tmp_path, name):
    write, cause = FAULTS[name]
    write(planted, tmp_path / name)
    done = cli("predict", tmp_path / name, "-o", tmp_path / "out" / "run")
    assert done.exit_code == 2
    assert cause in done.stderr
    assert not (tmp_path / "out").exists()


def test_bad_options_are_named(cli, planted, tmp_path):
    assert "--network cannot be 'person'" in cli("demo", "--network", "person", "-o", tmp_path / "run").stderr
    with pytest.raises(gk.InputError, match="Did you mean 'groupby'"):
        gk.predict(planted, group_by="kind")


def test_the_command_equals_the_library_on_any_threads(cli, planted, modules, voted, tmp_path):
    planted.copy().write_h5ad(tmp_path / "a.h5ad")
    cli(
        "predict",
        tmp_path / "a.h5ad",
        "--annotations",
        modules,
        "--method",
        "vote",
        "--threads",
        1,
        "-o",
        tmp_path / "run",
    )
    for name, table in gk.load(tmp_path / "run").tables.items():
        pd.testing.assert_frame_equal(table, voted.tables[name], check_dtype=False, rtol=1e-4)
