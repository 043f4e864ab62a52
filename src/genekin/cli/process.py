"""Settings for a whole process. The command line owns its process, and so may make them. The library may not."""

import gc
import os

from genekin.core.address_space import share_one_heap

# How many new objects start a garbage collection, and how many collections of one generation start one of the next.
# Importing the scientific stack makes a million long-lived objects, and at Python's own thresholds (700 and 10),
# scanning them costs a fifth of a run.
_OBJECTS_PER_COLLECTION = 200_000
_COLLECTIONS_PER_GENERATION = 50
# An idle thread of OpenBLAS spins for 2 to this power of cycles before it sleeps. At its own 28, a tenth of a second,
# it takes a core from our threads after every product.
_BLAS_PATIENCE = "16"


def tune_process() -> None:
    """Set up the garbage collector, BLAS and the heap. Call it before NumPy and Arrow are imported."""
    gc.set_threshold(_OBJECTS_PER_COLLECTION, _COLLECTIONS_PER_GENERATION, _COLLECTIONS_PER_GENERATION)
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", _BLAS_PATIENCE)
    share_one_heap()
