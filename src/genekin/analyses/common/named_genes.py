"""What becomes of the names in --genes, for `predict` and `similar` alike."""

import numpy as np
import pandas as pd

from genekin.core.errors import suggestion
from genekin.core.species import SPECIES
from genekin.expression.cells import Cells
from genekin.knowledge.names import AMBIGUOUS, UNKNOWN, gene_names, likely_species, symbols_in

NOT_IN_THE_DATA = "not in the data"
# A suggestion takes a search of all the genes, so only this many names get one.
_MOST_SUGGESTIONS = 20
# A misspelt name is at most this many letters longer or shorter than the right one.
_LENGTH_SLIP = 1


def match_names(names: list[str], species: str, input_names: pd.Series) -> pd.DataFrame:
    """Match names to the genes of some data. `input_names` has each gene's name in that data, by its symbol.

    The columns are input_name, gene, the status that the name has if its gene is not in the data, and a sentence of
    suggestion for a name that may be misspelt.
    """
    kinds = gene_names(likely_species(names, species)).match(names).kinds
    symbols = pd.Series(symbols_in(species, names, "The --genes list is"), dtype=object)
    as_in_data = pd.Series(input_names.index, input_names.to_numpy())
    in_data = pd.Series(names).map(as_in_data[~as_in_data.index.duplicated()])
    symbols = symbols.mask(in_data.notna(), in_data)
    reasons = [kinds == AMBIGUOUS, (kinds == UNKNOWN) & (species in SPECIES), symbols.isna()]
    status = np.select(reasons, ["ambiguous name", "unknown name", "no ortholog"], NOT_IN_THE_DATA)
    table = pd.DataFrame({"input_name": names, "gene": symbols.fillna(""), "status": status, "suggestion": ""})
    may_be_misspelt = (kinds == UNKNOWN) & ~symbols.isin(input_names.index)
    if may_be_misspelt.any():
        # The gene that was meant need not be in the data.
        known = [*input_names.index, *gene_names(species).symbols()]
        for row in table.index[may_be_misspelt][:_MOST_SUGGESTIONS]:
            table.loc[row, "suggestion"] = _suggestion(names[row], known)
    return table


def in_kept_cells(everything: Cells, kept: Cells, genes: pd.Index) -> Cells:
    """The kept cells with these genes of the data, whether or not the genes were kept."""
    return everything.take(np.isin(everything.rows, kept.rows)).with_genes(genes)


def why_not_kept(detected: pd.Series | np.ndarray) -> np.ndarray:
    """The status of genes that are in the data but were not kept, from the share of cells that detect each."""
    return np.where(detected > 0, "detected in too few cells", "not detected")


def _suggestion(name: str, symbols: list[str]) -> str:
    """Prefer a symbol of the same letters, since swapping two is a common slip that likeness of text undervalues."""
    about_as_long = [symbol for symbol in symbols if abs(len(symbol) - len(name)) <= _LENGTH_SLIP]
    letters = sorted(name.casefold())
    rearranged = [symbol for symbol in about_as_long if sorted(symbol.casefold()) == letters]
    return suggestion(name, rearranged) or suggestion(name, about_as_long)
