"""Building op libraries and loading them."""

import os
import warnings
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Self

from opwright import _native
from opwright._errors import BuildWarning
from opwright._frameworks import tracing
from opwright._native import Op
from opwright._settings import Archs, CompileArgs, Flags, Path, Paths, Settings, settings_for

# By the library's path, for programs that were traced in another process.
loaded_ops: dict[str, dict[str, Op]] = {}
# How each library was built, and in which folder, for the cases that a diagnosis saves.
builds: dict[str, tuple[Settings, str]] = {}


class Module:
    """The ops of one library, as attributes. Iterating gives their names.

    `module["name"]` reaches any op, even one called `path`.
    """

    __module__ = "opwright"

    def __init__(self, path: str, ops: dict[str, Op], compiler: str | None = None) -> None:
        vars(self).update(ops)
        self.path = path
        self._compiler = compiler  # with its flags, for reports
        self.__ops = loaded_ops[path] = ops
        tracing.offer_to_pytorch()

    if TYPE_CHECKING:
        # At run time this hook would slow down the lookup of every op.
        def __getattr__(self, name: str) -> Op: ...

    def __getitem__(self, name: str) -> Op:
        return self.__ops[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.__ops)

    def __reduce__(self) -> tuple[Any, ...]:
        from opwright._pickling import reduce_module

        return reduce_module(self)

    def __deepcopy__(self, memo: object) -> Self:
        return self  # as for an op

    def __repr__(self) -> str:
        return f"<ops {', '.join(self)} from {self.path!r}>"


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
    """Build C++ and CUDA sources, unless the cache has them, and load their ops.

    `extra_compile_args` is a list for both compilers, or a dict with the keys "cxx" (or "cc") and
    "nvcc". `build_directory` is a cache folder to use in place of `get_build_directory()`.
    `extra_dependencies` are files that no compiler reads but whose change must cause a rebuild.
    `verbose` prints each command. `debug` builds with symbols and no optimisation, and `portable`
    for any CPU of this architecture. `compile_commands` is a file or folder to write the commands
    to, for clangd; True means the working folder. Raises BuildError.
    """
    return build_and_load(settings_for(**locals()))


def load_inline(
    name: str,
    cpp_source: str | None,
    cuda_source: str | None = None,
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
    """Like `load`, for source text. `<opwright/extension.h>` is already included in it."""
    return build_and_load(settings_for(**locals()))


def load_library(path: Path) -> Module:
    """Load the ops of a built library. Raises OpError if it is none that can run here."""
    return Module(os.path.abspath(path), _native.load_library(path))


def include_paths() -> list[str]:
    """The folders of opwright's headers and Eigen's, for building an op library by other means."""
    return _native.include_paths()


def get_build_directory() -> str:
    """The cache folder: OPWRIGHT_CACHE_DIR, PADDLE_EXTENSION_DIR, or the user's own."""
    return _native.default_cache_directory()


def build_and_load(settings: Settings) -> Module:
    before_build(settings)
    library, ops, printed, compiler = _native.load(settings)
    if settings["log"]:
        settings["log"](f"loaded {library}")
    builds[library] = settings, _native.working_folder()
    report_warnings(settings, printed)
    return Module(library, ops, compiler)


def before_build(settings: Settings) -> None:
    """An editor is most wanted while the build still fails."""
    if settings["compile_commands"]:
        from opwright._editors import write_compile_commands  # json is slow to import

        write_compile_commands(settings)


def report_warnings(settings: Settings, printed: str) -> None:
    if printed:
        warnings.warn(f"building {settings['name']}:\n{printed}", BuildWarning, stacklevel=4)
