"""The hidden-gene test: python benchmarks/hidden_genes.py [STUDY ...] [--splits N]

A quarter of the annotated genes lose all their rows in the GAF. Both methods then run as a user would run them,
and their saved scores for those genes are judged on terms of 20 to 1,000 genes.
"""

import argparse
import gzip
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from common import GO, show, study
from scipy.stats import gmean, rankdata

import genekin as gk
from genekin.core.options import KnowledgeOptions
from genekin.knowledge.gold import gold_standard

CHOSEN_ON = ["aml_vangalen", "brca_wu", "gbm_neftel"]
CONFIRMED_ON = ["pbmc3k", "oligo_tirosh", "tcga_coadread"]
BANDS = [0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1]


def write_gaf_without(genes, path):
    with gzip.open(GO / "human.gaf.gz", "rt") as lines, path.open("w") as out:
        out.writelines(line for line in lines if line.startswith("!") or line.split("\t")[2] not in genes)
    return path


def accuracy(scores, truth):
    """Mean AUROC and mean average precision over columns, with ties as scikit-learn treats them."""
    positives = truth.sum(axis=0)
    wins = (rankdata(scores, axis=0) * truth).sum(axis=0) - positives * (positives + 1) / 2
    reaching = rankdata(-scores, "max", axis=0)
    true_reaching = rankdata(np.where(truth, -scores, np.inf), "max", axis=0)
    precision = (truth * true_reaching / reaching).sum(axis=0) / positives
    return (wins / (positives * (len(truth) - positives))).mean(), precision.mean()


def compare_methods(scores, truth):
    """`scores` maps each method to a genes x terms table that covers `truth`."""
    truth = truth.loc[:, truth.any() & ~truth.all()]
    rng = np.random.default_rng(0)
    chance = np.mean([accuracy(rng.random(truth.shape), truth.to_numpy())[1] for _ in range(5)])
    row = {}
    for method, table in scores.items():
        auroc, precision = accuracy(table.loc[truth.index, truth.columns].to_numpy(), truth.to_numpy())
        row |= {f"AUROC, {method}": auroc, f"Gain, {method}": precision - chance}
    return row


def truth_table(gold, genes, terms):
    sets = gold.on(genes)
    return pd.DataFrame(sets.members.toarray(), sets.genes, sets.terms.index).reindex(columns=terms, fill_value=False)


def one_split(name, gold, hidden, gaf):
    runs = {
        method: gk.predict(study(name), annotations=gaf, method=method, save_scores=True, quiet=True)
        for method in ("vote", "model")
    }
    scores = {method: run.scores.to_df() for method, run in runs.items()}
    truth = truth_table(gold, scores["model"].index, scores["model"].columns)
    judged = truth.loc[truth.index.isin(hidden), truth.sum().between(20, 1000)]
    predicted = scores["model"].loc[judged.index, judged.columns].to_numpy()
    pairs = pd.DataFrame(
        {"predicted": predicted[predicted > BANDS[0]], "observed": judged.to_numpy()[predicted > BANDS[0]]}
    )
    bands = pairs.groupby(pd.cut(pairs["predicted"], BANDS).rename("band"), observed=True)
    bands = bands.mean().assign(pairs=bands.size()).query("pairs >= 200").reset_index()
    fmax = runs["model"].metrics.set_index("method")["fmax"]
    row = compare_methods(scores, judged) | {"Fmax, frequency": fmax["term_frequency"], "Fmax, model": fmax["model"]}
    return {"Data": name} | row, bands.assign(data=name)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", default=CHOSEN_ON + CONFIRMED_ON)
    parser.add_argument("--splits", type=int, default=2)
    arguments, gold = parser.parse_args(), gold_standard(KnowledgeOptions(), "human")
    results = []
    for split in range(arguments.splits):
        hidden = set(np.random.default_rng(100 + split).choice(gold.genes, len(gold.genes) // 4, replace=False))
        with tempfile.TemporaryDirectory() as folder:
            gaf = write_gaf_without(hidden, Path(folder) / "visible.gaf")
            results += [one_split(name, gold, hidden, gaf) for name in arguments.studies]
    table = pd.DataFrame(row for row, _ in results).groupby("Data", sort=False).mean()
    table["Gain ratio"] = table["Gain, model"] / table["Gain, vote"]
    show(table.reset_index())
    print(f"Geometric mean of the gain ratio: {gmean(table['Gain ratio']):.2f}")
    print(f"Mean AUROC above voting: {(table['AUROC, model'] - table['AUROC, vote']).mean():.3f}\n")
    bands = pd.concat(bands for _, bands in results)
    bands["observed / predicted"] = bands["observed"] / bands["predicted"]
    show(
        bands.groupby(["data", "band"], observed=True, sort=False)["observed / predicted"]
        .agg(["min", "max"])
        .reset_index()
    )


if __name__ == "__main__":
    main()
