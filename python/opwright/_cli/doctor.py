"""Show the compilers, the CUDA toolkit and the GPUs that were found, and try a build with each."""

import argparse
import platform
import tempfile
import time
from collections.abc import Callable

import numpy as np

import opwright as ow
from opwright import _native
from opwright._cli.columns import show

# Everything but CUDA's can be done without these.
_OPTIONAL = "CUDA toolkit", "CUDA driver"

_TRIAL = """
#ifdef __CUDACC__
__global__ void Twice(float* x) { x[threadIdx.x] *= 2; }
#endif
opwright::Tensor Trial(const opwright::Tensor& x) {
  opwright::Tensor out = x.clone();
#ifdef __CUDACC__
  Twice<<<1, 2, 0, static_cast<cudaStream_t>(opwright::current_stream())>>>(out.data<float>());
#else
  for (int i = 0; i < 2; ++i) out.data<float>()[i] *= 2;
#endif
  return out;
}
OW_BUILD_OP(trial).Inputs({"X"}).Outputs({"Out"}).SetKernelFn(OW_KERNEL(Trial));
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def run(given: argparse.Namespace) -> int:
    _show("opwright", f"{ow.__version__} on Python {platform.python_version()}")
    _show("CPU", f"{ow.instruction_set()}, {ow.num_threads()} threads")
    found = {}
    for topic, text, is_found in _native.describe_toolchain():
        found[topic] = is_found
        _show(topic, text, "" if is_found else "absent" if topic in _OPTIONAL else "FAILED")

    works = [is_found for topic, is_found in found.items() if topic not in _OPTIONAL]
    works.append(_attempt("Trial, C++", lambda: _trial("cpu", runs=True)))
    if found["CUDA toolkit"]:
        with ow.use_backend("cuda", "native"):
            works.append(_attempt("Trial, CUDA", lambda: _trial("cuda", found["CUDA driver"])))
    with ow.use_backend("cuda", "simulator"):
        works.append(_attempt("Trial, simulator", lambda: _trial("cuda", runs=True)))
    return 0 if all(works) else 1


def _trial(device: str, runs: bool) -> str:
    # Inside the cache, so that this also shows whether libraries can be written and loaded there.
    with tempfile.TemporaryDirectory(dir=ow.cpp_extension.get_build_directory()) as folder:
        start = time.monotonic()
        cpp, cuda = (_TRIAL, None) if device == "cpu" else (None, _TRIAL)
        module = ow.load_inline("trial", cpp, cuda, build_directory=folder)
        built = f"built in {time.monotonic() - start:.1f} s"
    if not runs:
        return f"{built}, and not run, since there is no GPU"
    result = module.trial(ow.to_device(np.array([1, 2], np.float32), device)).numpy().tolist()
    if result != [2, 4]:
        raise ow.OpError(f"twice [1, 2] came out as {result}")
    return f"{built}, and ran"


def _attempt(topic: str, trial: Callable[[], str]) -> bool:
    try:
        _show(topic, trial())
    except (ow.BuildError, OSError) as error:
        _show(topic, str(error), "FAILED")
        return False
    return True


def _show(topic: str, text: str, verdict: str = "") -> None:
    show(topic, f"{verdict}: {text}" if verdict else text)
