"""Differential gene groups on the protein network."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from genekin.analyses.entry import run_info, running, takes
from genekin.analyses.footprint import check_tests
from genekin.analyses.group_search import GroupSearch, stability_table
from genekin.analyses.groups_result import GroupsResult, can_select, groups_verdict
from genekin.core.errors import InputError
from genekin.core.journal import notice, timed
from genekin.core.options import GroupsOptions
from genekin.core.stats import FDR
from genekin.core.texts import named
from genekin.differences.design import UNIT_CELLS, Design
from genekin.differences.enrichment import enrich_lists
from genekin.differences.entropy import GeneGroups
from genekin.expression.cells import Cells
from genekin.expression.opening import open_cells
from genekin.knowledge.collections import Collection, collections_for, own_set_names
from genekin.knowledge.gene_lists import read_symbols
from genekin.knowledge.ontology import incidence
from genekin.knowledge.proteins import Proteins, protein_network

_PAPER_DETECTED = (0.1, 0.9)
_FIRST_GROUPS = 5


@takes(GroupsOptions)
def groups(data: Any, **options: Any) -> GroupsResult:
    """Find the groups of interacting genes that differ between cell populations, and name their pathways.

    Parameters
    ----------
    data
        An AnnData, a DataFrame or a path, or a list of them to pool. It is never modified.
    """
    chosen = GroupsOptions.of(options)
    with running(chosen):
        if not chosen.groupby and chosen.method == "test":
            notice("Without --groupby there is nothing to test, so only the paper's method applies (--method paper).")
            chosen = replace(chosen, method="paper")
        cells = _open(data, chosen)
        check_tests(cells)
        design = Design.of(cells.obs, chosen.groupby, chosen, cells.scale.assay) if chosen.groupby else None
        if design is not None:
            labelled = np.flatnonzero((design.labels.codes >= 0) & (design.strata >= 0))
            cells, design = cells.take(labelled), design.take(labelled)
        with timed("knowledge"):
            proteins, collections = protein_network(chosen, cells.species), collections_for(chosen, cells.species)
            lists = {
                name: read_symbols(given, cells.species, f"the {name}")
                for name in ("background", "reference")
                if (given := getattr(chosen, name)) is not None
            }
        search = GroupSearch(cells, design, proteins.adjacency(cells.genes.index), chosen)
        _describe_network(proteins, search)
        found, selection = search.find()
        if not len(found.edges):
            raise InputError(
                "No gene group has a protein edge inside it. Give a fuller network with --ppi, or more genes."
            )
        if selection is None:
            raise InputError(
                f"No two labels have {UNIT_CELLS} cells each in a donor (and stratum of --within). Pool labels with "
                "--group, or give --donor none."
            )
        table = selection.groups.assign(genes=found.sizes, edges=found.edge_counts)
        table = table.sort_values(
            "entropy" if selection.kind == "paper" else "entropy_gap", ascending=False, kind="stable"
        )
        table.insert(0, "group", [f"G{rank}" for rank in range(1, len(table) + 1)])
        ids = table["group"].sort_index()
        with timed("enrichment"):
            enrichment = _enrich(found, cells.genes.index, lists.get("background"), collections)
        table["name"] = enrichment.drop_duplicates("list").set_index("list")["name"].reindex(table.index, fill_value="")
        shown = table[table["selected"]] if table["selected"].any() or can_select(selection) else table[:_FIRST_GROUPS]
        enrichment = (
            enrichment.set_index("list")
            .join(shown["group"], how="right")
            .dropna(subset="term")
            .astype({"overlap": int, "size": int})
        )
        genes = pd.DataFrame(
            {
                "gene": cells.genes.index,
                "group": np.append(ids, "")[found.of_gene],
                "score": selection.gene_scores,
                "selected": np.isin(found.of_gene, table.index[table["selected"]]),
                "partners": np.bincount(found.edges.ravel(), minlength=len(cells.genes)),
                **{column: cells.genes[column].to_numpy() for column in ("input_name", "detected", "mean")},
            }
        )
        if "reference" in lists:
            genes["reference"] = genes["gene"].isin(lists["reference"])
        leading = ["group", "name", "genes", "edges"]
        tables = {
            "groups": table[leading + table.columns.drop(leading).tolist()].reset_index(drop=True),
            "genes": genes.sort_values(["score", "gene"], ascending=[False, True], ignore_index=True),
            "enrichment": enrichment[["group", *enrichment.columns.drop("group")]].reset_index(drop=True),
            "activity": selection.shares.set_axis(ids, axis=1)[table["group"]]
            .rename_axis("label")
            .melt(var_name="group", value_name="share", ignore_index=False)
            .reset_index(),
            "edges": pd.DataFrame(named(found.edges, cells.genes.index), columns=["gene_a", "gene_b"]).assign(
                group=named(found.of_gene[found.edges[:, 0]], ids)
            ),
        }
        if chosen.stability and not table[["selected", "consistent"]].any(axis=None):
            notice("--stability was skipped: all the cells find no group, so there is nothing to find again.")
        elif chosen.stability:
            with timed("stability"):
                tables["stability"] = stability_table(search, found, selection)
        verdict = groups_verdict(tables["groups"], selection)
        return GroupsResult(
            run_info("groups", chosen, cells.describe(), verdict, design=selection.kind, donors=int(selection.donors)),
            tables,
            {},
        )


def _open(data: Any, options: GroupsOptions) -> Cells:
    """On the scale of the paper, log2(TPM + 1), and for its method with its filter."""
    low, high = _PAPER_DETECTED
    as_published = options.method == "paper" and not options.no_qc
    reading = replace(options, min_detected=low) if as_published and options.min_detected is None else options
    cells = open_cells(data, reading, lambda: own_set_names(options))
    if as_published:
        varying = cells.genes.index[cells.genes["detected"] < high]
        if len(varying) < options.components:
            raise InputError(
                f"The paper keeps genes detected in under {high:.0%} of cells, which leaves {len(varying)}. Give "
                "--no-qc."
            )
        notice(f"The paper's filter, detected in under {high:.0%} of cells, leaves {len(varying):,} genes.")
        cells = cells.with_genes(varying)
    return replace(cells, scale=replace(cells.scale, divisor=1))


def _describe_network(proteins: Proteins, search: GroupSearch) -> None:
    linked, edges = np.count_nonzero(np.diff(search.adjacency.indptr)), search.adjacency.nnz // 2
    thin = (
        " The bundled network is thin (physical links of the highest confidence), so a group may rest on a few edges: "
        "see the column 'edges'. For all of STRING, run 'genekin data update', or give its links file as --ppi."
    )
    notice(
        f"{linked:,} of the {len(search.cells.genes):,} genes are in the protein network, with {edges:,} edges."
        + thin * proteins.is_bundled
    )


def _enrich(
    found: GeneGroups, genes: pd.Index, background: pd.Series | None, collections: list[Collection]
) -> pd.DataFrame:
    universe = (genes if background is None else pd.Index(background.dropna().unique())).sort_values()
    notice(f"Enrichment is against {len(universe):,} {'tested' if background is None else 'background'} genes.")
    places = universe.get_indexer(genes)
    inside = (places >= 0) & (found.of_gene >= 0)
    return enrich_lists(
        incidence(found.of_gene[inside], places[inside], (len(found.sizes), len(universe))), universe, collections, FDR
    )
