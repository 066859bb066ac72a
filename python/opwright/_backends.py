"""Choosing how a device runs kernels."""

from collections.abc import Iterator
from contextlib import contextmanager

from opwright import _native


@contextmanager
def use_backend(device: str, backend: str) -> Iterator[None]:
    """Run this thread's calls on `device` with `backend`, such as "cpu" and "reference".

    For "cuda", it decides what `load` builds for, where `to_device` puts arrays, and what checks
    run on. A call then follows its arrays.
    """
    previous = _native.select_backend(device, backend)
    try:
        yield
    finally:
        _native.select_backend(device, previous)
