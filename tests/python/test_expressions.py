"""Ops from one expression, against NumPy."""

import pickle
import subprocess

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import opwright as ow
from opwright.testing import Case, TensorSpec, check_op
from support.projects import needs_clang, needs_nvcc, run_python

RNG = np.random.default_rng(0)
X = np.array([-2.5, -1, -0.0, 0.5, 1, 3, np.inf, np.nan] * 5, "f4")


def op_of(text, inputs="x", **options):
    return ow.elementwise("kernel", inputs, text, **options)


@pytest.fixture(params=["cpu", "simulator", "native"])
def call(request):
    """Calls an op on that device, with NumPy arrays in and out."""
    if request.param == "cpu":
        yield lambda op, *inputs, **attrs: op(*inputs, **attrs)
        return
    if not ow.has_backend("cuda", request.param):
        pytest.skip("there is no GPU")

    def placed(each):
        return ow.to_device(each, "cuda") if isinstance(each, np.ndarray) else each

    with ow.use_backend("cuda", request.param):
        yield lambda op, *inputs, **attrs: op(*map(placed, inputs), **attrs).numpy()


@pytest.mark.parametrize("condition_dtype", ["int8", "int32"])
@pytest.mark.parametrize("dtype", ["float16", "float32"])
def test_select_matches_where(call, condition_dtype, dtype):
    select = ow.elementwise("select", ["cond", "x", "y"], "cond ? x : y")
    x, y = RNG.standard_normal((2, 7, 33)).astype(dtype)
    for shape in (7, 33), (33,), (7, 1), ():
        condition = np.asarray(RNG.integers(-1, 2, shape) * 64, condition_dtype)
        ow.testing.check_output(call(select, condition, x, y), np.where(condition, x, y), "select")


def test_attrs_numbers_and_functions_on_each_device(call):
    op = op_of(
        "on && x > 0 ? gain * tanh(x) + y : n", "x, y", attrs={"gain": 2.0, "n": 1, "on": True}
    )
    np.testing.assert_allclose(
        call(op, X, 0.5, n=7), np.where(X > 0, 2 * np.tanh(X) + 0.5, 7), 1e-6
    )
    assert set(call(op, X, 0.5, on=False)) == {1}


@needs_nvcc
def test_the_cuda_source_compiles_with_nvcc_alone(tmp_path):
    op = op_of("cond ? x : round(pow(y, x)) + isnan(y) + (cond >> 1) / cond", "cond, x, y")
    (tmp_path / "select.cu").write_text(op.get_source("cuda", ["int8", "float16", "float16"]))
    flags = ["-std=c++17", "--expt-relaxed-constexpr", "-Werror=all-warnings", "-arch=sm_80", "-c"]
    subprocess.check_call(["nvcc", *flags, f"-I{ow.include_paths()[0]}", "select.cu"], cwd=tmp_path)


@pytest.mark.parametrize("compiler", ["g++", pytest.param("clang++", marks=needs_clang)])
def test_each_function_matches_numpy(monkeypatch, compiler):
    monkeypatch.setenv("CXX", compiler)
    names = "sqrt floor ceil trunc rint exp exp2 expm1 log log2 log10 log1p cbrt "
    names += "sin cos tan sinh cosh tanh"
    functions = {f"{name}(x)": getattr(np, name)(X) for name in names.split()}
    functions |= {f"a{name}(x)": getattr(np, f"arc{name}")(X) for name in ("sin", "cos", "tan")}
    y = X[::-1] + np.float32(0.25)
    functions |= {
        "std::fabs(x)": abs(X), "rsqrtf(x)": 1 / np.sqrt(X), "sigmoid(x)": 1 / (1 + np.exp(-X)),
        "round(x)": np.copysign(np.floor(abs(X) + 0.5), X), "pow(x, 2)": X * X, "pow(y, x)": y**X,
        "min(x, y)": np.minimum(X, y), "max(x, y)": np.maximum(X, y), "fminf(x, y)": np.fmin(X, y),
        "fmax(x, y)": np.fmax(X, y), "atan2(x, y)": np.arctan2(X, y), "hypot(x, y)": np.hypot(X, y),
        "x % y": np.fmod(X, y), "copysign(y, x)": np.copysign(y, X), "x * M_PI": X * np.pi,
        "isnan(x) || !isfinite(x) && isinf(x)": ~np.isfinite(X),
        "erf(x) + erfc(x)": 1 + 0 * np.tanh(X),
    }  # fmt: skip
    text = "".join(f"which == {i}.0 ? {each} : " for i, each in enumerate(functions))
    op = ow.elementwise(compiler[0], "x, y", text + "NAN", attrs="which: double")
    assert "kTakesVectors" in op.get_source()
    for which, (each, expected) in enumerate(functions.items()):
        np.testing.assert_allclose(op(X, y, which), expected, 1e-6, err_msg=each)


