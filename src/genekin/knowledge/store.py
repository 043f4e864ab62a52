"""Where knowledge tables are kept: in the bundle, or in the cache once newer ones are downloaded.

A table is a Parquet file that has the name of its release in its metadata. A download is a folder of such tables,
named after its part ('go' or 'string') and the time, so that the latest sorts last.
"""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from genekin.core.atomic import staging
from genekin.core.errors import InputError
from genekin.core.scratch import cache_folder

BUNDLE = Path(__file__).parent / "bundle"
EXAMPLE = BUNDLE / "oligodendroglioma.h5ad"
# How the default model did on genes whose function was found later. benchmarks/new_genes.py writes it.
NEW_GENE_RECORD = BUNDLE / "new_gene_record.json"
# The marker genes of cell types and states. This table is plain text, and is edited as such.
MARKER_SIGNATURES = BUNDLE / "marker_signatures.tsv"
# The download before the latest is kept too, since a run may still be reading it.
_KEPT_DOWNLOADS = 2
# Tables are written once and shipped, so a small size is worth slow writing.
_ZSTD_LEVEL = 15


def read_table(name: str, folder: Path = BUNDLE) -> pa.Table:
    """Read a table by its name, which is that of its file without the suffix."""
    try:
        return pq.ParquetFile(folder / f"{name}.parquet").read()
    except (OSError, pa.ArrowInvalid) as error:
        raise InputError(
            f"{folder / name}.parquet is damaged. Run 'genekin data reset', or install genekin again."
        ) from error


def has_table(name: str, folder: Path) -> bool:
    return (folder / f"{name}.parquet").exists()


def release_of(table: pa.Table) -> str:
    """The release of the source that a table was made from."""
    return table.schema.metadata[b"release"].decode()


def write_table(columns: dict, name: str, folder: Path, release: str) -> None:
    """Write these columns as the table `name`, marked with their release."""
    table = pa.table(columns).replace_schema_metadata({"release": release})
    pq.write_table(table, folder / f"{name}.parquet", compression="zstd", compression_level=_ZSTD_LEVEL)


def folder_of(part: str) -> Path:
    """The folder in use for the part 'go' or 'string': its latest download, or else the bundle."""
    with suppress(PermissionError):  # a container's user may not even look into the home folder
        return max((cache_folder() / "knowledge").glob(f"{part}-*"), default=BUNDLE)
    return BUNDLE


@contextmanager
def new_release(part: str) -> Iterator[Path]:
    """Yield a folder to fill with tables. If that succeeds, one rename makes it the part's latest download."""
    home = cache_folder() / "knowledge"
    with staging(home / part) as stage:
        (stage / "tables").mkdir()
        yield stage / "tables"
        (stage / "tables").rename(home / f"{part}-{time.time_ns():020}")
    for old in sorted(home.glob(f"{part}-*"))[:-_KEPT_DOWNLOADS]:
        shutil.rmtree(old, ignore_errors=True)


def forget_downloads() -> None:
    """Delete everything that was downloaded, so that the bundle is used again."""
    shutil.rmtree(cache_folder() / "knowledge", ignore_errors=True)
    (cache_folder() / "kegg.parquet").unlink(missing_ok=True)
