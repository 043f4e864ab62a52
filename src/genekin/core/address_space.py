"""Living under `ulimit -v` or `ulimit -d`, which count memory that is only reserved as if it were used.

Native libraries abort or hang when a reservation fails, so they are kept from reserving much, and work that would
come near the limit is refused before it starts. Nothing heavy is imported here, because this must come first.
"""

import math
import os
import sys
from functools import cache

from genekin.core.errors import InputError

# The least in which the libraries load and a small job runs.
_LEAST_BYTES = 1e9
# Reserved beyond what is in use: by the libraries' code, and by each thread's stack and BLAS buffers.
_LIBRARY_RESERVE = 420e6
_THREAD_RESERVE = 80e6
# One thread for each of these keeps the threads' reserves to a small part of the limit.
_BYTES_PER_THREAD = 1e9
_M_ARENA_MAX = -8  # from glibc's malloc.h


def limit_bytes() -> float:
    """The limit, or infinity. Only Linux enforces one."""
    if sys.platform != "linux":
        return math.inf
    import resource

    limits = [resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA)]
    return min((limit for limit in limits if limit != resource.RLIM_INFINITY), default=math.inf)


def most_threads() -> float:
    """How many threads the limit has room for, or infinity."""
    return max(limit_bytes() / _BYTES_PER_THREAD, 1)


def usable_bytes(threads: int) -> float:
    """What the limit leaves for memory that is really used."""
    if limit_bytes() == math.inf:
        return math.inf
    import psutil

    # A notebook may have reserved more than genekin alone would.
    now = psutil.Process().memory_info()
    reserved = max(_LIBRARY_RESERVE + _THREAD_RESERVE * threads, now.vms - now.rss)
    return max(limit_bytes() - reserved, 0)


@cache
def prepare() -> None:
    """Call this before NumPy and Arrow are imported. Without a limit it does nothing."""
    limit = limit_bytes()
    if limit == math.inf:
        return
    if limit < _LEAST_BYTES:
        raise InputError(
            f"ulimit allows {limit / 1e9:.2f} GB of virtual memory, and genekin needs {_LEAST_BYTES / 1e9:.0f} GB to "
            "start. Raise 'ulimit -v', or ask your scheduler for more memory."
        )
    share_one_heap()
    # OpenBLAS reserves a buffer for each core.
    asked = os.environ.get("OPENBLAS_NUM_THREADS") or os.environ.get("OMP_NUM_THREADS", "")
    if not asked.isdecimal() or int(asked) > most_threads():
        os.environ["OPENBLAS_NUM_THREADS"] = str(int(most_threads()))


def share_one_heap() -> None:
    """Let Arrow and all threads allocate from one heap, for the rest of the process. Call it before Arrow is imported.

    Otherwise Arrow reserves a gigabyte and malloc 64 MB for each thread, and none reuses what another has freed.
    """
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    if sys.platform != "linux":
        return
    import ctypes

    c_library = ctypes.CDLL(None)
    if hasattr(c_library, "mallopt"):
        c_library.mallopt(_M_ARENA_MAX, 1)
