"""Several outputs, lists, optionals, writes in place, attrs, inference, grads and backends."""

import inspect
import threading

import numpy as np
import pytest

import opwright as ow
from support.arrays import assert_same
from support.projects import run_python

x, y = np.arange(4.0), np.full(4, 10.0)


def text(result):
    return result.tobytes().decode()


def test_several_outputs_are_a_list(kernels):
    assert type(kernels.sum_and_difference(x, y)) is list
    ow.testing.check_output(kernels.sum_and_difference(x, y), [x + y, x - y], "two")


def test_vec_inputs_and_outputs(kernels):
    ow.testing.check_output(kernels.doubled((x, y[:2])), [2 * x, 2 * y[:2]], "vec")
    assert kernels.doubled([]) == []
    assert len(kernels.doubled([x] * 1000)) == 1000
    with pytest.raises(TypeError, match="input 'x' must be a list of arrays"):
        kernels.doubled(x)
    with pytest.raises(TypeError, match="input 'x' must be an array, but was given NoneType"):
        kernels.doubled([x, None])


def test_optional_inputs_and_outputs(kernels):
    ow.testing.check_output(kernels.maybe(x), [x, None], "absent")
    ow.testing.check_output(kernels.maybe(x, y, [y, x]), [np.r_[y, x], x + y], "present")
    assert str(inspect.signature(kernels.maybe)) == "(x, y=None, z=None, *, out=None)"


@pytest.mark.parametrize("index", [np.s_[:4], np.s_[::-2], np.s_[1::2]])
@pytest.mark.parametrize("dtype", ["<f8", ">f8"])
def test_a_write_in_place_reaches_the_callers_view(kernels, index, dtype):
    memory = np.arange(8, dtype=dtype)
    expected, view = memory.copy(), memory[index]
    expected[index] += y
    assert kernels.add_in_place(view, y) is view
    assert (memory == expected).all()


def test_an_input_that_overlaps_a_written_one_is_read_as_it_was(kernels):
    memory = np.ones(5)
    kernels.add_in_place(memory[1:], memory[:-1])
    assert_same(memory, np.array([1.0, 2, 2, 2, 2]))


def test_assigning_to_a_reference_writes_back(kernels):
    matrix = np.arange(12.0).reshape(3, 4)
    expected = matrix[:, [2, 3, 0, 1]]
    assert kernels.swap(matrix[:, :2], matrix[:, 2:]) is None
    assert_same(matrix, expected)
    first, second = x.copy(), y.copy()
    kernels.swap(first, second)
    ow.testing.check_output([first, second], [y, x], "swap")


def test_a_write_that_could_not_land_is_refused(kernels):
    memory = np.zeros(5)
    with pytest.raises(
        ValueError, match="inputs 'x' and 'y' are both written to, but share memory"
    ):
        kernels.swap(memory[1:], memory[:-1])
    with pytest.raises(ValueError, match="elements overlap each other"):
        kernels.add_in_place(np.lib.stride_tricks.as_strided(memory, (4,), (0,)), y)
    with pytest.raises(ow.OpError, match="must keep the shape and the dtype"):
        kernels.grow(memory)
    with pytest.raises(ValueError, match="read-only"):
        kernels.add_in_place(np.float64(1), y)
    assert not memory.any()


def test_vec_and_optional_in_place(kernels):
    first, second, extra = x.copy(), y.copy(), np.zeros(2)
    negated, count, filled = kernels.negate_all([first, second[::2]], extra)
    assert (negated[0] is first, count, filled is extra) == (True, 2, True)
    ow.testing.check_output(
        [first, second, extra], [-x, np.array([-10.0, 10, -10, 10]), np.full(2, 7.0)], "all"
    )
    assert kernels.negate_all([first])[2] is None


def test_output_pointers(kernels):
    ow.testing.check_output(
        kernels.through_pointers(x, 3), [x, np.arange(3, dtype="i4")], "pointers"
    )


def test_wrong_outputs_are_refused(kernels):
    for count in 1, 3:
        with pytest.raises(
            ow.OpError,
            match=f"returns: the kernel returned {count} outputs?, but the op declares 2",
        ):
            kernels.returns(count)
    with pytest.raises(ow.OpError, match="no_storage: output 'Out' has no storage"):
        kernels.no_storage()


def test_every_attr_type_and_its_default(kernels):
    defaults = "1 -1 5000000000 0.5 0.10000000000000001 a, b = c i1 i2 f1 f2.5 wx, wy"
    assert text(kernels.every_attr()) == defaults
    given = kernels.every_attr(
        np.False_, np.int8(7), -(2**63), 3, 2**70, "é\0", range(2), np.array([4]), (), ["ü"]
    )
    assert text(given) == "0 7 -9223372036854775808 3 1.1805916207174113e+21 é\0 i0 i1 l4 wü"
    assert inspect.signature(kernels.every_attr).parameters["words"].default == ["x,", "y"]


@pytest.mark.parametrize(
    ("name", "value", "error"),
    [
        ("small", 2**31, ValueError),
        ("small", -(2**31) - 1, ValueError),
        ("large", 2**63, ValueError),
        ("large", 10**30, ValueError),
        ("single", 1e39, ValueError),
        ("real", 10**400, ValueError),
        ("ints", [1, 2**31], ValueError),
        ("text", "\ud800", ValueError),
        ("small", 1.0, TypeError),
        ("small", True, TypeError),
        ("flag", 1, TypeError),
        ("text", b"bytes", TypeError),
        ("ints", 1, TypeError),
        ("ints", [[1]], TypeError),
        ("ints", [1.5], TypeError),
        ("words", "word", TypeError),
        ("floats", [None], TypeError),
    ],
)
def test_an_attr_out_of_range_or_of_the_wrong_type_is_named(kernels, name, value, error):
    with pytest.raises(error, match=f"every_attr: attr '{name}'"):
        kernels.every_attr(**{name: value})


