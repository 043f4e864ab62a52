from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from synthetic import frame_of

import genekin as gk
from genekin.analyses.sweep.steps import Stepper
from genekin.core.options import NETWORKS


@pytest.fixture
def options(modules):
    return {"annotations": modules, "sizes": "6,30,200", "repeats": 3, "quiet": True}


def test_accuracy_rises_with_cells_and_the_answer_is_one_sentence(planted, options, voted, tmp_path):
    result = gk.load(gk.sweep(planted, **options).save(tmp_path / "run"))
    votes = result.sweep.query("method == 'vote'").groupby("cells")["auroc"]
    assert votes.size().to_dict() == {6: 3, 30: 3, 200: 3, 600: 1}
    assert votes.mean()[6] < votes.mean()[30] < votes.mean()[200]
    assert votes.mean()[600] == pytest.approx(voted.metrics["auroc"][0], abs=1e-4)
    assert result.verdict.startswith("Yes, you have enough cells")
    assert ". " not in result.verdict
    assert {"term_frequency", "expression_level", "degree", "shuffled"} < set(result.sweep["method"])


def test_an_interrupted_sweep_resumes(planted, options, monkeypatch):
    whole, step, calls = gk.sweep(planted, **options), Stepper.__call__, []

    def interrupted_once(self, item):
        calls.append(item)
        if len(calls) == 5:
            raise KeyboardInterrupt
        return step(self, item)

    monkeypatch.setattr(Stepper, "__call__", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        gk.sweep(planted, **options)
    other = gk.sweep(planted[:, ::-1][:500], **options)
    assert not any("Resumed" in notice for notice in other.notices)
    before, resumed = len(calls), gk.sweep(planted, **options)
    assert len(calls) - before == 11 - 4
    pd.testing.assert_frame_equal(resumed.sweep, whole.sweep)


def test_networks_agree_with_predict(planted, modules, tmp_path):
    result = gk.sweep(planted, over="networks", annotations=modules, quiet=True)
    votes = result.sweep.query("method == 'vote'").set_index("network")
    assert tuple(votes.index) == NETWORKS
    alone = gk.predict(planted, method="vote", network="integrated_mi", annotations=modules, quiet=True)
    assert votes.loc["integrated_mi", "auroc"] == pytest.approx(alone.metrics["auroc"][0])
    assert "integrated_all" in (result.save(tmp_path / "run") / "report.html").read_text()


def test_platforms_are_compared_at_equal_cell_numbers(planted, modules):
    result = gk.sweep(
        {"few": planted[:80], "many": planted[80:]}, over="platforms", repeats=2, annotations=modules, quiet=True
    )
    assert result.sweep.query("method == 'vote'")["cells"].tolist() == [80, 80, 80, 520]
    assert result.verdict.startswith("With 80 cells each")


def test_no_trend_is_claimed_from_one_size(planted, modules):
    assert "ris" not in gk.sweep(planted, cells=5000, annotations=modules, quiet=True).verdict


@pytest.mark.parametrize(("metric", "best"), [("auroc", max), ("average_precision", max), ("fmax", max), ("smin", min)])
def test_each_figure_draws_the_best_baseline(metric, best):
    result = gk.load(Path(__file__).parent / "format3/sweep")
    baselines = result.table("sweep").query("method not in ['vote', 'model']")[metric].dropna()
    (line,) = [line for line in gk.pl.by_cells(result, metric).lines if line.get_label() == "best baseline"]
    assert line.get_ydata()[0] == best(baselines)


def test_each_data_set_is_drawn_with_its_own_baseline_and_kind_of_rows(planted, modules):
    tumours = frame_of(planted).groupby(np.arange(600) // 10).sum().rename(index="sample{}".format) * 200
    result = gk.sweep({"blood": planted, "tumours": tumours}, sizes="30", repeats=1, annotations=modules, quiet=True)
    baselines = result.table("sweep").query("method != 'vote'").groupby("dataset")["auroc"].max()
    ax = gk.pl.by_cells(result)
    colours = {line.get_label(): line.get_color() for line in ax.lines}
    dashed = {line.get_color(): list(line.get_ydata()) for line in ax.lines if line.get_linestyle() == "--"}
    assert baselines["blood"] != baselines["tumours"]
    for name, baseline in baselines.items():
        assert dashed[colours[name]] == [baseline, baseline]
    assert ax.get_xlabel() == "Cells or samples"
