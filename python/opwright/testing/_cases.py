"""What to call an op with. Whatever a case leaves open, the checker sweeps."""

import dataclasses
import numbers
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from opwright import _native
from opwright._names import require_known
from opwright.testing._arguments import (
    DType,
    PerDType,
    by_name,
    dtype_name,
    of_type,
    per_dtype,
    real,
    whole,
)
from opwright.testing._replay import spell

ANY_AXES = "..."
_CONSTANTS = {"zeros": 0, "ones": 1}
_BOUNDED = ("uniform", "integers")


def _given_fields(instance: Any) -> dict[str, Any]:
    """The fields that differ from their defaults."""
    values = {field.name: getattr(instance, field.name) for field in dataclasses.fields(instance)}
    unset: dict[str, object] = {
        "offset": 0,
        "target": "return",
        "description": "",
        "attrs": {},
        "sizes": {},
    }
    return {
        name: value
        for name, value in values.items()
        if value is not None and not (name in unset and value == unset[name])
    }


@dataclass(eq=False, repr=False)
class TensorSpec:
    """One input. An unset shape, dtype, layout or init is open, and is swept.

    A size is a number, or the name of a dimension that shapes, bounds and attrs share; a leading
    `...` is any number of axes. `strides` and `offset` count elements. `init` is "normal" (with
    `mean` and `sigma`), "uniform" or "integers" (in `[low, high)`), a constant, an array, or the
    path of a .npy file.
    """

    shape: Any = None
    dtype: DType | None = None
    _: KW_ONLY
    strides: Sequence[int] | None = None
    offset: int = 0
    init: Any = None
    low: float | str | None = None
    high: float | str | None = None
    mean: float | None = None
    sigma: float | None = None
    seed: int | None = None

    def __post_init__(self) -> None:
        self._normalize_init()
        self._normalize_parameters()
        self.dtype = None if self.dtype is None else dtype_name(self.dtype)
        self.shape = self._normalized_shape()
        self.offset = whole(self.offset, "offset", 0, 63)
        self.seed = None if self.seed is None else whole(self.seed, "seed", 0, 2**64 - 1)
        if self.strides is not None:
            strides = of_type(self.strides, Iterable, "strides")
            self.strides = tuple(whole(step, "a stride", -(2**40), 2**40) for step in strides)

    given_fields = _given_fields

    def __repr__(self) -> str:
        return spell(self)

    def _normalize_init(self) -> None:
        init = _native.as_numpy(self.init, "init")
        if isinstance(init, os.PathLike) or (
            isinstance(init, str) and init.lower().endswith(".npy")
        ):
            try:
                init = np.lib.format.open_memmap(init, mode="r").copy().view(np.ndarray)
            except ValueError as error:
                raise ValueError(
                    f"{os.fspath(self.init)!r} is no .npy file of numbers: {error}"
                ) from None
        if isinstance(init, str):
            kinds = [kind for kind in _native.init_names if kind not in ("open", "values")]
            init = require_known(init.lower(), [*kinds, *_CONSTANTS], "init")
            init = _CONSTANTS.get(init, init)
        if isinstance(init, np.ndarray | np.generic) and self.dtype is None:
            self.dtype = init.dtype
        if not isinstance(init, str | None):
            init = np.asanyarray(init)
            if init.dtype.kind in "OSUMm":
                raise TypeError(
                    f"init must be a name, a number, an array or a path, not {self.init!r}"
                )
        self.init = init

    def _normalize_parameters(self) -> None:
        for name in "low", "high":
            bound = getattr(self, name)
            if isinstance(bound, numbers.Integral):
                setattr(self, name, whole(bound, name, -(2**63), 2**64))
            elif not isinstance(bound, str | None):
                setattr(self, name, real(bound, name))
        self.mean = None if self.mean is None else real(self.mean, "mean")
        self.sigma = None if self.sigma is None else real(self.sigma, "sigma", 0)
        is_bounded = (self.low, self.high) != (None, None)
        is_centred = (self.mean, self.sigma) != (None, None)
        if self.init is None and is_centred:
            self.init = "normal"
        kind = self.init if isinstance(self.init, str | None) else "values"
        if is_bounded and kind not in (None, *_BOUNDED):
            raise ValueError(
                f"low and high go with the inits 'uniform' and 'integers', not {kind!r}"
            )
        if is_centred and kind in ("values", *_BOUNDED):
            raise ValueError(f"mean and sigma go with the init 'normal', not {kind!r}")

    def _normalized_shape(self) -> tuple[int | str, ...]:
        shape = self.shape
        if shape is None:
            has_shape = isinstance(self.init, np.ndarray) and self.init.ndim > 0
            shape = self.init.shape if has_shape else ...
        sizes = shape if isinstance(shape, Iterable) and not isinstance(shape, str) else [shape]
        return tuple(
            ANY_AXES
            if size is ...
            else size
            if isinstance(size, str) and size
            else whole(size, "a size")
            for size in sizes
        )


