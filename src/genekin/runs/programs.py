"""Which programs a gene belongs to, in a run of `programs` or of `predict`."""

import pandas as pd

from genekin.runs.run import Run


def memberships(run: Run) -> pd.DataFrame:
    """A row for each gene and program that it is a member of, with the program's facts. A gene's strongest is first."""
    genes = run.table("genes" if run.command == "programs" else "program_genes")
    facts = run.table("programs")[["program", "name", "highest_in", "technical_reason"]]
    members = genes.loc[genes["member"], ["gene", "program", "weight"]].merge(facts, on="program")
    return members.sort_values("weight", ascending=False, kind="stable", ignore_index=True)


def membership_texts(run: Run) -> pd.Series:
    """Each member's programs in words, by gene, as "P5 Mitosis [highest in GMP]". Older runs have none."""
    if "programs" not in run.tables:
        return pd.Series(dtype=object)
    members = memberships(run)
    texts = []
    for row in members.itertuples():
        remarks = []
        if row.highest_in:
            remarks.append(f"highest in {row.highest_in}")
        if row.technical_reason:
            remarks.append(f"may be technical: {row.technical_reason}")
        named = f"{row.program} {row.name}"
        texts.append(f"{named} [{', '.join(remarks)}]" if remarks else named)
    return pd.Series(texts, dtype=object).groupby(members["gene"].to_numpy(object)).agg("; ".join)
