"""Adapters for the arrays of frameworks. Each is imported when such an array is first met."""

import functools
import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from opwright._frameworks.adapter import Adapter

# From the package of an array's type to its adapter's module.
MODULES = {
    "torch": "pytorch",
    "paddle": "paddlepaddle",
    "jax": "xla",
    "jaxlib": "xla",
    "cupy": "cupy_arrays",
}


def adapter_named(package: str) -> "Adapter":
    adapter: Adapter = importlib.import_module(f"{__name__}.{MODULES[package]}").ADAPTER
    return adapter


def package_of(thing: object) -> str:
    return (getattr(thing, "__module__", None) or "").partition(".")[0]


def adapter_for(kind: type) -> "Adapter | None":
    for package in filter(MODULES.__contains__, map(package_of, kind.__mro__)):
        if issubclass(kind, adapter_named(package).array_types):
            return adapter_named(package)
    return _plain_adapter(package_of(kind)) if hasattr(kind, "__dlpack__") else None


@functools.cache
def _plain_adapter(package: str) -> "Adapter":
    from opwright._frameworks.adapter import Adapter

    return Adapter(package)
