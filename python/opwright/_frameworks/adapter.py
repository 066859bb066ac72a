"""The adapter for any array with `__dlpack__`."""

import sys
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, TypeAlias

from opwright import _native
from opwright._frameworks.plans import plan_of

# A function, and what it gives when there is nothing that the adapter must see.
Guard: TypeAlias = tuple[Callable[..., object], object]


class Adapter:
    """The native code makes most calls by itself. It hands one to `call` if an array's type is not
    direct, if a guard objects, or if an array needs a gradient or cannot be exported."""

    array_type: Any = None  # of results
    array_types: Any = ()  # all that are the framework's
    lends = False  # whether an array may be read through a view that owns nothing
    is_immutable = False
    # From bytes, a shape, a dtype and the current GPU to an address and its owner. If None,
    # DLPack's table allocates.
    allocate: Callable[[int, list[int], str, int], tuple[int, object]] | None = None
    # From such an owner, a dtype, a shape and an offset in bytes to a dense result.
    array_in: Callable[[Any, str, list[int], int], Any] | None = None
    # An array's attribute, and its value if no gradient is needed.
    grad_flag: tuple[str | None, object] = None, None
    is_grad_enabled: Any = None
    call_guards: Sequence[Guard] = ()
    array_guards: Sequence[Guard] = ()
    history_guards: Sequence[Guard] = ()  # for an array that autograd has touched
    complex_guards: Sequence[Guard] = ()

    def __init__(self, name: str) -> None:
        self.name = name

    def is_direct(self, kind: type) -> bool:
        return True

    def find_shortcut(self) -> object:
        """How to know that no guard would object, without asking them."""

    def to_capsule(self, array: Any) -> Any:
        try:
            return array.__dlpack__(max_version=(1, 3))
        except TypeError:  # The protocol's own way to find a producer from before version 1.
            return array.__dlpack__()

    def from_tensor(self, tensor: _native.Tensor) -> Any:
        from_dlpack = getattr(sys.modules.get(self.name), "from_dlpack", None)
        if from_dlpack is not None:
            return from_dlpack(tensor)
        return tensor.numpy() if tensor.device == "cpu" else tensor

    def current_stream(self, index: int) -> int | None:
        """Unless DLPack's table tells. With None, a call takes the default one and waits for it."""

    def from_gpu(self, tensor: _native.Tensor) -> Any:
        return self.from_tensor(tensor)

    def from_numpy(self, array: Any) -> Any:
        return self.from_tensor(_native.tensor_over(array))

    def in_full_precision(self) -> AbstractContextManager[object]:
        return nullcontext()

    def wait_for(self, results: object) -> None:
        pass

    def view(
        self, array: Any, dtype: str, shape: list[int], strides: list[int], offset: int
    ) -> Any:
        """`offset` counts bytes. None makes the result a copy."""

    def mark_written(self, array: Any) -> None:
        pass

    def values_of(self, array: Any, subject: str) -> Any:
        """An array with these values that can be exported."""
        return array

    def call(self, op: _native.Op, inputs: list[Any], attrs: dict[str, Any], out: Any) -> Any:
        """Only an array that cannot be exported gets here, so this says why."""
        _native.call_functional(
            op, *inputs, **plan_of(op).keyword_attrs(attrs), **{op.schema.out_keyword: out}
        )
        raise AssertionError("the arrays could be exported after all")
