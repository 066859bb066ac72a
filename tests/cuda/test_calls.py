"""Calls on tensors that are on a GPU."""

import warnings
from concurrent.futures import ThreadPoolExecutor

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

import opwright as ow
from opwright.testing import Case, CheckWarning, TensorSpec, assert_close, check_grad, check_op
from support.findings import failed, faults

pytestmark = pytest.mark.xdist_group("calls")

X = np.arange(12, dtype="f4").reshape(3, 4)


def there(array):
    return ow.to_device(array, "cuda")


def same(tensor, expected):
    np.testing.assert_array_equal(tensor.numpy(), expected, strict=True)


@st.composite
def views(draw, dtype, shape=None):
    """A view on the GPU, with NumPy's twin of it."""
    shape = (
        draw(arrays.array_shapes(min_dims=0, max_dims=4, min_side=0, max_side=9))
        if shape is None
        else shape
    )
    order = draw(st.permutations(range(len(shape))))
    steps = [draw(st.sampled_from([1, 1, 1, 2, -1])) for _ in shape]
    sizes = [shape[axis] * abs(step) for axis, step in zip(order, steps, strict=True)]
    offset = draw(st.sampled_from([0, 0, 1]))
    flat = np.random.default_rng(draw(st.integers(0, 9))).integers(
        -99, 99, offset + np.prod(sizes, dtype=int)
    )
    flat = flat.astype(dtype)
    twin = flat[offset:].reshape(sizes)[(*(slice(None, None, step) for step in steps), ...)]
    tensor = ow.ops.reshape(ow.ops.slice(there(flat), 0, offset, flat.size), sizes)
    starts, ends = [0 if step > 0 else -1 for step in steps], [999 * step for step in steps]
    tensor = ow.ops.slice(tensor, list(range(len(shape))), starts, ends, steps)
    back = np.argsort(order).tolist()
    return ow.ops.transpose(tensor, back), twin.transpose(back)


@pytest.mark.parametrize("dtype", ["bool", "int8", ml_dtypes.bfloat16, "f4", "u8", "c16"])
@pytest.mark.parametrize("array", [X, X.T, X[::-1, ::2], X[0, 1], X[:0]])
def test_to_device_copies_there_and_back(gpu, array, dtype):
    array = np.asarray(array).astype(dtype)
    tensor = there(array)
    assert (tensor.shape, tensor.dtype, tensor.device) == (array.shape, array.dtype, "cuda:0")
    same(tensor, array)
    same(ow.to_device(tensor, "cpu"), array)
    same(there(tensor), array)


def test_a_tensor_says_what_it_is_and_is_no_numpy_array(gpu):
    label = ", simulated" if gpu == "simulator" else ""
    assert repr(there(X)) == f"<opwright.Tensor float32 (3, 4) on cuda:0{label}>"
    with pytest.raises(TypeError, match=r"on a GPU; use its numpy\(\)"):
        np.asarray(there(X))
    assert np.from_dlpack(there(X), device="cpu").tolist() == X.tolist()
    assert np.from_dlpack(ow.to_device(X, "cpu")).tolist() == X.tolist()


@pytest.mark.parametrize(
    ("device", "words"),
    [
        ("gpu", "there is no device 'gpu'"),
        ("cuda:99", "there is no cuda:99"),
        ("cuda:x", "no device"),
    ],
)
def test_an_unknown_device_is_refused(gpu, device, words):
    with pytest.raises(ValueError, match=words):
        ow.to_device(X, device)


@given(st.data())
def test_a_kernel_is_given_dense_copies_of_views(calling, data):
    x, twin = data.draw(views("f4"))
    same(x, twin)
    same(calling.add(x, there(twin)), np.asarray(2 * twin))


@given(st.data())
def test_writes_in_place_reach_any_view(calling, data):
    x, twin = data.draw(views("f4"))
    assert calling.double_(x) is x
    calling.sneak(x)
    same(x, np.asarray(4 * twin))


def test_an_undeclared_write_cannot_reach_repeated_elements(calling):
    row = there(X[1])
    calling.sneak(ow.ops.expand(row, (2, 4)))
    same(row, X[1])


def test_out_takes_the_result_on_the_same_device_alone(calling):
    out = there(np.zeros((4, 3), "f4"))
    calling.add(there(X), there(X), out=ow.ops.transpose(out))
    same(out, 2 * X.T)
    with pytest.raises(ValueError, match="output 'out' is on cuda:0, but 'out' is on cpu"):
        calling.add(there(X), there(X), out=ow.to_device(X, "cpu"))


def test_inputs_on_two_devices_are_refused_by_name(calling):
    with pytest.raises(ValueError, match=r"add: input 'y' is on cpu, but 'x' is on .*cuda:0; move"):
        calling.add(there(X), ow.to_device(X, "cpu"))


@pytest.mark.parametrize("shape", [(0,), (3, 0)])
def test_empty_inputs_launch_nothing(calling, shape):
    x = there(np.empty(shape, "f4"))
    assert calling.add(x, x).shape == ow.ops.relu.grad(x, x).shape == shape


@pytest.mark.parametrize(("blocks", "threads"), [(0, 32), (1, 2048)])
def test_a_refused_launch_raises_with_the_ops_name_and_is_then_forgotten(calling, blocks, threads):
    with pytest.raises(ow.OpError, match=r"^launch: CUDA error"):
        calling.launch(there(X), blocks, threads)
    same(calling.launch(there(X), 1, 32), X)


