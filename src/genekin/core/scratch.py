"""The cache folder, and scratch space in it."""

import os
import weakref
from contextlib import ExitStack
from pathlib import Path

from platformdirs import user_cache_path

from genekin.core.atomic import staging


def cache_folder() -> Path:
    return Path(os.environ.get("GENEKIN_CACHE") or user_cache_path("genekin")).expanduser().absolute()


class Scratch:
    """A folder that lasts as long as this object. A pickled copy can read it, but does not own it.

    It lies in the cache, because the system's temporary folder is often memory, and not shared by a cluster.
    """

    def __init__(self) -> None:
        stack = ExitStack()
        self.path = stack.enter_context(staging(cache_folder() / "scratch" / "files"))
        weakref.finalize(self, stack.close)
