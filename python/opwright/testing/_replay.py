"""Spells a case as Python, so that one line reruns it."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from opwright.testing._stored_arrays import MOST_VALUES_SPELLED, save_in_cache, storable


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
