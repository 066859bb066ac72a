"""Times one call of an op beside its reference, for `opwright bench`."""

import functools
import statistics
import timeit
from collections.abc import Callable
from typing import Any

from opwright import Op, _native, ops, use_backend
from opwright._cli.sampled_calls import Call, arrays_in, describe, placed
from opwright._timing import measure_of, samples_in_turns
from opwright.testing._check import Check
from opwright.testing._references import adapter_of, arrays_for, attr_order, bind, name_of

_ROUNDS = 9
_CALLS_IF_IN_PLACE = 11


class _EventTimer(timeit.Timer):
    """Times the GPU's work, and not only its queueing."""

    def __init__(self, call: Callable[[], object], device: str) -> None:
        super().__init__(call)
        self.device = device

    def timeit(self, number: int = 1) -> float:
        return _native.time_on_gpu(self.device, functools.partial(super().timeit, number))


def row_of(check: Check, call: Call) -> dict[str, Any]:
    """A built-in runs on its fastest backend here, and not as the oracle that a check uses."""
    reference: Any = check.effective_reference()
    on_its_backend = use_backend("cpu", "reference" if reference == "cpu" else "simd")
    adapter = adapter_of(reference, check.options.framework)
    device = check.options.device
    is_op = reference != "cpu" and isinstance(reference, str | Op)
    can_share = adapter is not None and _native.current_backend("cuda") == "native"
    their_device = device if is_op or can_share else "cpu"
    inputs, their_inputs = placed(call.inputs, device), placed(call.their_inputs, their_device)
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
        "inputs": describe(call.inputs),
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


def _written(check: Check, inputs: list[Any]) -> list[Any]:
    pairs = zip(check.op.schema.inputs, inputs, strict=False)
    return arrays_in([each for port, each in pairs if port.is_written])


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
