"""Diagnosis and expression kernels under each framework, eager and compiled."""

import jax
import numpy as np
import pytest
import torch

import opwright as ow
from support.frameworks import Jax, Jitted, Paddle, PyTorch
from support.projects import ROOT

X = np.linspace(-4, 4, 12, dtype="f4").reshape(3, 4)
SIGMOID = 1 / (1 + np.exp(-X))
FRAMEWORKS = pytest.mark.parametrize(
    "fw", [PyTorch(), Paddle(), Jax(), Jitted()], ids=lambda fw: type(fw).__name__
)


@pytest.fixture(scope="module")
def faulty(private_cache):
    return ow.load("activations", ROOT / "examples/diagnosis/ops.cc")


def gradient_of(fw, function):
    return fw.numpy(fw.grad(lambda x: function(x).sum())(fw.array(X))[0])


@FRAMEWORKS
def test_fallback_mends_the_backward_pass(faulty, fw):
    with ow.diagnose(fallback="my_silu"):
        gradient = gradient_of(fw, faulty.my_silu)
    np.testing.assert_allclose(gradient, SIGMOID * (1 + X * (1 - SIGMOID)), 1e-5)


@FRAMEWORKS
def test_autocompare_sees_both_passes_and_blames_only_the_bad_op(faulty, fw):
    with pytest.warns(ow.DiagnosisWarning), ow.diagnose(autocompare="my_.*") as found:
        gradient_of(fw, lambda x: faulty.my_tanh(faulty.my_silu(x) / 4))
    mismatched = {name: count for name, (_, count) in found.counts.items()}
    assert mismatched == {"my_silu": 1, "my_silu.grad": 1, "my_tanh": 0, "my_tanh.grad": 0}


def test_an_expression_kernel_is_traced_with_its_dtype():
    select = ow.elementwise("select", "cond, x, y", "cond ? x * 0.5 : y")
    mask, x = (X > 0).astype("i4"), X.astype("f2")
    expected = np.where(mask, x / 2, np.float16(3))
    compiled = torch.compile(lambda c, x: select(c, x, 3.0), fullgraph=True, backend="aot_eager")
    ow.testing.check_output(
        compiled(torch.tensor(mask), torch.tensor(x)).numpy(), expected, "torch"
    )
    mapped = jax.jit(jax.vmap(lambda c, x: select(c, x, 3.0)))
    ow.testing.check_output(np.asarray(mapped(mask, x)), expected, "jax")


def test_a_0d_tensor_of_a_wider_dtype_is_traced_as_it_runs():
    x, factor = torch.ones(3, dtype=torch.float16), torch.tensor(2.0)
    compiled = torch.compile(
        lambda x, s: ow.ops.multiply(x, s), fullgraph=True, backend="aot_eager"
    )
    torch.testing.assert_close(compiled(x, factor), x * factor)
