"""Turns the arguments of `load` into what the native builder takes."""

import os
import sys
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

Path: TypeAlias = str | os.PathLike[str]
Paths: TypeAlias = Path | Iterable[Path] | None
Flags: TypeAlias = str | Iterable[Path] | None
CompileArgs: TypeAlias = Mapping[str, Flags] | Flags
Archs: TypeAlias = str | float | Iterable[str | float] | None
Settings: TypeAlias = dict[str, Any]


def settings_for(
    name: str,
    sources: Paths = None,
    *,
    cpp_source: str | None = None,
    cuda_source: str | None = None,
    extra_cxx_cflags: Flags = None,
    extra_cuda_cflags: Flags = None,
    extra_ldflags: Flags = None,
    extra_include_paths: Paths = None,
    extra_library_paths: Paths = None,
    build_directory: Path | None = None,
    verbose: bool = False,
    extra_compile_args: CompileArgs = None,
    cuda_archs: Archs = None,
    extra_dependencies: Paths = None,
    debug: bool = False,
    portable: bool = False,
    compile_commands: Path | bool | None = None,
    as_paddle: bool = False,
    coverage_directory: Path | None = None,
) -> Settings:
    if not isinstance(name, str):
        raise TypeError(f"name must be the module's name, not {type(name).__name__}")
    if extra_compile_args is None or not isinstance(extra_compile_args, Mapping):
        both = flags_of(extra_compile_args, "extra_compile_args")
        by_compiler = {"cxx": both, "nvcc": both}
    else:
        by_compiler = {
            str(key): flags_of(flags, "extra_compile_args")
            for key, flags in extra_compile_args.items()
        }
    archs = [cuda_archs] if isinstance(cuda_archs, str | int | float) else cuda_archs or []
    return {
        "name": name,
        "sources": _paths(sources, "sources"),
        "inline_sources": _inline(cpp_source, "cpp_source") + _inline(cuda_source, "cuda_source"),
        "cxx_flags": flags_of(extra_cxx_cflags, "extra_cxx_cflags"),
        "cuda_flags": flags_of(extra_cuda_cflags, "extra_cuda_cflags"),
        "link_flags": flags_of(extra_ldflags, "extra_ldflags"),
        "compile_args": by_compiler,
        "include_paths": _paths(extra_include_paths, "extra_include_paths"),
        "library_paths": _paths(extra_library_paths, "extra_library_paths"),
        "dependencies": _paths(extra_dependencies, "extra_dependencies"),
        "cuda_archs": [str(arch) for arch in archs],
        "cache_directory": os.fsencode(build_directory or ""),
        "as_paddle": as_paddle,
        "debug": bool(debug),
        "coverage_directory": os.fsencode(coverage_directory or ""),
        "portable": bool(portable),
        "compile_commands": compile_commands,
        "log": _say if verbose else None,
    }


def _say(text: str) -> None:
    print(f"opwright: {text}", file=sys.stderr, flush=True)


def _inline(text: object, argument: str) -> list[tuple[bytes, bool]]:
    if not isinstance(text, str | None):
        raise TypeError(f"{argument} must be source text, not {type(text).__name__}")
    return [(text.encode(errors="surrogateescape"), argument == "cuda_source")] if text else []


def _paths(given: Paths | Iterable[bytes], argument: str) -> list[bytes]:
    if given is None:
        return []
    items = [given] if isinstance(given, str | os.PathLike) else given or []
    try:
        encoded = [os.fsencode(item) for item in items]
    except TypeError as error:
        raise TypeError(f"{argument} must hold strings or paths: {error}") from None
    if any(b"\0" in item for item in encoded):
        raise ValueError(f"{argument} holds a NUL character")
    return encoded


def flags_of(given: Flags | Iterable[bytes], argument: str) -> list[bytes]:
    if isinstance(given, str):
        import shlex  # Rarely needed, and not worth its import time otherwise.

        given = shlex.split(given)
    return _paths(given, argument)
