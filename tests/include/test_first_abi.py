"""A library that was written against the first release's header works for good."""

import hashlib
import subprocess
from pathlib import Path

import numpy as np
import pytest

import opwright as ow
from opwright.testing import check_op

FOLDER = Path(__file__).with_name("first_abi")


def test_the_frozen_header_is_the_one_that_was_released():
    digest = hashlib.sha256((FOLDER / "abi.h").read_bytes()).hexdigest()
    assert digest == "6e5c70daf540bafb192ee372321298ea7f1c3fda98d3b8ccefbc6ace5a129444"


def test_its_library_loads_calls_the_runtime_and_can_be_checked(tmp_path):
    command = ["c++", "-x", "c", "-shared", "-fPIC", FOLDER / "ops.c", "-o", tmp_path / "first.so"]
    subprocess.check_call(command)
    module = ow.load_library(tmp_path / "first.so")
    x = np.arange(3000.0).reshape(1000, 3)[::-1]
    np.testing.assert_array_equal(module.scale(x), 2 * x)
    for result, expected in zip(module.engines(x), [x * x, (x * x).sum(0), -x], strict=True):
        np.testing.assert_array_equal(result, expected)
    with pytest.raises(TypeError, match="scale: only float64"):
        module.scale(x.astype("f4"))
    check_op(module.scale, lambda x, factor: x * factor, attrs={"factor": 3.0}, exact=True)
