"""The command line: options in, one library call, a summary out."""

import gc
import os
import signal
import sys
from types import FrameType

from genekin.cli.commands import genekin
from genekin.core.address_space import share_one_heap

# How many new objects start a garbage collection, and how many collections of one generation start one of the next.
# Importing the scientific stack makes a million long-lived objects, and at Python's own thresholds (700 and 10),
# scanning them costs a fifth of a run.
_OBJECTS_PER_COLLECTION = 200_000
_COLLECTIONS_PER_GENERATION = 50
# An idle thread of OpenBLAS spins for 2 to this power of cycles before it sleeps. At its own 28, a tenth of a second,
# it takes a core from our threads after every product.
_BLAS_PATIENCE = "16"
# Shells report a program that a signal ended as this plus the signal's number.
_SIGNALLED_STATUS = 128


def main() -> None:
    """Run the command that `sys.argv` names."""
    gc.set_threshold(_OBJECTS_PER_COLLECTION, _COLLECTIONS_PER_GENERATION, _COLLECTIONS_PER_GENERATION)
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", _BLAS_PATIENCE)
    share_one_heap()
    signal.signal(signal.SIGTERM, _exit_cleanly)
    try:
        genekin()
    finally:
        # Python would otherwise scan every object once more on its way out.
        gc.freeze()


def _exit_cleanly(signal_number: int, _: FrameType | None) -> None:
    """Let a scheduler's SIGTERM remove unfinished files, as Ctrl-C does."""
    sys.exit(_SIGNALLED_STATUS + signal_number)
