"""Builds and loads what a suite names."""

import glob
import re
from pathlib import Path
from typing import Any

from opwright import _native
from opwright._loading import Module, build_and_load, load_library
from opwright._settings import Settings, settings_for
from opwright.testing._arguments import of_type

KEYS = [
    "sources",
    "library",
    "builtins",
    "cxx_flags",
    "cuda_flags",
    "link_flags",
    "include_paths",
    "library_paths",
    "cuda_archs",
    "paddle",
]
_PADDLE_INCLUDE = re.compile(rb'#\s*include\s*[<"]paddle/')


def load_module(table: dict[str, Any], folder: Path, coverage: Path | None = None) -> Module:
    given = [key for key in KEYS[:3] if table.get(key, False) is not False]
    if len(given) != 1:
        raise ValueError("it must name either sources or a library")
    if given != ["sources"]:
        if unused := [key for key in KEYS[3:] if key in table] + ["--coverage"] * bool(coverage):
            raise ValueError(f"a library is already built, so {unused[0]} would have no effect")
        if of_type(table.get("builtins", False), bool, "builtins"):
            return load_library(_native.library_path(_native.builtin_ops()["add"].schema))
        from opwright._shipping.wheels import library_at  # zipfile is slow to import

        return load_library(library_at(folder / of_type(table["library"], str, "library")))
    return build_and_load(settings_of("checked", table, folder, coverage_directory=coverage))


def settings_of(name: str, table: dict[str, Any], folder: Path, **more: Any) -> Settings:
    def paths(key: str) -> list[Path]:
        given = table.get(key, [])
        names = [given] if isinstance(given, str) else of_type(given, list, key)
        return [
            path
            for each in names
            for path in _matches(of_type(each, str, f"each of {key}"), folder)
        ]

    sources = paths("sources")
    as_paddle = table.get(
        "paddle",
        any(path.is_file() and _PADDLE_INCLUDE.search(path.read_bytes()) for path in sources),
    )
    return settings_for(
        name,
        sources,
        extra_cxx_cflags=table.get("cxx_flags"),
        extra_cuda_cflags=table.get("cuda_flags"),
        extra_ldflags=table.get("link_flags"),
        extra_include_paths=paths("include_paths"),
        extra_library_paths=paths("library_paths"),
        cuda_archs=table.get("cuda_archs"),
        as_paddle=of_type(as_paddle, bool, "paddle"),
        **more,
    )


def _matches(name: str, folder: Path) -> list[Path]:
    is_pattern = "*" in name and not (folder / name).exists()
    found = sorted(glob.glob(name, root_dir=folder, recursive=True)) if is_pattern else []
    return [folder / each for each in found or [name]]
