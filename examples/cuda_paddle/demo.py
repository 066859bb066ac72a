"""Runs CUDA ops that were written for Paddle on a GPU, or in the simulator if there is none."""

from pathlib import Path

import numpy as np
import references

import opwright as ow
from opwright.testing import assert_close

backend = "native" if ow.has_backend("cuda", "native") else "simulator"
x = np.random.default_rng(0).standard_normal((20, 300))

with ow.use_backend("cuda", backend):
    mod = ow.cpp_extension.load("paddle_cuda_ops", [Path(__file__).with_name("rows.cu")])
    on_gpu = ow.to_device(x, "cuda")

assert_close(mod.row_sum(on_gpu), references.row_sum(x))
assert_close(mod.row_scan(on_gpu), references.row_scan(x))
print(f"on cuda:{backend}, the sums and the running sums match")
