"""The manual's `sh` and `python` examples run, in order, on the studies that they name."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

DOCS = Path(__file__).parent.parent / "docs"
PAGES = {
    "tutorial-screen": ["PCLAF", "better than the baselines", "C1QC: detected", "supported here", "reference alone"],
    "tutorial-similar": ["The 10 seeds hang together", "HOXA6", "PBX3", "Did you mean 'MEIS2'", "In 2 of 2 queries"],
    "tutorial-programs": ["Interferon response", "genekin_P1", "tumour"],
    "tutorial-compare": ["ISG15: rewired", "of 8 donors, paired", "None of 8,9", "T cell (0% of malignant"],
    "tutorial-groups": ["G1 among them", "nterferon"],
    "knowledge": ["bundled"],
}


def examples(page):
    return re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def test_every_page_with_examples_is_run():
    assert {page.stem for page in DOCS.glob("*.md") if examples(page)} == set(PAGES)


@pytest.mark.parametrize("name", PAGES)
def test_examples(name, data, tmp_path):
    for study in data.glob("expression/*/*.h5ad"):
        (tmp_path / study.name).symlink_to(study.absolute())
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    printed = ""
    for language, code in examples(DOCS / f"{name}.md"):
        command = ["sh", "-ec", code] if language == "sh" else [sys.executable, "-c", code]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        printed += done.stdout + "".join(path.read_text() for path in tmp_path.glob("*/hits.tsv"))
    assert [text for text in PAGES[name] if text not in printed] == []
