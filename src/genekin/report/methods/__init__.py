"""A paragraph of methods for a paper, written from the steps that a run recorded.

The modules here word the steps that several commands share. A command's own sentences are in report/COMMAND.py.
"""

from genekin.report.methods.data import data_sentences
from genekin.report.methods.knowledge import knowledge_sentences
from genekin.runs.run import Run

# A sentence cites one of these by writing its key in square brackets.
_REFERENCES = {
    "Yuan": (
        "Yuan et al. Single-cell transcriptomes reveal cell-type-specific and sample-specific gene function "
        "in human cancer. PMC11830296."
    ),
    "DiffGE": (
        "Identification of Differential Gene Groups From Single-Cell Transcriptomes Using Network Entropy. "
        "Front. Cell Dev. Biol. 8 (2020). doi:10.3389/fcell.2020.588041."
    ),
    "Bottou": "Bottou and Vapnik. Local learning algorithms. Neural Computation 4, 888-900 (1992).",
    "Wolpert": "Wolpert. Stacked generalization. Neural Networks 5, 241-259 (1992).",
    "Hyvarinen": (
        "Hyvärinen. Fast and robust fixed-point algorithms for independent component analysis. "
        "IEEE Transactions on Neural Networks 10, 626-634 (1999)."
    ),
    "Marchenko": (
        "Marchenko and Pastur. Distribution of eigenvalues for some sets of random matrices. "
        "Mathematics of the USSR-Sbornik 1, 457-483 (1967)."
    ),
    "GO": "The Gene Ontology Consortium, geneontology.org. CC BY 4.0.",
    "STRING": "The STRING database, string-db.org. CC BY 4.0.",
    "BioGRID": "The BioGRID interaction database, thebiogrid.org. MIT licence.",
    "IntAct": "The IntAct molecular interaction database, ebi.ac.uk/intact. CC BY 4.0.",
    "InterPro": "The InterPro database of protein families and domains, ebi.ac.uk/interpro. CC0.",
    "Pfam": "The Pfam protein families, a part of InterPro. CC0.",
    "HGNC": "The gene groups of the HUGO Gene Nomenclature Committee, genenames.org. CC0.",
    "Reactome": "The Reactome pathway knowledgebase, reactome.org. CC0.",
    "KEGG": "The Kyoto Encyclopedia of Genes and Genomes, kegg.jp.",
}


def methods_paragraph(run: Run, own_sentences: list[str]) -> str:
    """Say what was read, then what the command did with it in its own sentences, then what knowledge it used."""
    opening = f"We used genekin {run.info['version']} ({run.command}, seed {run.info['seed']})."
    return " ".join([opening, *data_sentences(run), *own_sentences, *knowledge_sentences(run)])


def references_in(paragraph: str) -> dict[str, str]:
    """The references that the paragraph cites, by their keys."""
    return {key: text for key, text in _REFERENCES.items() if f"[{key}]" in paragraph}
