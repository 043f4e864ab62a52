"""The gene sets that enrichment is tested in."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from genekin.core.errors import InputError
from genekin.core.journal import used_release
from genekin.core.options import GeneSetOptions
from genekin.core.species import HUMAN, SPECIES
from genekin.knowledge import store
from genekin.knowledge.gene_sets import GeneSets, SizeRange, stored_sets
from genekin.knowledge.gold import Knowledge, in_species, require_bundled
from genekin.knowledge.own_sets import IN_MEMORY, is_in_memory, name_of, read_own_sets

# Smaller sets cannot reach significance, and larger ones say little. The user's own sets are all tested.
_USEFUL_SIZES = SizeRange(smallest=5, largest=500)
_ANY_SIZE = SizeRange(smallest=1, largest=10**9)
_OWN_SETS_INSTEAD = "Give a GMT as --gene-sets"
ASPECT_NAMES = {"BP": "GO biological process", "MF": "GO molecular function", "CC": "GO cellular component"}


@dataclass(frozen=True)
class Collection:
    """Gene sets that are tested, and corrected for multiple testing, together."""

    name: str
    sets: GeneSets
    sizes: SizeRange  # of the sets that are tested, counted within the background
    is_nested: bool = False  # whether terms lie within one another, so that many say the same
    is_own: bool = True  # whether the sets are the user's, and not GO, Reactome or KEGG as genekin has them


def collections_for(options: GeneSetOptions, species: str) -> list[Collection]:
    """The collections of --gene-sets, in the symbols of `species`. A name that is given twice counts once."""
    default = ("GO", "Reactome") if species in SPECIES else ("GO",)
    collections = []
    named: set[str] = set()
    unnamed = 0
    for given in options.gene_sets or default:
        if is_in_memory(given):
            unnamed += 1
            name = IN_MEMORY if unnamed == 1 else f"{IN_MEMORY} {unnamed}"
            collections.append(_own_collection(given, name, species))
        elif given not in named:
            named.add(given)
            collections.append(_named_collection(given, options, species))
    return collections


def own_set_names(options: GeneSetOptions) -> list[str]:
    """The gene names in the user's own sets and annotations, as written there."""
    names = list(Knowledge(options).own_names())
    for given in options.gene_sets:
        if is_in_memory(given) or Path(given).expanduser().is_file():
            names.extend(read_own_sets(given).genes)
    return names


def _named_collection(name: str, options: GeneSetOptions, species: str) -> Collection:
    """One of the collections that genekin knows, or else the GMT file of this name."""
    match name.casefold():
        case "go":
            return _go(options, species)
        case "reactome":
            return Collection("Reactome", _reactome(species), _USEFUL_SIZES, is_nested=True, is_own=False)
        case "kegg":
            return Collection("KEGG", _kegg(species), _USEFUL_SIZES, is_own=False)
    if not Path(name).expanduser().exists():
        raise InputError(
            f"--gene-sets {name}: there is no such file or collection. Give GO, Reactome, KEGG, or a GMT file."
        )
    return _own_collection(name, name_of(name), species)


def _own_collection(given: Any, name: str, species: str) -> Collection:
    used_release(f"gene sets {name}", "given in Python" if is_in_memory(given) else "your file")
    return Collection(name, in_species(read_own_sets(given), species, every_copy=True), _ANY_SIZE)


def _go(options: GeneSetOptions, species: str) -> Collection:
    """GO, or the plain sets that --annotations puts in its place."""
    sets = Knowledge(options).for_enrichment(species)
    is_own = options.annotations is not None
    if is_own and not sets.parents.nnz:
        return Collection(name_of(options.annotations), sets, _ANY_SIZE)
    terms = sets.terms.assign(category=sets.terms["category"].replace(ASPECT_NAMES))
    return Collection("GO", replace(sets, terms=terms), _USEFUL_SIZES, is_nested=True, is_own=is_own)


def _kegg(species: str) -> GeneSets:
    # Imported here, since only downloads need the HTTP libraries.
    from genekin.knowledge.kegg import kegg_pathways

    require_bundled(species, "KEGG pathways", _OWN_SETS_INSTEAD)
    return in_species(kegg_pathways(), species, HUMAN, every_copy=True)


def _reactome(species: str) -> GeneSets:
    """The species' own pathways if they are bundled, and otherwise the human ones through orthologs."""
    require_bundled(species, "Reactome pathways", _OWN_SETS_INSTEAD)
    origin = species if store.has_table(f"{species}_reactome", store.BUNDLE) else HUMAN
    table = store.read_table(f"{origin}_reactome")
    used_release("Reactome", store.release_of(table))
    sets = stored_sets(table)
    return sets if origin == species else in_species(sets, species, origin, every_copy=True)
