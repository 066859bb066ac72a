"""Grad ops against central differences. tests/pytorch checks them against autograd too."""

import numpy as np
import pytest

import opwright as ow
from support.arrays import HALVES, assert_near, assert_same, relaid
from support.gradient_cases import CASES, IDS, backward, flat, make_inputs

pytestmark = pytest.mark.usefixtures("backend")
each_case = pytest.mark.parametrize(("name", "shapes", "attrs"), CASES, ids=IDS)


@each_case
def test_gradient_matches_central_differences(name, shapes, attrs):
    rng, op = np.random.default_rng(0), getattr(ow.ops, name)
    inputs = make_inputs(rng, name, shapes)
    out_grad = relaid(rng, np.asarray(rng.standard_normal(op(*inputs, **attrs).shape)))
    grads = backward(name, inputs, attrs, out_grad)
    for x, grad in zip(flat(inputs), grads, strict=True):
        numeric = np.zeros_like(x)
        for index in np.ndindex(x.shape):
            centre = x[index]
            for sign in 1, -1:
                x[index] = centre + sign * 1e-6
                numeric[index] += sign * (op(*inputs, **attrs) * out_grad).sum() / 2e-6
            x[index] = centre
        np.testing.assert_allclose(grad, numeric, rtol=1e-6, atol=1e-7, strict=True)
        assert not np.may_share_memory(grad, out_grad)


@each_case
@pytest.mark.parametrize("dtype", [np.dtype("f4"), *HALVES], ids=str)
def test_narrow_gradients_match_float64(name, shapes, attrs, dtype):
    def widen(value):
        if isinstance(value, list):
            return [widen(item) for item in value]
        return value if value is None or value.dtype == bool else value.astype("f8")

    rng = np.random.default_rng(1)
    inputs = make_inputs(rng, name, shapes, dtype)
    shape = getattr(ow.ops, name)(*inputs, **attrs).shape
    out_grad = np.asarray(rng.standard_normal(shape)).astype(dtype)
    exact = backward(name, widen(inputs), attrs, widen(out_grad))
    for grad, wanted in zip(backward(name, inputs, attrs, out_grad), exact, strict=True):
        assert_near(grad, wanted, dtype, steps=8, scale=np.abs(wanted).max(initial=0))


def test_every_grad_op_has_a_case():
    differentiable = {name for name in ow.ops.__all__ if getattr(ow.ops, name).grad}
    assert differentiable - {"cast", "astype", "select"} == {name for name, _, _ in CASES}


def test_cast_and_complex_parts_pass_gradients_back():
    z, g = np.array([1 + 2j], "c8"), np.array([3], "f4")
    assert_same(ow.ops.cast.grad(np.ones(1, "f2"), g), g.astype("f2"))
    assert_same(ow.ops.real.grad(z, g), np.array([3], "c8"))
    assert_same(ow.ops.imag.grad(z, g), np.array([3j], "c8"))
    assert_same(ow.ops.conj.grad(z, z), z.conj())


def test_gradients_keep_their_digits_in_the_tails():
    x, one = np.array([-20, 20], "f4"), np.ones(2, "f4")
    assert_near(ow.ops.tanh.grad(x, one), 1 / np.cosh(x.astype("f8")) ** 2, "f4", steps=4)
    assert_near(ow.ops.sigmoid.grad(x, one), 0.25 / np.cosh(x.astype("f8") / 2) ** 2, "f4", steps=4)


def test_gradients_at_the_extremes():
    ends, one, tiny = np.array([-np.inf, np.inf], "f4"), np.ones(2, "f4"), np.full(2, 1e-30, "f4")
    for grad in (
        ow.ops.silu.grad(ends, one),
        ow.ops.gelu.grad(ends, one),
        ow.ops.gelu.grad(ends, one, True),
    ):
        assert_same(grad, np.array([0, 1], "f4"))
    assert_near(ow.ops.atan2.grad(tiny, tiny, one)[0], [5e29] * 2, "f4", steps=2)


def test_the_gradient_of_an_integer_operand_has_the_dtype_of_the_incoming_one():
    one = np.ones((2, 2), "f4")
    assert ow.ops.multiply.grad(one, 2, one)[1].dtype == "f4"
    assert ow.ops.matmul.grad(one, np.ones((2, 2), int), one)[1].dtype == "f4"
