"""Finished steps of a long job, kept in the cache until the job is done."""

import hashlib
import json
import shutil
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np

from genekin.core.atomic import new_file
from genekin.core.scratch import cache_folder
from genekin.core.version import __version__


class Checkpoint:
    """Named by everything that the results depend on. A cache that cannot be used only costs the resuming."""

    def __init__(self, kind: str, settings: Any, arrays: Iterable[np.ndarray]) -> None:
        digest = hashlib.sha256(json.dumps([__version__, settings]).encode())
        for array in arrays:
            digest.update(np.ascontiguousarray(array).data)
        self.folder = cache_folder() / kind / digest.hexdigest()[:32]

    def get(self, step: int) -> Any:
        with suppress(OSError, ValueError):
            return json.loads((self.folder / f"{step}.json").read_bytes())
        return None

    def put(self, step: int, result: Any) -> Any:
        with suppress(OSError), new_file(self.folder / f"{step}.json") as draft:
            draft.write_text(json.dumps(result))
        return result

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
