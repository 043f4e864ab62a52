"""Writing AnnData that every supported version of anndata can read."""

import errno
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd


def plain_frame(frame: pd.DataFrame) -> pd.DataFrame:
    """With text as Python strings and nothing missing in it, which h5ad and zarr always accept."""
    texts = {
        name: frame[name].astype(object).fillna("").astype(object) for name in frame if frame[name].dtype.kind == "O"
    }
    return frame.assign(**texts).set_axis(pd.Index(frame.index.astype(str), dtype=object, name=None))


def new_anndata(values: np.ndarray, obs: pd.DataFrame, var: pd.DataFrame, **slots: Any) -> Any:
    import anndata

    return anndata.AnnData(values, obs=plain_frame(obs), var=plain_frame(var), **slots)


def write_h5ad(adata: Any, path: Path) -> None:
    try:
        adata.write_h5ad(path, convert_strings_to_categoricals=False)
    except RuntimeError as error:  # how HDF5 reports a full disk
        raise OSError(errno.EIO, f"{path.name} could not be written: {error}") from error
