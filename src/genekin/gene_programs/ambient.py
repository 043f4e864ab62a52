"""Recognising ambient RNA: transcripts of broken cells, of which every droplet takes up a varying amount.

Only the broken cells' most abundant transcripts are plentiful enough to show in other cells. So such a program rests
on those genes, while the program of the cell type itself has its many other markers too.
"""

import re

import numpy as np
import pandas as pd

# Genes that make up much of one cell type's RNA, by their human symbols. Those of other mammals differ only in case.
_ABUNDANT_PRODUCTS = re.compile(
    "|".join(
        [
            r"HB[ABDGEMQZ]\d?|HB[AB]-\w+",  # haemoglobins
            r"IG[HKL][ACGM]\d?[ABC]?|IG[HKL]V.+|JCHAIN",  # immunoglobulins
            r"PRSS[123]|CTRB[12]|CELA\w+|CP[AB][12]|CLPS|PNLIP|AMY2\w+|SYCN|CTRC",  # pancreatic enzymes
            r"INS\d?|GCG|SST|PPY|IAPP|GH1?|PRL|TG",  # hormones
            r"ALB|APO[AC][1-3]|FG[ABG]|ORM[12]|HP|TTR|SERPINA1\w?|MUP\d+",  # plasma proteins
            r"SFTP[ABC]\d?|SCGB\w+",  # secretions of the lung
            r"PG[AC]\d?|LIPF|GKN[12]|TFF[123]|DEFA\d+|REG[13][ABG]?",  # and of the gut
            r"CSN\w+|LALBA|PRM[12]|CRY[ABG][ABCD]\d?",  # milk, sperm and the lens
        ]
    ),
    re.IGNORECASE,
)
# A program is ambient if such genes have this share of its members' squared weights.
_LEAST_SHARE = 0.6
# Ambient RNA is spread over all droplets. If this share of the cells has so much of a program's variance, they are
# its own cells. Normal scores give them 12%.
_FEW_CELLS = 0.02
_CONCENTRATED_SHARE = 0.3


def is_ambient(symbols: pd.Index, weights_of_members: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Judge each column of genes x programs weights, which are zero for the genes that are not members.

    `scores` are cells x programs.
    """
    members = np.flatnonzero(weights_of_members.any(axis=1))
    is_abundant = np.array([bool(_ABUNDANT_PRODUCTS.fullmatch(symbol)) for symbol in symbols[members]], bool)
    squares = weights_of_members[members] ** 2
    rests_on_abundant = squares[is_abundant].sum(axis=0) >= _LEAST_SHARE * squares.sum(axis=0)
    deviations = (scores - scores.mean(axis=0)) ** 2
    is_among_few = scores >= np.quantile(scores, 1 - _FEW_CELLS, axis=0)
    is_concentrated = deviations.sum(axis=0, where=is_among_few) >= _CONCENTRATED_SHARE * deviations.sum(axis=0)
    return rests_on_abundant & ~is_concentrated
