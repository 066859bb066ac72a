"""Elementwise ops against NumPy, on awkward values in every layout."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import opwright as ow
from support.arrays import (
    BOOL,
    COMPLEXES,
    EVERY,
    FLOATS,
    HALVES,
    INTEGERS,
    ORDERED,
    REALS,
    assert_near,
    assert_same,
    awkward,
    bfloat16,
    broadcastable,
    moderate,
    relaid,
    rounded,
    seeds,
    shapes,
    wide,
)

pytestmark = pytest.mark.usefixtures("backend")
ops = ow.ops


def keeping_integers(function):
    return lambda x: x if x.dtype in INTEGERS else function(x)


def with_ordered_zeros(function, prefers_negative):
    """NumPy leaves the sign of maximum(0.0, -0.0) to the platform."""
    return lambda x, y: np.where(
        x == y, np.where(np.signbit(x) == prefers_negative, x, y), function(x, y)
    )


EXACT = {
    "abs": (np.abs, REALS),
    "negative": (np.negative, REALS + COMPLEXES),
    "sign": (np.sign, REALS),
    "square": (np.square, REALS),
    "sqrt": (np.sqrt, FLOATS),
    "reciprocal": (np.reciprocal, FLOATS),
    "floor": (keeping_integers(np.floor), REALS),
    "ceil": (keeping_integers(np.ceil), REALS),
    "round": (keeping_integers(np.rint), REALS),
    "relu": (lambda x: np.where(x < 0, np.zeros_like(x), x), REALS),
    "conj": (lambda x: x if x.dtype in BOOL else np.conj(x), EVERY),
    "real": (np.real, EVERY),
    "imag": (np.imag, EVERY),
    "isnan": (np.isnan, EVERY),
    "isinf": (np.isinf, EVERY),
    "isfinite": (np.isfinite, EVERY),
    "logical_not": (np.logical_not, EVERY),
    "bitwise_invert": (np.invert, INTEGERS + BOOL),
    "bitwise_not": (np.invert, INTEGERS + BOOL),
    "add": (np.add, EVERY),
    "subtract": (np.subtract, REALS + COMPLEXES),
    "multiply": (np.multiply, ORDERED),
    "divide": (np.divide, FLOATS),
    "remainder": (np.remainder, REALS),
    "floor_divide": (np.floor_divide, INTEGERS),
    "pow": (np.power, INTEGERS),
    "maximum": (with_ordered_zeros(np.maximum, False), ORDERED),
    "minimum": (with_ordered_zeros(np.minimum, True), ORDERED),
    "gcd": (np.gcd, INTEGERS),
    "lcm": (np.lcm, INTEGERS),
    "equal": (np.equal, EVERY),
    "not_equal": (np.not_equal, EVERY),
    "less": (np.less, ORDERED),
    "less_equal": (np.less_equal, ORDERED),
    "greater": (np.greater, ORDERED),
    "greater_equal": (np.greater_equal, ORDERED),
    "logical_and": (np.logical_and, EVERY),
    "logical_or": (np.logical_or, EVERY),
    "logical_xor": (np.logical_xor, EVERY),
    "bitwise_and": (np.bitwise_and, INTEGERS + BOOL),
    "bitwise_or": (np.bitwise_or, INTEGERS + BOOL),
    "bitwise_xor": (np.bitwise_xor, INTEGERS + BOOL),
    "bitwise_left_shift": (np.left_shift, INTEGERS),
    "bitwise_right_shift": (np.right_shift, INTEGERS),
}


def by_numpy(function, operands):
    """Halves are computed in float32 and rounded, as NumPy does for float16."""
    dtype = operands[-1].dtype
    if dtype not in HALVES:
        return function(*operands)
    result = np.asarray(function(*(operand.astype("f4") for operand in operands)))
    return result if result.dtype == bool else result.astype(dtype)


def operands_for(op, rng, shape, dtype, values=awkward):
    return [values(rng, broadcastable(rng, shape), dtype) for _ in op.schema.inputs]


@pytest.mark.parametrize("name", EXACT)
@given(rng=seeds, shape=shapes(limit=3000))
def test_matches_numpy_exactly(name, rng, shape):
    op, (function, dtypes) = getattr(ops, name), EXACT[name]
    for dtype in dtypes:
        operands = operands_for(op, rng, shape, dtype)
        if dtype in INTEGERS and name in ("remainder", "floor_divide"):
            operands[1][operands[1] == 0] = 3
        if name == "pow":
            operands[1][operands[1] < 0] = 5
        assert_same(op(*(relaid(rng, x) for x in operands)), by_numpy(function, operands))


@given(rng=seeds, shape=shapes(), dtype=st.sampled_from(FLOATS))
def test_floor_divide_of_floats_matches_numpy(rng, shape, dtype):
    x, y = operands_for(ops.floor_divide, rng, shape, dtype)
    result, expected = ops.floor_divide(x, y), np.asarray(by_numpy(np.floor_divide, [x, y]))
    # NumPy rounds twice, which shows once a quotient nears the end of the exact integers.
    small = ~(np.abs(wide(expected)) > 2.0 ** (50 if dtype == "f8" else 21))
    assert_same(result[small], expected[small])
    assert_near(result, expected, dtype, steps=2)


INEXACT = "rsqrt exp expm1 log log1p log2 sin cos tanh erf sigmoid gelu silu leaky_relu pow atan2"


@pytest.mark.parametrize("name", INEXACT.split())
@given(rng=seeds, shape=shapes(), dtype=st.sampled_from(FLOATS))
def test_bits_depend_on_neither_layout_nor_position(name, rng, shape, dtype):
    op = getattr(ops, name)
    operands = operands_for(op, rng, shape, dtype)
    result = op(*(relaid(rng, x) for x in operands))
    order = rng.permutation(result.size)
    shuffled = op(*(np.broadcast_to(x, result.shape).ravel()[order] for x in operands))
    assert_same(shuffled, result.ravel()[order])


COMPLEX = {
    "abs": np.abs,
    "sign": np.sign,
    "square": np.square,
    "sqrt": np.sqrt,
    "rsqrt": lambda z: 1 / np.sqrt(z),
    "reciprocal": np.reciprocal,
    "exp": np.exp,
    "log": np.log,
    "sin": np.sin,
    "cos": np.cos,
    "tanh": np.tanh,
    "multiply": np.multiply,
    "divide": np.divide,
    "pow": np.power,
}


@pytest.mark.parametrize("name", COMPLEX)
@given(rng=seeds, shape=shapes(limit=300), dtype=st.sampled_from(COMPLEXES))
def test_complex_arithmetic_matches_numpy(name, rng, shape, dtype):
    op = getattr(ops, name)
    operands = operands_for(op, rng, shape, dtype, moderate)
    result_dtype = operands[0].real.dtype if name == "abs" else dtype
    exact = COMPLEX[name](*map(wide, operands))
    assert_near(op(*operands), exact, result_dtype, steps=32 if name == "pow" else 4)


@given(rng=seeds, shape=shapes(), dtype=st.sampled_from(FLOATS))
def test_approximate_gelu_is_the_tanh_formula(rng, shape, dtype):
    x = moderate(rng, shape, dtype)
    angle = np.sqrt(2 / np.arccos(wide(-1))) * (wide(x) + wide(0.044715) * wide(x) ** 3)
    exact = wide(x) / 2 * (1 + np.tanh(angle))
    assert_near(ops.gelu(x, approximate=True), exact, dtype, steps=4, scale=np.abs(wide(x)))


@given(rng=seeds, shape=shapes(), dtype=st.sampled_from(EVERY), kind=st.sampled_from(ORDERED))
def test_where_takes_a_condition_of_any_real_dtype(rng, shape, dtype, kind):
    condition = awkward(rng, broadcastable(rng, shape), kind)
    x, y = operands_for(ops.add, rng, shape, dtype)
    for op in ops.where, ops.select:
        result = op(*(relaid(rng, a) for a in (condition, x, y)))
        assert_same(result, np.where(wide(condition) != 0, x, y))


@given(rng=seeds, shape=shapes(), dtype=st.sampled_from(REALS))
def test_clip_matches_numpy(rng, shape, dtype):
    x, low, high = operands_for(ops.clip, rng, shape, dtype)
    for bounds in (low, high), (low, None), (None, high), (None, None):
        expected = np.clip(wide(x), *(None if b is None else wide(b) for b in bounds))
        result = ops.clip(relaid(rng, x), *bounds)
        assert result.dtype == dtype
        np.testing.assert_array_equal(wide(result), expected, strict=True)


@given(rng=seeds, shape=shapes(), after=st.booleans())
def test_scale_keeps_the_dtype(rng, shape, after):
    for dtype in INTEGERS:
        x, three, two = awkward(rng, shape, dtype), dtype.type(3), dtype.type(2)
        assert_same(ops.scale(x, 3, 2.0, after), x * three + two if after else (x + two) * three)
    for dtype in FLOATS + COMPLEXES:
        x = moderate(rng, shape, dtype)
        exact = wide(x) * 0.3 - 2 if after else (wide(x) - 2) * 0.3
        assert_near(ops.scale(x, 0.3, -2, after), exact, dtype, steps=2, scale=2)


def cast_by_numpy(x, dtype):
    if dtype in COMPLEXES + BOOL or (x.dtype in INTEGERS + BOOL and dtype in INTEGERS):
        return (x.astype("f4") if x.dtype == bfloat16 else x).astype(dtype)
    real = wide(x).real
    if dtype in FLOATS:
        return rounded(real, dtype)
    limits = np.iinfo(dtype)
    return np.clip(np.where(np.isnan(real), 0, real), wide(limits.min), wide(limits.max)).astype(
        dtype
    )


@pytest.mark.parametrize("source", EVERY, ids=str)
@given(rng=seeds, shape=shapes(limit=3000))
def test_cast_rounds_once_and_saturates(source, rng, shape):
    x = awkward(rng, shape, source)
    for dtype in EVERY:
        assert_same(ops.cast(relaid(rng, x), dtype), cast_by_numpy(x, dtype))


@pytest.mark.parametrize("dtype", HALVES, ids=str)
def test_every_half_and_every_midpoint_casts_correctly(dtype):
    every = np.arange(65536, dtype="u2").view(dtype)
    assert_same(ops.cast(every, "float32"), every.astype("f4"))
    ladder = np.unique(every[np.isfinite(every.astype("f4"))].astype("f8"))
    middles = (ladder[1:] + ladder[:-1]) / 2
    for source in "f4", "f8":
        near = middles.astype(source)
        x = np.concatenate([near, np.nextafter(near, -np.inf), np.nextafter(near, np.inf)])
        assert_same(ops.cast(x, dtype), rounded(x, dtype))


@pytest.mark.parametrize("dtype", HALVES, ids=str)
@pytest.mark.parametrize("name", [n for n in EXACT if bfloat16 in EXACT[n][1]])
def test_exact_ops_are_right_for_all_65536_halves(name, dtype):
    op, every = getattr(ops, name), np.arange(65536, dtype="u2").view(dtype)
    operands = [every, np.random.default_rng(0).permutation(every)][: len(op.schema.inputs)]
    assert_same(op(*operands), by_numpy(EXACT[name][0], operands))


def strided(values, strides):
    if strides is None:
        return values
    memory = np.zeros(
        1 + sum((n - 1) * s for n, s in zip(values.shape, strides, strict=True)), values.dtype
    )
    view = np.lib.stride_tricks.as_strided(
        memory, values.shape, [s * values.itemsize for s in strides]
    )
    view[...] = values
    return view


@pytest.mark.parametrize("dtype", ["int8", "int16", "int32", "int64"])
@pytest.mark.parametrize(
    ("shape", "strides"),
    [
        ((13, 4), None),
        ((13, 4), (10, 1)),
        ((13, 4, 4), None),
        ((13, 4, 4), (20, 4, 1)),
        ((16, 5632), None),
    ],
)
def test_lcm_is_exact_returned_and_into_out(shape, strides, dtype):
    rng = np.random.default_rng(1)
    x, y = (strided(awkward(rng, shape, np.dtype(dtype)), strides) for _ in range(2))
    out = strided(np.zeros(shape, dtype), strides)
    assert_same(ops.lcm(x, y), np.lcm(x, y))
    assert ops.lcm(x, y, out=out) is out
    assert_same(out, np.lcm(x, y))


@given(rng=seeds, shape=shapes(min_rank=1), dtype=st.sampled_from(EVERY))
def test_out_may_have_any_strides_and_overlap_an_input(rng, shape, dtype):
    x, y = (relaid(rng, moderate(rng, shape, dtype)) for _ in range(2))
    for out in relaid(rng, np.zeros(shape, dtype)), x, y[::-1]:
        expected = by_numpy(np.add, [x, y])
        assert ops.add(x, y, out=out) is out
        assert_same(out, expected)


def test_any_byte_in_a_bool_array_is_true():
    odd, plain = (
        np.array([0, 1, 2, 255] * 20, "u1").view(bool),
        np.array([False, True, True, True] * 20),
    )
    for op in ops.logical_and, ops.equal, ops.bitwise_xor, ops.multiply, ops.less:
        assert op(odd, plain).tobytes() == op(plain, plain).tobytes()
    for op in ops.sum, ops.argmax, ops.logical_not, ops.max, ops.argsort:
        assert op(odd).tobytes() == op(plain).tobytes()
