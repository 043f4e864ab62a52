"""Fit on GO 2024-09, and score on what GO 2026-03 added: python benchmarks/time_split.py [STUDY ...]

For each term of 20 to 1,000 genes, the candidates are the genes that did not have it in 2024 and have any
annotation in 2026.
"""

import sys

import numpy as np
from common import DATA, show, study
from hidden_genes import truth_table
from sklearn.metrics import average_precision_score, roc_auc_score

import genekin as gk
from genekin.core.options import KnowledgeOptions
from genekin.knowledge.gold import gold_standard

EARLIER = DATA / "knowledge/go/2024-09"
FILES = {"annotations": EARLIER / "human.gaf.gz", "ontology": EARLIER / "go-basic.obo.gz"}


def one_study(name, golds, had_then):
    scores = {
        method: gk.predict(study(name), method=method, save_scores=True, quiet=True, **FILES).scores.to_df()
        for method in ("vote", "model")
    }
    genes, terms = scores["model"].index, scores["model"].columns
    then, rerouted, now = (
        truth_table(gold, genes, terms).to_numpy() for gold in (golds["then"], had_then, golds["now"])
    )
    candidates = ~then & ~rerouted & now.any(axis=1)[:, None]
    judged = np.flatnonzero((then.sum(axis=0) >= 20) & (then.sum(axis=0) <= 1000) & (now & candidates).any(axis=0))
    rng = np.random.default_rng(0)
    tables = {method: table.to_numpy() for method, table in scores.items()}

    def mean_over_terms(metric, column_of):
        return np.mean(
            [metric(now[candidates[:, term], term], column_of(term)[candidates[:, term]]) for term in judged]
        )

    chance = np.mean([mean_over_terms(average_precision_score, lambda _: rng.random(len(genes))) for _ in range(3)])
    row = {"Data": name, "New pairs": int((now & candidates)[:, judged].sum())}
    for method, table in tables.items():
        row[f"AUROC, {method}"] = mean_over_terms(roc_auc_score, table.T.__getitem__)
        row[f"Gain, {method}"] = mean_over_terms(average_precision_score, table.T.__getitem__) - chance
    return row | {"Gain ratio": row["Gain, model"] / row["Gain, vote"]}


def main(studies):
    golds = {
        "then": gold_standard(KnowledgeOptions(**FILES), "human"),
        "now": gold_standard(KnowledgeOptions(), "human"),
    }
    # The old annotations under the new ontology: a pair that only a moved edge implies is not news.
    had_then = gold_standard(KnowledgeOptions(annotations=FILES["annotations"]), "human")
    show([one_study(name, golds, had_then) for name in studies])


if __name__ == "__main__":
    main(sys.argv[1:] or ["aml_vangalen", "brca_wu", "pbmc3k"])
