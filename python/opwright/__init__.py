"""Write a tensor operator in C++, load it from Python, and check it against a built-in.

PYTEST_DONT_REWRITE, or pytest warns in a program that imports this before it runs tests.
"""

import importlib
import os
import sys
from typing import TYPE_CHECKING

if sys.platform != "linux":
    raise ImportError("opwright supports Linux on x86-64 and aarch64")

# First, since it finds a conda environment's C++ library, which PyTorch there needs. Our runtime
# would bring in the system's older one.
import numpy  # noqa: F401

from opwright import cpp_extension, ops
from opwright._backends import use_backend
from opwright._declaring import declare
from opwright._errors import BuildError, BuildWarning, DiagnosisWarning, FallbackWarning, OpError
from opwright._expressions import elementwise
from opwright._loading import (
    Module,
    get_build_directory,
    include_paths,
    load,
    load_inline,
    load_library,
)
from opwright._native import (
    Op,
    Tensor,
    __version__,
    has_backend,
    instruction_set,
    num_threads,
    to_device,
)

__all__ = [
    "BuildError",
    "BuildWarning",
    "DiagnosisWarning",
    "FallbackWarning",
    "Module",
    "Op",
    "OpError",
    "Tensor",
    "__version__",
    "cpp_extension",
    "declare",
    "diagnose",
    "elementwise",
    "get_build_directory",
    "has_backend",
    "include_paths",
    "instruction_set",
    "load",
    "load_inline",
    "load_library",
    "num_threads",
    "ops",
    "testing",
    "to_device",
    "use_backend",
]

if TYPE_CHECKING:
    from opwright import testing
    from opwright._diagnosis import diagnose
else:

    def __getattr__(name: str) -> object:
        # These take longer to import than all the rest.
        if name == "testing":
            return importlib.import_module("opwright.testing")
        if name == "diagnose":
            return importlib.import_module("opwright._diagnosis").diagnose
        raise AttributeError(f"module 'opwright' has no attribute {name!r}")


if any(
    os.environ.get(f"OPWRIGHT_{name}")
    for name in ("FALLBACK", "AUTOCOMPARE", "DUMP_ARGS", "SAVE_SUITE")
):
    importlib.import_module("opwright._diagnosis").start_from_environment()
