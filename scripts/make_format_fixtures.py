"""Save a small run of each command as tests/formatN, once for each new run format N.

Every later release must open these runs, so they are never edited or made again.
Run it as: python scripts/make_format_fixtures.py
"""

import contextlib
import shutil
import sys
import tempfile
from pathlib import Path

import genekin as gk
from genekin.runs.run import FORMAT

TESTS = Path(__file__).absolute().parent.parent / "tests"


def small_results() -> list[gk.Result]:
    """Run each command on planted data. The gene sets are written to the working folder."""
    sys.path.insert(0, str(TESTS))
    from synthetic import module_edges, rewired_cells, write_gmt

    adata = rewired_cells(cells=600, donors=4)[:, :90]
    shared = {"annotations": write_gmt(adata, Path("modules.gmt")), "quiet": True}
    return [
        gk.predict(adata, genes=adata.var_names[:3], save_scores=True, **shared),
        gk.programs(adata, groupby="kind", gene_sets=shared["annotations"], quiet=True),
        gk.similar(adata, genes=adata.var_names[5:10], quiet=True),
        gk.compare(adata, groupby="kind", genes=adata.var_names[:3], **shared),
        gk.sweep(adata, sizes=50, repeats=2, **shared),
        gk.groups(adata, groupby="kind", ppi=module_edges(adata), gene_sets="GO", components=3, **shared),
        gk.enrich(adata.var_names[:20], background=adata.var_names, gene_sets="GO", **shared),
    ]


def main() -> None:
    # A run records the paths of its inputs relative to itself. Made beside them, it records no path of this machine.
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for result in small_results():
            saved = result.save(result.command)
            # The report is most of a run's size, and opening a run does not read it.
            without_report = shutil.ignore_patterns("report.html")
            shutil.copytree(saved, TESTS / f"format{FORMAT}" / result.command, ignore=without_report)


if __name__ == "__main__":
    main()
