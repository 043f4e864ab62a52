"""Cell labels: reading a column as text, subsetting by it, and finding those named like donors or cell types."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from genekin.core.errors import InputError, listing, suggestion
from genekin.core.journal import record_resolved

# Labels that stand for no label, in lower case.
_UNLABELLED = {"", "nan", "unlabelled", "unlabeled"}
# How a column of donors is named, the surest first. Seurat keeps each cell's sample in orig.ident.
_DONOR_NAMES = (
    *(rf"(bcr)?_?{name}([_. ]?(id|name|barcode))?" for name in ("donor", "patient", "individual", "subject")),
    r"participant([_. ]?id)?|case([_. ]submitter)?[_. ]id",
    r"sample([_. ]?(id|name))?",
    r"orig[_.]ident",
)
# How a column of cell types is named, the surest first. Azimuth writes predicted.celltype.l1, and CellTypist
# majority_voting and predicted_labels.
_CELL_TYPE_NAMES = (
    r"cell[_. ]?types?",
    r"cell[_. ]?types?[_. ]?(major|broad|coarse|main|l1|1)|(major|broad|coarse|main)[_. ]?cell[_. ]?types?",
    r"(?!.*(score|prob|conf)).*cell[_. ]?(type|ontology[_. ]class|identity|label).*",
    r"(?!.*(score|prob|conf))(.*[_. ])?annot(ations?)?([_. ].*|\d)?",
    r"majority_voting|predicted[_.](labels?|id)|bulk_labels|singler([_.]labels?)?",
)
_CLUSTER_NAMES = (
    r"(.*[_. ])?clusters?([_. ]?(id|name|label)s?)?",
    r"(.*[_. ])?(leiden|louvain|kmeans)([_. ].*|[\d.]+)?|.*_snn_res\.[\d.]+",
)


class _Condition(NamedTuple):
    """One --subset: COLUMN=LABEL keeps the label's cells, and COLUMN!=LABEL drops them."""

    column: str
    keeps: bool
    label: str


def labels_of(obs: pd.DataFrame, column: str, flag: str) -> pd.Categorical:
    """A column as sorted text categories, with code -1 for unlabelled cells. `flag` is the option that names it."""
    check_column(obs, column, flag)
    codes, values = pd.factorize(obs[column])
    texts = [_text(value) for value in values]
    categories = pd.Index(sorted({text for text in texts if text.lower() not in _UNLABELLED}), dtype=object)
    # A missing value has the code -1, which picks the -1 that is appended here.
    category_of_code = np.append(categories.get_indexer(texts), -1)
    return pd.Categorical.from_codes(category_of_code[codes], categories)


def check_column(obs: pd.DataFrame, column: str, flag: str) -> None:
    """Stop if the option `flag` names a column that the cells do not have."""
    if column not in obs:
        remedy = f"They have: {listing(obs.columns, 20)}." if len(obs.columns) else "Give their labels with --obs."
        raise InputError(
            f"{flag}: the cells or samples have no column {column!r}.{suggestion(column, obs.columns)} {remedy}"
        )


def check_labels(wanted: tuple[str, ...] | list[str], labels: pd.Categorical, flag: str) -> None:
    """Stop if the option `flag` asks for a label that does not occur."""
    for label in wanted:
        if label not in labels.categories:
            raise InputError(
                f"{flag}: no cell or sample has the label {label!r}.{suggestion(label, labels.categories)} "
                f"The labels are: {listing(labels.categories, 25)}."
            )


def subset_mask(obs: pd.DataFrame, conditions: tuple[str, ...]) -> np.ndarray:
    """Whether each cell meets --subset. Labels of one column are alternatives, and different columns must all hold."""
    alternatives: dict[tuple[str, bool], list[str]] = {}
    for text in conditions:
        condition = _parse_condition(text, obs)
        alternatives.setdefault((condition.column, condition.keeps), []).append(condition.label)
    mask = np.ones(len(obs), bool)
    for (column, keeps), wanted in alternatives.items():
        labels = labels_of(obs, column, "--subset")
        real_labels = [label for label in wanted if label.lower() not in _UNLABELLED]
        check_labels(real_labels, labels, "--subset")
        matches = labels.isin(real_labels)
        if len(real_labels) < len(wanted):
            matches |= labels.codes < 0
        mask &= matches if keeps else ~matches
    return mask


def _parse_condition(text: str, obs: pd.DataFrame) -> _Condition:
    # A column's own name may hold "=", so the longest name that the text begins with is taken.
    fitting = [column for column in obs.columns if re.match(re.escape(column) + r"\s*!?=", text)]
    column_pattern = re.escape(max(fitting, key=len)) if fitting else ".+?"
    parts = re.fullmatch(rf"({column_pattern})\s*(!=|==?)\s*(.*)", text)
    if not parts:
        raise InputError(f"--subset {text!r} is not of the form COLUMN=VALUE or COLUMN!=VALUE.")
    column, relation, label = parts.groups()
    # "==" means "=", unless its second sign is the start of a label.
    after_first_sign = text.partition("=")[2].strip()
    if relation == "==" and after_first_sign in labels_of(obs, column, "--subset").categories:
        label = after_first_sign
    return _Condition(column=column, keeps=relation != "!=", label=label.strip())


def donor_column(obs: pd.DataFrame, given: str | None) -> str | None:
    """The column that --donor names or, without that option, the one that is most surely named like donors."""
    if given is None:
        found = _likely_donor_column(obs)
        record_resolved(donor=found or "none")
        return found
    if given.lower() == "none":
        return None
    check_column(obs, given, "--donor")
    return given


def _likely_donor_column(obs: pd.DataFrame) -> str | None:
    for column in donor_like(obs.columns):
        # Seurat fills orig.ident with the project's name where it was told no samples.
        least = 2 if column.startswith("orig") else 1
        if len(labels_of(obs, column, "--donor").categories) >= least:
            return column
    return None


def donor_like(columns: Iterable[str]) -> list[str]:
    """The columns that are named like donors, the surest first."""
    return _named_like(columns, _DONOR_NAMES)


def named_like_cell_types(columns: Iterable[str]) -> list[str]:
    """The columns that are named like cell types, the surest first, and then those named like clusters."""
    return _named_like(columns, (*_CELL_TYPE_NAMES, *_CLUSTER_NAMES))


def named_like_clusters(column: str) -> bool:
    """Whether the column is named like the output of a clustering, and not like cell types that someone assigned."""
    return bool(_named_like([column], _CLUSTER_NAMES)) and not _named_like([column], _CELL_TYPE_NAMES)


def _named_like(columns: Iterable[str], patterns: tuple[str, ...]) -> list[str]:
    names = list(columns)
    found = []
    for pattern in patterns:
        found += [name for name in names if re.fullmatch(pattern, name, re.IGNORECASE)]
    return list(dict.fromkeys(found))


def _text(value: object) -> str:
    """A label as text. Cluster 3 is "3" even where missing values have turned its column into floats."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value).strip()
