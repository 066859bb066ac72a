"""Finds the entries of the database that an op stands for."""

import functools
import warnings
from collections.abc import Mapping
from typing import Any

from opwright import _native
from opwright._names import require_known
from opwright._native import Op
from opwright._opinfo.counterparts import COUNTERPARTS, Counterpart, Inexpressible
from opwright.testing._references import declared_reference


@functools.cache
def database() -> dict[str, Any]:
    try:
        with warnings.catch_warnings(action="ignore"):
            from torch.testing._internal.common_methods_invocations import op_db
    except ImportError as error:
        raise ValueError(f"--opinfo needs the packages torch and expecttest: {error}") from None
    return {info.full_name: info for info in op_db}


def counterparts_of(op: Op, entry: Mapping[str, Any], names: list[str]) -> list[Counterpart]:
    """Each translates to the op's own keywords. `names` are those that its suite gives, if any."""
    reference = entry.get("reference") or declared_reference(op) or op.__name__
    if not isinstance(reference, str):
        reference = f"{getattr(reference, '__module__', '')}:{getattr(reference, '__name__', '')}"
    builtins = _native.builtin_ops()
    if not names and reference in builtins:
        return [
            each._replace(translate=_through(each, builtins[reference], op, entry))
            for each in COUNTERPARTS.get(reference, [])
            if each.name in database()
        ]
    spelled = (
        reference.replace(":", ".").replace("._C._nn.", ".nn.functional.").removeprefix("torch.")
    )
    found = [require_known(name, database(), "op in PyTorch's database") for name in names]
    return [
        Counterpart(name, _in_order(op, entry)) for name in found or database().keys() & {spelled}
    ]


def _own_names(entry: Mapping[str, Any]) -> dict[str, str]:
    return {theirs: ours for ours, theirs in entry.get("attr_names", {}).items()}


def _through(counterpart: Counterpart, builtin: Op, op: Op, entry: Mapping[str, Any]) -> Any:
    """An attr that only the built-in has must have the value that the op is checked with."""
    inputs = dict(
        zip(
            *([port.keyword for port in each.schema.inputs] for each in (builtin, op)), strict=False
        )
    )
    own = {attr.keyword for attr in op.schema.attrs}
    given = entry.get("attrs", {})
    implied = {attr.keyword: attr.default for attr in builtin.schema.attrs} | given

    def translate(*args: Any, **kwargs: Any) -> dict[str, Any]:
        arguments = {name: value for name, value in given.items() if name in own}
        for name, value in counterpart.translate(*args, **kwargs).items():
            keyword = inputs.get(name) or _own_names(entry).get(name, name)
            if name in inputs or keyword in own:
                arguments[keyword] = value
            elif not (value is implied.get(name) or (name in implied and value == implied[name])):
                raise Inexpressible(name)
        return arguments

    return translate


def _in_order(op: Op, entry: Mapping[str, Any]) -> Any:
    keywords = [each.keyword for each in op.schema.inputs] + [
        each.keyword for each in op.schema.attrs
    ]

    def translate(*args: Any, **kwargs: Any) -> dict[str, Any]:
        if len(args) > len(keywords):
            raise Inexpressible("more arguments")
        named = {
            _own_names(entry).get(name, name): value
            for name, value in kwargs.items()
            if value is not None
        }
        for name in named.keys() - set(keywords):
            raise Inexpressible(name)
        defaults = {
            name: value for name, value in entry.get("attrs", {}).items() if name in keywords
        }
        return defaults | dict(zip(keywords, args, strict=False)) | named

    return translate
