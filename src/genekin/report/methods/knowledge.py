"""The sentences on the knowledge that a run used, with the release of each part, and on tests of enrichment."""

from genekin.report.methods.phrases import in_brackets
from genekin.runs.run import Run
from genekin.runs.steps import Enrichment, GeneOntology, ProteinNetwork

# The databases that are cited wherever a release names them.
_DATABASES = ("STRING", "BioGRID", "IntAct", "InterPro", "Pfam", "HGNC", "Reactome", "KEGG")
_BACKGROUNDS = {
    "given": "the given background",
    "kept_genes": "the kept genes",
    "tested_rows": "the genes that the table of results tested",
    "annotated": "all annotated genes",
    None: "a background",
}


def knowledge_sentences(run: Run) -> list[str]:
    """One sentence, or none if the run used no knowledge."""
    releases = dict(run.info["knowledge"])
    parts = []
    if "ontology" in releases:
        parts.append(_gene_ontology(run, ontology=releases.pop("ontology"), annotations=releases.pop("annotations")))
    for network in run.steps_of(ProteinNetwork):
        releases["protein network"] = _protein_network(network)
    parts += [_with_citations(f"{name}: {release}") for name, release in releases.items()]
    return [f"Knowledge: {'; '.join(parts)}."] if parts else []


def enrichment_sentence(run: Run) -> str:
    """Describe the test, with its collections and its background."""
    (step,) = run.steps_of(Enrichment)
    background = _BACKGROUNDS[step.background_from]
    if step.background is not None:
        background += f" ({step.background:,} genes)"
    return (
        f"Gene sets{in_brackets(step.collections)} were tested for over-representation against {background} by the "
        "hypergeometric test, with Benjamini-Hochberg correction within each collection."
    )


def _gene_ontology(run: Run, *, ontology: str, annotations: str) -> str:
    (step,) = run.steps_of(GeneOntology)
    evidence = step.evidence.replace(",", ", ")
    return f"GO {step.aspect} of {ontology} [GO], with annotations of {annotations} and evidence {evidence}"


def _protein_network(step: ProteinNetwork) -> str:
    remarks = []
    if step.least_score is not None:
        threshold = f"links of score {step.least_score:g} or more"
        # The name of a downloaded release of STRING has the threshold in it already.
        if threshold not in step.release:
            remarks.append(threshold)
    if step.edges is not None:
        remarks.append(f"{step.edges:,} edges among {step.genes:,} genes")
    return step.release + in_brackets(remarks)


def _with_citations(text: str) -> str:
    citations = [f"[{database}]" for database in _DATABASES if database in text]
    return " ".join([text, *citations])
