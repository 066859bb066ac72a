"""Says where an op and its reference came from, as a suite would."""

import inspect
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from opwright import _loading, _native
from opwright._files import replace_file
from opwright._native import Op


def table_for(op: Op, folder: Path) -> dict[str, Any]:
    """A library that only the cache has is copied into `folder`."""
    if _native.library_id(op.schema) == 0:
        return {"builtins": True}
    library = Path(_native.library_path(op.schema))
    settings, home = _loading.builds.get(str(library), ({}, ""))
    if not settings or settings["inline_sources"]:
        if settings or hasattr(op, "get_source"):
            copied = folder / library.parent.name[:8] / library.name
            replace_file(copied, library.read_bytes())
            library = copied
        return {"library": str(library)}

    def texts(key: str, *compilers: str) -> list[str]:
        more = [flag for each in compilers for flag in settings["compile_args"].get(each, [])]
        return list(map(os.fsdecode, settings[key] + more))

    table: dict[str, Any] = {
        key: [os.path.join(home, path) for path in texts(key)]
        for key in ("sources", "include_paths", "library_paths")
    }
    table |= {
        "cxx_flags": texts("cxx_flags", "cc", "cxx"),
        "cuda_flags": texts("cuda_flags", "nvcc"),
    }
    table |= {"link_flags": texts("link_flags"), "cuda_archs": settings["cuda_archs"]}
    return {key: value for key, value in table.items() if value} | {"paddle": settings["as_paddle"]}


def spell_function(function: Callable[..., Any]) -> str | None:
    """None if importing would not give it, or would run the program again."""
    name = getattr(function, "__name__", "")
    home = getattr(function, "__module__", None) or type(function).__module__
    if home == "__main__" or getattr(sys.modules.get(home), name, None) is not function:
        return None
    file = inspect.getsourcefile(function) if inspect.isfunction(function) else None
    is_loose = file and "." not in home and not file.startswith((sys.prefix, sys.base_prefix))
    return f"{file if is_loose else home}:{name}"
