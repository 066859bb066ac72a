"""Stores the arrays of failed cases that are too large to spell."""

import hashlib
import io
from pathlib import Path
from typing import Any

import numpy as np

from opwright._files import replace_file
from opwright.cpp_extension import get_build_directory

MOST_VALUES_SPELLED = 64


def storable(array: np.ndarray[Any, Any]) -> np.ndarray[Any, Any]:
    """The same values, in a dtype that a .npy file and `tolist` know."""
    return array.astype(np.float32) if array.dtype.name == "bfloat16" else array


def npy_bytes(array: np.ndarray[Any, Any]) -> bytes:
    buffer = io.BytesIO()
    np.save(buffer, storable(array))
    return buffer.getvalue()


def failed_inputs_folder() -> Path:
    return Path(get_build_directory(), "failed-inputs")


def save_in_cache(array: np.ndarray[Any, Any]) -> str:
    content = npy_bytes(array)
    path = failed_inputs_folder() / f"{hashlib.sha256(content).hexdigest()[:16]}.npy"
    replace_file(path, content)
    return str(path)
