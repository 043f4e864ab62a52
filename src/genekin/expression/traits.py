"""Telling a column of measurements, such as ages, from a column of labels that happen to be numbers."""

import re

import numpy as np
import pandas as pd

from genekin.core.errors import InputError, listing
from genekin.core.options import ContrastOptions, InputOptions, ProgramsOptions
from genekin.expression.labels import check_column, donor_like, named_like_cell_types

# A column with at most this many values can serve as labels, even if they are measurements, such as three doses.
_FEW_VALUES = 5
# Whole numbers that count up from 0 or 1 are codes if there are at most this many, as is a Categorical of numbers.
_MOST_CODES = 10
# A column of which this share of the values are numbers is meant to hold numbers.
_MOSTLY_NUMBERS = 0.8
# How clinical tables write that a number is missing.
_MISSING = re.compile(r"(?i)\W*(|nan?|n[/.]a|n\.?d|none|null|missing|unknown|unlabell?ed|not[ _]\w+)\W*")
# The names of columns whose numbers only tell things apart, and of those whose numbers are amounts.
_NAMES_OF_CODES = re.compile(r"(?i)(.*[_. ])?(batch|plate|lane|run|pool|library|site|cohort|replicate|id|code)")
_NAMES_OF_AMOUNTS = re.compile(r"(?i)(.*[_. ])?(age|dose|time|pseudotime|(hour|day|week|month|year)s?)([_. ].*)?")


def grouping_trait(obs: pd.DataFrame, options: InputOptions) -> np.ndarray | None:
    """Return the column of --groupby as numbers, if the run is to take it for a trait and not for labels.

    Only `programs` regresses on a trait. The other comparisons take a few values as labels, and refuse more. Values
    that --group or --versus name are always labels.
    """
    if not isinstance(options, ContrastOptions) or not options.groupby or options.group or options.versus:
        return None
    trait = trait_of(obs, options.groupby, "--groupby")
    if trait is None or isinstance(options, ProgramsOptions):
        return trait
    count = pd.Series(trait).nunique()
    if count > _FEW_VALUES:
        raise InputError(
            f"--groupby {options.groupby} holds {count:,} different numbers, which are a trait and not labels. "
            "`programs` regresses on a trait. To compare ranges of it here, bin it into a column of labels first, or "
            "name values with --group and --versus."
        )
    return None


def trait_of(obs: pd.DataFrame, column: str, flag: str) -> np.ndarray | None:
    """Return the column as numbers, with NaN where one is missing, or None if it holds labels.

    Numbers that are stored as text count as numbers. They are labels if there are only two of them, if the column is
    named like clusters, donors or batches, if they are a few codes that count up from 0 or 1, or if the column is a
    pandas Categorical of codes or of a few values. `flag` is the option that names the column.
    """
    check_column(obs, column, flag)
    if named_like_cell_types([column]) or donor_like([column]) or _NAMES_OF_CODES.fullmatch(column):
        return None
    own = obs[column]
    if own.dtype.kind in "iuf":
        numbers = own.to_numpy(float, na_value=np.nan)
        words: list[str] = []
    else:
        numbers, words = _parsed(own)
    numbers = np.where(np.isfinite(numbers), numbers, np.nan)
    distinct = np.unique(numbers[~np.isnan(numbers)])
    if _are_labels(distinct, column, own.dtype):
        return None
    if not words:
        return numbers
    if len(distinct) > _FEW_VALUES and len(distinct) >= _MOSTLY_NUMBERS * (len(distinct) + len(words)):
        raise InputError(
            f"{flag} {column} holds numbers, but also {listing(map(repr, words), 5)}. Write those as numbers, or "
            "leave them empty."
        )
    return None


def _parsed(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Read text as numbers. Also return the values that are neither a number nor a way to say that one is missing."""
    codes, values = pd.factorize(column)
    texts = pd.Series([str(value).strip() for value in values], dtype=object)
    numbers = pd.to_numeric(texts, errors="coerce").to_numpy(float)
    words = sorted(text for text in texts[np.isnan(numbers)] if not _MISSING.fullmatch(text))
    # A missing value has the code -1, which picks the NaN that is appended here.
    return np.append(numbers, np.nan)[codes], words


def _are_labels(distinct: np.ndarray, column: str, dtype: object) -> bool:
    if len(distinct) <= 2:
        return True
    are_codes = distinct[0] in (0, 1) and bool((np.diff(distinct) == 1).all())
    is_named_like_amounts = bool(_NAMES_OF_AMOUNTS.fullmatch(column))
    if not isinstance(dtype, pd.CategoricalDtype):
        return are_codes and len(distinct) <= _MOST_CODES and not is_named_like_amounts
    # Saving an AnnData turns text into a Categorical, so that says less than a Categorical of numbers does.
    most_labels = _MOST_CODES if dtype.categories.dtype.kind in "iuf" else _FEW_VALUES
    return len(distinct) <= most_labels or (are_codes and not is_named_like_amounts)
