"""Builds a library to ship, and lays it out as a Python package."""

import keyword
import re
import warnings
from pathlib import Path

from opwright import _native
from opwright._errors import BuildWarning, OpError
from opwright._files import replace_file
from opwright._loading import before_build, report_warnings
from opwright._settings import Settings
from opwright._shipping import stubs

LIBRARY_SUFFIX = ".ops.so"
_HEADER = "# Written by opwright, which replaces it at each build.\n"
_INIT = """\
import os as _os

from opwright import load_library as _load_library

_module = _load_library(_os.path.join(_os.path.dirname(__file__), {library!a}))
__all__ = list(_module)
globals().update({{name: _module[name] for name in __all__}})
"""


def import_name(name: str) -> str:
    """Of the package for a project of this name."""
    spelled = name.replace("-", "_")
    parts = spelled.split(".")
    if not all(part.isascii() and part.isidentifier() for part in parts) or any(
        map(keyword.iskeyword, parts)
    ):
        raise ValueError(
            f"{name!r} cannot be imported; a name has ASCII letters, digits, _ and -, starts with "
            "a letter, and is no keyword"
        )
    if parts[0].lower() == "opwright":
        raise ValueError("the name opwright is taken")
    return spelled


def write_library(settings: Settings, path: Path) -> None:
    def copy(library: str, printed: str) -> None:
        report_warnings(settings, printed)
        _native.library_note(library)  # It refuses what is no op library.
        replace_file(path, Path(library).read_bytes())

    before_build(settings)
    _native.build(settings, copy)


def files_of(folder: Path) -> list[Path]:
    """The library, the code that loads it, the stubs and their marker."""
    names = folder.name + LIBRARY_SUFFIX, "__init__.py", "__init__.pyi", "py.typed"
    return [folder / name for name in names]


def write_package(settings: Settings, folder: Path) -> None:
    library, init, stub, marker = files_of(folder)
    for file in init, stub, folder.with_suffix(".py"):
        if file.exists() and not file.read_bytes().startswith(_HEADER.encode()):
            raise ValueError(
                f"the ops' package would replace or hide {file}; give the extension a name "
                f'inside your package, as in name="{folder.name}._ops"'
            )
    write_library(settings, library)
    replace_file(init, (_HEADER + _INIT.format(library=library.name)).encode())
    replace_file(stub, (_HEADER + _stubs_for(library)).encode())
    replace_file(marker, b"")


def _stubs_for(library: Path) -> str:
    cause = "it needs a sanitizer's runtime"  # which would end this process
    try:
        if not re.search(rb"__[at]san_init\0", library.read_bytes()) or _is_simulated(library):
            return stubs.for_ops(_native.load_library(library))
    except OpError as error:
        # It may be for another CPU, or need a GPU's driver. Any other fault would ship with it.
        cause = str(error)
        if "this CPU lacks" not in cause and "cannot open shared" not in cause:
            raise
    warnings.warn(f"the stubs name no op: {cause}", BuildWarning, stacklevel=2)
    return stubs.FOR_UNKNOWN_OPS


def _is_simulated(library: Path) -> bool:
    return "simulator" in _native.library_note(library)["gpu_targets"]
