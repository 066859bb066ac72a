"""Choosing how a device runs kernels."""

from collections.abc import Iterator
from contextlib import contextmanager

from opwright import _native


@contextmanager
def use_backend(device: str, backend: str) -> Iterator[None]:
    """Run this thread's calls on `device` with `backend`, such as "cpu" and "reference"."""
    previous = _native.select_backend(device, backend)
    try:
        yield
    finally:
        _native.select_backend(device, previous)
