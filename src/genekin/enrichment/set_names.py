"""The wording of names: which are plain, how they are printed, and how two alike are told apart."""

import re
from collections import Counter
from collections.abc import Sequence

# A longer name does not fit a figure's label.
_LONGEST_NAME = 50
# Wording that marks a database's bookkeeping. The process itself has its own term, which holds its regulators too.
_JARGON = re.compile(
    r"regulation of|-regulating|involved in|\bvia\b|side of|protein-containing|microbody|^CD molecules|uncharacterized",
    re.IGNORECASE,
)
# Patterns of the databases' standing phrases, and the words that a paper would use.
_PLAINER_WORDS = {
    " biosynthetic process": " biosynthesis",
    " catabolic process": " catabolism",
    " metabolic process": " metabolism",
    " signaling pathway": " signaling",
    " containing$": " proteins",
}
# A word that has a capital only because its name is in title case. "Golgi" and the like are proper nouns.
_TITLE_WORD = re.compile(r"(?<=[ /-])(?!Golgi|Notch|Wnt|Hedgehog|Toll|Fanconi|Cajal|Schwann)[A-Z][a-z]{3,}\b")
# A list that no set covers is named by this many of its leading genes.
_GENES_IN_NAME = 3


def is_plain(name: str) -> bool:
    """Whether a set's name is short and free of jargon."""
    return len(name) <= _LONGEST_NAME and not _JARGON.search(name)


def printable(name: str) -> str:
    """A database's name in sentence case and plainer words. A first word such as "mRNA" or "p53" keeps its case."""
    name = name.strip()
    for phrase, plainer in _PLAINER_WORDS.items():
        name = re.sub(phrase, plainer, name)
    name = _TITLE_WORD.sub(lambda word: word[0].lower(), name)
    first_word = re.split(r"[ -]", name)[0].rstrip(",")
    if first_word.isalpha() and first_word.islower():
        return name[0].upper() + name[1:]
    return name


def name_from_genes(genes: Sequence[str]) -> str:
    """The name of a list that no set covers, such as "TP53/MDM2/CDKN1A"."""
    return "/".join(genes[:_GENES_IN_NAME])


def told_apart(names: list[str], gene_lists: Sequence[Sequence[str]]) -> list[str]:
    """Make the names distinct. Each list that shares its name adds its first gene that no such list has added."""
    uses = Counter(names)
    taken = set(names)
    distinct = []
    for name, genes in zip(names, gene_lists, strict=True):
        if uses[name] == 1:
            distinct.append(name)
            continue
        # Numbers serve only where the genes run out, as when one short list is given many times.
        marks = [*genes, *range(1, len(names) + 1)]
        marked = next(f"{name} ({mark})" for mark in marks if f"{name} ({mark})" not in taken)
        taken.add(marked)
        distinct.append(marked)
    return distinct
