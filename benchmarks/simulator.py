"""The CUDA simulator beside Numba's, on the same two kernels: with barriers and without."""

import os
import tempfile
from pathlib import Path

os.environ["NUMBA_ENABLE_CUDASIM"] = "1"  # Numba reads it as it is imported.

import numba
import numpy as np
from numba import cuda

import opwright as ow
from timing import print_header, print_machine, race, report

THREADS = 128
Array = np.ndarray


@cuda.jit
def axpy(x: Array, y: Array, out: Array, count: int) -> None:
    i = cuda.blockIdx.x * cuda.blockDim.x + cuda.threadIdx.x
    if i < count:
        out[i] = 2 * x[i] + y[i]


@cuda.jit
def block_sums(x: Array, y: Array, out: Array, count: int) -> None:
    parts = cuda.shared.array(THREADS, numba.float32)
    thread = cuda.threadIdx.x
    i = cuda.blockIdx.x * cuda.blockDim.x + thread
    parts[thread] = x[i] * y[i] if i < count else 0
    cuda.syncthreads()
    step = THREADS // 2
    while step > 0:
        if thread < step:
            parts[thread] += parts[thread + step]
        cuda.syncthreads()
        step //= 2
    if thread == 0:
        out[cuda.blockIdx.x] = parts[0]


def time_kernel(title: str, ours: ow.Op, theirs: cuda.jit, count: int) -> None:
    inputs = np.random.default_rng(0).standard_normal((2, count), dtype=np.float32)
    our_inputs = [ow.to_device(each, "cuda") for each in inputs]
    result = ours(*our_inputs).numpy()
    out = cuda.to_device(np.zeros_like(result))
    their_inputs = [*map(cuda.to_device, inputs), out, count]
    calls = {
        "ours": lambda: ours(*our_inputs),
        "theirs": lambda: theirs[-(-count // THREADS), THREADS](*their_inputs),
    }
    seconds = race({"opwright": "ours()", "Numba": "theirs()"}, calls, rounds=3)
    np.testing.assert_array_equal(result, out.copy_to_host())
    report(f"{title}, {count:,} threads", seconds)


def main() -> None:
    print_machine(Numba=numba.__version__)
    print_header("Kernel", "opwright", "Peer", "Beats it by")
    with tempfile.TemporaryDirectory() as cache, ow.use_backend("cuda", "simulator"):
        source = Path(__file__).parent / "cuda/simulated.cu"
        module = ow.load("simulated", source, build_directory=cache)
        for count in 250, 10_000:
            time_kernel("`2 * x + y`, no barrier", module.axpy, axpy, count)
            time_kernel("A sum per block, 8 barriers", module.block_sums, block_sums, count)


if __name__ == "__main__":
    main()
