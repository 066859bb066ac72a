"""Build an op, call it, and check it against the built-in."""

from pathlib import Path

import numpy as np

import opwright as ow
from opwright.testing import check_output

source = Path(__file__).with_name("relu.cc")
mod = ow.load("my_ops", [source], extra_compile_args={"cc": ["-g"], "nvcc": ["-O3"]})
x = np.random.default_rng(0).standard_normal((4, 8), dtype=np.float32)
check_output(mod.custom_relu(x), ow.ops.relu(x), "relu")
print("custom_relu matches the built-in relu")
