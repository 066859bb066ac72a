import math
import warnings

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
    INTEGERS,
    ORDERED,
    assert_near,
    assert_same,
    awkward,
    moderate,
    relaid,
    seeds,
    shapes,
    some_axes,
    special_values,
    wide,
)

ops = ow.ops
on_each_backend = pytest.mark.usefixtures("backend")


def sprinkled(rng, shape, dtype):
    """Moderate values and, half the time, a few NaNs, infinities, zeros and subnormals."""
    x = moderate(rng, shape, dtype)
    if dtype in FLOATS and x.size and rng.random() < 0.5:
        pool = special_values(dtype)
        pool = pool[~np.isfinite(wide(pool)) | (np.abs(wide(pool)) < 4)]
        x.reshape(-1)[rng.integers(x.size, size=3)] = rng.choice(pool, 3)
    return x


def quietly(function, *arguments, **options):
    with warnings.catch_warnings(action="ignore"):  # of empty slices
        return function(*arguments, **options)


@on_each_backend
@pytest.mark.parametrize("name", ["sum", "prod"])
@given(rng=seeds, shape=shapes(), dtype=st.sampled_from(INTEGERS + BOOL), keepdims=st.booleans())
def test_integer_totals_wrap_in_64_bits(name, rng, shape, dtype, keepdims):
    x, axis = awkward(rng, shape, dtype), some_axes(rng, len(shape))
    expected = getattr(np, name)(x, axis, "u8" if dtype == "u8" else "i8", keepdims=keepdims)
    assert_same(getattr(ops, name)(relaid(rng, x), axis, keepdims), expected)
    for given_dtype in "i2", "?":
        expected = getattr(np, name)(x, axis, given_dtype)
        assert_same(getattr(ops, name)(x, axis, dtype=given_dtype), expected)


@on_each_backend
@pytest.mark.parametrize("name", ["sum", "mean"])
@given(rng=seeds, shape=shapes(), dtype=st.sampled_from(FLOATS + COMPLEXES), keepdims=st.booleans())
def test_sums_match_long_double(name, rng, shape, dtype, keepdims):
    x, axis = sprinkled(rng, shape, dtype), some_axes(rng, len(shape))
    exact, scale = (
        quietly(getattr(np, name), v, axis, keepdims=keepdims) for v in (wide(x), np.abs(wide(x)))
    )
    result = getattr(ops, name)(relaid(rng, x), axis=axis, keepdims=keepdims)
    # Narrower dtypes accumulate in double precision, and so round only once.
    is_double = dtype in ("f8", "c16")
    assert_near(
        result,
        exact,
        dtype,
        steps=4 if is_double else 1,
        scale=scale * (1 if is_double else 2**-20),
    )


@on_each_backend
@given(rng=seeds, shape=shapes(limit=300), dtype=st.sampled_from(FLOATS + COMPLEXES))
def test_prod_matches_long_double(rng, shape, dtype):
    x, axis = moderate(rng, shape, dtype), some_axes(rng, len(shape))
    steps = 64 if dtype in ("f8", "c16") else 1
    assert_near(ops.prod(relaid(rng, x), axis), np.prod(wide(x), axis), dtype, steps)


@on_each_backend
@given(rng=seeds, shape=shapes(), dtype=st.sampled_from(EVERY), correction=st.sampled_from([0, 1]))
def test_var_matches_long_double(rng, shape, dtype, correction):
    x, axis = sprinkled(rng, shape, dtype), some_axes(rng, len(shape))
    result_dtype = x.real.dtype if dtype in FLOATS + COMPLEXES else np.dtype("f4")
    exact = quietly(np.var, wide(x), axis, ddof=correction)
    result = ops.var(relaid(rng, x), axis, correction=correction)
    assert_near(result, exact, result_dtype, steps=16 if result_dtype == "f8" else 1)


@on_each_backend
@given(rng=seeds, shape=shapes(), dtype=st.sampled_from(FLOATS), spread=st.sampled_from([1, 300]))
def test_logsumexp_matches_long_double(rng, shape, dtype, spread):
    x, axis = sprinkled(rng, shape, dtype) * dtype.type(spread), some_axes(rng, len(shape))
    exact = np.log(np.sum(np.exp(wide(x)), axis))
    assert_near(ops.logsumexp(relaid(rng, x), axis), exact, dtype, steps=4, scale=1)


@on_each_backend
@pytest.mark.parametrize("name", ["max", "min", "any", "all"])
@pytest.mark.parametrize("values", [awkward, moderate])
@given(rng=seeds, shape=shapes(empty=False, limit=20000), keepdims=st.booleans())
def test_extremes_and_truths_match_numpy(name, values, rng, shape, keepdims):
    for dtype in ORDERED:
        x, axis = values(rng, shape, dtype), some_axes(rng, len(shape))
        result = getattr(ops, name)(relaid(rng, x), axis, keepdims)
        assert result.dtype == (dtype if name in ("max", "min") else bool)
        expected = getattr(np, name)(wide(x), axis, keepdims=keepdims)
        np.testing.assert_array_equal(wide(result), wide(expected), strict=True)


