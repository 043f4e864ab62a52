"""Where knowledge tables are kept."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

BUNDLE = Path(__file__).parent / "bundle"
EXAMPLE = BUNDLE / "oligodendroglioma.h5ad"


def read_table(name: str, folder: Path = BUNDLE) -> pa.Table:
    return pq.ParquetFile(folder / f"{name}.parquet").read()


def release_of(table: pa.Table) -> str:
    return table.schema.metadata[b"release"].decode()


def write_table(columns: dict, name: str, folder: Path, release: str) -> None:
    table = pa.table(columns).replace_schema_metadata({"release": release})
    pq.write_table(table, folder / f"{name}.parquet", compression="zstd", compression_level=15)
