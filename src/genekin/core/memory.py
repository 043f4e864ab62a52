"""The memory that a run may use, and refusing work that would not fit."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from genekin.core.errors import InputError

GB = 1e9
BASE_BYTES = 0.45 * GB  # Python, its libraries and the knowledge
_UNITS = {"k": 1e3, "m": 1e6, "g": GB, "t": 1e12}

_limit: ContextVar[float | None] = ContextVar("memory", default=None)


def parse_size(size: object) -> float:
    """Bytes. A bare number is gigabytes."""
    parts = re.fullmatch(r"(\d+\.?\d*)\s*(?:([kmgt])(i?)b?)?", str(size).strip().lower())
    if not parts or not float(parts[1]):
        raise InputError(f"--memory takes a size such as 8GB or 500MB, not {size!r}.")
    unit = parts[2] or "g"
    return float(parts[1]) * (1024 ** (list(_UNITS).index(unit) + 1) if parts[3] else _UNITS[unit])


@contextmanager
def using_memory(size: object) -> Iterator[None]:
    token = _limit.set(None if size is None else parse_size(size))
    try:
        yield
    finally:
        _limit.reset(token)


def memory_limit() -> float:
    import psutil

    return _limit.get() or psutil.virtual_memory().total


def spare_bytes() -> int:
    """For values that are quicker to keep than to read again."""
    return int(min(256 * 2**20, memory_limit() / 16))


def check_fits(needed: float, job: str, remedy: str) -> None:
    """`needed` is beyond what any run takes."""
    if BASE_BYTES + needed > memory_limit():
        whose = "--memory allows" if _limit.get() else "this machine has"
        total = (BASE_BYTES + needed) / GB
        raise InputError(
            f"{job} needs about {total:.1f} GB, and {whose} {memory_limit() / GB:.1f} GB. {remedy}; or run with "
            f"--memory {total + 0.1:.1f}GB where there is that much."
        )
