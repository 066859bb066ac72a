"""A cold build of one CUDA op, beside tvm-ffi and beside nvcc on the kernel alone. Needs no GPU."""

import os
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

import tvm_ffi

from loading import Loader, time_load
from opwright._timing import spell_seconds
from timing import in_turns, print_header, print_machine, print_row

HERE = Path(__file__).parent / "cuda"
LOADERS = {
    "opwright": Loader(HERE / "relu_opwright.cu", "opwright"),
    "opwright, `paddle/extension.h`": Loader(HERE / "relu_paddle.cu", "opwright"),
    "tvm-ffi": Loader(HERE / "relu_tvm.cu", "tvm_ffi.cpp"),
}
BARE = "nvcc on the kernel alone, linked"


def time_cold_load(loader: Loader) -> float:
    with tempfile.TemporaryDirectory() as cache:
        return time_load(loader, Path(cache))


def time_nvcc(stage: str) -> float:
    flags = ["-std=c++17", "-O3", "-Xcompiler=-fPIC", "-gencode=arch=compute_80,code=sm_80", stage]
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        subprocess.check_call(["nvcc", *flags, HERE / "relu_bare.cu", "-o", f"{folder}/relu"])
        return time.perf_counter() - start


def main() -> None:
    os.environ.update(OPWRIGHT_CUDA_ARCHS="8.0", TVM_FFI_CUDA_ARCH_LIST="8.0")
    release = subprocess.check_output(["nvcc", "--version"], text=True).split(", V")[1].split()[0]
    print_machine(nvcc=release, **{"tvm-ffi": tvm_ffi.__version__})
    measures = {name: partial(time_cold_load, loader) for name, loader in LOADERS.items()}
    measures[BARE] = partial(time_nvcc, "-shared")
    measures["The same, not linked"] = partial(time_nvcc, "-c")
    medians = in_turns(measures, rounds=11)
    print_header("Build for sm_80, empty cache", "Time", "Over bare nvcc")
    for name, seconds in medians.items():
        print_row([name, spell_seconds(seconds), f"{seconds / medians[BARE]:.2f}x"])


if __name__ == "__main__":
    main()
