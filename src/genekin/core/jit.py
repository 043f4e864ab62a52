"""The one place where numba's options are set."""

import numba

kernel = numba.njit(cache=True, nogil=True, error_model="numpy")

# Lets sums be reordered, and so vectorised. NaN keeps its meaning.
summing_kernel = numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract"})

inline = numba.njit(inline="always", error_model="numpy")
