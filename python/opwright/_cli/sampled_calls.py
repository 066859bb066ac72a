"""Picks the calls that `opwright bench` times."""

import functools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from opwright import OpError, _native, to_device
from opwright._names import require_known
from opwright.testing import Case
from opwright.testing._arguments import dtype_name
from opwright.testing._cases import ANY_AXES
from opwright.testing._check import Check

_SHAPES = [[4, 4], [256, 256], [2048, 2048]]


@dataclass(frozen=True)
class Call:
    """Each side has its own inputs."""

    inputs: list[Any]
    attrs: dict[str, Any]
    their_inputs: list[Any]
    their_attrs: dict[str, Any]
    bytes_moved: int


class Sampler:
    def __init__(self, shapes: list[list[int]] | None, sizes: dict[str, int]) -> None:
        self.shapes = shapes
        self.sizes = sizes
        self.left_out: list[str] = []
        self._open_names: set[str] = set()

    def calls_of(self, check: Check) -> Iterator[Call]:
        """In each dtype that was asked for, or else the first that the op takes."""
        engine = check.start()
        is_asked = check.options.dtypes is not None
        skips = {dtype_name(key): why for key, why in (check.options.skip or {}).items()}
        seen: set[object] = set()
        reasons: list[str] = []
        for dtype in engine.dtypes() if is_asked else _native.dtype_names:
            refusals = [f"{check.name} in {dtype}: {skips[dtype]}"] if dtype in skips else []
            if not refusals:
                yield from self._calls_in(dtype, check, engine, seen, refusals)
            reasons += refusals
            if seen and not is_asked:
                self.left_out += refusals
                return
        if not seen:
            raise ValueError(reasons[0] if reasons else f"{check.name} has no cases")
        self.left_out += dict.fromkeys(reasons)

    def require_options_used(self) -> None:
        if self.shapes and ANY_AXES not in self._open_names:
            raise ValueError("--shape had no effect, since no case leaves its axes open")
        for name in self.sizes:
            require_known(name, sorted(self._open_names - {ANY_AXES}), "dimension")

    def _calls_in(
        self,
        dtype: str,
        check: Check,
        engine: _native.Check,
        seen: set[object],
        refusals: list[str],
    ) -> Iterator[Call]:
        for case, _ in [(None, None)] if check.cases is None else check.given_cases([dtype]):
            names = _open_names(case)
            self._open_names |= names
            usual = _SHAPES if names == {ANY_AXES} else [axes[:1] for axes in _SHAPES]
            for axes in self.shapes or usual:
                sample = functools.partial(engine.sample, case, dtype, axes, self.sizes)
                inputs, attrs, their_attrs = sample()
                key = describe(inputs), repr(attrs), tuple(x.strides for x in arrays_in(inputs))
                if key in seen:
                    continue
                try:
                    outputs = check.op(*placed(sample()[0], check.options.device), **attrs)
                except OpError as error:
                    refusals.append(f"{describe(inputs)}: {error}")
                    continue
                seen.add(key)
                moved = sum(
                    math.prod(each.shape) * each.dtype.itemsize
                    for each in arrays_in([inputs, outputs])
                )
                yield Call(inputs, attrs, sample()[0], their_attrs, moved)


def placed(value: Any, device: str) -> Any:
    if isinstance(value, list):
        return [placed(item, device) for item in value]
    return value if value is None or device == "cpu" else to_device(value, device)


def _open_names(case: Case | None) -> set[str]:
    if case is None:
        return {ANY_AXES}
    bounds = [bound for spec in case.specs for bound in (*spec.shape, spec.low, spec.high)]
    return {name for name in [*bounds, *(case.sizes or ())] if isinstance(name, str)}


def arrays_in(value: Any) -> list[Any]:
    if isinstance(value, list | tuple):
        return [array for item in value for array in arrays_in(item)]
    return [] if value is None else [value]


def describe(inputs: list[Any]) -> str:
    return ", ".join(
        f"[{describe(item)}]" if isinstance(item, list) else f"{item.dtype} {item.shape}"
        for item in inputs
        if item is not None
    )
