"""Tensors of more than 2^31 elements. They take about 10 GB, so HUGE_TENSORS=1 asks for them."""

import os

import numpy as np
import pytest

import opwright as ow
from support.projects import ROOT, inline

pytestmark = [
    pytest.mark.skipif(not os.environ.get("HUGE_TENSORS"), reason="HUGE_TENSORS is not set"),
    pytest.mark.xdist_group("huge"),
]
COUNT = 2**31 + 1024


def ending_in(tail, dtype):
    """Its untouched pages of zeros take no memory."""
    x = np.zeros(COUNT, dtype)
    x[-len(tail) :] = tail
    return x


def test_the_example_reaches_the_tail():
    relu = ow.load("relu", ROOT / "examples/relu/relu.cc").custom_relu
    assert relu(ending_in([-1, 2, 3], "f4"))[-4:].tolist() == [0, 0, 2, 3]


def test_the_engines_and_copies_reach_the_tail():
    x = ending_in([1, 2, 3], "i1")
    assert ow.ops.add(x, x)[-4:].tolist() == [0, 2, 4, 6]
    assert (ow.ops.sum(x), ow.ops.argmax(x)) == (6, COUNT - 1)
    assert ow.ops.sum(x.reshape(-1, 1024), 1)[-2:].tolist() == [0, 6]
    assert ow.ops.cast(x, "u1")[-1] == 3
    dense = inline("""
        ow::Tensor Dense(const ow::Tensor& x) { return x; }
        OW_BUILD_OP(dense).Inputs({"X"}).Outputs({"Out"}).SetKernelFn(OW_KERNEL(Dense));
    """).dense
    assert dense(x.reshape(1024, -1).T)[-3:, -1].tolist() == [1, 2, 3]


def test_a_comparison_names_an_element_in_the_tail():
    findings = ow.testing.compare(ending_in([1], "i1"), ending_in([2], "i1"))
    assert (findings.compared, findings.first_mismatches[0].index) == (COUNT, (COUNT - 1,))
