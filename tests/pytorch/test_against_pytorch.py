"""The rules that we take from PyTorch, checked against PyTorch."""

import itertools

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st

import opwright as ow
from support.arrays import (
    COMPLEXES,
    EVERY,
    FLOATS,
    bfloat16,
    moderate,
    seeds,
    shapes,
    special_values,
)
from support.gradient_cases import CASES, IDS, backward, flat, make_inputs

SHARED = [d for d in EVERY if d not in ("u2", "u4", "u8")]


def to_torch(x):
    if isinstance(x, list):
        return [to_torch(item) for item in x]
    if not isinstance(x, np.ndarray):
        return x
    return torch.tensor(x.astype("f4")).bfloat16() if x.dtype == bfloat16 else torch.tensor(x)


def test_type_promotion():
    operands = [np.ones(shape, d) for d in SHARED for shape in ((2,), ())] + [True, 1, 1.0, 1j]
    for x, y in itertools.product(operands, repeat=2):
        expected = str(torch.result_type(to_torch(x), to_torch(y))).removeprefix("torch.")
        # We have no complex numbers of halves.
        expected = "complex64" if expected.endswith("complex32") else expected
        assert ow.ops.multiply(x, y).dtype.name == expected, (x, y)


@pytest.mark.parametrize("name", ["sum", "prod", "sqrt", "abs", "sigmoid", "argmax"])
def test_result_dtypes(name):
    for dtype in set(SHARED) - {np.dtype(bool), *COMPLEXES}:
        x = np.ones(2, dtype)
        assert f"torch.{getattr(ow.ops, name)(x).dtype}" == str(
            getattr(torch, name)(to_torch(x)).dtype
        )


@given(
    rng=seeds,
    shape=shapes(limit=50),
    dtype=st.sampled_from(FLOATS + COMPLEXES),
    power=st.floats(-8, -1),
)
def test_assert_close_has_pytorchs_defaults(rng, shape, dtype, power):
    expected = np.asarray(moderate(rng, shape, dtype) * 10).astype(dtype)
    actual = np.asarray(expected + expected * 10**power).astype(dtype)
    try:
        torch.testing.assert_close(to_torch(actual), to_torch(expected))
    except AssertionError:
        assert not ow.testing.compare(actual, expected)
    else:
        assert ow.testing.compare(actual, expected)


def norm(function, default_epsilon):
    def call(x, weight, *bias, epsilon=default_epsilon):
        return function(
            x, x.shape[-1:] if weight is None else weight.shape, weight, *bias, eps=epsilon
        )

    return call


def swapped(x, transpose):
    return x.mT if transpose else x


IN_PYTORCH = {
    "leaky_relu": F.leaky_relu,
    "silu": F.silu,
    "gelu": lambda x, approximate=False: F.gelu(x, approximate="tanh" if approximate else "none"),
    "imag": lambda x: x * 0,
    "scale": lambda x, scale, bias, bias_after_scale: (x + bias) * scale,
    "concat": lambda x, axis: torch.cat(x, axis),
    "matmul": lambda x, y, transpose_x=False, transpose_y=False: (
        swapped(x, transpose_x) @ swapped(y, transpose_y)
    ),
    "linear": lambda x, weight, bias: F.linear(x, weight.T, bias),
    "layer_norm": norm(F.layer_norm, 1e-5),
    "rms_norm": norm(F.rms_norm, 1e-6),
}


@pytest.mark.usefixtures("backend")
@pytest.mark.parametrize(("name", "shapes", "attrs"), CASES, ids=IDS)
def test_values_and_gradients_match_autograd(name, shapes, attrs):
    rng = np.random.default_rng(2)
    inputs = make_inputs(rng, name, shapes)
    tensors = to_torch(inputs)
    leaves = [t.requires_grad_() for t in flat(tensors) if t.is_floating_point()]
    expected = (IN_PYTORCH.get(name) or getattr(torch, name))(*tensors, **attrs)
    ow.testing.assert_close(getattr(ow.ops, name)(*inputs, **attrs), expected.detach().numpy())

    out_grad = np.asarray(rng.standard_normal(tuple(expected.shape)))
    wanted = torch.autograd.grad(expected, leaves, to_torch(out_grad))
    ow.testing.assert_close(backward(name, inputs, attrs, out_grad), [g.numpy() for g in wanted])


@pytest.mark.usefixtures("backend")
@pytest.mark.parametrize("name", ["abs", "relu", "leaky_relu", "maximum", "minimum", "pow"])
def test_gradients_at_kinks_match_autograd(name):
    op = getattr(ow.ops, name)
    inputs = [np.array([0.0, 0, 2, 2]), np.array([0.0, 2, 0, 2])][: len(op.schema.inputs)]
    leaves = [t.requires_grad_() for t in to_torch(inputs)]
    wanted = torch.autograd.grad(
        (IN_PYTORCH.get(name) or getattr(torch, name))(*leaves).sum(), leaves
    )
    ow.testing.assert_close(backward(name, inputs, {}, np.ones(4)), [g.numpy() for g in wanted])


@pytest.mark.usefixtures("backend")
@pytest.mark.parametrize("name", ["erf", "sigmoid", "silu", "gelu", "leaky_relu", "relu", "rsqrt"])
def test_special_values_of_functions_that_numpy_lacks(name):
    x = special_values(np.dtype("f8"))
    x = x[np.abs(x) != np.finfo("f8").max]
    expected = (IN_PYTORCH.get(name) or getattr(torch, name))(to_torch(x)).numpy()
    ow.testing.assert_close(getattr(ow.ops, name)(x), expected, equal_nan=True)


@pytest.mark.usefixtures("backend")
def test_conv2d_sort_and_topk():
    rng = np.random.default_rng(3)
    x, weight, bias = (rng.standard_normal(s) for s in ((2, 6, 11, 9), (4, 3, 3, 2), (4,)))
    geometry = (2, 1), (1, 2), (1, 3), 2
    ow.testing.assert_close(
        ow.ops.conv2d(x, weight, bias, *geometry),
        F.conv2d(*to_torch([x, weight, bias]), *geometry).numpy(),
    )
    ties = rng.choice([np.nan, -0.0, 0.0, 1, -np.inf], (5, 300))
    for descending in False, True:
        order = torch.argsort(to_torch(ties), stable=True, descending=descending).numpy()
        ow.testing.check_output(ow.ops.argsort(ties, descending=descending), order, "argsort")
    ow.testing.check_output(
        ow.ops.topk(x, 3, 2), [t.numpy() for t in torch.topk(to_torch(x), 3, 2)], "topk"
    )
