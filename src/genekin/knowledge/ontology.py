"""The Gene Ontology as a table of terms and a matrix of parents."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from genekin.core.errors import InputError
from genekin.core.text_files import open_text
from genekin.knowledge import store

ASPECTS = {"biological_process": "BP", "molecular_function": "MF", "cellular_component": "CC"}
# The relations along which a gene's annotation passes from a term to its parent.
RELATIONS = {"is_a", "part_of", "regulates", "positively_regulates", "negatively_regulates"}
# The replacement of an obsolete term may itself have been replaced. Such chains are shortened this many times.
_REPLACEMENT_ROUNDS = 5

# Each term's id, with the tags of its stanza in an OBO file.
_Stanzas = dict[str, dict[str, Any]]


@dataclass(frozen=True)
class Ontology:
    """One release of GO. A term is live unless it is obsolete."""

    terms: pd.DataFrame  # live terms, indexed by id: name, aspect
    parents: sparse.csr_array  # terms x terms, true where the column is a direct parent of the row
    replacements: pd.Series  # the live id of each alt_id, and of each obsolete id that has one
    release: str

    def positions(self, ids: pd.Index) -> np.ndarray:
        """The row in `terms` of each id or of its replacement, or -1 if it has neither."""
        direct = self.terms.index.get_indexer(ids)
        replaced = self.terms.index.get_indexer(self.replacements.reindex(ids))
        return np.where(direct >= 0, direct, replaced)

    def save(self, folder: Path) -> None:
        """Write the tables that `stored_ontology` reads."""
        parents = pa.ListArray.from_arrays(self.parents.indptr.astype(np.int32), self.parents.indices)
        terms = {"id": self.terms.index.tolist(), **self.terms.to_dict("list"), "parents": parents}
        store.write_table(terms, "go_terms", folder, self.release)
        replacements = {"old": self.replacements.index.tolist(), "new": self.replacements.tolist()}
        store.write_table(replacements, "go_replacements", folder, self.release)


def stored_ontology(folder: Path) -> Ontology:
    """The ontology in the bundle or in a download."""
    table = store.read_table("go_terms", folder)
    replacements = store.read_table("go_replacements", folder)
    children = pc.list_parent_indices(table["parents"])
    parents = pc.list_flatten(table["parents"])
    return Ontology(
        terms=table.drop_columns("parents").to_pandas().set_index("id"),
        parents=incidence(children, parents, (len(table), len(table))),
        replacements=replacements.to_pandas().set_index("old")["new"],
        release=store.release_of(table),
    )


def read_obo(path: Path | str) -> Ontology:
    """The ontology in an OBO file, such as go-basic.obo."""
    import obonet

    with open_text(path, "an OBO ontology") as text:
        graph = obonet.read_obo(text, ignore_obsolete=False)
    stanzas = {term: tags for term, tags in sorted(graph.nodes(data=True)) if tags.get("namespace") in ASPECTS}
    live = {term: tags for term, tags in stanzas.items() if tags.get("is_obsolete") != "true"}
    if not live:
        raise InputError(f"{path} has no Gene Ontology terms. Give go-basic.obo as --ontology.")
    names = [tags.get("name", term) for term, tags in live.items()]
    aspects = [ASPECTS[tags["namespace"]] for tags in live.values()]
    return Ontology(
        terms=pd.DataFrame({"name": names, "aspect": aspects}, index=list(live)),
        parents=_parents(graph, live),
        replacements=_replacements(stanzas, live),
        release=graph.graph.get("data-version", Path(path).name).removeprefix("releases/"),
    )


def _parents(graph: Any, live: _Stanzas) -> sparse.csr_array:
    """The edges between live terms. Those from one aspect to another are left out."""
    position = {term: at for at, term in enumerate(live)}
    children = []
    parents = []
    for child, parent, relation in graph.edges(keys=True):
        are_live = child in live and parent in live
        if relation in RELATIONS and are_live and live[child]["namespace"] == live[parent]["namespace"]:
            children.append(position[child])
            parents.append(position[parent])
    return incidence(np.array(children), np.array(parents), (len(live), len(live)))


def _replacements(stanzas: _Stanzas, live: _Stanzas) -> pd.Series:
    """The live term that stands for each replaced or alternative id."""
    successor = {term: tags["replaced_by"][0] for term, tags in stanzas.items() if "replaced_by" in tags}
    for term, tags in stanzas.items():
        successor |= dict.fromkeys(tags.get("alt_id", ()), term)
    for _ in range(_REPLACEMENT_ROUNDS):
        successor = {old: new if new in live else successor.get(new, new) for old, new in successor.items()}
    return pd.Series({old: new for old, new in successor.items() if new in live}, dtype=object)


def incidence(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    """A boolean matrix that is true at the given places."""
    places = (np.asarray(rows, np.int32), np.asarray(columns, np.int32))
    return sparse.csr_array((np.ones(len(rows), bool), places), shape=shape)


def has_pairs(matrix: sparse.csr_array, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Whether a boolean matrix is true at each of the given places."""
    if not len(rows):
        return np.zeros(0, bool)
    return np.asarray(matrix[rows, columns]).ravel()


def lineage(parents: sparse.csr_array, terms: np.ndarray | slice = slice(None)) -> sparse.csr_array:
    """Some `terms` x all terms, true where the column is the row's term itself or any of its ancestors.

    This is the transitive closure of `parents`: powers of (parents + I) are taken until they reach nothing new.
    """
    step = parents + sparse.eye_array(parents.shape[0], dtype=bool, format="csr")
    reached = step[terms]
    while True:
        further = reached @ step
        if further.nnz == reached.nnz:
            return reached
        reached = further


def nearest_ancestors(parents: sparse.csr_array, terms: np.ndarray) -> sparse.csr_array:
    """The parents of `terms` among themselves, once the other terms between them are left out."""
    above = lineage(parents, terms)[:, terms] > sparse.eye_array(len(terms), dtype=bool)
    return above > above @ above
