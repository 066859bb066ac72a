"""Arrays on their way into a kernel and out of it."""

import gc
import sys
import weakref

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import opwright as ow
from support.arrays import EVERY, assert_same, awkward, relaid, seeds, shapes
from support.projects import run_python


def unaligned(values):
    view = np.zeros(values.nbytes + 1, "u1")[1:].view(values.dtype).reshape(values.shape)
    view[...] = values
    return view


def in_records(values):
    records = np.zeros(values.shape, [("value", values.dtype), ("padding", "u1")])
    records["value"] = values
    return records["value"]


@given(rng=seeds, shape=shapes(max_rank=7, limit=100_000), dtype=st.sampled_from(EVERY))
def test_transposed_stepped_reversed_and_broadcast_views_match_their_copies(
    kernels, rng, shape, dtype
):
    x = awkward(rng, shape, dtype)
    for view in (
        relaid(rng, x),
        np.broadcast_to(x, (3, *shape)),
        np.broadcast_to(x[..., None], (*shape, 3)),
    ):
        result = kernels.dense_copy(view)
        assert result.flags.c_contiguous
        assert (result.shape, result.dtype) == (view.shape, dtype)
        assert result.tobytes() == view.tobytes()


@pytest.mark.parametrize("dtype", ["i2", "f4", "f8", "c16"])
@pytest.mark.parametrize(
    "disguise", [unaligned, in_records, lambda x: x.astype(x.dtype.newbyteorder())]
)
def test_unaligned_and_byte_swapped_arrays_are_read_and_written(kernels, disguise, dtype):
    x = np.arange(12).astype(dtype).reshape(3, 4)
    assert_same(kernels.dense_copy(disguise(x)), x)
    assert_same(ow.ops.add(disguise(x), x), x + x)
    out = disguise(np.zeros_like(x))
    assert kernels.dense_copy(x, out=out) is out
    assert (out == x).all()
    ow.testing.check_output(disguise(x), x, "disguised")


def test_dense_inputs_are_not_copied(kernels):
    x = np.ones((4, 5), "f4")
    assert kernels.address(x) == x.ctypes.data
    assert kernels.address(x.T) != x.ctypes.data
    assert kernels.strided_address(x.T[::-1]) == x.T[::-1].ctypes.data


def test_axes_of_size_one_may_have_any_stride_without_a_copy(kernels):
    x = np.lib.stride_tricks.as_strided(np.ones(5, "f4"), (1, 5, 1), (7, 4, -13))
    assert kernels.address(x) == x.ctypes.data
    empty = np.lib.stride_tricks.as_strided(np.ones(5, "f4"), (3, 0), (400, 12))
    assert kernels.dense_copy(empty).shape == (3, 0)


def test_declared_alignment_is_met(kernels):
    x = np.ones(100, "f4")
    assert {int(kernels.aligned_address(x[offset:])) % 64 for offset in range(17)} == {0}


def test_0d_arrays_and_numpy_scalars_keep_shape_and_dtype(kernels):
    for x in np.array(2, "f2"), np.float16(2):
        assert_same(kernels.dense_copy(x), np.array(2, "f2"))
    assert_same(kernels.cube.grad(np.array(1.0), np.array(2.0), 1.0), np.array(12.0))


def test_read_only_input_is_not_copied_and_stays_read_only(kernels):
    x = np.frombuffer(bytes(32), "f8")
    assert kernels.address(x) == x.ctypes.data
    assert kernels.dense_copy(x).flags.writeable
    alias = kernels.same(x)
    assert not alias.flags.writeable
    with pytest.raises(ValueError, match="WRITEABLE"):
        alias.flags.writeable = True


def test_read_only_array_is_refused_where_it_would_be_written(kernels):
    x = np.frombuffer(bytes(32), "f8")
    with pytest.raises(
        ValueError, match="add_in_place: input 'x' is written to, but its array is read-only"
    ):
        kernels.add_in_place(x, np.ones(4))
    with pytest.raises(ValueError, match="read-only"):
        kernels.dense_copy(np.ones(4), out=x.view(">f8"))
    assert not x.any()


