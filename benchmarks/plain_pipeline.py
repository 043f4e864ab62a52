"""The job of `genekin predict --method vote` in plain, vectorised NumPy and SciPy: the yardstick for speed.

Usage: python benchmarks/plain_pipeline.py FILE.h5ad umi|log OUTPUT_FOLDER

It is let off some of the job: it takes its annotations ready-made from genekin, and computes no baselines,
no supporting genes and no report.
"""

import sys
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
from scipy import sparse
from scipy.stats import rankdata

from genekin.core.options import KnowledgeOptions
from genekin.knowledge.gold import gold_standard
from genekin.knowledge.names import gene_names


def load(path, assay):
    adata = anndata.read_h5ad(path)
    values = sparse.csr_array(adata.X).astype(np.float64)
    if assay == "umi":
        values = values[np.diff(values.indptr) >= 200]
        values = sparse.diags_array(1e5 / values.sum(axis=1)) @ values
        values.data = np.log2(values.data + 1)
    symbols = pd.Index(gene_names("human").match(adata.var_names).symbols)
    kept = ((values > 0).mean(axis=0) >= (0.02 if assay == "umi" else 0.2)) & ~symbols.duplicated()
    return values[:, kept].toarray(), symbols[kept]


def rank_network(values):
    correlation = np.corrcoef(values, rowvar=False)
    upper = np.triu(np.ones(correlation.shape, bool), 1)
    weights = np.zeros_like(correlation)
    weights[upper] = rankdata(correlation[upper]) / upper.sum()
    return weights + weights.T


def gene_centric(scores, truth, information):
    rows, true_bits = [], truth @ information
    for threshold in np.arange(100, -1, -1) / 100:
        predicted = scores >= threshold
        hit = predicted & truth
        counts, hits = predicted.sum(axis=1), hit.sum(axis=1)
        predicted_bits, hit_bits = predicted @ information, hit @ information
        union, some = true_bits + predicted_bits - hit_bits, counts > 0
        precision = (hits[some] / counts[some]).mean() if some.any() else np.nan
        ru, mi = ((true_bits - hit_bits) / union).mean(), ((predicted_bits - hit_bits) / union).mean()
        rows.append((precision, (hits / truth.sum(axis=1)).mean(), ru, mi))
    precision, recall, ru, mi = np.array(rows).T
    return {"fmax": np.nanmax(2 * precision * recall / (precision + recall)), "smin": np.hypot(ru, mi).min()}


def term_centric(weights, labels, tested):
    sizes = labels.sum(axis=0)
    labels, areas = labels[:, (sizes >= 20) & (sizes <= 1000)], []
    for fold in np.array_split(np.random.default_rng(0).permutation(tested), 10):
        visible = labels.copy()
        visible[fold] = 0
        ranks = rankdata(weights[fold] @ visible / weights[fold].sum(axis=1, keepdims=True), axis=0)
        positives = labels[fold].sum(axis=0)
        with np.errstate(invalid="ignore"):
            wins = (ranks * labels[fold]).sum(axis=0) - positives * (positives + 1) / 2
            areas.append(wins / (positives * (len(fold) - positives)))
    return {"auroc": np.nanmean(np.nanmean(areas, axis=0))}


def main(path, assay, output):
    values, genes = load(path, assay)
    gold = gold_standard(KnowledgeOptions(), "human")
    sets = gold.on(genes)
    sets = sets.with_terms(sets.sizes >= 2)
    information = np.log2(len(gold.genes) / gold.sizes[gold.terms.index.get_indexer(sets.terms.index)])
    labels = sets.members.toarray().astype(np.float64)
    tested = np.flatnonzero(labels.sum(axis=1) >= 2)
    weights = rank_network(values)
    scores = weights @ labels / weights.sum(axis=1, keepdims=True)
    metrics = gene_centric(scores[tested], labels[tested] > 0, information) | term_centric(weights, labels, tested)
    prior = 20 / len(genes)
    best = np.argpartition(-(scores + prior) / (labels.mean(axis=0) + prior), 10, axis=1)[:, :10]
    predictions = pd.DataFrame({"gene": np.repeat(genes, 10), "term": sets.terms.index[best.ravel()]})
    predictions["score"] = np.take_along_axis(scores, best, axis=1).ravel()
    predictions.to_csv(Path(output) / "predictions.tsv", sep="\t", index=False)
    pd.DataFrame([metrics]).to_csv(Path(output) / "metrics.tsv", sep="\t", index=False)
    print(metrics)


if __name__ == "__main__":
    main(*sys.argv[1:])
