"""KEGG pathways. Its licence forbids bundling them, so they are fetched on request and kept in the user's cache."""

import json
import time
from datetime import date
from pathlib import Path

import pandas as pd

from genekin.core.atomic import staging
from genekin.core.errors import InputError, reading
from genekin.core.journal import notice, used_release
from genekin.core.scratch import cache_folder
from genekin.core.tables import iter_rows
from genekin.knowledge import store
from genekin.knowledge.download import DownloadError, address, download
from genekin.knowledge.gene_sets import GeneSets, stored_sets

_PAUSE = 0.4  # KEGG allows three calls a second
_INSTEAD = "Give a GMT of KEGG pathways as --gene-sets instead"
_FILES = {"names": "list/pathway/hsa", "links": "link/pathway/hsa", "classes": "get/br:br08901/json"}


def kegg_pathways() -> GeneSets:
    """Human, with Entrez ids for genes."""
    kept = cache_folder() / "kegg.parquet"
    if not kept.exists():
        notice("Fetching KEGG pathways, which are for academic use by academic users: https://www.kegg.jp/kegg/rest/")
        with staging(kept) as folder:
            for name, request in _FILES.items():
                download(f"{address('GENEKIN_KEGG_URL', 'https://rest.kegg.jp')}/{request}", folder / name, _INSTEAD)
                time.sleep(_PAUSE)
            try:
                with reading("The answer", "KEGG pathways"):
                    _parse(folder).save(folder, "kegg", f"fetched {date.today()}")
            except InputError as error:
                raise DownloadError(
                    f"KEGG's answer was not understood ({error.__cause__ or error}). {_INSTEAD}"
                ) from error
            (folder / kept.name).replace(kept)
    table = store.read_table("kegg", kept.parent)
    used_release("KEGG", store.release_of(table))
    return stored_sets(table)


def _parse(folder: Path) -> GeneSets:
    names = {
        pathway.removeprefix("path:"): name.rsplit(" - Homo sapiens", 1)[0]
        for pathway, name in iter_rows(folder / "names", "a list")
    }
    genes: dict[str, list[str]] = {pathway: [] for pathway in names}
    for gene, pathway in iter_rows(folder / "links", "a list"):
        genes.get(pathway.removeprefix("path:"), []).append(gene.removeprefix("hsa:"))
    if not any(genes.values()):
        raise ValueError("no gene is linked to a pathway")
    classes = {
        f"hsa{pathway['name'].split()[0]}": top["name"]
        for top in json.loads((folder / "classes").read_bytes())["children"]
        for section in top["children"]
        for pathway in section.get("children", ())
    }
    return GeneSets.of(
        pd.DataFrame({"name": names}).assign(category=[classes.get(pathway, "") for pathway in names]),
        list(genes.values()),
    )