def test_results_can_be_frozen_and_thawed(kernels):
    result = kernels.dense_copy(np.ones(3))
    result.flags.writeable = False
    result.flags.writeable = True
    result[0] = 5
    assert result.sum() == 7


def test_an_output_that_aliases_an_input_keeps_it_alive(kernels):
    x = np.arange(5.0)
    watcher, alias = weakref.ref(x), kernels.same(x)
    del x
    assert_same(alias, np.arange(5.0))
    assert watcher() is not None
    del alias
    assert watcher() is None


def test_a_kernel_may_keep_an_input_and_drop_it_on_any_thread(kernels):
    x = np.arange(3.0)
    watcher = weakref.ref(x)
    kernels.previous(x)
    del x
    gc.collect()
    assert_same(kernels.previous(np.ones(20_000)), np.arange(3.0))
    assert watcher() is None


def test_calls_leak_no_references(kernels):
    x, big = np.ones(4), np.ones((200, 200)).T
    before = [sys.getrefcount(o) for o in (x, big, x.dtype)]
    for _ in range(100):
        kernels.axpy(x, y=x, out=x)
        kernels.dense_copy(big)
        kernels.negate_all([x])
        with pytest.raises(ow.OpError):
            kernels.axpy(x, big)
    gc.collect()
    assert [sys.getrefcount(o) for o in (x, big, x.dtype)] == before


def test_memory_stays_flat_over_many_calls(kernels):
    growth = run_python(
        """
        ops, x = ow.load_library(sys.argv[1]), np.ones((2, 3, 1, 1, 1, 1, 1, 2))
        def work():
            for _ in range(50_000):
                ops.doubled([x, x.T]), ops.every_attr(words=["a"])
                ow.ops.sum(x, 1), ops.axpy(x, x, out=x)
            return peak_kib()
        print(-work() + work())
        """,
        kernels.path,
    )
    assert int(growth) < 512


def test_subclasses_are_plain_arrays_but_a_mask_is_refused(kernels, tmp_path):
    mapped = np.memmap(tmp_path / "data", "f4", "w+", shape=3)
    assert_same(kernels.dense_copy(mapped), np.zeros(3, "f4"))
    with pytest.raises(TypeError, match="input 'x' is a masked array"):
        kernels.dense_copy(np.ma.array([1.0], mask=[True]))


@pytest.mark.parametrize("dtype", ["O", "U3", "M8[s]", "g", "V2", [("a", "f4")]])
def test_an_unknown_dtype_is_refused(kernels, dtype):
    with pytest.raises(
        TypeError, match=r"dense_copy: input 'x' has dtype .*, which opwright does not have"
    ):
        kernels.dense_copy(np.zeros(2, dtype))


def test_rank_64_works(kernels):
    x = np.arange(4.0).reshape((2,) + (1,) * 62 + (2,)).T
    assert_same(kernels.dense_copy(x), x)
    assert ow.ops.sum(x) == 6


def test_views_of_views_neither_pile_up_nor_overflow_the_stack():
    script = """
        x = ow.ops.flip(np.ones(4))
        before = peak_kib()
        for _ in range(100_000):
            x = ow.ops.flip(x)[::-1]
        print(peak_kib() - before < 1000)
        for _ in range(200_000):
            x = ow.ops.flip(np.asarray(memoryview(x)))
        del x
    """
    assert run_python(script) == "True"


@given(
    st.lists(
        st.tuples(
            *map(
                st.sampled_from, [[(6,), (2, 3), (3, 2), (0,)], ["f4", "i4"], [1, 2], [True, False]]
            )
        ),
        min_size=8,
        max_size=20,
    )
)
def test_nothing_of_one_calls_arrays_shows_in_the_next(calls):
    for number, (shape, dtype, step, is_writable) in enumerate(calls):
        x = (number + np.arange(np.prod(shape) * step, dtype=dtype))[::step].reshape(shape)
        x.flags.writeable = is_writable
        references = sys.getrefcount(x)
        np.testing.assert_array_equal(ow.ops.negative(x), -x, strict=True)
        assert sys.getrefcount(x) == references
        view = ow.ops.flip(x)
        np.testing.assert_array_equal(view, np.flip(x), strict=True)
        assert view.flags.writeable == is_writable
        ow.ops.negative(x)