def _as_spec(item: object, position: int) -> TensorSpec:
    if isinstance(item, TensorSpec):
        return item
    item = _native.as_numpy(item, "inputs")
    if not isinstance(item, np.ndarray | np.generic):
        raise TypeError(
            f"input {position} of a case must be a TensorSpec, an array, a list of these or None, "
            f"not {type(item).__name__}"
        )
    array = np.asanyarray(item)
    keeps_strides = not array.flags.c_contiguous and not any(
        step % array.itemsize for step in array.strides
    )
    strides = [step // array.itemsize for step in array.strides] if keeps_strides else None
    return TensorSpec(array.shape, init=array, strides=strides)


@dataclass(eq=False, repr=False)
class Case:
    """One call. Each input is a TensorSpec, an array, a list of these, or None.

    `target` says what is compared: "return", "out" for a call with `out=`, or the name of an input
    that is changed in place. A tolerance is a number, or a dict by dtype. `sizes` gives the sizes
    that a named dimension may take, if not the usual ones.
    """

    inputs: Sequence[Any]
    _: KW_ONLY
    attrs: Mapping[str, Any] | None = None
    target: str = "return"
    rtol: PerDType = None
    atol: PerDType = None
    description: str = ""
    sizes: Mapping[str, int | Iterable[int]] | None = None

    def __post_init__(self) -> None:
        several = isinstance(self.inputs, list | tuple)
        self.inputs = [
            None
            if item is None
            else [_as_spec(each, position) for each in item]
            if isinstance(item, list | tuple)
            else _as_spec(item, position)
            for position, item in enumerate(self.inputs if several else [self.inputs])
        ]
        self.attrs = by_name(self.attrs, "attrs")
        self.target = of_type(self.target, str, "target").lower()
        self.rtol = per_dtype(self.rtol, "rtol")
        self.atol = per_dtype(self.atol, "atol")
        of_type(self.description, str, "description")
        self.sizes = {
            name: [
                whole(size, f"a size of {name!r}")
                for size in (given if isinstance(given, Iterable) else [given])
            ]
            for name, given in by_name(self.sizes, "sizes").items()
        }

    given_fields = _given_fields

    def __repr__(self) -> str:
        return spell(self)

    @property
    def specs(self) -> list[TensorSpec]:
        lists = [
            item if isinstance(item, list) else [item] for item in self.inputs if item is not None
        ]
        return [spec for specs in lists for spec in specs]

    @property
    def has_open_dtype(self) -> bool:
        return any(spec.dtype is None for spec in self.specs)


def case_from_arguments(arguments: dict[str, Any]) -> Case:
    def spec_from(item: Any) -> Any:
        return list(map(spec_from, item)) if isinstance(item, list) else item and TensorSpec(**item)

    return Case(**arguments | {"inputs": spec_from(arguments["inputs"])})