def test_infer_functions_take_leading_inputs_and_attrs(kernels):
    assert kernels.head.infer_shape((5, 2), cut=2) == [(3, 2), (-1,)]
    assert kernels.head.infer_shape([-1, 2], [(1,), ()]) == [(-1, 2), (-1,)]
    assert kernels.head.infer_dtype("f8", [np.int8], dtype="bfloat16") == ["bfloat16", "i8"]
    with pytest.raises(TypeError, match="head: input 'x' needs a shape"):
        kernels.head.infer_shape((-2,))


def test_without_infer_functions_outputs_follow_inputs(kernels):
    assert kernels.same.infer_shape((2, -1)) == (2, -1)
    assert kernels.doubled.infer_shape([(1,), (2, 3)]) == [(1,), (2, 3)]
    assert kernels.add_in_place.infer_dtype("f2", "f8") == "f2"
    assert kernels.cube.grad.infer_shape((1,), (2, 3), 1.0) == (2, 3)
    assert ow.ops.add.infer_shape((-1, 1, 4), (-1, -1)) == (-1, -1, 4)
    with pytest.raises(ow.OpError, match="axpy: the shape of output 'Out' follows from no input"):
        kernels.axpy.infer_shape((1,), (1,))
    with pytest.raises(ow.OpError, match="sum: this op has no shape function"):
        ow.ops.sum.infer_shape((1,))


def test_grad_and_double_grad_ops(kernels):
    cube = kernels.cube
    assert_same(cube.grad(out_grad=y, x=x), 6 * x**2 * y)
    ow.testing.check_output(
        cube.grad.grad(x, y, x_grad_grad=x, factor=2), [12 * x * y * x, 6 * x**3], "second"
    )
    assert (cube.grad.grad.__name__, cube.grad.grad.grad) == ("cube.grad.grad", None)


def test_an_input_named_out_moves_the_destination_keyword():
    assert str(inspect.signature(ow.ops.softmax.grad)) == "(out, out_grad, axis=-1, *, out_=None)"


def test_a_kernel_gets_dense_results_from_built_ins(kernels):
    assert kernels.second_of_transposed(np.arange(6.0).reshape(2, 3)) == 3


def test_the_closest_kernel_serves_each_backend(kernels):
    assert text(kernels.by_backend()) == "any on simd"
    with ow.use_backend("cpu", "reference"):
        assert text(kernels.by_backend()) == "own kernel"
        with ow.use_backend("cpu", "simd"):
            assert text(kernels.which_backend()) == "any on simd"
        assert text(kernels.which_backend()) == "any on reference"
    assert text(kernels.which_backend()) == "any on simd"
    with pytest.raises(ow.OpError, match="only_on_cuda: the op has no kernel for cpu:simd"):
        kernels.only_on_cuda(np.ones(1))


def test_a_backend_is_chosen_for_one_thread_or_by_the_environment(kernels):
    seen = []
    with ow.use_backend("cpu", "reference"):
        thread = threading.Thread(target=lambda: seen.append(text(kernels.which_backend())))
        thread.start()
        thread.join()
    assert seen == ["any on simd"]
    script = "print(ow.load_library(sys.argv[1]).which_backend().tobytes().decode())"
    assert run_python(script, kernels.path, OPWRIGHT_BACKEND="cpu:reference") == "any on reference"


def test_an_absent_backend_is_refused():
    assert ow.has_backend("cpu", "simd")
    assert ow.has_backend("cuda", "simulator")
    with (
        pytest.raises(
            ValueError, match="device 'cpu' has no backend 'fast' here; there are cpu:simd"
        ),
        ow.use_backend("cpu", "fast"),
    ):
        pass


@pytest.mark.parametrize(
    "setting", ["OPWRIGHT_BACKEND", "OPWRIGHT_NUM_THREADS", "OPWRIGHT_MAX_ISA"]
)
def test_a_bad_setting_is_named(setting):
    script = """
        try:
            ow.ops.relu(np.ones(1_000_000))
        except ow.OpError as error:
            print(error)
    """
    assert setting in run_python(script, **{setting: "many"})


def test_an_in_place_output_may_be_assigned_through_its_input_or_its_pointer(kernels):
    for by_pointer in False, True:
        assert_same(kernels.either_way(np.zeros(2), by_pointer), np.full(2, 7.0))


def test_an_assignment_with_nowhere_to_go_is_refused(kernels):
    with pytest.raises(ow.OpError, match="assigned to input 'extra', which is absent"):
        kernels.misassign([x.copy()])
    with pytest.raises(ow.OpError, match="changed the length of an input list"):
        kernels.misassign([x.copy(), x.copy()], y.copy())


def test_byte_swapped_arrays_that_share_memory_are_refused_too(kernels):
    swapped = np.zeros(4, ">f8")
    with pytest.raises(ValueError, match=r"swap: .* share memory"):
        kernels.swap(swapped, swapped)
    with pytest.raises(ValueError, match="share memory"):
        kernels.axpy(x, y, out=np.lib.stride_tricks.as_strided(swapped, (4,), (0,)))


def test_a_long_list_is_written_in_place(kernels):
    rows = np.ones((50_000, 2))
    kernels.negate_all(list(rows))
    assert (rows == -1).all()
