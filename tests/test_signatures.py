"""What an editor sees of genekin agrees with what runs."""

import ast
import doctest
import inspect
import subprocess
import sys
import typing
from pathlib import Path

import pandas as pd
import pytest

import genekin as gk
from genekin.analyses.registry import COMMANDS, public_names
from genekin.core.options import UpdateOptions

ANALYSES = {command.name: (command.function(), command.options_type) for command in COMMANDS}
WITH_OPTIONS = ANALYSES | {"update": (gk.data.update, UpdateOptions)}
PLAIN_TYPES = {"flag": bool, "integer": int, "number": float, "text": str}


def alternatives(hint):
    """The types that a hint allows."""
    is_union = typing.get_origin(hint) in (typing.Union, type(int | str))
    return typing.get_args(hint) if is_union else (hint,)


@pytest.mark.parametrize("name", WITH_OPTIONS)
def test_a_signature_has_its_options_names_defaults_and_choices(name):
    function, options_type = WITH_OPTIONS[name]
    parameters = inspect.signature(function).parameters.values()
    defaults = {each.name: each.default for each in parameters if each.kind is each.KEYWORD_ONLY}
    specs = options_type.specs()
    assert defaults == {option: spec.default for option, spec in specs.items()}

    hints = typing.get_type_hints(function)
    for option, spec in specs.items():
        allowed = alternatives(hints[option])
        literals = [typing.get_args(each) for each in allowed if typing.get_origin(each) is typing.Literal]
        assert literals == ([spec.choices] if spec.choices else []), option
        assert (type(None) in allowed) == (spec.default is None), option
        if spec.kind in PLAIN_TYPES and not spec.choices:
            assert PLAIN_TYPES[spec.kind] in allowed, option


def test_the_imports_for_editors_are_the_registrys():
    module = ast.parse(Path(gk.__file__).read_text(encoding="utf-8"))
    [for_editors] = [node.body for node in module.body if isinstance(node, ast.If)]
    imported = {}
    exec(compile(ast.Module(for_editors, type_ignores=[]), gk.__file__, "exec"), imported)
    for helper in ("__builtins__", "plots", "update"):
        del imported[helper]
    assert imported == {name: getattr(gk, name) for name in public_names()}


@pytest.mark.parametrize("name", WITH_OPTIONS)
def test_a_mistyped_keyword_gets_a_suggestion(name):
    function, _ = WITH_OPTIONS[name]
    with pytest.raises(gk.InputError, match=r"no option 'quite'\. Did you mean 'quiet'"):
        function(quite=True)


def test_none_means_the_default(planted):
    result = gk.network(planted, network=None, top_k=None, subset=None, quiet=True)
    assert result.info["parameters"] == gk.network(planted, quiet=True).info["parameters"]
    assert result.verdict == "A pearson network of 400 genes, from 600 cells."
    assert any("umi" in notice for notice in result.notices)


def test_a_subset_may_be_a_dict(planted):
    result = gk.network(planted, subset={"donor": ["d0", "d1"], "kind": "a"}, no_qc=True, quiet=True)
    assert result.info["input"]["cells_kept"] == len(planted.obs.query("donor in ['d0', 'd1'] and kind == 'a'"))


def test_load_refuses_a_run_of_another_analysis_than_expected():
    folder = Path(__file__).parent / "format1" / "sweep"
    assert isinstance(gk.load(folder, expect=gk.SweepResult), gk.SweepResult)
    with pytest.raises(gk.InputError, match="holds a SweepResult, not a PredictResult"):
        gk.load(folder, expect=gk.PredictResult)


def run_examples(function, **names):
    """Run the Examples of a docstring, and return the names that they leave."""
    examples = doctest.DocTestParser().get_doctest(function.__doc__, {"gk": gk, **names}, function.__name__, None, 0)
    outcome = doctest.DocTestRunner(verbose=False).run(examples, clear_globs=False)
    assert outcome.attempted and not outcome.failed
    assert "\nReturns\n" in inspect.getdoc(function)
    return examples.globs


@pytest.mark.parametrize("name", [*ANALYSES, "load"])
def test_the_examples_run_and_every_table_is_a_property(name, planted, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    adata = planted.copy()
    adata.obs["condition"] = adata.obs["kind"].map({"a": "control", "b": "treated"})
    result = run_examples(getattr(gk, name), adata=adata)["result"]
    for table in getattr(result, "tables", ()):
        # The cells' scores come indexed by their names.
        saved = getattr(result, table).reset_index() if table == "scores" else getattr(result, table)
        assert saved.equals(result.tables[table])
        assert typing.get_type_hints(getattr(type(result), table).fget) == {"return": pd.DataFrame}


CORRECT_SCRIPT = """
from pathlib import Path
from typing import assert_type

import pandas as pd

import genekin as gk

frame = pd.DataFrame()
result = gk.predict(frame, method="vote", genes=["TP53"], subset={"kind": ["a", "b"], "day": 3})
assert_type(result, gk.PredictResult)
assert_type(result.predictions, pd.DataFrame)
assert_type(result.explain("TP53").terms, pd.DataFrame)
assert_type(gk.load(result.save("out"), expect=gk.PredictResult).metrics, pd.DataFrame)
assert_type(gk.compare({"a": frame, "b": frame}, cells=100).summary, pd.DataFrame)
assert_type(gk.groups([Path("a.h5ad")], groupby="kind", gene_sets=["GO", {"mine": ["TP53"]}]).groups, pd.DataFrame)
assert_type(gk.enrich({"up": ["TP53"]}, gene_sets=frame, background=result).enrichment, pd.DataFrame)
assert_type(gk.sweep("a.h5ad", sizes=[100, 200]).notices, list[str])
assert_type(gk.network(frame).edges, pd.DataFrame)
assert_type(gk.data.update(only="go"), pd.DataFrame)
gk.pl.dag(gk.demo(), "IRF7")
"""
# Each line of a wrong script, with a part of mypy's complaint.
MISTAKES = {
    'gk.predict("a.h5ad", metod="vote")': 'Unexpected keyword argument "metod"',
    'gk.predict("a.h5ad", method="votes")': 'Argument "method" to "predict" has incompatible type',
    "count: int = gk.demo().predictions": 'expression has type "DataFrame"',
    "gk.predikt": 'no attribute "predikt"',
    "gk.pl.dags": 'no attribute "dags"',
}
# Libraries that are slow to check, and that no public signature mentions.
MYPY_CONFIG = """
[mypy]
[mypy-numba.*,llvmlite.*,dask.*,distributed.*,zarr.*,rich.*,sqlalchemy.*,jinja2.*,requests.*,rdata.*,xarray.*]
follow_imports = skip
"""


def test_mypy_accepts_a_correct_script_and_rejects_each_mistake(tmp_path):
    (tmp_path / "correct.py").write_text(CORRECT_SCRIPT)
    (tmp_path / "wrong.py").write_text("\n".join(["import genekin as gk", *MISTAKES]))
    (tmp_path / "mypy.ini").write_text(MYPY_CONFIG)
    command = [sys.executable, "-m", "mypy", "--strict", "--no-error-summary", "correct.py", "wrong.py"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    errors = [line for line in done.stdout.splitlines() if ": error: " in line]
    assert len(errors) == len(MISTAKES), done.stdout + done.stderr
    for error, complaint in zip(errors, MISTAKES.values(), strict=True):
        assert error.startswith("wrong.py")
        assert complaint in error
