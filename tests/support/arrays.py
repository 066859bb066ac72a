"""Hypothesis strategies for arrays with awkward values and layouts, and checks in plain NumPy."""

import math

import ml_dtypes
import numpy as np
from hypothesis import strategies as st

bfloat16 = np.dtype(ml_dtypes.bfloat16)
BOOL = [np.dtype(bool)]
SIGNED = [np.dtype(f"i{size}") for size in (1, 2, 4, 8)]
INTEGERS = SIGNED + [np.dtype(f"u{size}") for size in (1, 2, 4, 8)]
HALVES = [np.dtype("f2"), bfloat16]
FLOATS = [np.dtype("f4"), np.dtype("f8"), *HALVES]
COMPLEXES = [np.dtype("c8"), np.dtype("c16")]
REALS = FLOATS + INTEGERS
ORDERED = REALS + BOOL
EVERY = ORDERED + COMPLEXES

seeds = st.integers(0, 2**32 - 1).map(np.random.default_rng)


def shapes(min_rank=0, max_rank=4, empty=True, limit=6000):
    """Sizes around those of vectors, tiles and runs."""
    sizes = [2, 3, 1, 5, 8, 17, 33, 70, 257, 600, 2100] + [0] * empty

    def shrink(shape):
        while math.prod(n or 1 for n in shape) > limit:
            shape[shape.index(max(shape))] //= 3
        return tuple(shape)

    return st.lists(st.sampled_from(sizes), min_size=min_rank, max_size=max_rank).map(shrink)


def moderate(rng, shape, dtype):
    """Values of both signs that no sum or product of a few overflows."""
    if dtype in BOOL:
        return np.asarray(rng.random(shape) < 0.5)
    if dtype in INTEGERS:
        return np.asarray(rng.integers(-9 if dtype in SIGNED else 0, 10, shape)).astype(dtype)
    values = rng.standard_normal(shape)
    if dtype in COMPLEXES:
        values = values + 1j * rng.standard_normal(shape)
    return np.asarray(values).astype(dtype)


def special_values(dtype):
    if dtype in INTEGERS:
        limits = np.iinfo(dtype)
        pool = [0, 1, 2, limits.max, limits.max - 1, limits.min, limits.min + 1, limits.bits]
        return np.array(pool + [-1] * (dtype in SIGNED), dtype)
    info = ml_dtypes.finfo(dtype)
    sizes = [0, np.inf, np.nan, 1, 0.5, 1.5, 2.5, 2, 3, info.max, info.tiny]
    pool = np.array([*sizes, info.smallest_subnormal], "f8")
    return np.concatenate([pool, -pool]).astype(dtype)


def awkward(rng, shape, dtype):
    """A mix of moderate values, arbitrary bits, and the dtype's special values."""
    values = moderate(rng, shape, dtype)
    if dtype in COMPLEXES:
        values.real, values.imag = (awkward(rng, shape, values.real.dtype) for _ in range(2))
    elif dtype not in BOOL:
        bits = np.frombuffer(rng.bytes(values.nbytes), dtype).reshape(shape)
        specials = np.asarray(rng.choice(special_values(dtype), shape), dtype)
        kind = rng.integers(0, 3, shape)
        values = np.where(kind == 0, values, np.where(kind == 1, bits, specials))
        if dtype in FLOATS:  # libm treats a signalling NaN apart
            values = np.where(np.isnan(values), np.array(np.nan, dtype), values)
    return values


def relaid(rng, values):
    """An equal array that is transposed, stepped, reversed or offset at random."""
    if values.ndim == 0 or rng.random() < 0.25:
        return values.copy()
    order = rng.permutation(values.ndim) if rng.random() < 0.5 else np.arange(values.ndim)
    steps = rng.choice([1, 1, 1, -1, 2, -3], values.ndim)
    padding = int(rng.integers(0, 2))
    sizes = [values.shape[a] * abs(step) + padding for a, step in zip(order, steps, strict=True)]
    view = np.zeros(sizes, values.dtype)[(slice(padding, None),) * values.ndim]
    view = view[tuple(slice(None, None, step) for step in steps)].transpose(np.argsort(order))
    view[...] = values
    return view


