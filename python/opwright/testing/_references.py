"""References, as the checker takes them."""

import functools
import inspect
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from opwright import _frameworks, _native
from opwright._names import require_known
from opwright._native import Op

if TYPE_CHECKING:
    from opwright._frameworks.adapter import Adapter

Reference: TypeAlias = str | Op | Callable[..., Any]


@contextmanager
def quiet_numpy() -> Iterator[None]:
    """Overflow and empty arrays are among the cases on purpose."""
    with (
        np.errstate(all="ignore"),
        warnings.catch_warnings(action="ignore", category=RuntimeWarning),
    ):
        yield


def declared_reference(op: Op) -> Reference | None:
    return op.reference or op.schema.metadata.get("reference")


def name_of(reference: Reference) -> str:
    return reference if isinstance(reference, str) else getattr(reference, "__name__", "reference")


def attr_order(op: Op, attr_names: Mapping[str, str | None] | None) -> list[str]:
    """The reference's names for the op's attrs, as the op declares them."""
    names = [(attr_names or {}).get(attr.keyword, attr.keyword) for attr in op.schema.attrs]
    return [name for name in names if name]


def bind(
    function: Callable[..., Any], inputs: list[Any], attrs: dict[str, Any], order: list[str]
) -> tuple[list[Any], dict[str, Any]]:
    """The arguments for `function`: attrs go by name if it knows the names, and else in order."""
    named = {
        name: tuple(attrs[name]) if isinstance(attrs[name], list) else attrs[name] for name in order
    }
    try:
        signature = inspect.signature(function) if named else None
    except ValueError:  # Some functions that are written in C have none.
        signature = None
    if signature is None:
        return inputs, named
    parameters = signature.parameters
    takes_any = any(each.kind == each.VAR_KEYWORD for each in parameters.values())
    if takes_any or all(
        name in parameters and parameters[name].kind != parameters[name].POSITIONAL_ONLY
        for name in named
    ):
        return inputs, named
    return [*inputs, *named.values()], {}


def adapter_of(function: object, framework: str | None) -> "Adapter | None":
    """For the arrays that `function` takes, unless they are NumPy's."""
    while isinstance(function, functools.partial):
        function = function.func
    package = _frameworks.package_of(function)
    if framework is not None:
        package = require_known(
            str(framework).lower(), ["numpy", "torch", "paddle", "jax"], "framework"
        )
    if package not in _frameworks.MODULES or isinstance(function, str | Op):
        return None
    try:
        return _frameworks.adapter_named(package)
    except ImportError as error:
        raise ValueError(f"the framework {package} cannot be imported: {error}") from None


@contextmanager
def arrays_for(adapter: "Adapter | None", inputs: list[Any]) -> Iterator[list[Any]]:
    """The framework's arrays over the same memory, for use inside the block."""

    def convert(item: Any) -> Any:
        if adapter is None or isinstance(item, int | float | complex | None):
            return item
        if isinstance(item, _native.Tensor):
            return adapter.from_gpu(item)
        return list(map(convert, item)) if isinstance(item, list) else adapter.from_numpy(item)

    with quiet_numpy(), nullcontext() if adapter is None else adapter.in_full_precision():
        yield convert(inputs)


def native_reference(
    reference: Reference, op: Op, order: list[str], framework: str | None
) -> object:
    adapter = adapter_of(reference, framework)
    if isinstance(reference, str | Op):
        return reference
    if not callable(reference):
        raise TypeError(
            f"reference must be a name, an op or a callable, not {type(reference).__name__}"
        )
    outputs = op.schema.outputs
    count = len(op.schema.inputs)

    def as_arrays(value: Any, is_list: bool) -> Any:
        if is_list and isinstance(value, list | tuple):
            return [as_arrays(item, False) for item in value]
        return None if value is None else np.asanyarray(_native.as_numpy(value, "result"))

    def call(inputs: list[Any], attrs: dict[str, Any]) -> list[Any]:
        with arrays_for(adapter, inputs + [None] * (count - len(inputs))) as arrays:
            arguments, keywords = bind(reference, arrays, attrs, order)
            result = reference(*arguments, **keywords)
        if result is None:
            return []
        if len(outputs) == 1 and (outputs[0].is_list or not isinstance(result, tuple)):
            return [as_arrays(result, outputs[0].is_list)]
        results = result if isinstance(result, list | tuple) else [result]
        lists = (
            [port.is_list for port in outputs]
            if len(results) == len(outputs)
            else [False] * len(results)
        )
        return list(map(as_arrays, results, lists))

    return call
