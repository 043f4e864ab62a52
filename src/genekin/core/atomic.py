"""Files and folders that appear whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from genekin.core.errors import InputError

_PREFIX = ".genekin-unfinished-"


@contextmanager
def staging(target: Path) -> Iterator[Path]:
    """A hidden folder beside `target` to build it in, removed on leaving."""
    target.parent.mkdir(parents=True, exist_ok=True)
    remove_abandoned(target.parent)
    folder = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=target.parent))
    try:
        with FileLock(folder / "lock"):
            (folder / "in-use").touch()
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def remove_abandoned(parent: Path) -> None:
    """Clear what killed processes left. A live process holds its folder's lock."""
    for marker in parent.glob(f"{_PREFIX}*/in-use"):
        with suppress(OSError, Timeout), FileLock(marker.with_name("lock"), timeout=0):
            for earlier in marker.parent.glob("replaced/*"):
                if not (parent / earlier.name).exists():
                    earlier.rename(parent / earlier.name)
            shutil.rmtree(marker.parent, ignore_errors=True)


@contextmanager
def new_file(target: Path) -> Iterator[Path]:
    """A path to write, which becomes `target` on success."""
    with staging(target) as folder:
        draft = folder / f"new-{target.name}"
        yield draft
        draft.replace(target)


def swap_in(draft: Path, target: Path) -> None:
    """Put a folder built in `staging` in the place of `target`, which may exist."""
    aside = draft.parent / "replaced" / target.name
    aside.parent.mkdir(exist_ok=True)
    try:
        with suppress(FileNotFoundError):
            target.rename(aside)
        draft.rename(target)
    except BaseException:
        if aside.exists() and not target.exists():
            aside.rename(target)
        raise


def check_writable(target: Path) -> None:
    parent = next(folder for folder in target.parents if folder.exists())
    if not parent.is_dir() or not os.access(parent, os.W_OK):
        raise InputError(
            f"{target} cannot be written: {parent} is not a folder that you can write in. Give another -o."
        )