def broadcastable(rng, shape):
    """`shape`, or one that broadcasts to it."""
    if rng.random() < 0.6:
        return shape
    return tuple(n if rng.random() < 0.5 else 1 for n in shape)[rng.integers(len(shape) + 1) :]


def some_axes(rng, rank):
    """None, one axis, or a tuple of them, counted from either end."""
    axes = [int(a) - rank * int(rng.integers(2)) for a in rng.permutation(rank)]
    choice = rng.integers(4)
    if choice == 0:
        return None
    return axes[0] if choice < 3 and axes else tuple(axes[: rng.integers(rank + 1)])


def wide(values):
    """Exactly, in long double."""
    values = np.asarray(values)
    if values.dtype == bfloat16:
        values = values.astype("f4")
    return values.astype(np.clongdouble if values.dtype.kind == "c" else np.longdouble)


def rounded(values, dtype):
    """Rounded once. NumPy and ml_dtypes would go through float32 on the way to a half."""
    if dtype in HALVES:
        values = wide(values)
        step = spacing(values, dtype)
        values = np.where(np.isfinite(values), np.rint(values / step) * step, values).astype("f4")
    return np.asarray(values).astype(dtype)


def spacing(values, dtype):
    info = ml_dtypes.finfo(dtype)
    exponent = np.frexp(np.maximum(np.abs(values), np.longdouble(float(info.tiny))))[1]
    return np.ldexp(np.longdouble(1), exponent - 1 - info.nmant)


def ulp_errors(actual, exact):
    """How far `actual` is from the unrounded `exact`, in steps of its dtype."""
    got, nearest = wide(actual), wide(rounded(exact, actual.dtype))
    agree = ~np.isfinite(nearest) & ((got == nearest) | (np.isnan(got) & np.isnan(nearest)))
    # Infinity is one step past the largest number, for a result on the verge of overflow.
    edge = np.ldexp(np.longdouble(1), ml_dtypes.finfo(actual.dtype).maxexp)
    got = np.where(np.isinf(got), np.copysign(edge, got), got)
    errors = np.abs(got - exact) / spacing(exact, actual.dtype)
    return np.where(agree, 0, np.where(np.isnan(errors), np.inf, errors))


def assert_same(actual, expected):
    """Equal shape, dtype and values, with NaN equal to NaN and the signs of zeros alike."""
    expected = np.asarray(expected)
    assert type(actual) is np.ndarray
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    if actual.dtype in COMPLEXES:
        assert_same(np.asarray(actual.real), expected.real)
        assert_same(np.asarray(actual.imag), expected.imag)
    elif actual.dtype in FLOATS:
        got, wanted = actual.astype("f8"), expected.astype("f8")
        np.testing.assert_array_equal(got, wanted)
        np.testing.assert_array_equal(np.signbit(got[got == 0]), np.signbit(wanted[got == 0]))
    else:
        np.testing.assert_array_equal(actual, expected)


def assert_near(actual, exact, dtype, steps, scale=None):
    """Within `steps` roundings of `scale`, which by default is each exact value itself."""
    exact = wide(exact)
    assert (actual.shape, actual.dtype) == (exact.shape, dtype)
    info = ml_dtypes.finfo(dtype)
    size = np.abs(exact) if scale is None else np.maximum(wide(scale), np.abs(exact))
    allowed = steps * (float(info.eps) * size + float(info.smallest_subnormal))
    got, nearest = wide(actual), wide(rounded(exact, dtype))
    fine = (np.abs(got - exact) <= allowed) & np.isfinite(exact)
    fine |= (got == nearest) | (np.isnan(got) & np.isnan(exact))
    assert fine.all(), f"got {got[~fine][:4]}, expected {exact[~fine][:4]}"
