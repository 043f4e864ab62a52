"""Time and memory of every command and its library call: python benchmarks/commands.py"""

import tempfile
import time
from pathlib import Path

import anndata
from common import genekin, measure, show, study

import genekin as gk

SMALL, LARGE = "kang_ifnb", "aml_vangalen"
SEEDS = "ISG15 IFI6 MX1 IFIT1 IFIT3 OAS1 LY6E IRF7 ISG20 STAT1"
CONTRASTS = {SMALL: {"groupby": "condition"}, LARGE: {"groupby": "malignant", "group": "malignant", "versus": "normal"}}


def jobs(name, genes):
    """Label, command, input and options."""
    path = study(name)
    return [
        ("predict", "predict", path, {}),
        ("predict --method vote", "predict", path, {"method": "vote"}),
        ("programs", "programs", path, {}),
        ("similar", "similar", path, {"genes": genes.with_name("seeds.txt")}),
        ("network", "network", path, {}),
        ("compare", "compare", path, CONTRASTS[name]),
        ("sweep --sizes 500", "sweep", path, {"sizes": 500}),
        ("groups", "groups", path, CONTRASTS[name]),
        ("enrich", "enrich", genes, {}),
    ]


def main():
    rows = {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for data, listed in ((SMALL, 100), (LARGE, 2000)):
            adata = anndata.read_h5ad(study(data))
            (folder / "genes.txt").write_text("\n".join(adata.var_names[:listed]))
            (folder / "seeds.txt").write_text("\n".join(SEEDS.split()))
            for number, (label, command, given, options) in enumerate(jobs(data, folder / "genes.txt")):
                row = rows.setdefault(label, {"Command": f"`{label}`"})
                flags = [part for option, value in options.items() for part in (f"--{option}", value)]
                if data == SMALL:
                    row["First run, small"] = (
                        f"{genekin(command, given, *flags, NUMBA_CACHE_DIR=str(folder / str(number))).seconds:.1f} s"
                    )
                    getattr(gk, command)(given, quiet=True, **options)
                cost, start = genekin(command, given, *flags), time.perf_counter()
                result = getattr(gk, command)(given if command == "enrich" else adata, quiet=True, **options)
                row[data] = f"{cost.seconds:.1f} s, {cost.gigabytes:.1f} GB"
                row[f"{data}, library"] = f"{time.perf_counter() - start:.1f} s"
                if label == "predict":
                    cost = measure("-m", "genekin", "explain", result.save(folder / data), "ISG15")
                    rows.setdefault("explain", {"Command": "`explain`"})[data] = (
                        f"{cost.seconds:.1f} s, {cost.gigabytes:.1f} GB"
                    )
    show([dict.fromkeys(rows["predict"], "") | row for row in rows.values()])


if __name__ == "__main__":
    main()
