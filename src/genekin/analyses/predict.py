"""Functions of every gene, with their evaluation."""

from typing import Any

import numpy as np

from genekin.analyses import predict_tables as tables
from genekin.analyses.entry import run_info, running, takes
from genekin.analyses.predict_result import PredictResult
from genekin.core.h5ad import new_anndata
from genekin.core.journal import timed
from genekin.core.options import PredictOptions
from genekin.evaluation.task import Task
from genekin.evaluation.verdict import judge
from genekin.expression.labels import batch_codes
from genekin.expression.opening import open_cells
from genekin.knowledge import store
from genekin.knowledge.gold import annotated_names, gold_standard
from genekin.networks.network import build_network
from genekin.networks.similarity import Similarities
from genekin.prediction import baselines
from genekin.prediction.evidence import gather_evidence
from genekin.prediction.shortlist import VoteShortlist
from genekin.prediction.voting import Electorate, Voting


@takes(PredictOptions)
def predict(data: Any, **options: Any) -> PredictResult:
    """Predict each gene's functions from the genes that it is co-expressed with.

    Parameters
    ----------
    data
        An AnnData, a DataFrame or a path, or a list of them to pool. It is never modified.
    """
    chosen = PredictOptions.of(options)
    with running(chosen):
        cells = open_cells(data, chosen, lambda: annotated_names(chosen))
        with timed("knowledge"):
            task = Task.of(gold_standard(chosen, cells.species), cells.genes.index, chosen.seed)
        network = build_network(chosen.network, Similarities(cells, batch_codes(cells.obs, chosen.batch)))
        shortlist = VoteShortlist(task)
        scores = np.zeros(task.labels.shape if chosen.save_scores else 0, np.float32)

        def keep(genes: np.ndarray, block: np.ndarray) -> None:
            shortlist(genes, block)
            if chosen.save_scores:
                scores[genes] = block[:, : len(genes)].T

        with timed("voting"):
            voting = Voting(network.weights, Electorate(task))
            vote = voting.evaluate(keep)
        with timed("baselines"):
            floors = baselines.evaluate_all(voting, cells.genes["mean"].to_numpy(), chosen.seed)
        listed = shortlist.table()
        evidence = gather_evidence(
            network.similarity, task, listed["gene"].to_numpy(), listed["term"].to_numpy(), network.absolute
        )
        predictions = tables.predictions_table(task, listed, evidence.support)
        verdict, evaluations = judge(vote, floors), {"vote": vote} | floors
        result = PredictResult(
            run_info("predict", chosen, cells.describe(), verdict.text, signal=verdict.signal),
            {
                "predictions": predictions.sort_values("lift", ascending=False, kind="stable", ignore_index=True),
                "metrics": tables.metrics_table(evaluations),
                "genes": tables.genes_table(cells, task, vote),
                "terms": tables.terms_table(task, vote),
            },
            {"curves": tables.curves_table(evaluations)},
        )
        if chosen.save_scores:
            result._scores = new_anndata(scores, cells.genes[["input_name"]], task.sets.terms[["name"]])
        return result


def demo(**options: Any) -> PredictResult:
    """`predict` on the bundled oligodendroglioma cells of Tirosh et al. 2016. It takes the same options."""
    return predict(store.EXAMPLE, **options)
