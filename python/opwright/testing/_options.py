"""The options of a check, and their validation."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from opwright._native import Op
from opwright.testing._arguments import (
    DType,
    PerDType,
    by_name,
    dtype_name,
    dtype_names,
    of_type,
    per_dtype,
    real,
    whole,
)
from opwright.testing._rules import Rule, native_rules


@dataclass(frozen=True)
class Options:
    dtypes: Iterable[DType] | DType | None = None
    attrs: Mapping[str, Any] | None = None
    attr_names: Mapping[str, str | None] | None = None
    outputs: Mapping[str | int, Rule] | None = None
    exact: bool = False
    rtol: PerDType = None
    atol: PerDType = None
    repeat_rtol: float | None = None
    float64: bool = True
    framework: str | None = None
    broadcast: bool = False
    order: int | None = None
    skip: Mapping[DType, str] | None = None
    timeout: float = 10.0
    seed: int = 0
    device: str = "cpu"

    def for_native(self, op: Op) -> dict[str, object]:
        renamed = by_name(self.attr_names, "attr_names")
        skips = {} if self.skip is None else of_type(self.skip, Mapping, "skip")
        if self.exact and (self.rtol, self.atol) != (None, None):
            raise ValueError("exact allows no tolerance, so leave out rtol and atol")
        return {
            "dtypes": dtype_names(self.dtypes),
            "attrs": by_name(self.attrs, "attrs"),
            "attr_names": {
                key: of_type(name or "", str, "an attr's name") for key, name in renamed.items()
            },
            "outputs": native_rules(self.outputs, op.schema),
            "exact": of_type(self.exact, bool, "exact"),
            "rtol": per_dtype(self.rtol, "rtol"),
            "atol": per_dtype(self.atol, "atol"),
            "repeat_rtol": None
            if self.repeat_rtol is None
            else real(self.repeat_rtol, "repeat_rtol", 0),
            "float64": of_type(self.float64, bool, "float64"),
            "broadcast": of_type(self.broadcast, bool, "broadcast"),
            "order": 0 if self.order is None else whole(self.order, "order", 1, 2),
            "skips": {
                dtype_name(key): of_type(why, str, "a skip's reason") for key, why in skips.items()
            },
            "timeout": real(self.timeout, "timeout", 0),
            "seed": whole(self.seed, "seed", 0, 2**64 - 1),
            "device": of_type(self.device, str, "device"),
        }