def test_a_number_reaches_a_users_kernel_on_the_gpu(calling):
    same(calling.read_number(there(X), 0.1), np.array(0.1))


def test_an_op_with_no_inputs_and_no_cpu_kernel_runs_on_the_gpu(calling):
    same(calling.sevens(3), np.full(3, 7))


def test_a_kernel_may_use_pinned_memory_and_built_ins(calling):
    same(calling.through_pinned(there(X)), X)
    same(calling.composed(there(X)), 2 * X.sum(1))


def test_an_op_with_no_cuda_kernel_runs_on_copies_and_says_so_once(calling):
    with pytest.warns(ow.FallbackWarning, match="reversed has no CUDA kernel"):
        result = calling.reversed(ow.ops.transpose(there(X)))
    assert result.device == "cuda:0"
    same(result, X.T.ravel()[::-1].reshape(4, 3))
    same(calling.reversed(there(X[0])), X[0, ::-1])


def test_writes_in_place_come_back_from_the_cpu(calling):
    whole = there(X)
    part = ow.ops.slice(whole, 1, 0, 4, 2)
    with warnings.catch_warnings(action="ignore", category=ow.FallbackWarning):
        result, count = calling.bump_on_cpu(part)
    assert (result is part, count.device) == (True, "cuda:0")
    same(whole, X + np.array([1, 0, 1, 0], "f4"))


def test_the_checker_refuses_an_op_that_would_run_on_the_cpu(calling):
    with pytest.raises(ValueError, match="reversed: the op has no CUDA kernel"):
        check_op(calling.reversed, np.flip, device="cuda")


def test_a_launch_on_the_default_stream_fails_the_check(calling):
    report = failed(
        check_op, calling.on_default_stream, lambda x: x + x, dtypes=["float32"], device="cuda"
    )
    assert faults(report) == ["wrong stream"]


def test_a_grad_op_on_the_default_stream_fails_the_check(calling):
    case = Case([TensorSpec(5, "float32")])
    assert check_grad(calling.twice, case, device="cuda").notes == []
    report = failed(check_grad, calling.grad_on_default_stream, case, device="cuda")
    assert faults(report) == ["wrong stream"]
    assert "the grad op does not keep to the caller's stream" in report.message


def test_an_op_for_paddle_is_only_warned_of_the_default_stream(calling):
    with pytest.warns(CheckWarning, match="does not keep to the caller's stream"):
        check_op(
            calling.paddles_on_default_stream, lambda x: x + x, dtypes=["float32"], device="cuda"
        )


def test_the_checker_warns_of_an_op_that_exits_when_it_is_captured(calling):
    with pytest.warns(CheckWarning, match="cannot be captured .* ended its process"):
        check_op(calling.exits_on_errors, lambda x: x + x, dtypes=["float32"], device="cuda")


def test_host_code_cannot_read_the_simulators_memory_in_the_worker(calling, gpu):
    report = failed(check_op, calling.peek, np.flip, dtypes=["float32"], device="cuda")
    assert faults(report)[0] == "crash"
    assert gpu == "native" or "host code reads or writes a GPU's memory" in report.message


@given(st.data())
def test_the_elementwise_engine_takes_any_views_that_broadcast(calling, data):
    shapes = data.draw(
        arrays.mutually_broadcastable_shapes(num_shapes=2, max_dims=4, max_side=17, min_side=0)
    )
    (x, a), (y, b) = (data.draw(views("f2", shape)) for shape in shapes.input_shapes)
    same(calling.lerp_halves(x, y), np.asarray(a + (b.astype("f4") - a) / 4, "f2"))
    same(calling.lerp_halves(x, 8), np.asarray(a + (8 - a.astype("f4")) / 4, "f2"))


@given(st.data(), st.booleans())
def test_the_reduction_engine_takes_any_axes_of_any_view(calling, data, keepdims):
    x, twin = data.draw(views("i4"))
    axes = data.draw(arrays.valid_tuple_axes(twin.ndim))
    same(calling.total(x, axes, keepdims), np.asarray(twin.sum(axes, keepdims=keepdims)))


@pytest.mark.parametrize("shape", [(300_001,), (3, 70_004), (70_001, 3), (700, 130), (40, 33, 64)])
def test_large_reductions_are_split_among_blocks(calling, shape):
    x = np.random.default_rng(0).integers(-99, 99, shape, "i4")
    for axes in (0,), (-1,), tuple(range(len(shape))):
        same(calling.total(there(x), axes), np.asarray(x.sum(axes)))


def test_map_reduce_broadcasts_and_casts(calling):
    same(calling.lerp_sum(there(X), there(np.arange(4))), ((X + np.arange(4)) / 2).sum(1))


def test_the_engines_refuse_tensors_on_the_cpu(calling):
    with pytest.raises(ValueError, match="was given no tensor on a GPU"):
        calling.lerp_halves(X, X)


def test_too_many_axes_that_cannot_be_merged_are_refused(calling):
    even, odd = (there(np.ones([1 + (axis + k) % 2 for axis in range(25)], "f2")) for k in (0, 1))
    with pytest.raises(ValueError, match="more than 24 axes"):
        calling.lerp_halves(even, odd)


def test_threads_call_at_once(calling):
    inputs = [there(np.full(20_000, i, "f4")) for i in range(16)]
    with ThreadPoolExecutor(4) as pool:
        for i, result in enumerate(pool.map(calling.add, inputs, inputs)):
            assert_close(result, np.full(20_000, 2 * i, "f4"))
