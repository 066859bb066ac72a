"""Spells a case as Python, so that one line reruns it."""

import hashlib
import io
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from opwright.cpp_extension import get_build_directory

MOST_VALUES_SPELLED = 64


def storable(array: np.ndarray[Any, Any]) -> np.ndarray[Any, Any]:
    """The same values, in a dtype that a .npy file and `tolist` know."""
    return array.astype(np.float32) if array.dtype.name == "bfloat16" else array


def npy_bytes(array: np.ndarray[Any, Any]) -> bytes:
    buffer = io.BytesIO()
    np.save(buffer, storable(array))
    return buffer.getvalue()


def save_in_cache(array: np.ndarray[Any, Any]) -> str:
    content = npy_bytes(array)
    path = Path(
        get_build_directory(), "failed-inputs", f"{hashlib.sha256(content).hexdigest()[:16]}.npy"
    )
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content)
    return str(path)


def spell(value: Any, saves_arrays: bool = False) -> str:
    """An expression for `value`. A large array is saved to a file that it names, or else elided."""

    def each(items: Any) -> str:
        return ", ".join(spell(item, saves_arrays) for item in items)

    if hasattr(value, "given_fields"):
        given = value.given_fields()
        leading = [given.pop(name) for name in ("inputs", "shape", "dtype") if name in given]
        keywords = "".join(f", {name}={spell(item, saves_arrays)}" for name, item in given.items())
        return f"{type(value).__name__}({each(leading)}{keywords})"
    if isinstance(value, np.ndarray):
        if value.size <= MOST_VALUES_SPELLED:
            return spell(storable(value).tolist() if value.size else 0)
        return repr(save_in_cache(value)) if saves_arrays else f"<{value.size} values>"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{spell(key)}: {spell(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{each(value)}]"
    if isinstance(value, complex):
        return f"complex({each([value.real, value.imag])})"
    if isinstance(value, float) and not math.isfinite(value):
        return f"float('{value}')"
    if isinstance(value, np.dtype | type):
        return repr(np.dtype(value).name)
    if callable(value):
        name = getattr(value, "__name__", "")
        if isinstance(value, np.ufunc) or getattr(value, "__module__", "") == "numpy":
            return f"np.{name}"
        return name if name.isidentifier() else "..."
    return repr(value)