def trees(leaves, binary):
    def extend(inner):
        return st.one_of(
            st.tuples(st.sampled_from(binary), inner, inner),
            st.tuples(st.just("-"), inner),
            st.tuples(st.just("?"), st.tuples(st.just("<"), inner, inner), inner, inner),
        )

    return extend(st.recursive(st.sampled_from(leaves), extend, max_leaves=8))


# C's precedences, and what NumPy calls each.
OPERATORS = {
    "?": (0, np.where),
    "|": (3, np.bitwise_or),
    "^": (4, np.bitwise_xor),
    "&": (5, np.bitwise_and),
    "<": (7, np.less),
    "+": (9, np.add),
    "-": (9, np.subtract),
    "*": (10, np.multiply),
}


def spelled(tree, least=0):
    """With no more brackets than it needs."""
    if isinstance(tree, str):
        return tree
    sign, *operands = tree
    level = OPERATORS[sign][0]
    if len(operands) == 1:
        return f"- {spelled(operands[0], 11)}"
    if sign == "?":
        text = f"{spelled(operands[0], 1)} ? {spelled(operands[1])} : {spelled(operands[2])}"
    else:
        text = f"{spelled(operands[0], level)} {sign} {spelled(operands[1], level + 1)}"
    return f"({text})" if level < least else text


def evaluated(tree, names):
    if isinstance(tree, str):
        return names[tree]
    operands = [evaluated(each, names) for each in tree[1:]]
    return (np.negative if len(operands) == 1 else OPERATORS[tree[0]][1])(*operands)


@settings(max_examples=8)
@given(trees(["a", "b"], list("+-*&|^")), trees(["a", "b"], list("+-*")))
def test_random_expressions_match_numpy_bit_for_bit(of_integers, of_floats):
    for tree, dtype in (of_integers, "int8"), (of_floats, "float32"):
        a, b = (np.random.default_rng(n).uniform(-128, 127, (5, n)).astype(dtype) for n in (19, 1))
        expected = np.broadcast_to(evaluated(tree, {"a": a, "b": b}), a.shape)
        ow.testing.check_output(op_of(spelled(tree), "a, b")(a, b), expected, spelled(tree))


@pytest.mark.parametrize(
    ("text", "dtypes", "expected"),
    [
        ("x + y", "int8 uint8", "int16"),
        ("x + y", "int64 float16", "float16"),
        ("x + y", "float16 bfloat16", "float32"),
        ("x * 0.5 + 1", "float16 bool", "float16"),
        ("x * 0.5", "int32 bool", "float32"),
        ("x ? y : 0", "float64 int8", "int8"),
        ("x > y", "float32 int8", "bool"),
        ("x & !y", "bool bool", "bool"),
        ("x + y", "bool bool", "int64"),
        ("(x > 0) * y", "float64 uint8", "uint8"),
        ("x > 0 ? 1.0 : 0.1", "float64 bool", "float64"),
        ("sqrt(x)", "int32 bool", "float32"),
        ("(double)x + static_cast<int>(y)", "float16 float16", "float64"),
        ("bfloat16(x)", "int8 bool", "bfloat16"),
    ],
)
def test_dtypes_are_promoted_as_in_pytorch(text, dtypes, expected):
    given = [ml_dtypes.bfloat16 if name == "bfloat16" else name for name in dtypes.split()]
    assert op_of(text, "x, y").infer_dtype(*given).name == expected


def test_a_number_keeps_its_digits_and_does_not_widen_an_array():
    x = np.array([-1.0, 3])
    assert op_of("x * (x > 0 ? 0.1 : 1.0 / 3)")(x).tolist() == [-1 / 3, 3 * 0.1]
    times = op_of("x * y", "x, y")
    assert [times(x.astype("f2"), y).dtype for y in (0.1, np.float64(0.1), x)] == ["f2", "f2", "f8"]
    assert op_of("x + 0x10 + 010 + 1u + 1e1f + .5")(x).tolist() == [34.5, 38.5]
    assert op_of("float16(x) * 1.0f + int8(x * 100)")(np.array([2.0009], "f4")).tolist() == [129]


