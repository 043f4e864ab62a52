"""Direct GO annotations: reading them from a GAF, and propagating them into gene sets."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from genekin.core.errors import InputError, listing
from genekin.core.journal import notice
from genekin.core.tables import open_text
from genekin.knowledge import store
from genekin.knowledge.gene_sets import GeneSets
from genekin.knowledge.ontology import Ontology, incidence, lineage

_GAF_COLUMNS = 15


@dataclass(frozen=True)
class Annotations:
    rows: pd.DataFrame  # categorical columns: gene, term, evidence
    release: str

    def save(self, folder: Path, species: str) -> None:
        columns = {name: pa.array(column) for name, column in self.rows.items()}
        store.write_table(columns, f"{species}_go", folder, self.release)

    def gene_sets(self, ontology: Ontology, aspect: str | None, evidence: str) -> GeneSets:
        """Each term's genes, its descendants' included."""
        rows = self._with_evidence(evidence)
        terms = ontology.positions(rows["term"].cat.categories)[rows["term"].cat.codes]
        if aspect and (lost := int((terms < 0).sum())):
            notice(f"{lost:,} annotations were left out: their terms are obsolete or not in GO {ontology.release}.")
        in_aspect = np.flatnonzero((ontology.terms["aspect"] == aspect) | (aspect is None))
        parents = ontology.parents[in_aspect][:, in_aspect]
        genes, live = rows["gene"].cat, terms >= 0
        direct = incidence(genes.codes[live], terms[live], (len(genes.categories), len(ontology.terms)))
        members = direct[:, in_aspect] @ lineage(parents)
        if not members.nnz:
            raise InputError(
                f"No {aspect} annotation with evidence {evidence} has a term in the ontology. "
                "Check --aspect, --evidence and --ontology."
            )
        table = ontology.terms.iloc[in_aspect].rename(columns={"aspect": "category"})
        return GeneSets(genes.categories, table, members, parents).without_empty()

    def _with_evidence(self, evidence: str) -> pd.DataFrame:
        codes = set((evidence if isinstance(evidence, str) else ",".join(evidence)).upper().replace(",", " ").split())
        if codes == {"ALL"}:
            return self.rows
        present = set(self.rows["evidence"].cat.categories)
        if unknown := codes - present - _EVIDENCE_CODES:
            raise InputError(
                f"{listing(sorted(unknown))}: not a GO evidence code. Give --evidence from "
                f"{listing(sorted(present), 30)}."
            )
        return self.rows[self.rows["evidence"].isin(codes)]


_EVIDENCE_CODES = {
    "EXP", "IDA", "IPI", "IMP", "IGI", "IEP", "HTP", "HDA", "HMP", "HGI", "HEP", "IBA", "IBD",
    "IKR", "IRD", "ISS", "ISO", "ISA", "ISM", "IGC", "RCA", "TAS", "NAS", "IC", "ND", "IEA",
}  # fmt: skip


def stored_annotations(folder: Path, species: str) -> Annotations:
    table = store.read_table(f"{species}_go", folder)
    return Annotations(table.to_pandas(), store.release_of(table))


def read_gaf(path: Path | str) -> Annotations:
    """GAF 2.1 or 2.2. NOT rows are left out."""
    rows = []
    header: dict[str, str] = {}
    with open_text(path, "a GAF") as text:
        for number, line in enumerate(text, 1):
            if line.startswith(("!", '"!')):
                key, _, value = line.strip('!" \t\n').partition(":")
                header.setdefault(key.lower(), value.strip())
            elif line.strip():
                fields = line.split("\t")
                if len(fields) < _GAF_COLUMNS:
                    raise InputError(
                        f"{path}, line {number}: {len(fields)} tab-separated columns, but a GAF has 17. "
                        "If it is truncated, download it again; if it holds gene sets, name it .gmt."
                    )
                if "NOT" not in fields[3].upper().split("|"):
                    rows.append((fields[2].strip(), fields[4].strip(), fields[6].strip()))
    if not rows:
        raise InputError(f"{path} has no annotations. Give a GAF or a GMT as --annotations.")
    table = pd.DataFrame(rows, columns=["gene", "term", "evidence"]).drop_duplicates(ignore_index=True)
    date = header.get("date-generated") or header.get("generated")
    release = date[:10] if date else "undated"
    if version := header.get("go-version"):
        release += f" (made with GO {version.split('releases/')[-1][:10]})"
    return Annotations(table.astype("category"), release)
