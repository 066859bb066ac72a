"""Creation, views, joining, indexing and sorting against NumPy."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import opwright as ow
from support.arrays import (
    EVERY,
    INTEGERS,
    ORDERED,
    assert_same,
    awkward,
    broadcastable,
    moderate,
    relaid,
    seeds,
    shapes,
    some_axes,
    wide,
)

pytestmark = pytest.mark.usefixtures("backend")
ops = ow.ops
dtypes = st.sampled_from(EVERY)


@st.composite
def arrays(draw, min_rank=0, empty=True, among=EVERY):
    """An array, and the generator that made it."""
    rng, shape = draw(seeds), draw(shapes(min_rank, empty=empty))
    values = draw(st.sampled_from([awkward, moderate]))
    return relaid(rng, values(rng, shape, draw(st.sampled_from(among)))), rng


def an_axis(rng, rank):
    return int(rng.integers(-rank, rank))


@given(shape=shapes(), dtype=dtypes)
def test_creation(shape, dtype):
    like = np.empty(shape, dtype).T
    assert_same(ops.zeros(shape, dtype), np.zeros(shape, dtype))
    assert_same(ops.ones(shape, dtype), np.ones(shape, dtype))
    assert_same(ops.full(shape, 3, dtype), np.full(shape, 3, dtype))
    assert_same(ops.zeros_like(like), np.zeros_like(like))
    assert_same(ops.ones_like(like, "int8"), np.ones_like(like, "i1"))
    assert_same(ops.full_like(like, 2.5), np.full_like(like, 2.5))
    for made in ops.empty(shape, dtype), ops.empty_like(like.T):
        assert (made.shape, made.dtype) == (shape, dtype)


def test_creation_defaults():
    assert_same(ops.zeros(2), np.zeros(2, "f4"))
    assert [ops.full((), v).dtype for v in (True, 1, 1.0)] == ["?", "i8", "f4"]
    assert_same(ops.arange(3), np.arange(3))
    assert_same(ops.arange(-1, 2**64 - 1, 2**63 + 1, "f8"), np.array([-1, 2.0**63]))
    assert_same(ops.arange(0, 1, 0.25), np.arange(0, 1, 0.25, "f4"))
    assert_same(
        ops.arange(2**64 - 3, 2**64 - 1, dtype="u8"), np.array([2**64 - 3, 2**64 - 2], "u8")
    )


@given(
    start=st.integers(-9000, 9000),
    stop=st.integers(-9000, 9000),
    step=st.sampled_from([1, -1, 3, -7, 0.25, -1.5]),
    dtype=st.sampled_from(["i2", "i8", "f4", "f8"]),
)
def test_arange(start, stop, step, dtype):
    assert_same(ops.arange(start, stop, step, dtype), np.arange(start, stop, step).astype(dtype))


@pytest.mark.parametrize("dtype", INTEGERS, ids=str)
def test_randint_is_uniform_and_seeded(dtype):
    drawn = ops.randint(3, 10, (70, 1000), dtype, seed=5)
    assert (drawn.shape, drawn.dtype, drawn.min(), drawn.max()) == ((70, 1000), dtype, 3, 9)
    chi_squared = ((np.bincount(drawn.ravel().astype(int))[3:] - 10_000) ** 2 / 10_000).sum()
    assert chi_squared < 22.5  # the 99.9th percentile for 6 degrees of freedom
    assert_same(drawn, ops.randint(3, 10, (70, 1000), dtype, seed=5))
    assert (ops.randint(3, 10, 99, dtype) != ops.randint(3, 10, 99, dtype)).any()
    limits = np.iinfo(dtype)
    spanning = ops.randint(limits.min, limits.max, 1000, dtype, seed=1)
    assert int(spanning.max()) - int(spanning.min()) > 0.9 * (limits.max - limits.min)


@given(arrays())
def test_reshape_is_a_view_whenever_numpys_is(drawn):
    x, rng = drawn
    factors = [f for n in x.shape for f in ((2, n // 2) if n % 2 == 0 else (n,))]
    cuts = sorted(rng.integers(len(factors) + 1, size=rng.integers(4)))
    shape = [math.prod(factors[a:b]) for a, b in zip([0, *cuts], [*cuts, None], strict=True)]
    if x.size:
        shape[rng.integers(len(shape))] = -1
    result, expected = ops.reshape(x, shape), x.reshape(shape)
    assert_same(result, expected)
    assert np.may_share_memory(result, x) == np.may_share_memory(expected, x)


@given(arrays())
def test_views(drawn):
    x, rng = drawn
    order, axes = rng.permutation(x.ndim), some_axes(rng, x.ndim)
    added = tuple(int(a) for a in rng.choice(x.ndim + 2, 2, replace=False))
    grown = np.expand_dims(x, added)
    larger = (2, *(3 if n == 1 else n for n in x.shape))
    for result, expected in [
        (ops.transpose(x), x.T),
        (ops.permute_dims(x, order), x.transpose(order)),
        (ops.flip(x, axes), np.flip(x, axes)),
        (ops.unsqueeze(x, added), grown),
        (ops.expand_dims(x, -1), x[..., None]),
        (ops.squeeze(x), np.squeeze(x)),
        (ops.squeeze(grown, added), x),
        (ops.broadcast_to(x, larger), np.broadcast_to(x, larger)),
        (ops.expand(x, (2, *[-1] * x.ndim)), np.broadcast_to(x, (2, *x.shape))),
    ]:
        assert_same(result, expected)
        assert x.size == 0 or np.may_share_memory(result, x)


def test_a_view_that_repeats_elements_is_read_only():
    assert not ops.expand(np.ones(3), (2, 3)).flags.writeable


bounds = st.sampled_from([0, 1, 2, 5, -1, -2, -9, 300, 2**63 - 1, -(2**63)])


@given(arrays(1), bounds, bounds, bounds.filter(bool))
def test_slice_follows_pythons_rules(drawn, start, end, step):
    x, rng = drawn
    axis = an_axis(rng, x.ndim)
    index = [slice(None)] * x.ndim
    index[axis] = slice(start, end, step)
    assert_same(ops.slice(x, [axis], [start], [end], [step]), x[tuple(index)])


@given(arrays(1))
def test_split_then_concat_and_stack(drawn):
    x, rng = drawn
    axis = an_axis(rng, x.ndim)
    cuts = np.sort(rng.integers(x.shape[axis] + 1, size=2))
    parts = ops.split(x, [cuts[0], -1, x.shape[axis] - cuts[1]], axis)
    for part, expected in zip(parts, np.split(x, cuts, axis), strict=True):
        assert_same(part, expected)
    assert_same(ops.concat([relaid(rng, part) for part in parts], axis), x)
    assert [p.shape for p in ops.split(np.concatenate([x, x], axis), 2, axis)] == [x.shape] * 2
    layers, new_axis = [x, x[::-1], x], an_axis(rng, x.ndim + 1)
    assert_same(ops.stack(layers, new_axis), np.stack(layers, new_axis))


def test_a_list_of_one_section_is_not_a_count():
    assert len(ops.split(np.ones(4), [4])) == 1
    assert len(ops.split(np.ones(4), 4)) == 4


def test_concat_promotes():
    assert_same(ops.concat((np.ones(1, "i1"), np.ones(1, "f2"))), np.ones(2, "f2"))


@given(arrays(1, empty=False), shapes(max_rank=2, limit=30), st.sampled_from(["i8", "i4", "i2"]))
def test_gather(drawn, index_shape, index_dtype):
    x, rng = drawn
    axis = an_axis(rng, x.ndim)
    indices = np.asarray(rng.integers(-x.shape[axis], x.shape[axis], index_shape, index_dtype))
    assert_same(ops.gather(x, relaid(rng, indices), axis), np.take(x, indices, axis))
    assert_same(ops.take(x, 0, axis), np.take(x, 0, axis))


@given(arrays(1, empty=False), st.sampled_from([0, 1, 3, 9]))
def test_take_and_put_along_an_axis(drawn, count):
    x, rng = drawn
    axis = an_axis(rng, x.ndim)
    shape = [n if rng.random() < 0.7 else 1 for n in x.shape]
    shape[axis] = count
    indices = relaid(rng, rng.integers(-x.shape[axis], x.shape[axis], shape))
    taken = np.take_along_axis(x, indices, axis)
    assert_same(ops.take_along_axis(x, indices, axis), taken)

    values = awkward(rng, broadcastable(rng, taken.shape), x.dtype)
    expected, before = x.copy(), x.copy()
    spread = np.broadcast_to(values, taken.shape)
    for j in range(count):  # one at a time, so that the last of equal indices wins
        np.put_along_axis(expected, indices.take([j], axis), spread.take([j], axis), axis)
    assert_same(ops.put_along_axis(x, indices, values, axis), expected)
    assert_same(x, before)


@given(arrays(1), st.sampled_from([0, 0.01, 0.5, 1]))
def test_masked_select_and_nonzero(drawn, density):
    x, rng = drawn
    mask = np.asarray(rng.random(broadcastable(rng, x.shape)) < density)
    spread = np.broadcast_to(mask, x.shape)
    assert_same(ops.masked_select(x, mask), x[spread])
    for source in x, spread:
        for result, expected in zip(ops.nonzero(source), np.nonzero(wide(source)), strict=True):
            assert_same(result, expected)


def stable_order(x, axis, descending):
    if not descending:
        return np.argsort(wide(x), axis, kind="stable")
    backwards = np.argsort(wide(np.flip(x, axis)), axis, kind="stable")
    return x.shape[axis] - 1 - np.flip(backwards, axis)


@pytest.mark.parametrize("dtype", ORDERED, ids=str)
@given(data=st.data(), descending=st.booleans(), share=st.sampled_from([0, 0.002, 0.03, 0.5, 1]))
def test_sorts_are_stable_with_nan_largest(dtype, data, descending, share):
    x, rng = data.draw(arrays(1, among=[dtype]))
    axis = int(np.argmax(x.shape)) if rng.random() < 0.5 else an_axis(rng, x.ndim)
    order = stable_order(x, axis, descending)
    assert_same(ops.argsort(x, axis, descending), order)
    assert_same(ops.sort(x, axis, descending), np.take_along_axis(x, order, axis))

    k = math.ceil(share * x.shape[axis])
    values, indices = ops.topk(x, k, axis, largest=descending)
    assert_same(indices, order.take(range(k), axis))
    assert_same(values, np.take_along_axis(x, indices, axis))
