"""The calls to try for one entry of the database."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import torch

from opwright import _native


class Sample(NamedTuple):
    kind: str
    dtype: str
    args: tuple[Any, ...]
    kwargs: dict[str, Any]

    def map_tensors(self, change: Callable[[Any], Any]) -> "Sample":
        return self._replace(args=mapped(self.args, change), kwargs=mapped(self.kwargs, change))

    def __str__(self) -> str:
        named = [f"{name}={_spell(value)}" for name, value in self.kwargs.items()]
        return ", ".join([*map(_spell, self.args), *named])


def mapped(value: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(value, dict):
        return {key: mapped(item, change) for key, item in value.items()}
    if isinstance(value, list | tuple):
        items = [mapped(item, change) for item in value]
        return items if isinstance(value, list) else tuple(items)
    return change(value) if isinstance(value, torch.Tensor) else value


def tensors_in(value: Any) -> list[Any]:
    found: list[Any] = []
    mapped(value, found.append)
    return found


def name_of(dtype: Any) -> str:
    return str(dtype).removeprefix("torch.")


def _spell(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_spell, value))}]"
    if isinstance(value, torch.Tensor):
        return f"{name_of(value.dtype)}{tuple(value.shape)}"
    return name_of(value) if isinstance(value, torch.dtype) else repr(value)


def _sample(kind: str, dtype: str, given: Any) -> Sample:
    return Sample(kind, dtype, (given.input, *given.args), dict(given.kwargs))


def samples_of(
    info: Any, wanted: Iterable[str], seed: int, with_gradients: bool
) -> Iterator[Sample]:
    supported = set(map(name_of, info.supported_dtypes("cpu")))
    dtypes = [name for name in wanted or _native.dtype_names if name in supported]
    for name in dtypes:
        dtype = getattr(torch, name)
        has_gradients = with_gradients and dtype in info.supported_backward_dtypes("cpu")
        torch.manual_seed(seed)
        for given in list(info.sample_inputs("cpu", dtype)):
            plain = _sample("values", name, given)
            yield plain
            if any(each.numel() > 1 for each in tensors_in(plain[2:])):
                yield _sample("non-contiguous", name, given.noncontiguous())
            if has_gradients and info.supports_autograd:
                yield plain._replace(kind="gradients")
    yield from _of_mixed_dtypes(info, dtypes, seed)
    torch.manual_seed(seed)
    for error in info.error_inputs("cpu") if info.error_inputs_func else []:
        first = tensors_in(error.sample_input.input)
        name = name_of(first[0].dtype) if first else "float32"
        if not wanted or name in dtypes:
            yield _sample("errors", name, error.sample_input)


def _of_mixed_dtypes(info: Any, dtypes: list[str], seed: int) -> Iterator[Sample]:
    """For a function of two operands: each pair of dtypes, with the second one 0-d too."""
    if not hasattr(info, "rhs_make_tensor_kwargs"):
        return
    torch.manual_seed(seed)

    def make(shape: tuple[int, ...], name: str, bounds: dict[str, Any]) -> Any:
        return torch.testing.make_tensor(shape, dtype=getattr(torch, name), device="cpu", **bounds)

    for first in dtypes:
        for second, shape in (
            (name, shape) for name in dtypes if name != first for shape in [(5,), ()]
        ):
            pair = (
                make((5,), first, info.lhs_make_tensor_kwargs),
                make(shape, second, info.rhs_make_tensor_kwargs),
            )
            yield Sample("promotion", first, pair, {})
