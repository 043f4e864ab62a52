"""Tables in which a quantifier gives one sample's several measures, such as the GDC's STAR counts."""

from pathlib import Path

import pandas as pd

from genekin.core.journal import notice
from genekin.expression.matrices import InMemory
from genekin.expression.readers.annotated import choose_layer
from genekin.expression.readers.grid import Grid

# The counts of STAR, RSEM, Salmon and kallisto, and StringTie's TPM.
_COUNTS = ("unstranded", "expected_count", "NumReads", "est_counts", "TPM")
_STAR_COLUMNS = ["unstranded", "stranded_first", "stranded_second"]
SAMPLE_FILES = "*star_gene_counts.tsv*"


def one_sample(grid: Grid, path: Path, layer: str | None) -> Grid | None:
    """The sample is named as its file is. None if the columns are samples."""
    measures = grid.columns.index.tolist()
    if measures == ["column_2", "column_3", "column_4"] and grid.rows.index[0] == "N_unmapped":
        measures = _STAR_COLUMNS  # STAR's own ReadsPerGene.out.tab has no header
    counts = next((name for name in _COUNTS if name in measures), None)
    if counts is None:
        return None
    name = choose_layer(layer or counts, measures)
    notice(f"A file with the column {counts} is one sample, and {name} was read. --layer chooses another column.")
    values = grid.matrix.rows(slice(0, len(grid.rows)))[:, [measures.index(name)]]
    return Grid(
        InMemory(values), grid.rows, pd.DataFrame(index=[path.name]), other_layers=tuple(set(measures) - {name})
    )
