"""Ops from one expression."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from opwright import _native
from opwright._declaring import declare
from opwright._loading import Module
from opwright._names import require_known
from opwright._native import Op

_ATTR_TYPES = {bool: "bool", int: "int64_t", float: "double"}


def elementwise(
    name: str,
    inputs: str | Iterable[str],
    expression: str,
    *,
    attrs: str | Iterable[str] | Mapping[str, float] = (),
    shapes: Sequence[Sequence[int]] | Mapping[str, Sequence[int]] | None = None,
    reference: str | Callable[..., Any] | None = None,
) -> Op:
    """An op for the CPU and CUDA that computes a C expression of `inputs`, element by element.

    `attrs` are declarations such as "alpha: float = 0.1", or a dict of defaults. With `shapes`, one
    for each input, the op takes no others. `reference` is as for `declare`. A mistake in the
    expression raises BuildError. A loop is compiled for each set of dtypes that the op meets.
    """
    names = _texts(inputs, "inputs")
    if not isinstance(name, str) or not isinstance(expression, str):
        raise TypeError("the name and the expression must be strings")
    if isinstance(attrs, Mapping):
        attrs = [_declaration(key, value) for key, value in attrs.items()]
    declarations = _texts(attrs, "attrs")
    op = _native.elementwise(name, names, expression, declarations, _shapes(shapes, names))
    Module(_native.library_path(op.schema), {name: op})  # so that traced programs find it
    return declare(op, reference=reference)


def get_source(op: Op, device: str = "cpu", dtypes: Any = "float32") -> str:
    """The code that is compiled for "cpu" or "cuda", given one dtype, or one for each input."""
    kind = require_known(str(device).partition(":")[0].lower(), ["cpu", "cuda"], "device")
    each = dtypes if isinstance(dtypes, list | tuple) else [dtypes] * len(op.schema.inputs)
    return _native.expression_source(op, list(each), kind == "cuda")


def _texts(given: str | Iterable[str], argument: str) -> list[str]:
    items = [part.strip() for part in given.split(",")] if isinstance(given, str) else list(given)
    if not all(isinstance(item, str) for item in items):
        raise TypeError(f"{argument} must be strings")
    return items


def _declaration(name: str, default: object) -> str:
    for kind, spelled in _ATTR_TYPES.items():
        if isinstance(default, kind):
            return f"{name}: {spelled} = {str(kind(default)).lower()}"
    raise TypeError(f"the default of attr {name!r} must be a bool, an int or a float")


def _shapes(given: Any, inputs: list[str]) -> list[list[int]]:
    if isinstance(given, Mapping):
        for name in given:
            require_known(name, inputs, "input")
        given = [given[name] for name in inputs if name in given]
    try:
        return [[size.__index__() for size in shape] for shape in given or []]
    except (AttributeError, TypeError):
        raise TypeError("shapes must have a tuple of sizes for each input") from None
