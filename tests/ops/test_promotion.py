"""Mixed dtypes and plain numbers. tests/pytorch checks the full table against PyTorch."""

import numpy as np
import pytest

import opwright as ow
from support.arrays import assert_same, bfloat16

pytestmark = pytest.mark.usefixtures("backend")
ops = ow.ops


@pytest.mark.parametrize(
    ("first", "second", "result"),
    [
        ("i8", "f2", "f2"),
        ("u1", "i1", "i2"),
        ("u4", "i2", "i8"),
        ("u2", "u8", "u8"),
        ("?", "u1", "u1"),
        ("f2", bfloat16, "f4"),
        ("f8", "c8", "c16"),
    ],
)
def test_arrays_promote(first, second, result):
    assert_same(ops.add(np.ones(3, first), np.ones(3, second)), np.full(3, 2, result))
    assert ops.add.infer_dtype(first, second) == result


@pytest.mark.parametrize(
    ("dtype", "number", "result"),
    [
        ("i1", 2, "i1"),
        ("i4", 2.0, "f4"),
        ("f2", 2.0, "f2"),
        ("?", 2, "i8"),
        ("f8", 2 + 0j, "c16"),
        ("f4", np.float64(2), "f4"),
    ],
)
def test_numbers_and_0d_arrays_rank_below_arrays(dtype, number, result):
    assert_same(ops.multiply(np.ones(3, dtype), number), np.full(3, 2, result))
    assert_same(ops.multiply(number, np.ones(3, dtype)), np.full(3, 2, result))


def test_a_number_keeps_its_digits():
    assert_same(ops.add(np.zeros(1), 0.1), np.array([0.1]))
    assert_same(ops.add(np.zeros(1, "u8"), 2**64 - 1), np.array([2**64 - 1], "u8"))
    assert_same(ops.multiply(np.array([2**-10], "f2"), 2.0**20), np.array([1024], "f2"))
    assert_same(ops.divide(np.array([100], "u1"), 1000), np.array([0.1], "f4"))


def test_integers_go_to_float32_for_real_functions():
    assert_same(ops.sqrt(np.array([4, 9])), np.array([2, 3], "f4"))
    assert_same(ops.divide(np.array([1]), np.array([4])), np.array([0.25], "f4"))


def test_where_and_clip_take_numbers():
    x = np.array([-2, 0, 5], "i2")
    assert_same(ops.where(x, x, 7), np.array([-2, 7, 5], "i2"))
    assert_same(ops.clip(x, min=-1, max=2.5), np.array([-1, 0, 2.5], "f4"))
    assert_same(ops.pow(x.astype("f4"), 2), np.array([4, 0, 25], "f4"))


@pytest.mark.parametrize(
    ("dtype", "number"), [("i1", 128), ("i1", -129), ("u1", -1), ("i8", 2**63)]
)
def test_a_number_that_does_not_fit_is_refused(dtype, number):
    with pytest.raises(
        ValueError, match=f"add: the number {number} does not fit in {np.dtype(dtype)}"
    ):
        ops.add(np.ones(2, dtype), number)


def test_uint64_does_not_mix_with_signed_integers():
    with pytest.raises(TypeError, match="add: no dtype holds both uint64 and int8"):
        ops.add(np.ones(2, "u8"), np.ones(2, "i1"))
