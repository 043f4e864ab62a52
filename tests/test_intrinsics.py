"""The LLVM of core/intrinsics.py, right on this processor and valid for ARM, and the direct calls of LAPACK."""

import llvmlite.binding as llvm
import numba
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from genekin.core.intrinsics import LANES, add_scaled_row, popcount, prefetch, store_lanes, zero_lanes
from genekin.core.inversion import invert_in_place
from genekin.core.linear import PanelMultiplier


# Without numba's reference counting, whose own code differs between processors.
@numba.njit(_nrt=False)
def use_every_intrinsic(panel, weight, word):
    """Set panel[0] to weight * (panel[1] + panel[2]), and count the word's bits."""
    prefetch(panel, 10**9)
    sums = add_scaled_row(zero_lanes(), panel, 1, weight)
    store_lanes(panel, 0, add_scaled_row(sums, panel, 2, weight))
    return popcount(word)


@pytest.mark.parametrize("word", [0, 1, 0b1011 << 40, 2**63, 2**64 - 1])
def test_intrinsics_equal_numpy(word):
    panel = np.random.default_rng(0).random((3, LANES), np.float32)
    expected = np.vstack([2.5 * (panel[1] + panel[2]), panel[1:]])
    assert use_every_intrinsic(panel, np.float32(2.5), np.uint64(word)) == word.bit_count()
    assert_allclose(panel, expected, rtol=1e-6)


@pytest.mark.parametrize("vector_count", [1, LANES, 2 * LANES + 5])
def test_panel_products_equal_scipy(vector_count):
    rng = np.random.default_rng(0)
    matrix = sparse.random_array((90, 70), density=0.05, format="csr", rng=rng)
    vectors = rng.random((vector_count, 70), np.float32)
    assert_allclose(PanelMultiplier(matrix).apply(vectors), vectors @ matrix.T, rtol=1e-5)


@pytest.mark.parametrize("triple", ["aarch64-unknown-linux-gnu", "arm64-apple-macosx"])
def test_intrinsics_compile_to_arm_instructions(triple):
    """LLVM translates the loop for another processor. The result is read, not run."""
    use_every_intrinsic(np.zeros((3, LANES), np.float32), np.float32(1), np.uint64(0))
    code = use_every_intrinsic.inspect_llvm(use_every_intrinsic.signatures[0])
    assert "llvm.x86" not in code

    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    machine = llvm.Target.from_triple(triple).create_target_machine()
    module = llvm.parse_assembly(code)
    module.triple = triple
    module.data_layout = str(machine.target_data)
    lines = machine.emit_assembly(module).splitlines()
    instructions = {line.split()[0].split(".")[0] for line in lines if line.strip()}
    # NEON's fused multiply-add, the prefetch, and the count of bits.
    assert {"fmla", "prfm", "cnt"} <= instructions


@pytest.mark.parametrize("size", [1, 5, 300])
def test_inverses_equal_numpy(size):
    points = np.random.default_rng(0).normal(size=(size, 20))
    matrix = points @ points.T
    expected = np.linalg.inv(matrix + 3 * np.eye(size))
    assert_allclose(invert_in_place(matrix.astype(np.float32), 3), expected, atol=1e-5)
    with pytest.raises(np.linalg.LinAlgError):
        invert_in_place(-matrix.astype(np.float32))
