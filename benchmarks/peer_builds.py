"""Builds the example's relu with each peer's own tools."""

import importlib
import subprocess
import sys
import sysconfig
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import pybind11
import tvm_ffi.cpp

PEERS = Path(__file__).parent / "peers"


def build_extension(name: str, work: Path) -> ModuleType:
    folders = pybind11.get_include(), sysconfig.get_path("include"), np.get_include()
    flags = "-std=c++17 -O3 -march=native -DNDEBUG -fvisibility=hidden -shared -fPIC"
    command = ["c++", *flags.split(), *(f"-I{folder}" for folder in folders)]
    subprocess.check_call([*command, PEERS / f"{name}.cc", "-o", work / f"{name}.so"])
    sys.path.append(str(work))
    return importlib.import_module(name)


def build_with_tvm(work: Path) -> Any:
    source = str(PEERS / "tvm_relu.cc")
    return tvm_ffi.cpp.load("relu", sources=[source], build_directory=str(work / "tvm"))


def build_with_pytorch(work: Path) -> ModuleType:
    """It also registers `torch.ops.peer.relu`."""
    from torch.utils.cpp_extension import load

    source = str(PEERS / "torch_relu.cpp")
    return load("torch_relu", [source], ["-O3", "-march=native"], build_directory=str(work))
