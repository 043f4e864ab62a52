"""The protein network: the bundled one, a STRING download, or any list of edges."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from genekin.core.errors import InputError
from genekin.core.journal import notice, used_release
from genekin.core.options import ProteinOptions
from genekin.core.tables import iter_rows, open_text
from genekin.knowledge import store
from genekin.knowledge.gene_lists import gene_columns
from genekin.knowledge.names import symbols_in
from genekin.knowledge.ontology import incidence

_STRING_ID = re.compile(r"(\d+)\.\w+")
LOWEST_STORED_SCORE = 400
_ENDS = ["gene_a", "gene_b"]


@dataclass(frozen=True)
class Proteins:
    genes: pd.Index
    edges: np.ndarray  # pairs of positions; a pair may occur more than once
    is_bundled: bool

    def adjacency(self, genes: pd.Index, with_others: bool = False) -> sparse.csr_array:
        """Symmetric, over these genes and, if asked, the network's other genes after them."""
        nodes = genes.append(self.genes.difference(genes)) if with_others else genes
        ends = nodes.get_indexer(self.genes)[self.edges]
        ends = ends[(ends >= 0).all(axis=1) & (ends[:, 0] != ends[:, 1])]
        if not (ends < len(genes)).any():
            raise InputError(
                "No edge of the protein network joins the kept genes. Give a fuller network of this species with --ppi."
            )
        return incidence(ends.ravel(), ends[:, ::-1].ravel(), (len(nodes), len(nodes)))


def protein_network(options: ProteinOptions, species: str) -> Proteins:
    folder = store.folder_of("string")
    if options.ppi is None:
        table = store.read_table(f"{species}_ppi" if store.has_table(f"{species}_ppi", folder) else "human_ppi", folder)
        pairs, release = table.to_pandas(), store.release_of(table)
        if folder != store.BUNDLE:
            least = max(options.ppi_score, LOWEST_STORED_SCORE)
            pairs, release = pairs[pairs["score"] >= least], f"{release}, links of score {least} or more"
    elif isinstance(options.ppi, pd.DataFrame):
        pairs, release = options.ppi.iloc[:, :2].dropna().astype(str), "a DataFrame"
    else:
        pairs, release = read_edges(Path(options.ppi), options.ppi_score), Path(options.ppi).name
    used_release("protein network", release)
    codes, names = pd.factorize(pairs.iloc[:, :2].to_numpy(dtype=object).ravel())
    merged, genes = pd.factorize(symbols_in(species, names, "The protein network is"))
    edges = merged[codes].reshape(-1, 2)
    return Proteins(pd.Index(genes), edges[(edges >= 0).all(axis=1)], options.ppi is None and folder == store.BUNDLE)


def read_edges(path: Path, least_score: int) -> pd.DataFrame:
    rows = iter_rows(path, "a list of edges")
    first = next(rows)
    if (
        first[:2] == ["protein1", "protein2"]
        and "combined_score" in first
        and _STRING_ID.fullmatch(next(rows, [""])[0])
    ):
        return read_string_links(path, _info_beside(path), least_score)
    table = [row for row in iter_rows(path, "a list of edges") if sum(map(bool, row)) > 1]
    if not table:
        raise InputError(f"{path} has no line with two names. An edge list has one pair of genes on each line.")
    header, body, columns = gene_columns(table, count=2)
    pairs = body[columns].set_axis(_ENDS, axis=1)
    if "combined_score" in header:
        scores = pd.to_numeric(body[header.index("combined_score")].str.replace(",", "."), errors="coerce")
        pairs = pairs[scores * (1000 if scores.max() <= 1 else 1) >= least_score]
        notice(f"{len(pairs):,} of {len(body):,} edges have a combined_score of {least_score} or more (--ppi-score).")
    return pairs[(pairs != "").all(axis=1)]


def read_string_links(links: Path, info: Path, least_score: int) -> pd.DataFrame:
    """Protein ids are named by the info file of the same release, since many are retired from Ensembl."""
    name_of = {row[0]: row[1] for row in iter_rows(info, "a STRING info file") if len(row) > 1}
    with open_text(links, "a STRING links file") as text:
        columns = {"protein1": str, "protein2": str, "combined_score": np.int32}
        chunks = pd.read_csv(text, sep=r"\s+", usecols=list(columns), dtype=columns, chunksize=1_000_000)
        strong = pd.concat((chunk[chunk["combined_score"] >= least_score] for chunk in chunks), ignore_index=True)
    if strong.empty:
        raise InputError(f"No link in {links} has a combined_score of {least_score} or more. Lower --ppi-score.")
    pairs = (
        pd.DataFrame(dict(zip(_ENDS, (strong[end].map(name_of) for end in ("protein1", "protein2")), strict=True)))
        .assign(score=strong["combined_score"])
        .dropna()
    )
    if pairs.empty:
        raise InputError(f"{info} names none of the proteins in {links}. Download both files of one STRING release.")
    lost = f"; {len(strong) - len(pairs):,} more were left out, as {info.name} does not name their proteins"
    notice(f"{len(pairs):,} STRING links have a score of {least_score} or more{lost * (len(pairs) < len(strong))}.")
    return pairs


def _info_beside(links: Path) -> Path:
    release = re.match(r"(\d+)\.protein\..*?(v\d+\.\d+)", links.name)
    pattern = f"{release[1]}.protein.info.{release[2]}*" if release else "*protein.info*"
    if not (found := sorted(links.expanduser().parent.glob(pattern))):
        raise InputError(
            f"{links} names proteins by STRING id. Put the protein.info file of the same release beside it "
            f"({pattern.replace('*', '...')}, from string-db.org)."
        )
    return found[0]
