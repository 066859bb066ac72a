"""Type stubs for a library's ops."""

import keyword
from collections.abc import Mapping
from inspect import Parameter

from opwright._native import Op, Port

# An op may have any name, even `list`, so these all start with an underscore.
_IMPORTS = """\
import builtins as _builtins
import collections.abc as _abc
import typing as _typing

import opwright as _opwright
"""
FOR_UNKNOWN_OPS = _IMPORTS + "\ndef __getattr__(name: _builtins.str) -> _opwright.Op: ...\n"

_ANY = "_typing.Any"
_ATTR_TYPES = {
    "bool": "_builtins.bool",
    "int": "_typing.SupportsIndex",
    "int64_t": "_typing.SupportsIndex",
    "float": "_typing.SupportsFloat",
    "double": "_typing.SupportsFloat",
    "Scalar": "_typing.SupportsFloat | _builtins.complex",
    "std::string": "_builtins.str",
    "IntArray": "_typing.SupportsIndex | _abc.Iterable[_typing.SupportsIndex]",
}


def for_ops(ops: Mapping[str, Op]) -> str:
    classes = [
        f"class _Op{number}(_opwright.Op):\n"
        f"    def __call__({_parameters_of(op)}) -> {_result_of(op)}: ...\n\n"
        f"{name}: _Op{number}\n{op.__doc__!a}\n"
        for number, (name, op) in enumerate(ops.items())
        if _is_name(name)
    ]
    return "\n".join([_IMPORTS, '_Array = _typing.TypeVar("_Array")\n', *classes])


def _is_name(text: str) -> bool:
    return text.isidentifier() and not keyword.iskeyword(text)


def _parameters_of(op: Op) -> str:
    schema = op.schema
    types = {port.keyword: _input_type(port, _array_type(op)) for port in schema.inputs}
    types |= {attr.keyword: _attr_type(attr.type) for attr in schema.attrs}
    if not all(map(_is_name, types)):
        return f"_op, /, *args: {_ANY}, **kwargs: {_ANY}"
    shown = op.__signature__.parameters
    spelled = [
        f"{name}: {spelling}" + ("" if shown[name].default is Parameter.empty else " = ...")
        for name, spelling in types.items()
    ]
    return ", ".join(["_op", "/", *spelled, "*", f"{schema.out_keyword}: {_ANY} = ..."])


def _array_type(op: Op) -> str:
    """Results are of the inputs' type, where an input must be an array."""
    has_array = any(not port.is_optional for port in op.schema.inputs)
    return "_Array" if has_array and not op.schema.accepts_numbers else _ANY


def _input_type(port: Port, array: str) -> str:
    spelled = f"_abc.Sequence[{array}]" if port.is_list else array
    return f"{spelled} | None" if port.is_optional else spelled


def _attr_type(spelled: str) -> str:
    wrapper, _, inner = spelled.removesuffix(">").partition("<")
    if not inner:
        return _ATTR_TYPES.get(spelled, _ANY)
    item = _attr_type(inner)
    return f"{item} | None" if wrapper == "optional" else f"_abc.Iterable[{item}]"


def _result_of(op: Op) -> str:
    outputs, array = op.schema.outputs, _array_type(op)
    if not outputs:
        return _ANY
    if any(port.is_optional or (port.is_list and len(outputs) > 1) for port in outputs):
        return _ANY if len(outputs) == 1 else f"_builtins.list[{_ANY}]"
    return f"_builtins.list[{array}]" if len(outputs) > 1 or outputs[0].is_list else array
