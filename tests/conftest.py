import os

import pytest
from hypothesis import settings
from synthetic import planted_cells, write_gmt

import genekin as gk
from genekin.cli.process import tune_process

settings.register_profile("quick", deadline=None, derandomize=True, max_examples=25, database=None)
settings.load_profile("quick")
os.environ["MPLBACKEND"] = "Agg"
# The workers of pytest-xdist start after this, and so get the settings that must come before NumPy.
tune_process()
# glibc would hand each large array back to the system, and the next test would pay for those pages again.
os.environ.setdefault("MALLOC_MMAP_THRESHOLD_", str(2**30))
os.environ.setdefault("MALLOC_TRIM_THRESHOLD_", str(2**31))


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """The workers of one run share a cache, so that the reference is fitted once."""
    folder = tmp_path_factory.getbasetemp()
    of_all_workers = folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder
    os.environ["GENEKIN_CACHE"] = str(of_all_workers / "cache")


@pytest.fixture(scope="session")
def data():
    """The folder of public studies, which a clone does not have."""
    from common import DATA

    if not DATA.is_dir():
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"needs the public studies in {DATA}")
    return DATA


@pytest.fixture(scope="session")
def study(data):
    from common import study

    return study


@pytest.fixture(scope="session")
def planted():
    return planted_cells()


@pytest.fixture(scope="session")
def modules(planted, tmp_path_factory):
    """A GMT of the planted modules."""
    return write_gmt(planted, tmp_path_factory.mktemp("sets") / "modules.gmt")


@pytest.fixture(scope="session")
def voted(planted, modules):
    return gk.predict(planted, annotations=modules, method="vote", save_scores=True, quiet=True)


@pytest.fixture(scope="session")
def modelled(planted, modules):
    return gk.predict(planted, annotations=modules, save_scores=True, quiet=True)


@pytest.fixture
def cli():
    from click.testing import CliRunner

    from genekin.cli.commands import genekin

    return lambda *arguments: CliRunner().invoke(genekin, [str(each) for each in arguments], catch_exceptions=False)
