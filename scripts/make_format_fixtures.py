"""Save a small run of each command, once for each new run format: python scripts/make_format_fixtures.py"""

import os
import sys
import tempfile
from pathlib import Path

import genekin as gk
from genekin.runs.run import FORMAT

TESTS = Path(__file__).absolute().parent.parent / "tests"


def main() -> None:
    sys.path.insert(0, str(TESTS))
    from synthetic import module_edges, rewired_cells, write_gmt

    target, adata = TESTS / f"format{FORMAT}", rewired_cells(cells=600, donors=4)[:, :90]
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)  # so that no path of this machine is recorded
        sets = {"annotations": write_gmt(adata, Path("modules.gmt")), "quiet": True}
        results = [
            gk.predict(adata, genes=adata.var_names[:3], save_scores=True, **sets),
            gk.compare(adata, groupby="kind", **sets),
            gk.sweep(adata, sizes=50, repeats=2, **sets),
            gk.groups(adata, groupby="kind", ppi=module_edges(adata), gene_sets="GO", components=3, **sets),
            gk.enrich(adata.var_names[:20], background=adata.var_names, gene_sets="GO", **sets),
        ]
        for result in results:
            result.save(target / result.command)


if __name__ == "__main__":
    main()
