"""Matrix products, convolution, softmax and the norms against NumPy in long double."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import opwright as ow
from support.arrays import (
    COMPLEXES,
    FLOATS,
    INTEGERS,
    assert_near,
    assert_same,
    awkward,
    broadcastable,
    moderate,
    relaid,
    seeds,
    shapes,
    wide,
)

pytestmark = pytest.mark.usefixtures("backend")
ops = ow.ops
floats = st.sampled_from(FLOATS)
sizes = st.sampled_from([3, 1, 0, 2, 17, 50, 201])


def assert_product_near(result, exact, dtype, terms, magnitudes):
    """Roundings of a sum add up like a random walk. Halves are summed in float32."""
    narrowing = 1 if dtype.itemsize > 2 else 2**-13
    assert_near(result, exact, dtype, steps=1, scale=np.sqrt(terms) * magnitudes * narrowing)


def product_operands(rng, sizes, dtype, values):
    rows, depth, columns = sizes
    batch = (2, 3)[: rng.integers(3)] if rows * depth * columns < 50_000 else ()
    x_shape = (depth,) if rng.random() < 0.15 else (*broadcastable(rng, batch), rows, depth)
    y_shape = (depth,) if rng.random() < 0.15 else (*broadcastable(rng, batch), depth, columns)
    return values(rng, x_shape, dtype), values(rng, y_shape, dtype)


@pytest.mark.parametrize("dtype", FLOATS + COMPLEXES, ids=str)
@given(rng=seeds, sizes=st.tuples(sizes, sizes, sizes))
def test_matmul_is_accurate_and_its_bits_ignore_layout(dtype, rng, sizes):
    x, y = product_operands(rng, sizes, dtype, moderate)
    result = ops.matmul(x, y)
    scale = np.abs(wide(x)).astype("f8") @ np.abs(wide(y)).astype("f8")
    assert_product_near(result, wide(x) @ wide(y), dtype, sizes[1], scale)
    assert ops.matmul(relaid(rng, x), relaid(rng, y)).tobytes() == result.tobytes()
    if x.ndim > 1 and y.ndim > 1:
        swapped = ops.matmul(x.mT.copy(), y.mT.copy(), transpose_x=True, transpose_y=True)
        assert swapped.tobytes() == result.tobytes()


@given(rng=seeds, sizes=st.tuples(sizes, sizes, sizes), dtype=st.sampled_from(INTEGERS))
def test_integer_matmul_wraps_as_numpys_does(rng, sizes, dtype):
    x, y = product_operands(rng, sizes, dtype, awkward)
    assert_same(ops.matmul(relaid(rng, x), relaid(rng, y)), x @ y)


def test_matmul_spreads_nan_and_infinity():
    x, y = np.ones((5, 4), "f4"), np.ones((4, 6), "f4")
    x[1, 2], x[3, 0], y[0, 5] = np.nan, np.inf, 0
    assert_same(ops.matmul(x, y), (x[..., None] * y).sum(1))


@given(rng=seeds, shape=shapes(1, 3, limit=600), dtype=floats, width=sizes, biased=st.booleans())
def test_linear(rng, shape, dtype, width, biased):
    x, weight = moderate(rng, shape, dtype), moderate(rng, (shape[-1], width), dtype)
    bias = moderate(rng, width, dtype) if biased else None
    exact = wide(x) @ wide(weight) + (wide(bias) if biased else 0)
    scale = np.abs(wide(x)) @ np.abs(wide(weight)) + 4
    result = ops.linear(relaid(rng, x), relaid(rng, weight), bias)
    assert_product_near(result, exact, dtype, shape[-1] + 1, scale)


def convolved(x, weight, stride, padding, dilation, groups):
    padded = np.pad(x, [(0, 0), (0, 0), *((p, p) for p in padding)])
    reach = [(k - 1) * d + 1 for k, d in zip(weight.shape[2:], dilation, strict=True)]
    windows = np.lib.stride_tricks.sliding_window_view(padded, reach, (2, 3))
    windows = windows[:, :, :: stride[0], :: stride[1], :: dilation[0], :: dilation[1]]
    pairs = zip(np.split(windows, groups, 1), np.split(weight, groups), strict=True)
    return np.concatenate([np.einsum("nchwij,fcij->nfhw", w, f) for w, f in pairs], 1)


@given(rng=seeds, dtype=floats, groups=st.integers(1, 3), biased=st.booleans())
def test_conv2d(rng, dtype, groups, biased):
    kernel, stride, dilation = rng.integers(1, 4, (3, 2))
    padding = rng.integers(0, 4, 2)
    size = np.maximum((kernel - 1) * dilation + 1 - 2 * padding, 1) + rng.choice([0, 3, 30], 2)
    channels, filters = rng.integers(1, 5, 2)
    x = moderate(rng, (rng.integers(3), groups * channels, *size), dtype)
    weight = moderate(rng, (groups * filters, channels, *kernel), dtype)
    bias = moderate(rng, groups * filters, dtype) if biased else None
    geometry = stride, padding, dilation, groups
    exact = convolved(wide(x), wide(weight), *geometry) + (
        wide(bias)[:, None, None] if biased else 0
    )
    scale = convolved(np.abs(wide(x)), np.abs(wide(weight)), *geometry) + 4
    result = ops.conv2d(relaid(rng, x), relaid(rng, weight), bias, *geometry)
    assert_product_near(result, exact, dtype, weight[0].size + 1, scale)


@given(rng=seeds, shape=shapes(1), dtype=floats, offset=st.sampled_from([0, 1000, -1000]))
def test_softmax_and_its_logarithm(rng, shape, dtype, offset):
    x, axis = moderate(rng, shape, dtype) + dtype.type(offset), int(rng.integers(len(shape)))
    if x.size and rng.random() < 0.5:
        x.reshape(-1)[rng.integers(x.size, size=3)] = rng.choice(
            [-np.inf, -np.inf, np.inf, np.nan], 3
        )
    shifted = wide(x) - wide(x).max(axis, keepdims=True, initial=-np.inf)
    total = np.exp(shifted).sum(axis, keepdims=True)
    result = ops.softmax(x, axis)
    assert_near(result, np.exp(shifted) / total, dtype, steps=8 if dtype.itemsize > 2 else 1)
    assert_near(ops.log_softmax(x, axis), shifted - np.log(total), dtype, steps=4, scale=1)
    assert_same(ops.softmax(relaid(rng, x), axis), result)


@pytest.mark.parametrize("centred", [True, False], ids=["layer_norm", "rms_norm"])
@given(rng=seeds, shape=shapes(1, empty=False), dtype=floats, offset=st.sampled_from([0, 1000]))
def test_norms_keep_their_digits_under_a_large_mean(centred, rng, shape, dtype, offset):
    x, axis = moderate(rng, shape, dtype) + dtype.type(offset), int(rng.integers(len(shape)))
    weight, bias = (moderate(rng, shape[axis:], dtype) for _ in range(2))
    axes = tuple(range(axis, x.ndim))
    deviation = wide(x) - offset * centred
    deviation -= deviation.mean(axes, keepdims=True) * centred
    standard = deviation / np.sqrt((deviation**2).mean(axes, keepdims=True) + 1e-3)
    op, extra = (ops.layer_norm, [bias]) if centred else (ops.rms_norm, [])
    exact = standard * wide(weight) + (wide(bias) if centred else 0)
    assert_near(op(relaid(rng, x), relaid(rng, weight), *extra, epsilon=1e-3), exact, dtype, 8, 4)
    assert_near(op(x, epsilon=1e-3, axis=axis), standard, dtype, 8, 1)


def test_norms_of_empty_arrays_are_empty():
    for shape in (0, 3), (3, 0):
        assert ops.layer_norm(np.ones(shape)).shape == ops.rms_norm(np.ones(shape)).shape == shape


@pytest.mark.parametrize(
    ("dtype", "sizes"), [("f4", [1e20, 1e38, 1e-25]), ("f8", [1e160, 5e307, 1e-200])]
)
def test_norms_survive_squares_that_overflow_or_underflow(dtype, sizes):
    unit = np.array([1, -1, 3], dtype)
    for op in ops.layer_norm, ops.rms_norm:
        for size in sizes:
            assert_near(op(unit * size, epsilon=0), op(unit, epsilon=0), dtype, steps=4, scale=1)
    assert not ops.layer_norm(np.full(64, sizes[1], dtype)).any()


def test_empty_arrays_with_a_huge_axis_cost_nothing():
    x = np.zeros((2**40, 0), "f4")
    for op in ops.softmax, ops.layer_norm, ops.sort:
        assert op(x).shape == x.shape
    assert ops.matmul(x[..., None], np.ones((1, 2), "f4")).shape == (2**40, 0, 2)
    assert ops.conv2d(x[..., None, None], np.ones((0, 0, 1, 1), "f4")).size == 0
