"""genekin beside the plain pipeline, as whole processes: python benchmarks/speed.py"""

import tempfile
from pathlib import Path

from common import DATA, genekin, measure, plain, show, study, write_dense
from scale import CONTRAST

RUNS = {"vote": ["--method", "vote"], "expression only": ["--expression-only"], "default": []}


def main():
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        dense = write_dense(Path(folder) / "dense.h5ad")
        fresh = {"NUMBA_CACHE_DIR": str(Path(folder) / "kernels"), "GENEKIN_CACHE": str(Path(folder) / "cache")}
        first, later = (genekin("predict", study("aml_vangalen"), **fresh) for _ in range(2))
        earlier_gaf = DATA / "knowledge/go/2024-09/human.gaf.gz"
        refit, refitted = (
            genekin("predict", study("aml_vangalen"), "--annotations", earlier_gaf, **fresh) for _ in range(2)
        )
        for name, path, assay in [("aml_vangalen", study("aml_vangalen"), "umi"), ("dense, 300 x 9,000", dense, "log")]:
            yardstick = plain(path, assay)
            rows.append(
                {"Data": name, "Run": "plain", "Seconds": yardstick.seconds, "GB": yardstick.gigabytes, "Speed-up": 1}
            )
            for method, options in RUNS.items():
                cost = genekin("predict", path, *options, repeats=3, **fresh)
                ratio = yardstick.seconds / cost.seconds
                rows.append(
                    {"Data": name, "Run": method, "Seconds": cost.seconds, "GB": cost.gigabytes, "Speed-up": ratio}
                )
            if name == "aml_vangalen":
                for command, options in (("programs", ()), ("compare", CONTRAST)):
                    cost = genekin(command, path, *options, repeats=3, **fresh)
                    ratio = yardstick.seconds / cost.seconds
                    rows.append(
                        {"Data": name, "Run": command, "Seconds": cost.seconds, "GB": cost.gigabytes, "Speed-up": ratio}
                    )
    show(rows)
    print(f"predict on the 16,739 genes of tcga_coadread: {genekin('predict', study('tcga_coadread'), repeats=3)}.")
    print(
        f"A first run takes {first.seconds - later.seconds:.1f} s longer, to compile and to fit the reference: {first}."
    )
    print(f"New annotations take {refit.seconds - refitted.seconds:.1f} s longer, once.")
    print(f"genekin --help takes {measure('-m', 'genekin', '--help').seconds:.2f} s.")


if __name__ == "__main__":
    main()
