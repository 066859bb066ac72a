"""The built-ins on a GPU, against the reference backend."""

import os
import warnings
from pathlib import Path

import numpy as np
import pytest

import opwright as ow
from opwright.testing import Case, CheckWarning, TensorSpec, assert_close, check_op
from support import gradient_cases
from support.projects import needs_nvcc

# One process, so that each loop is compiled once.
pytestmark = pytest.mark.xdist_group("builtins")

# These have no kernel for a GPU, as docs/cuda.md says.
ON_CPU = """arange argmax argmin argsort conv2d cumsum empty full gather layer_norm linear
log_softmax masked_select matmul nonzero ones put_along_axis randint rms_norm softmax sort
take_along_axis topk zeros"""
ALIASES = "astype bitwise_not broadcast_to cumulative_sum expand_dims permute_dims select take"
ON_GPU = sorted({*ow.ops.__all__} - {*ON_CPU.split(), *ALIASES.split()})
MATRIX = [TensorSpec(("N", 6))]
CASES = {
    "cast": Case([TensorSpec(...)], attrs={"dtype": "int16"}),
    "expand": Case([TensorSpec((1, 6))], attrs={"shape": (3, 6)}),
    "full_like": Case([TensorSpec(...)], attrs={"fill_value": 2.5}),
    "reshape": Case(MATRIX, attrs={"shape": (2, 3, -1)}),
    "slice": Case(MATRIX, attrs={"axes": 1, "starts": 1, "ends": 5, "steps": 2}),
    "split": Case(MATRIX, attrs={"num_or_sections": 2, "axis": 1}),
}


def there(value):
    if isinstance(value, list):
        return list(map(there, value))
    return None if value is None else ow.to_device(value, "cuda")


def check(name, dtype, **options):
    # Such as imag of reals, or any of random numbers.
    with warnings.catch_warnings(action="ignore", category=CheckWarning):
        return check_op(
            getattr(ow.ops, name), name, CASES.get(name), dtypes=[dtype], device="cuda", **options
        )


@pytest.mark.parametrize("name", [name for name in ON_GPU if name != "empty_like"])
def test_each_passes_the_checker_and_can_be_captured(gpu, name):
    report = check(name, "int32" if name.startswith(("bitwise", "gcd", "lcm")) else "float32")
    assert not any("CUDA graph" in note for note in report.notes), report


@pytest.mark.parametrize(
    ("name", "dtype", "options"),
    [
        ("add", "float16", {"broadcast": True}),
        ("silu", "bfloat16", {}),
        ("multiply", "complex64", {}),
        ("abs", "complex128", {}),
        ("less", "int8", {"broadcast": True}),
        ("where", "float64", {"broadcast": True}),
        ("floor_divide", "int64", {}),
        ("max", "float16", {"attrs": {"axis": 0}}),
        ("sum", "bool", {"attrs": {"axis": -1, "keepdims": True}}),
        ("gelu", "float64", {"attrs": {"approximate": True}}),
    ],
)
def test_other_dtypes_and_attrs_pass(gpu, name, dtype, options):
    assert check(name, dtype, **options).tallies[dtype].passed > 20


@pytest.mark.parametrize("name", ON_CPU.split())
def test_the_rest_are_known_to_run_on_the_cpu(gpu, name):
    with pytest.raises(ValueError, match="has no CUDA kernel"):
        check(name, "float32")


GRADIENTS = [case for case in gradient_cases.CASES if case[0] in ON_GPU]


@pytest.mark.parametrize(
    ("name", "shapes", "attrs"), GRADIENTS, ids=[case[0] for case in GRADIENTS]
)
def test_each_gradient_is_the_cpus(gpu, name, shapes, attrs):
    rng, op = np.random.default_rng(0), getattr(ow.ops, name)
    inputs = gradient_cases.make_inputs(rng, name, shapes, "f4")
    arguments = [*inputs, rng.standard_normal(op(*inputs, **attrs).shape, "f4")]
    attrs = {attr.keyword: attrs.get(attr.keyword, attr.default) for attr in op.grad.schema.attrs}
    assert_close(op.grad(*there(arguments), **attrs), op.grad(*arguments, **attrs))


def test_numbers_and_mixed_dtypes_are_promoted_as_on_the_cpu(gpu):
    x, y = np.arange(-9, 9, dtype="f2"), np.arange(18, dtype="i1")
    assert_close(ow.ops.multiply(there(x), 0.1), ow.ops.multiply(x, 0.1), rtol=0, atol=0)
    assert_close(ow.ops.add(there(x), there(y)), ow.ops.add(x, y), rtol=0, atol=0)
    assert ow.ops.empty_like(there(x)).device == "cuda:0"


def test_an_integer_division_by_zero_is_refused(gpu):
    with pytest.raises(ValueError, match=r"input 'y' is 0 at index \(1,\)"):
        ow.ops.floor_divide(there(np.array([1, 1])), there(np.array([1, 0])))


def test_a_function_that_only_the_host_has_runs_on_copies(gpu):
    z = np.array([1 + 2j, -1j], "c8")
    with warnings.catch_warnings(action="ignore", category=ow.FallbackWarning):
        result = ow.ops.exp(there(z))
    assert result.device == "cuda:0"
    assert_close(result, np.exp(z))


@needs_nvcc
def test_nvcc_builds_the_loops_that_ran_above(gpu):
    cache = Path(os.environ["OPWRIGHT_CACHE_DIR"])
    check("exp", "float32")  # so that there is one, if this test runs alone
    sources = sorted({path.read_text() for path in cache.glob("*/sources/*/builtin.cu")})
    share = Path(ow.include_paths()[0]).with_name("share")
    with ow.use_backend("cuda", "native"):
        module = ow.load_inline(
            "loops",
            None,
            "".join(sources),
            None,
            "-Werror all-warnings --threads 2",
            None,
            [share],
            cuda_archs="80,90",
        )
    assert Path(module.path).read_bytes().count(b"GpuOperand<") >= len(sources) > 0