def test_integers_never_trap(call):
    x, y = np.array([[-(2**31), 7, -7, 7, 1], [-1, 0, 2, 33, -1]], "i4")
    op = op_of(
        "k == 0 ? x / y : k == 1 ? x % y : k == 2 ? x << y : k == 3 ? x >> y : abs(x)",
        "x, y",
        attrs="k: int",
    )
    assert [call(op, x, y, k=k).tolist() for k in range(5)] == [
        [-(2**31), 0, -3, 0, -1],
        [0, 0, -1, 7, 0],
        [0, 7, -28, 0, 0],
        [-1, 7, -2, 0, 0],
        [-(2**31), 7, 7, 7, 1],
    ]


def test_an_integer_that_does_not_fit_is_refused_but_may_be_compared():
    x = np.array([44, 200], "u1")
    assert op_of("x == 300 || x < -1 || x > 199")(x).tolist() == [False, True]
    with pytest.raises(TypeError, match=r"does not fit in uint8\n  x \+ 300\n      \^"):
        op_of("x + 300")(x)
    op = op_of("x > 99 ? y : x + n", "x, y", attrs={"n": 0})
    assert op(x, 255, 1).tolist() == [45, 255]
    for arguments in (300, 0), (0, -1):
        with pytest.raises(ValueError, match="does not fit in uint8"):
            op(x, *arguments)


def test_it_is_an_ordinary_op_that_the_checker_passes_and_that_pickles(tmp_path):
    op = ow.elementwise(
        "leaky",
        "x",
        "x > 0 ? x : x * negative_slope",
        attrs="negative_slope: double = 0.5",
        reference="leaky_relu",
    )
    assert repr(op) == "<op leaky(x, negative_slope: double = 0.5) -> out>"
    assert check_op(op, dtypes=["float32", "bfloat16"]).compared > 0
    out = np.zeros(80, "f4")[::2]
    assert op(X, out=out) is out
    (tmp_path / "op").write_bytes(pickle.dumps(op))
    script = "import pickle; print(pickle.load(open(sys.argv[1], 'rb'))(np.array([-1, 2.0])))"
    assert run_python(script, tmp_path / "op", OPWRIGHT_CACHE_DIR=str(tmp_path)) == "[-0.5  2. ]"
    assert not hasattr(ow.ops.relu, "get_source")


def test_a_second_process_compiles_nothing(project):
    script = "print(ow.elementwise('twice', 'x', '2 * x')(np.ones(1)))"
    settings = {"CXX": project.wrap_compiler(), "OPWRIGHT_CACHE_DIR": str(project.cache)}
    for compiled in ["twice.cc"], []:
        assert (run_python(script, **settings), project.take_compiled()) == ("[2.]", compiled)


def test_a_failed_check_prints_the_source():
    with pytest.raises(AssertionError, match=r"(?s)the generated source:.*x: float64.*x_v \* "):
        check_op(op_of("x * 2"), "square", dtypes="float64")


@pytest.mark.parametrize("rows", [0, 3, 9000])
def test_it_can_be_specialised_to_fixed_shapes(call, rows):
    op = op_of("c ? x + y : x", "c, x, y", shapes={"x": (rows, 1, 2), "y": (3, 1), "c": (2,)})
    c, x, y = (
        np.array([True, False]),
        RNG.random((rows, 1, 2)).astype("f2"),
        RNG.random((3, 1)).astype("f2"),
    )
    ow.testing.check_output(call(op, c, x[::-1], y), np.where(c, x[::-1] + y, x[::-1]), "fixed")
    assert ("i1 < 3" in op.get_source()) == (rows < 9000)
    assert op.infer_shape((2,), (rows, 1, 2), (3, 1)) == (rows, 3, 2)
    with pytest.raises(
        ValueError, match=r"input 'y' has shape \(1, 3\), but the op is specialised to \(3, 1\)"
    ):
        call(op, c, x, y.T)


