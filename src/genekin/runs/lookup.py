"""Finding the genes, terms and groups of a run, by any name that a user may give them."""

import pandas as pd

from genekin.core.errors import InputError, listing, suggestion
from genekin.knowledge.names import gene_names, symbols_in
from genekin.runs.gene_notes import hit_names
from genekin.runs.run import Run


def named_genes(run: Run) -> pd.DataFrame:
    """The columns gene and input_name, of the kept genes and then of the hits. A gene may be in both."""
    genes = run.table("genes")[["gene", "input_name"]]
    if "hits" not in run.tables:
        return genes
    hits = run.tables["hits"]
    return pd.concat([genes, hits[["input_name"]].assign(gene=hit_names(hits))], ignore_index=True)


def every_gene_name(run: Run) -> pd.DataFrame:
    """The columns gene and input_name, from every table that has both. A name without a gene stands for itself."""
    tables = [table for table in (run.tables | run.details).values() if {"gene", "input_name"} <= set(table.columns)]
    names = pd.concat([table[["gene", "input_name"]].astype(object) for table in tables], ignore_index=True).fillna("")
    return names.assign(gene=hit_names(names)).drop_duplicates()


def find_gene(run: Run, name: str) -> str:
    """Return the run's symbol for a gene that it kept, or for one of its hits.

    The name may be its current symbol, its name in the input, any other name of the gene, or that of its ortholog.
    """
    genes = named_genes(run)
    name = str(name)
    for column in ("gene", "input_name"):
        matches = genes.loc[genes[column] == name, "gene"]
        if len(matches):
            return matches.iloc[0]
    species = run.info["input"]["species"]
    symbols = set(genes["gene"])
    symbol = gene_names(species).match([name]).symbols[0]
    if symbol in symbols:
        return symbol
    ortholog = symbols_in(species, [name], f"{name} is")[0]
    if ortholog in symbols:
        return ortholog
    kept_count = len(run.table("genes"))
    message = f"{name} is not among the {kept_count:,} genes that this run kept.{suggestion(name, genes['gene'])}"
    if run.command == "predict":
        message += " Name it in --genes, and it gets an answer even if it is not expressed."
    raise InputError(message)


def find_term(run: Run, name: str) -> str:
    """Return the id of a term that is given by its id, its name, or a part of its name that no other term has."""
    terms = run.table("terms")
    wanted = name.strip().casefold()
    names = terms["name"].str.casefold()
    by_id = terms["term"].str.casefold() == wanted
    by_name = names == wanted
    by_part_of_name = names.str.contains(wanted, regex=False)
    for fits in (by_id, by_name, by_part_of_name):
        matches = terms[fits]
        if len(matches) == 1:
            return matches["term"].iloc[0]
        if len(matches) > 1:
            raise InputError(f"{name!r} fits several terms: {listing(matches['name'], 5)}. Give a whole name or an id.")
    raise InputError(
        f"This run has no term {name!r}.{suggestion(name, terms['name'])} Search the report for its terms."
    )


def term_name(run: Run, term: str) -> str:
    """The name of the term with this id."""
    return run.table("terms").set_index("term")["name"][term]


def compared_groups(run: Run) -> list[str]:
    """The groups of a `compare` run. The last row of its summary is not a group, but all of them together."""
    return run.table("summary")["group"].tolist()[:-1]
