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


def is_ambient(symbols: pd.Index, weights_of_members: np.ndarray) -> np.ndarray:
    """Judge each column of genes x programs weights, which are zero for the genes that are not members."""
    members = np.flatnonzero(weights_of_members.any(axis=1))
    is_abundant = np.array([bool(_ABUNDANT_PRODUCTS.fullmatch(symbol)) for symbol in symbols[members]], bool)
    squares = weights_of_members[members] ** 2
    return squares[is_abundant].sum(axis=0) >= _LEAST_SHARE * squares.sum(axis=0)
