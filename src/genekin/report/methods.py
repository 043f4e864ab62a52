"""A paragraph of methods for a paper, written from what a run recorded."""

from typing import Any

from genekin.core.options import EXPERIMENTAL_EVIDENCE
from genekin.runs.run import Run

REFERENCES = {
    "Yuan": (
        "Yuan et al. Single-cell transcriptomes reveal cell-type-specific and sample-specific gene function "
        "in human cancer. PMC11830296."
    ),
    "DiffGE": (
        "Identification of Differential Gene Groups From Single-Cell Transcriptomes Using Network Entropy. "
        "Front. Cell Dev. Biol. 8 (2020). doi:10.3389/fcell.2020.588041."
    ),
    "GO": "The Gene Ontology Consortium, geneontology.org. CC BY 4.0.",
    "STRING": "The STRING database, string-db.org. CC BY 4.0.",
    "Reactome": "The Reactome pathway knowledgebase, reactome.org. CC0.",
    "KEGG": "The Kyoto Encyclopedia of Genes and Genomes, kegg.jp.",
}
_HELD_OUT = (
    "Accuracy was measured on held-out genes (leave-one-out for Fmax and Smin; ten folds for AUROC and average "
    "precision, "
    "over terms of 20 to 1,000 genes), beside term-frequency, expression-level, degree and shuffled-name baselines."
)
_DESIGNS = {
    "paired": "within each donor",
    "unpaired": "between donors",
    "cells": "between cells, so that it speaks of these cells only",
}


def methods_paragraph(run: Run) -> str:
    options = run.info["parameters"]
    describe = {"predict": _predict, "compare": _compare, "sweep": _sweep, "groups": _groups, "enrich": _enrich}[
        run.command
    ]
    opening = f"We used genekin {run.info['version']} ({run.command}, seed {run.info['seed']})."
    return " ".join(filter(None, [opening, _input(run), *describe(run, options), _knowledge(run, options)]))


def _input(run: Run) -> str:
    read = run.info["input"]
    if read["cells_kept"] is None:
        return ""
    bulk = read["assay"] == "bulk"
    scale = "log2(TPM + 1)" if bulk or run.command == "groups" else "log2(TPM/10 + 1)"
    values = (
        "Log values were used as given"
        if read["unit"] == "log"
        else f"Values ({read['unit']}) were converted to {scale}"
    )
    return (
        f"Of {read['cells_read']:,} {read['species']} {'samples' if bulk else 'cells'} ({read['assay']} data) and "
        f"{read['genes_read']:,} genes, "
        f"{read['cells_kept']:,} and {read['genes_kept']:,} were kept. {values}."
    )


def _predictor(run: Run, options: dict[str, Any]) -> str:
    if options["method"] == "vote":
        network = "each of 14 networks" if options.get("over") == "networks" else f"a {options['network']} network"
        return f"Functions were predicted by neighbor voting on {network} of rank-standardised co-expression [Yuan]."
    steps = {
        "within each": "co-expression was taken within donors or batches",
        "copy number": "copy number was regressed out",
    }
    done = [step for phrase, step in steps.items() if any(phrase in notice for notice in run.notices)]
    return (
        "Functions were predicted by kernel ridge regression on gene-gene Pearson correlations"
        + " and protein-network neighbourhoods" * bool(options.get("with_ppi"))
        + f" ({'; '.join(done)})" * bool(done)
        + ", extending the neighbor voting of [Yuan]. "
        "No score uses its gene's own annotations, and scores were calibrated into probabilities by cross-fitting."
    )


def _predict(run: Run, options: dict[str, Any]) -> list[str]:
    return [_predictor(run, options), _HELD_OUT]


def _compare(run: Run, options: dict[str, Any]) -> list[str]:
    designs = set(run.table("designs")["design"])
    across = "random parts of the cells" if "cells" in designs else "donors"
    test = (
        f"Differences were tested across {across} by a moderated t-test, with Benjamini-Hochberg q-values that were "
        "no lower than relabelling allowed."
        if designs - {"descriptive"}
        else "Without replicates, differences were not tested."
    )
    association = (
        "For each gene and term, we took Fisher's z of the gene's depth-regressed correlation with the term's "
        "other genes, "
        "in each donor and group"
        + f" and each {options['within']}"
        * bool(options["within"])
        + ", after matching depth, cell number and the gene's level; "
        "the 1% of pairs with the highest mean z were compared."
    )
    shared = (
        f"Groups were evaluated on {run.info['findings']['shared_genes']:,} shared genes, "
        "and group-specific pairs were set beside those of random groups of the same sizes."
    )
    return [_predictor(run, options), _HELD_OUT, shared, *([association, test] if designs else [])]


def _sweep(run: Run, options: dict[str, Any]) -> list[str]:
    draws = f"Each cell number was drawn at random {options['repeats']} times." * (options["over"] != "networks")
    return [_predictor(run, options), _HELD_OUT, draws]


def _groups(run: Run, options: dict[str, Any]) -> list[str]:
    mixture = f"a Gaussian mixture of {options['components']} components"
    communities = "Louvain communities of the protein network, weighted by co-expression"
    grouping = {
        "mixture": mixture,
        "network": communities,
        "combined": f"the small components of {mixture} and, for the other genes, {communities}",
    }
    design = run.info["findings"]["design"]
    selection = "The tenth of the groups with the highest entropy was selected."
    if design != "paper":
        selection = "Groups were ranked by the part of their entropy that the labels explain, in depth-matched cells"
        selection += (
            f", and tested by permuting labels {_DESIGNS[design]} (permutation FDR 5%)."
            if design in _DESIGNS
            else "; without replicates, this was not tested."
        )
    return [
        "Genes were grouped, without the cells' labels, by "
        f"{grouping[options['grouping'] or ('mixture' if design == 'paper' else 'combined')]}.",
        "A group's activity in a cell was the summed product of expression over its protein edges, divided by its "
        "size [DiffGE].",
        selection,
        *_enrich(run, options),
    ]


def _enrich(run: Run, options: dict[str, Any]) -> list[str]:
    size = run.info["findings"].get("background")
    against = (
        f"{size:,} background genes" if size else "the given background" if options["background"] else "the kept genes"
    )
    return [
        f"Gene sets were tested for over-representation against {against} by the hypergeometric test, with "
        "Benjamini-Hochberg correction within each collection."
    ]


def _knowledge(run: Run, options: dict[str, Any]) -> str:
    used, parts = dict(run.info["knowledge"]), []
    if "ontology" in used:
        evidence = (options["evidence"] or EXPERIMENTAL_EVIDENCE).replace(",", ", ")
        parts.append(
            f"GO {options['aspect']} of {used.pop('ontology')} [GO], with annotations of {used.pop('annotations')} "
            f"and evidence {evidence}"
        )
    for name, release in used.items():
        parts.append(
            f"{name}: {release}"
            + "".join(f" [{key}]" for key in ("STRING", "Reactome", "KEGG") if key in name + release)
        )
    return f"Knowledge: {'; '.join(parts)}." * bool(parts)
