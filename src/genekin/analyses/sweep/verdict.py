"""What `sweep` found, in words."""

import pandas as pd

from genekin.core.options import SweepOptions
from genekin.evaluation.task import JUDGED_SIZES_TEXT
from genekin.runs.sweeps import ENOUGH_AUROC, best_baseline, method_rows

# A trend is judged against the largest draw that has between these shares of all the cells.
_LEAST_TREND_SHARE = 0.2
_MOST_TREND_SHARE = 0.5
# Accuracy is still rising if all the cells beat that draw by this much AUROC.
_RISE = 0.005
# It has levelled off only if there is a signal: an AUROC this far above the best baseline.
_SIGNAL = 0.02


def sweep_verdict(table: pd.DataFrame, options: SweepOptions, words: dict[str, str]) -> str:
    """Answer the sweep's question. `words` says, for each data set, whether it has "cells" or "samples"."""
    if method_rows(table)["auroc"].isna().all():
        return f"No term has {JUDGED_SIZES_TEXT} of these genes, so AUROC cannot be measured."
    if options.over == "platforms":
        return _on_platforms(table, " or ".join(sorted(set(words.values()))))
    answers = []
    for name, own in table.groupby("dataset", sort=False):
        answer = _on_networks(own) if options.over == "networks" else _on_cells(own, words[str(name)])
        answers.append(f"{name}: {answer}" if len(words) > 1 else answer)
    return " ".join(answers)


def _on_cells(table: pd.DataFrame, word: str) -> str:
    by_size = method_rows(table).groupby("cells")["auroc"]
    mean = by_size.mean()
    baseline = best_baseline(table)
    with_all = f"all {mean.index[-1]:,} {word} give AUROC {mean.iloc[-1]:.3f} (best baseline {baseline:.3f})"
    trend = _trend(mean, baseline, word)
    # A size is enough if every draw of it, and of each larger size, is accurate enough.
    largest_first = (by_size.min() > ENOUGH_AUROC).sort_index(ascending=False)
    enough_sizes = largest_first.index[largest_first.cummin()]
    if enough_sizes.empty:
        return f"Not enough for AUROC {ENOUGH_AUROC}: {with_all}{trend}."
    if len(enough_sizes) == 1 and len(mean) > 1:
        enough = f"only all of them are sure to pass AUROC {ENOUGH_AUROC}"
    else:
        enough = f"every draw is above AUROC {ENOUGH_AUROC} from {enough_sizes.min():,} {word} on"
    return f"Yes, you have enough {word}: {enough}, and {with_all}{trend}."


def _trend(mean: pd.Series, baseline: float, word: str) -> str:
    """Word the clause on whether the mean AUROC of each size is still rising. It is empty where that is unclear."""
    shares = mean.index / mean.index[-1]
    smaller = mean[(shares >= _LEAST_TREND_SHARE) & (shares <= _MOST_TREND_SHARE)]
    if smaller.empty:
        return ""
    if mean.iloc[-1] - smaller.iloc[-1] > _RISE:
        return f"; accuracy is still rising, so more {word} should help"
    if mean.iloc[-1] > baseline + _SIGNAL:
        return f"; it has hardly risen since {smaller.index[-1]:,} {word}"
    return ""


def _on_networks(table: pd.DataFrame) -> str:
    auroc = table[table["method"] == "vote"].set_index("network")["auroc"]
    return (
        f"The best network is {auroc.idxmax()} (AUROC {auroc.max():.3f}); pearson gives {auroc['pearson']:.3f}, the "
        f"worst ({auroc.idxmin()}) {auroc.min():.3f}, and the best baseline {best_baseline(table):.3f}."
    )


def _on_platforms(table: pd.DataFrame, word: str) -> str:
    """Rank the data sets at the largest size that all of them have, or else each at its own largest."""
    means = method_rows(table).groupby(["cells", "dataset"])["auroc"].mean().unstack()
    at_shared_sizes = means.dropna()
    if len(at_shared_sizes):
        compared = at_shared_sizes.iloc[-1]
        condition = f"With {at_shared_sizes.index[-1]:,} {word} each"
    else:
        compared = means.ffill().iloc[-1]
        condition = f"With all their {word}, which are not equally many"
    ranking = ", ".join(f"{name} {auroc:.3f}" for name, auroc in compared.sort_values(ascending=False).items())
    return f"{condition}, AUROC is: {ranking}; the best baseline gives {best_baseline(table):.3f}."
