"""What `programs` found, in words."""

import pandas as pd

# The verdict names this many programs.
_NAMED = 5
# With fewer cells or samples than this, finding no program says little.
_FEW_CELLS = 300


def programs_verdict(table: pd.DataFrame, cell_count: int, word: str) -> str:
    """Say how many programs recur, which are the strongest, and which may be technical."""
    if table.empty:
        verdict = f"No program recurs in separate halves of the {cell_count:,} {word}."
        if cell_count < _FEW_CELLS:
            verdict += f" So few {word} can show only the very strongest, so this does not mean that there is none."
        return verdict
    counted = "1 program recurs" if len(table) == 1 else f"{len(table)} programs recur"
    sentences = [f"{counted} in separate halves of the {cell_count:,} {word}."]
    biological = table[~table["technical"]].head(_NAMED)
    if len(biological):
        sentences.append(f"The strongest: {'; '.join(_with_place(row) for _, row in biological.iterrows())}.")
    technical = table[table["technical"]]
    if len(technical):
        reasons = technical["technical_reason"].str.replace(r" \(.*", "", regex=True)
        flagged = [f"{', '.join(ids)} ({reason})" for reason, ids in technical["program"].groupby(reasons, sort=False)]
        sentences.append(f"May be technical: {'; '.join(flagged)}.")
    return " ".join(sentences)


def _with_place(program: pd.Series) -> str:
    named = f"{program['program']} {program['name']}"
    return f"{named}, highest in {program['highest_in']}" if program["highest_in"] else named
