"""Pickles ops and modules. Stored pickles name the functions here, so those must stay."""

import contextlib
import functools
import importlib
import os
import sys
from typing import Any, TypeAlias

from opwright import _native, ops
from opwright._declaring import declare
from opwright._loading import Module
from opwright._native import Op

Facts: TypeAlias = dict[str, Any]

# One object for each library, so that a pickle of many of its ops holds it once.
_parcels: dict[int, bytes | None] = {0: None}


def reduce_op(op: Op) -> tuple[Any, ...]:
    return restore_op, (_parcel_of(op), op.__name__, _facts_of(op), _package_of(op))


def reduce_module(module: Module) -> tuple[Any, ...]:
    by_name = {name: module[name] for name in module}
    if not by_name:
        return Module, (module.path, {})
    return restore_module, (_parcel_of(next(iter(by_name.values()))), by_name)


def restore_op(parcel: bytes | None, name: str, facts: list[Facts], package: str = "") -> Op:
    if package:  # Its copy of the library can find others that are bundled with it.
        with contextlib.suppress(ImportError):
            importlib.import_module(package)
    root, *grads = name.split(".")
    if any(facts):  # declare() changes an op, so this takes one that nothing shares.
        op = (_native.unpack(parcel)[1] if parcel else _native.builtin_ops())[root]
    else:
        op = _shared_module(parcel)[root] if parcel else getattr(ops, root)
    op = functools.reduce(getattr, grads, op)
    for each, declared in zip(_with_grads(op), facts, strict=False):
        if declared:
            infer = declared.get("infer_shape"), declared.get("infer_dtype")
            reference, mutates = declared.get("reference"), declared.get("mutates")
            declare(each, reference=reference, mutates=mutates, infer=infer)
    return op


def restore_module(parcel: bytes, by_name: dict[str, Op]) -> Module:
    return Module(_shared_module(parcel).path, by_name)


@functools.cache
def _shared_module(parcel: bytes) -> Module:
    return Module(*_native.unpack(parcel))


def _parcel_of(op: Op) -> bytes | None:
    library = _native.library_id(op.schema)
    if library not in _parcels:
        _parcels[library] = _native.pack(op.schema)
    return _parcels[library]


def _package_of(op: Op) -> str:
    """The shipped package that it came from, if any."""
    library = _native.library_path(op.schema)
    return _package_at(os.path.dirname(library)) if library.endswith(".ops.so") else ""


@functools.cache
def _package_at(folder: str) -> str:
    init = os.path.join(folder, "__init__.py")
    tail = os.path.basename(folder)
    names = [name for name in list(sys.modules) if name.rpartition(".")[2] == tail]
    return next((name for name in names if getattr(sys.modules[name], "__file__", "") == init), "")


def _with_grads(op: Op) -> list[Op]:
    return [op, *(_with_grads(op.grad) if op.grad else [])]


def _facts_of(op: Op) -> list[Facts]:
    keys = "reference", "mutates", "infer_shape", "infer_dtype"
    return [
        {key: fact for key in keys if (fact := _native.declared(each, key)) is not None}
        for each in _with_grads(op)
    ]
