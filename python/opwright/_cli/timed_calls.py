"""Picks the calls that `opwright bench` times, and times them."""

import functools
import math
import statistics
import timeit
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from opwright import Op, OpError, _native, ops, to_device, use_backend
from opwright._names import require_known
from opwright._timing import measure_of, samples_in_turns
from opwright.testing import Case
from opwright.testing._arguments import dtype_name
from opwright.testing._cases import ANY_AXES
from opwright.testing._check import Check
from opwright.testing._references import adapter_of, arrays_for, attr_order, bind, name_of

_SHAPES = [[4, 4], [256, 256], [2048, 2048]]
_ROUNDS = 9
_CALLS_IF_IN_PLACE = 11


@dataclass(frozen=True)
class Call:
    """Each side has its own inputs."""

    inputs: list[Any]
    attrs: dict[str, Any]
    their_inputs: list[Any]
    their_attrs: dict[str, Any]
    bytes_moved: int


class _EventTimer(timeit.Timer):
    """Times the GPU's work, and not only its queueing."""

    def __init__(self, call: Callable[[], object], device: str) -> None:
        super().__init__(call)
        self.device = device

    def timeit(self, number: int = 1) -> float:
        return _native.time_on_gpu(self.device, functools.partial(super().timeit, number))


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
                key = _describe(inputs), repr(attrs), tuple(x.strides for x in _arrays(inputs))
                if key in seen:
                    continue
                try:
                    outputs = check.op(*_placed(sample()[0], check.options.device), **attrs)
                except OpError as error:
                    refusals.append(f"{_describe(inputs)}: {error}")
                    continue
                seen.add(key)
                moved = sum(
                    math.prod(each.shape) * each.dtype.itemsize
                    for each in _arrays([inputs, outputs])
                )
                yield Call(inputs, attrs, sample()[0], their_attrs, moved)


def row_of(check: Check, call: Call) -> dict[str, Any]:
    """A built-in runs on its fastest backend here, and not as the oracle that a check uses."""
    reference: Any = check.effective_reference()
    on_its_backend = use_backend("cpu", "reference" if reference == "cpu" else "simd")
    adapter = adapter_of(reference, check.options.framework)
    device = check.options.device
    is_op = reference != "cpu" and isinstance(reference, str | Op)
    can_share = adapter is not None and _native.current_backend("cuda") == "native"
    their_device = device if is_op or can_share else "cpu"
    inputs, their_inputs = _placed(call.inputs, device), _placed(call.their_inputs, their_device)
    with arrays_for(adapter, their_inputs) as arrays:
        bound = _bind_reference(check, reference, arrays, call.their_attrs)
        finished = bound if adapter is None else lambda: adapter.wait_for(bound())
        try:
            theirs = on_its_backend(_measure)(finished, _written(check, their_inputs), their_device)
        except (Exception, SystemExit) as error:
            raise ValueError(
                f"{check.name}: the reference failed: {type(error).__name__}: {error}"
            ) from None
        ours = _measure(
            functools.partial(check.op, *inputs, **call.attrs), _written(check, inputs), device
        )
        samples = samples_in_turns({"op": ours, "reference": on_its_backend(theirs)}, _ROUNDS)
    row: dict[str, Any] = {
        "op": check.name,
        "inputs": _describe(call.inputs),
        "reference": name_of(reference),
        "reference_device": their_device,
    }
    for side, times in samples.items():
        low, median, high = statistics.quantiles(times)
        row |= {f"{side}_seconds": median, f"{side}_spread": (high - low) / median}
    return row | {
        "ratio": row["reference_seconds"] / row["op_seconds"],
        "gb_per_second": call.bytes_moved / row["op_seconds"] / 1e9,
    }


def _bind_reference(
    check: Check, reference: Any, inputs: list[Any], attrs: dict[str, Any]
) -> Callable[[], object]:
    if isinstance(reference, str):
        reference = check.op if reference == "cpu" else getattr(ops, reference)
    if not isinstance(reference, Op):
        padded = inputs + [None] * (len(check.op.schema.inputs) - len(inputs))
        inputs, attrs = bind(
            reference, padded, attrs, attr_order(check.op, check.options.attr_names)
        )
    return functools.partial(reference, *inputs, **attrs)


def _placed(value: Any, device: str) -> Any:
    if isinstance(value, list):
        return [_placed(item, device) for item in value]
    return value if value is None or device == "cpu" else to_device(value, device)


def _written(check: Check, inputs: list[Any]) -> list[Any]:
    pairs = zip(check.op.schema.inputs, inputs, strict=False)
    return _arrays([each for port, each in pairs if port.is_written])


def _measure(call: Callable[[], object], changed: list[Any], device: str) -> Callable[[], float]:
    timer = timeit.Timer(call) if device == "cpu" else _EventTimer(call, device)
    if not changed:
        return measure_of(timer)
    # On its own results, an op that works in place would drift to zeros or infinities.
    originals = [ops.cast(array, array.dtype) for array in changed]

    def once() -> float:
        for array, original in zip(changed, originals, strict=True):
            ops.cast(original, array.dtype, out=array)
        return timer.timeit(1)

    once()
    return lambda: statistics.median(once() for _ in range(_CALLS_IF_IN_PLACE))


def _open_names(case: Case | None) -> set[str]:
    if case is None:
        return {ANY_AXES}
    bounds = [bound for spec in case.specs for bound in (*spec.shape, spec.low, spec.high)]
    return {name for name in [*bounds, *(case.sizes or ())] if isinstance(name, str)}


def _arrays(value: Any) -> list[Any]:
    if isinstance(value, list | tuple):
        return [array for item in value for array in _arrays(item)]
    return [] if value is None else [value]


def _describe(inputs: list[Any]) -> str:
    return ", ".join(
        f"[{_describe(item)}]" if isinstance(item, list) else f"{item.dtype} {item.shape}"
        for item in inputs
        if item is not None
    )