@on_each_backend
def test_zeros_are_ordered_and_empty_truths_are_the_identity():
    zeros = np.array([-0.0, 0.0] * 100)
    assert_same(ops.max(zeros), np.array(0.0))
    assert_same(ops.min(zeros), np.array(-0.0))
    assert_same(ops.any(np.zeros((2, 0)), 1), np.array([False, False]))
    assert_same(ops.all(np.zeros((2, 0)), 1), np.array([True, True]))


@on_each_backend
@pytest.mark.parametrize("name", ["argmax", "argmin"])
@pytest.mark.parametrize("values", [awkward, moderate])
@given(rng=seeds, shape=shapes(1, empty=False), keepdims=st.booleans())
def test_searches_find_the_first_extreme_or_nan(name, values, rng, shape, keepdims):
    for dtype in ORDERED:
        x = values(rng, shape, dtype)
        axis = None if rng.random() < 0.3 else int(rng.integers(-x.ndim, x.ndim))
        expected = getattr(np, name)(wide(x), axis, keepdims=keepdims)
        assert_same(getattr(ops, name)(relaid(rng, x), axis, keepdims), expected)


def test_a_search_across_threads_finds_the_first_tie():
    x = np.zeros(1_000_003, "f4")
    x[[700_001, 300_001, 1_000_002]] = 5
    assert ops.argmax(x) == 300_001
    assert ops.argmin(x) == 0


@on_each_backend
@given(rng=seeds, shape=shapes(1), dtype=st.sampled_from(EVERY))
def test_cumsum_matches_numpy(rng, shape, dtype):
    axis = None if rng.random() < 0.3 else int(rng.integers(-len(shape), len(shape)))
    if dtype in INTEGERS + BOOL:
        x = awkward(rng, shape, dtype)
        assert_same(
            ops.cumsum(relaid(rng, x), axis), np.cumsum(x, axis, "u8" if dtype == "u8" else "i8")
        )
    else:
        x = sprinkled(rng, shape, dtype)
        scale = np.cumsum(np.abs(wide(x)), axis) / 64
        assert_near(
            ops.cumulative_sum(relaid(rng, x), axis), np.cumsum(wide(x), axis), dtype, 1, scale
        )


@pytest.mark.parametrize("name", ["sum", "mean", "prod", "var", "logsumexp", "max"])
@given(rng=seeds, shape=shapes(limit=200_000, empty=False), dtype=st.sampled_from(FLOATS))
def test_bits_do_not_depend_on_layout(name, rng, shape, dtype):
    x, axis, op = moderate(rng, shape, dtype), some_axes(rng, len(shape)), getattr(ops, name)
    assert op(relaid(rng, x), axis).tobytes() == op(x, axis).tobytes()


@pytest.mark.parametrize("name", ["sum", "prod"])
@given(rng=seeds, shape=shapes(limit=200_000, empty=False), dtype=st.sampled_from(["f2", "f4"]))
def test_narrow_floats_are_folded_as_their_doubles_are(name, rng, shape, dtype):
    x, axis, op = moderate(rng, shape, dtype), some_axes(rng, len(shape)), getattr(ops, name)
    assert_same(op(x, axis), op(x.astype("f8"), axis).astype(dtype))


@pytest.mark.parametrize("position", [0, 31, 32, 1023, 1024, 39_999, None])
@pytest.mark.parametrize("axis", [0, None])
def test_a_truth_is_found_wherever_it_lies_in_a_long_line(position, axis):
    x = np.zeros((40_000, 3), bool)
    x[0, 0] = x[5, 2] = axis is not None
    if position is not None:
        x[position, 1] = True
    assert_same(ops.any(x, axis, keepdims=True), x.any(axis, keepdims=True))
    assert_same(ops.all(~x, axis, keepdims=True), (~x).all(axis, keepdims=True))


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("shape", [(4_000_000,), (2_000_000, 2), (2, 2_000_000)])
def test_sums_stay_accurate_over_millions_of_elements(shape, dtype):
    x = (1000 + np.random.default_rng(0).random(shape)).astype(dtype)
    axis = int(np.argmax(shape))
    lines = np.moveaxis(x, axis, -1).reshape(-1, max(shape))
    sums = np.array([math.fsum(line.tolist()) for line in lines]).reshape(x.sum(axis).shape)
    assert_near(ops.sum(x, axis), sums, dtype, steps=2)
    assert_near(np.asarray(ops.cumsum(x, axis).take(-1, axis)), sums, dtype, steps=1)
    variances = np.array([np.var(wide(line)) for line in lines]).reshape(sums.shape)
    assert_near(ops.var(x, axis), variances, dtype, steps=4)


def test_offsets_and_counts_are_64_bit():
    wide_view = np.broadcast_to(np.ones(2**16, "u1"), (2**15 + 1, 2**16))
    assert ops.sum(wide_view) == 2**31 + 2**16
    sparse = np.zeros(2**32 + 2**20, "u1")  # Only the pages that are read take memory.
    sparse[2**32] = 7
    far = sparse[:: 2**20]
    assert ops.max(far) == 7
    assert ops.add(far, far)[-1] == 14
    assert ops.gather(sparse, np.array([2**32]))[0] == 7
