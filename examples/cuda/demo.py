"""Runs three ops on a GPU, or in the simulator if there is none, beside the built-ins."""

from pathlib import Path

import numpy as np

import opwright as ow
from opwright.testing import assert_close

HERE = Path(__file__).parent
backend = "native" if ow.has_backend("cuda", "native") else "simulator"
x, weight = np.random.default_rng(0).standard_normal((2, 4, 300), dtype=np.float32)

with ow.use_backend("cuda", backend):
    mod = ow.load("cuda_ops", [HERE / "relu.cc", *sorted(HERE.glob("*.cu"))])
    on_gpu, mask, scales = (ow.to_device(each, "cuda") for each in (x, x > 1, weight[0]))

assert_close(mod.custom_relu(on_gpu), ow.ops.relu(x))
assert_close(mod.custom_select(mask, on_gpu, scales), np.where(x > 1, x, weight[0]))
assert_close(mod.fused_rms_norm(on_gpu, scales), mod.fused_rms_norm(x, weight[0]))
print(f"on cuda:{backend}, relu, select and the RMS norm match")
