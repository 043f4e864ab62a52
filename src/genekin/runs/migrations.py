"""Bringing a run that an earlier release saved up to the present format, in memory. Its files are not changed.

Format 1 had no `steps` and no `resolved`. They are recovered as far as the run itself tells, and what it does not tell
is left out. The constants and wordings here are those of the releases that wrote format 1, so they must not follow
later changes to the program. This is the only place where the text of a notice is read.
"""

import re
from collections.abc import Iterator
from typing import Any

from genekin.runs.run import Run

Record = dict[str, Any]

_FOLDS = 10
_JUDGED_SIZES = (20, 1000)
_DEFAULT_EVIDENCE = "EXP,IDA,IMP,IGI,IEP,TAS,IC"

# A notice about one of several inputs begins with that input's name.
_GIVEN_BATCHES = re.compile(
    r"(?:(?P<input>.*): )?Co-expression is taken within each (?P<column>.*) \((?P<count>[\d,]+) of them\)"
)
_DONOR_BATCHES = re.compile(
    r"(?:(?P<input>.*): )?Donors are in the column ['\"](?P<column>.*)['\"] \((?P<count>[\d,]+)\)\. The model takes"
)
_DONORS = re.compile(r"Donors are in the column ['\"](?P<column>.*)['\"] \([\d,]+\); ")
_COPY_NUMBER = re.compile(
    r"(?P<own_chromosome_share>\d+)% of genes' nearest neighbours .* \(chance is (?P<chance>\d+)%\), "
    r".* which leaves (?P<share_after>\d+)%"
)


def migrate(run: Run) -> None:
    """Update `run.info` in place. Each later format adds its own step here."""
    if run.info["format"] == 1:
        run.info |= {"format": 2, "resolved": _resolved(run.info), "steps": list(_steps(run))}
    if run.info["format"] == 2:
        # From format 3, `compare` sets genes against programs. Older runs keep their terms, and `runs.comparison`
        # reads both, so nothing else has to change.
        run.info["format"] = 3


def _resolved(info: Record) -> Record:
    options = info["parameters"]
    return {name: info["input"][name] for name in ("unit", "assay", "species") if options.get(name) == "auto"}


def _steps(run: Run) -> Iterator[Record]:
    yield from _knowledge(run)
    if run.command == "enrich":
        yield {"step": "enrichment", "background": run.info["findings"]["background"]}
        return
    yield from _reading(run)
    if run.command == "groups":
        yield from _gene_groups(run)
        return
    yield from _batches(run)
    yield from _copy_number(run)
    yield _prediction(run.info["parameters"])
    if run.command == "compare":
        yield from _comparison(run)


def _knowledge(run: Run) -> Iterator[Record]:
    """Whether --ppi-score applied to the network is not known, so no score is given."""
    options = run.info["parameters"]
    releases = run.info["knowledge"]
    if "ontology" in releases:
        evidence = options["evidence"] or _DEFAULT_EVIDENCE
        yield {"step": "gene_ontology", "aspect": options["aspect"], "evidence": evidence}
    if "protein network" in releases:
        yield {"step": "protein_network", "release": releases["protein network"]}


def _reading(run: Run) -> Iterator[Record]:
    """Format 1 counted the cells and genes that were kept, but not why the others were dropped."""
    read = run.info["input"]
    facts = {name: read[name] for name in ("unit", "assay", "species")}
    yield {"step": "read", **facts, "cells": read["cells_read"], "genes": read["genes_read"]}
    yield {"step": "transform", "unit": read["unit"], "scale": _scale(run)}
    yield {"step": "drop_cells", "dropped": read["cells_read"] - read["cells_kept"], "kept": read["cells_kept"]}
    yield {"step": "filter_genes", "kept": read["genes_kept"], "of": read["genes_read"]}


def _scale(run: Run) -> str:
    if run.info["input"]["unit"] == "log":
        return "as given"
    if run.assay == "bulk" or run.command == "groups":
        return "log2(TPM + 1)"
    return "log2(TPM/10 + 1)"


def _batches(run: Run) -> Iterator[Record]:
    options = run.info["parameters"]
    methods = [options["method"]]
    if options["method"] == "model" and (run.command == "predict" or options.get("over") == "networks"):
        methods.append("vote")
    for notice in run.notices:
        given = _GIVEN_BATCHES.match(notice)
        found = given or _DONOR_BATCHES.match(notice)
        if found:
            yield {
                "step": "batches",
                "input": found["input"],
                "column": found["column"],
                "count": int(found["count"].replace(",", "")),
                "used_by": methods if given else ["model"],
            }


def _copy_number(run: Run) -> Iterator[Record]:
    """There was a notice only where copy number was regressed out."""
    for notice in run.notices:
        found = _COPY_NUMBER.match(notice)
        if found:
            shares = {name: int(percent) / 100 for name, percent in found.groupdict().items()}
            yield {"step": "copy_number", "corrected": True, **shares}


def _prediction(options: Record) -> Record:
    sources = ["expression"]
    if options["method"] == "model" and options.get("with_ppi"):
        sources.append("protein network")
    return {
        "step": "predict",
        "method": options["method"],
        "sources": sources,
        "folds": _FOLDS,
        "judged_sizes": list(_JUDGED_SIZES),
    }


def _comparison(run: Run) -> Iterator[Record]:
    options = run.info["parameters"]
    shared = run.info["findings"]["shared_genes"]
    yield {"step": "filter_genes", "rule": "shared", "kept": shared, "of": run.info["input"]["genes_kept"]}
    contrasts = run.details["designs"].to_dict("records")
    for contrast in contrasts:
        yield {
            "step": "design",
            "groupby": options["groupby"],
            "groups": [contrast["group"], contrast["versus"]],
            "kind": contrast["design"],
            "donor_column": _donor_column(run),
            "donors": contrast["donors"],
            "cells": contrast["cells"],
            "within": options["within"],
        }
    if contrasts:
        yield _depth_matching(run)


def _gene_groups(run: Run) -> Iterator[Record]:
    options = run.info["parameters"]
    findings = run.info["findings"]
    as_published = findings["design"] == "paper"
    default_grouping = "mixture" if as_published else "combined"
    yield {"step": "grouping", "method": options["grouping"] or default_grouping, "components": options["components"]}
    if not as_published:
        yield {
            "step": "design",
            "groupby": options["groupby"],
            "groups": run.tables["activity"]["label"].unique().tolist(),
            "kind": findings["design"],
            "donor_column": _donor_column(run),
            "donors": findings["donors"],
            "within": options["within"],
        }
        yield _depth_matching(run)
    yield {"step": "enrichment", "background_from": "given" if options["background"] else "kept_genes"}


def _donor_column(run: Run) -> str | None:
    for notice in run.notices:
        found = _DONORS.match(notice)
        if found:
            return found["column"]
    return None


def _depth_matching(run: Run) -> Record:
    """Single cells were always matched in depth, but format 1 does not say how."""
    return {"step": "match_depth", "how": "none" if run.assay == "bulk" else None}
