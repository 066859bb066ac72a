"""Check a fused op against the built-ins that it replaces."""

from pathlib import Path

import numpy as np

import opwright as ow
from opwright.testing import assert_close

mod = ow.load("fused", [Path(__file__).with_name("fused.cc")])
x, gate = np.random.default_rng(0).standard_normal((2, 64, 300), dtype=np.float32)
with ow.use_backend("cpu", "reference"):
    gated = ow.ops.multiply(x, ow.ops.silu(gate))
    distances = ow.ops.sum(ow.ops.square(ow.ops.subtract(x, gate)), axis=-1)
assert_close([mod.swiglu(x, gate), mod.squared_distance(x, gate)], [gated, distances])
print("swiglu and squared_distance match the built-ins")