def test_a_fixed_loop_keeps_to_its_memory():
    op = op_of("x * y", "x, y", shapes=[(5, 3), (3,)])
    assert check_op(
        op, "multiply", Case([TensorSpec((5, 3)), TensorSpec(3)]), dtypes="float32"
    ).passed


@pytest.mark.parametrize(
    ("marked", "words"),
    [
        ("x +‸* x", "expected a name, a number or '('"),
        ("x + ‸z", "'z' is no input or attr"),
        ("1 + ‸epx(x)", "there is no function 'epx'; the nearest is 'exp'"),
        ("‸pow(x)", "pow takes 2 arguments"),
        ("x ‸** 2", "write pow(a, b)"),
        ("(x + 1‸", "expected ')', but the expression ends"),
        ("x\r\n  ? 1‸", "expected ':'"),
        ("x + ‸1.2.3", "this is no number"),
        ("x + ‸1e999", "out of range"),
        ("x‸; }; int evil() { return 0", "write one expression"),
        ("x /‸/ comment", "expected a name"),
        ("x ‸÷ 2", "expected an operator"),
        ("‸", "but the expression ends"),
    ],
)
def test_an_error_points_into_the_expression(marked, words):
    with pytest.raises(ow.BuildError) as error:
        op_of(marked.replace("‸", ""))
    first, _, caret = str(error.value).split("\n")
    assert (first.startswith("kernel: "), words in first) == (True, True)
    assert caret == " " * (2 + marked.index("‸")) + "^"


def test_a_dtype_that_an_operator_cannot_take_is_declined_with_its_place():
    with pytest.raises(
        TypeError, match=r"kernel: '<<' takes integers, not float32\n  x << 1\n    \^"
    ):
        op_of("x << 1")(X)
    with pytest.raises(TypeError, match="takes no complex numbers"):
        op_of("x")(X.astype("c8"))


@pytest.mark.parametrize(
    ("arguments", "options", "words"),
    [
        (("my op", "x", "x"), {}, "'my op' cannot name a kernel"),
        (("2x", "x", "x"), {}, "cannot name a kernel"),
        (("../x", "x", "x"), {}, "cannot name a kernel"),
        (("k", ["x y"], "x"), {}, "cannot name an input"),
        (("k", "x, x", "x"), {}, "'x' is given twice"),
        (("k", "x, true", "x"), {}, "'true' is a constant"),
        (("k", [], "1"), {}, "1 to 15 inputs"),
        (("k", "x", "x"), {"attrs": "s: std::string"}, "of bool, int, int64_t, float or double"),
        (("k", "x, y", "x"), {"shapes": [(2,)]}, "a shape for each"),
        (("k", "x, y", "x"), {"shapes": [(2,), (3,)]}, "does not broadcast"),
    ],
)
def test_a_bad_definition_is_refused(arguments, options, words):
    with pytest.raises(ValueError, match=words):
        ow.elementwise(*arguments, **options)


def test_names_that_cpp_has_taken_and_long_expressions_work_and_longer_ones_are_refused():
    op = ow.elementwise("int", "new, errno, T", "new + errno" + " + T" * 1000)
    assert op(np.ones(1), 2.0, 1.0).tolist() == [1003]
    for text, words in [("(" * 300 + "x", "nested over 200"), ("x+" * 10**6, "over 4000 tokens")]:
        with pytest.raises(ow.BuildError, match=words):
            op_of(text)


def test_a_0d_or_computed_integer_keeps_its_value(call):
    x = np.array([0, 100, 200], "u1")
    assert call(op_of("x < y", "x, y"), x, np.array(300)).all()
    assert call(op_of("x > -1 && x != y", "x, y"), np.array([0, 2**64 - 1], "u8"), -1).all()
    assert call(op_of("min(x, 255 + 1) + x / (y * 2)", "x, y"), x, 129).tolist() == [0, 100, 200]
    with pytest.raises(ValueError, match="300 does not fit in uint8"):
        call(op_of("min(x, y)", "x, y"), x, np.array(300))


def test_integers_stay_exact_in_functions_and_halves_compare_as_in_the_built_ins(call):
    x = np.array([2**24 + 1, -4097, -1])
    assert (
        call(op_of("floor(x) + pow(x, 2) + pow(x, -3)"), x).tolist()
        == (x + x * x - [0, 0, 1]).tolist()
    )
    assert call(op_of("x == 0.1"), np.array([0.1], "f2")).all()
