import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.metrics import average_precision_score, roc_auc_score
from synthetic import log_values, real_symbols

import genekin as gk
from genekin.core.options import KnowledgeOptions
from genekin.evaluation.scorecard import Scorecard
from genekin.evaluation.task import Task
from genekin.knowledge.gold import gold_standard


@pytest.fixture(scope="module")
def task():
    return Task.of(gold_standard(KnowledgeOptions(), "human"), real_symbols(150), seed=0)


@given(seed=st.integers(0, 999))
def test_term_metrics_equal_scikit_learn(task, seed):
    genes, term = task.folds[seed % 10], seed % len(task.judged)
    scores = np.random.default_rng(seed).integers(0, 6, (len(task.judged), len(genes)))
    card = Scorecard(task)
    card.add_fold(seed % 10, scores)
    evaluation, truth = card.finish(), task.labels[genes].toarray()[:, task.judged[term]]
    ours = evaluation.term_auroc[task.judged[term]], evaluation.term_precision[task.judged[term]]
    if 0 < truth.sum() < len(truth):
        assert_allclose(ours, [roc_auc_score(truth, scores[term]), average_precision_score(truth, scores[term])])
    else:
        assert np.isnan(ours).all()


def test_fmax_equals_cafaeval(task, tmp_path):
    """On a flat ontology, since cafaeval would propagate our scores again."""
    truth, terms = task.labels[task.tested].toarray(), task.sets.terms.index
    noise = np.random.default_rng(0).random(truth.shape)
    scores = np.floor(100 * (0.3 * truth + 0.69 * noise**6)) / 100 + 0.005
    card = Scorecard(task)
    card.add_genes(task.tested, np.ascontiguousarray(scores.T, np.float32))
    (tmp_path / "go.obo").write_text("".join(f"[Term]\nid: {term}\nname: x\nnamespace: bp\n\n" for term in terms))
    (tmp_path / "scores").mkdir()
    pd.DataFrame(scores, columns=terms).stack().to_csv(tmp_path / "scores/ours.tsv", sep="\t", header=False)
    (tmp_path / "truth.tsv").write_text("".join(f"{gene}\t{terms[term]}\n" for gene, term in np.argwhere(truth)))
    command = [
        Path(sys.executable).with_name("cafaeval"),
        "go.obo",
        "scores",
        "truth.tsv",
        "-th_step",
        "0.01",
        "-threads",
        "1",
    ]
    subprocess.run(command, cwd=tmp_path, check=True)
    theirs = pd.read_csv(tmp_path / "results/evaluation_best_f.tsv", sep="\t")["f"].item()
    assert card.finish().metrics["fmax"] == pytest.approx(theirs, abs=6e-4)  # it prints three decimals


def test_votes_equal_a_plain_loop(planted, voted):
    correlation = log_values(planted).corr()
    off_diagonal = correlation.mask(np.eye(len(correlation), dtype=bool))
    weights = off_diagonal.stack().rank(pct=True).unstack().fillna(0)
    for number in range(3):
        members = planted.var_names[planted.var["module"] == number]
        expected = weights[members].sum(axis=1) / weights.sum(axis=1)
        assert_allclose(voted.scores.to_df()[f"module{number}"][expected.index], expected, atol=1e-4)


def test_planted_modules_are_found_and_baselines_are_not_fooled(voted):
    auroc = voted.metrics.set_index("method")["auroc"]
    assert auroc["vote"] > 0.95
    assert auroc[["term_frequency", "expression_level", "degree", "shuffled"]].between(0.35, 0.65).all()
    assert voted.info["findings"]["signal"] == "clear"


@pytest.mark.parametrize("seed", range(5))
def test_shuffled_names_give_no_signal(planted, modules, seed):
    shuffled = planted.copy()
    shuffled.var_names = np.random.default_rng(seed).permutation(planted.var_names)
    assert gk.predict(shuffled, annotations=modules, method="vote", quiet=True).verdict.startswith("No signal")
