"""The simulator and the checker catch planted faults, and name them."""

import re
from pathlib import Path

import numpy as np
import pytest

import opwright as ow
from opwright.testing import Case, TensorSpec, check_op
from support.findings import failed, faults

pytestmark = pytest.mark.xdist_group("faults")

THREAD = r"block \(\d+, 0, 0\), thread \(\d+, 0, 0\)"
ORDER = "depends on the order of threads"
COPIES = {
    "no_bounds_check": (
        "out-of-bounds write",
        f"no_bounds_check_kernel, {THREAD} writes .* the end",
    ),
    "reads_one_more": ("out-of-bounds read", "reads just past the end of input 'x'"),
    "static_shared_overrun": ("out-of-bounds write", r"\(63, 0, 0\) .* shared variable 'tile'"),
    "dynamic_shared_overrun": ("out-of-bounds write", "its 256 bytes of dynamic shared memory"),
    "misaligned_vector": ("misaligned access", f"{THREAD} .* not aligned .*faults.cu:"),
    "barrier_in_a_branch": ("divergent barrier", r"that thread \(16, 0, 0\) does not reach"),
    "two_barriers": ("divergent barrier", r"that one waits at .*faults.cu:\d+"),
    "lane_never_comes": ("divergent barrier", "a lane of its mask that never comes"),
    "shuffle_too_wide": ("crash", "a width that is no power of 2 from 1 to 32"),
    "fails_an_assertion": ("crash", r"thread \(3, 0, 0\) fails the assertion `i != 3`"),
    "divides_by_zero": ("crash", "divides an integer by zero"),
    "casts_out_of_range": ("crash", "an out-of-range real to an integer"),
    "memcpy_overrun": ("out-of-bounds read", "memcpy_overrun_kernel, block"),
    "falls_off_the_end": ("crash", "a function that must return a value"),
    "wrong_kind_of_copy": ("launch refused", "names the device, for memory of the host's"),
    "no_barrier_for_later_threads": ("wrong when threaded", ORDER),
    "no_barrier_for_earlier_threads": ("wrong when threaded", ORDER),
    "grid_too_small": ("wrong values", "elements"),
    "too_many_threads": ("launch refused", r"right_copy_kernel with blocks of \(2048, 1, 1\)"),
    "too_much_shared": ("launch refused", "50000 bytes of dynamic shared memory"),
    "grid_too_tall": ("launch refused", "y and z below 65536"),
    "past_launch_bounds": ("launch refused", "past its __launch_bounds__ of 32"),
    "copies_too_much": ("out-of-bounds read", "a copy reads .* past the end of input 'x'"),
    "passes_host_memory": ("out-of-bounds read", "memory that is not the device's"),
    "host_reads_device": ("crash", "host code reads or writes a GPU's memory"),
}
SUMS = {
    "no_barrier_in_a_loop": ("wrong when threaded", ORDER),
    "uninitialized_shared": ("reads uninitialized memory", "what its memory held before"),
    "shuffle_too_narrow": ("wrong values", "elements"),
    "no_atomic": ("wrong when threaded", "an atomic is missing"),
    "no_atomic_among_warps": ("wrong when threaded", "another warp updates too"),
    "no_atomic_among_blocks": ("wrong when threaded", "another block updates too"),
}


@pytest.fixture(scope="module")
def planted():
    with ow.use_backend("cuda", "simulator"):
        yield ow.load("faults", [Path(__file__).parent / "kernels" / "faults.cu"])


def check(op):
    reference = "sum" if op.schema.name in {*SUMS, "right_sum"} else np.copy
    case = Case([TensorSpec("N", "float32")])
    ow.declare(op, infer=(lambda x: () if reference == "sum" else x, lambda x: x))
    return check_op(op, reference, case, device="cuda")


@pytest.mark.parametrize("name", COPIES | SUMS)
def test_a_planted_fault_is_caught_and_named(planted, name):
    fault, words = (COPIES | SUMS)[name]
    report = failed(check, planted[name])
    assert faults(report)[0] == fault, report
    assert re.search(words, report.findings[0].message), report


@pytest.mark.parametrize("name", ["right_copy", "right_sum"])
def test_the_kernels_pass_without_their_faults(planted, name):
    report = check(planted[name])
    assert report.simulated
    assert "on cuda (simulated)" in report.message


def test_every_op_is_tried(planted):
    assert set(planted) == {*COPIES, *SUMS, "right_copy", "right_sum"}


@pytest.mark.parametrize("name", ["no_bounds_check", "two_barriers", "host_reads_device"])
def test_a_fault_outside_the_checker_raises_and_the_next_call_works(planted, name):
    x = np.arange(70, dtype="f4")
    with pytest.raises(ow.OpError, match=f"{name}: .*{COPIES[name][1]}"):
        planted[name](ow.to_device(x, "cuda"))
    assert planted.right_copy(ow.to_device(x, "cuda")).numpy().tolist() == x.tolist()


def test_the_first_faulty_block_is_reported_however_the_cores_share_them(planted):
    x = ow.to_device(np.ones(1_000_000, "f4"), "cuda")
    with pytest.raises(ow.OpError, match=r"block \(0, 0, 0\), thread \(63, 0, 0\)"):
        planted.static_shared_overrun(x)


def test_a_race_that_a_gpu_would_win_shows_only_to_the_checker(planted):
    x = np.arange(200, dtype="f4")
    assert planted.no_barrier_in_a_loop(ow.to_device(x, "cuda")).numpy() == x.sum()
