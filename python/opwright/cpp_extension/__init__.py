"""Stands in for `paddle.utils.cpp_extension`."""

import importlib
from typing import TYPE_CHECKING

from opwright._loading import Module, build_and_load
from opwright._settings import Archs, CompileArgs, Flags, Path, Paths, settings_for
from opwright.cpp_extension.extension_utils import IS_WINDOWS, get_build_directory

__all__ = [
    "IS_WINDOWS",
    "BuildExtension",
    "CUDAExtension",
    "CppExtension",
    "get_build_directory",
    "load",
    "setup",
]

if TYPE_CHECKING:
    from opwright.cpp_extension._setup import BuildExtension, CppExtension, CUDAExtension, setup
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        # setuptools is slow to import.
        return getattr(importlib.import_module(f"{__name__}._setup"), name)


def load(
    name: str,
    sources: Paths,
    extra_cxx_cflags: Flags = None,
    extra_cuda_cflags: Flags = None,
    extra_ldflags: Flags = None,
    extra_include_paths: Paths = None,
    extra_library_paths: Paths = None,
    build_directory: Path | None = None,
    verbose: bool = False,
    *,
    extra_compile_args: CompileArgs = None,
    cuda_archs: Archs = None,
    extra_dependencies: Paths = None,
    debug: bool = False,
    portable: bool = False,
    compile_commands: Path | bool | None = None,
) -> Module:
    """`opwright.load`, with the flags that Paddle compiles with.

    Those are `-DNDEBUG -fwrapv`, and no compiler warnings unless a `-W` flag asks for some.
    """
    return build_and_load(settings_for(**locals(), as_paddle=True))
