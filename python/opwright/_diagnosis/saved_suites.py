"""Writes a program's distinct calls as suite files, one at a time, so that a crash loses none."""

import fcntl
import json
import os
import weakref
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from opwright import _native
from opwright._diagnosis import origins
from opwright._native import Op
from opwright._suites.suite import VERSION
from opwright.testing import Case, TensorSpec
from opwright.testing._stored_arrays import MOST_VALUES_SPELLED

_HEADER = "# The calls of one run. Delete this line to keep opwright from replacing the file.\n"


class SavedSuites:
    """A suite names one library, so a second library's calls go to `path` with -2, and so on.

    While one process has the file, others add their own numbers to its name.
    """

    def __init__(self, path: Path) -> None:
        self._path = _unless_precious(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        claim = os.open(path, os.O_WRONLY | os.O_CREAT, 0o666)
        weakref.finalize(self, os.close, claim)
        self._owner: int | None = os.getpid()
        try:
            fcntl.flock(claim, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            self._owner = None
        self._files: dict[tuple[int, int], Path] = {}  # by process and library
        self._ops: set[tuple[tuple[int, int], str]] = set()

    def add(self, op: Op, entry: dict[str, Any], call: Case) -> None:
        library = os.getpid(), _native.library_id(op.schema)
        if library not in self._files:
            self._files[library] = self._start(op)
        text, section = "", f"ops.{_toml(op.__name__)}"
        if (library, op.__name__) not in self._ops:
            self._ops.add((library, op.__name__))
            if op.grad and not any("float" in str(spec.dtype) for spec in call.specs):
                entry |= {"grad": False}
            text = f"\n[{section}]\n{_lines(entry)}"
        attrs = {name: value for name, value in (call.attrs or {}).items() if value is not None}
        table = {"inputs": list(map(_described, call.inputs))} | ({"attrs": attrs} if attrs else {})
        with self._files[library].open("a", encoding="utf-8") as file:
            file.write(f"{text}\n[[{section}.cases]]\n{_lines(table)}")

    def _start(self, op: Op) -> Path:
        count = sum(process == os.getpid() for process, _ in self._files)
        own = "" if self._owner == os.getpid() else f"-pid{os.getpid()}"
        path = self._path.with_stem(self._path.stem + own + (f"-{count + 1}" if count else ""))
        _unless_precious(path)
        table = origins.table_for(op, path.parent)
        for key in table.keys() & {"sources", "include_paths", "library_paths"}:
            table[key] = [os.path.relpath(each, path.parent) for each in table[key]]
        if "library" in table:
            table["library"] = os.path.relpath(table["library"], path.parent)
        path.write_text(_HEADER + _lines({"version": VERSION} | table), encoding="utf-8")
        return path


def _unless_precious(path: Path) -> Path:
    content = path.read_bytes() if path.exists() else b""
    if content and not content.startswith(_HEADER.strip().encode()):
        raise ValueError(f"saving the calls would replace {path}; name another file")
    return path


def _described(item: TensorSpec | list[TensorSpec] | None) -> Any:
    """With values like its own, since those may be indices, or have to be positive."""
    if not isinstance(item, TensorSpec):
        return "none" if item is None else list(map(_described, item))
    table = {"shape": list(item.shape), "dtype": item.dtype}
    table |= {"strides": list(item.strides)} if item.strides else {}
    values = item.init
    if values.size == 0 or values.dtype.kind == "c":
        return table
    is_whole = values.dtype.kind in "iub"
    if values.ndim == 0 or (is_whole and values.size <= MOST_VALUES_SPELLED):
        return table | {"init": (values if is_whole else values.astype(float)).tolist()}
    if is_whole:
        return table | {"init": "integers", "low": int(values.min()), "high": int(values.max()) + 1}
    finite = values[np.isfinite(values)].astype(float)
    if finite.size == 0:
        return table
    low, high = float(finite.min()), float(finite.max())
    if low == high:
        return table | {"init": low}
    if low >= 0 or high <= 0:
        return table | {"init": "uniform", "low": low, "high": high}
    return table | {"mean": float(f"{finite.mean():.3g}"), "sigma": float(f"{finite.std():.3g}")}


def _lines(table: Mapping[str, Any]) -> str:
    return "".join(f"{key} = {_toml(value)}\n" for key, value in table.items())


def _toml(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{ " + ", ".join(f"{key} = {_toml(item)}" for key, item in value.items()) + " }"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_toml, value))}]"
    if isinstance(value, float):
        return repr(value)
    # JSON's strings, integers and bools are TOML's, but for the one character.
    return json.dumps(value, ensure_ascii=False, default=str).replace("\x7f", "\\u007f")
