"""A DataFrame, with its labels in the index or among the numbers."""

import numpy as np
import pandas as pd

from genekin.core.errors import InputError
from genekin.expression.matrices import InMemory
from genekin.expression.readers.grid import Grid


def from_frame(frame: pd.DataFrame) -> Grid:
    numeric = np.array([dtype.kind in "iuf" for dtype in frame.dtypes], dtype=bool)
    if not numeric.any():
        frame = frame.infer_objects()
        numeric = np.array([dtype.kind in "iuf" for dtype in frame.dtypes], dtype=bool)
    if not numeric.any():
        raise InputError("The DataFrame has no numeric columns. Convert its values with pandas.to_numeric.")
    values, rows = frame.iloc[:, numeric] if not numeric.all() else frame, frame.iloc[:, ~numeric]
    if isinstance(frame.index, pd.MultiIndex):
        rows = rows.reset_index()
    if isinstance(rows.index, pd.RangeIndex) and len(rows.columns):
        rows = rows.set_index(rows.columns[0])
    columns = values.columns.to_frame(index=False).rename(columns=str)
    if all(isinstance(dtype, pd.SparseDtype) and dtype.fill_value == 0 for dtype in values.dtypes):
        array = values.sparse.to_coo().tocsr()
    else:
        array = values.to_numpy(np.float32, na_value=np.nan)
    return Grid(InMemory(array), rows.rename(columns=str), columns.set_index(columns.columns[0]))
