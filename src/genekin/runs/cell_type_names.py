"""Where the names of cell types go on a UMAP, in a figure and on the page alike."""

import numpy as np
import pandas as pd

# The width of a character and the height of a line, as shares of the map's side.
_CHARACTER = 0.022
_LINE = 0.042
_LONGEST_NAME = 20
# A name that would cover another tries these numbers of lines above its cells. On them it would hide a rare type.
_LINES_ABOVE = (1, -1, 2, -2, 0, 3, -3)


def name_places(cells: pd.DataFrame) -> pd.DataFrame:
    """Return the columns name, x and y for the table of an embedding. A name that finds no room is left out."""
    lowest = cells[["x", "y"]].min()
    extent = (cells[["x", "y"]].max() - lowest).replace(0, 1)
    shares = (cells[["x", "y"]] - lowest) / extent
    centres = shares.groupby(cells["cell_type"]).median().drop("", errors="ignore")
    placed: list[tuple[str, float, float]] = []
    for cell_type, centre_x, centre_y in centres.itertuples():
        name = cell_type if len(cell_type) <= _LONGEST_NAME else f"{cell_type[: _LONGEST_NAME - 1]}…"
        half_width = _CHARACTER * len(name) / 2
        x = float(np.clip(centre_x, half_width, 1 - half_width))
        heights = (centre_y + lines * _LINE for lines in _LINES_ABOVE)
        y = next((y for y in heights if 0 <= y <= 1 and _has_room(name, x, y, placed)), None)
        if y is not None:
            placed.append((name, x, y))
    table = pd.DataFrame(placed, columns=["name", "x", "y"])
    return table.assign(**{axis: lowest[axis] + extent[axis] * table[axis].astype(float) for axis in ("x", "y")})


def _has_room(name: str, x: float, y: float, placed: list[tuple[str, float, float]]) -> bool:
    return all(
        abs(x - other_x) >= _CHARACTER * (len(name) + len(other)) / 2 or abs(y - other_y) >= _LINE
        for other, other_x, other_y in placed
    )
