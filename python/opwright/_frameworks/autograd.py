"""What the adapters of frameworks with an autograd share: a call made of a functional one."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from opwright import _native
from opwright._errors import OpError, OpTypeError, OpValueError
from opwright._frameworks.adapter import Adapter
from opwright._frameworks.overlap import Memory, find_overlap
from opwright._frameworks.plans import plan_of
from opwright._frameworks.sites import Results, Site, Spec, flatten, nest, positions_in


class AutogradAdapter(Adapter):
    detached = "its detach()"  # how to spell an array that needs no gradient

    def call(self, op: _native.Op, inputs: list[Any], attrs: dict[str, Any], out: Any) -> Any:
        plan = plan_of(op)
        form, arrays, numbers = flatten(inputs, self.is_array)
        # Backward must not see what the caller does to a list or an array later.
        attrs = {name: _snapshot(value) for name, value in attrs.items()}
        site = Site(plan, form, numbers, attrs)
        self.require_usable(site, arrays)
        if out is not None:
            self.require_destination(site, arrays, out)
        if plan.writes:
            self._require_apart(site, arrays)
            self._spare_written(site, arrays)
        results = nest(*self.apply(site, arrays))
        for i, source in enumerate(plan.written if plan.writes else ()):
            if source is not None:
                results[i] = self._store(site, i, inputs[source], results[i])
        count = len(plan.outputs)
        if out is not None:
            is_bare = count == 1 and (plan.outputs[0].is_list or self.is_array(out))
            for i, destination in enumerate([out] if is_bare else out):
                results[i] = self._store(site, i, destination, results[i])
        return (
            results[0] if count == 1 else results[:count] if count or plan.is_for_paddle else None
        )

    def run(self, site: Site, arrays: Sequence[Any], expected: Results | None = None) -> Results:
        """On arrays that hold values. Only the `expected` results are kept, and checked."""
        nested = site.run(arrays)
        expected = expected or site.wanted
        if expected is None:
            return Results(*flatten(nested, _is_result)[:2])
        items = list(expected.items)
        for port, at in enumerate(expected.form):
            is_list = type(at) is tuple
            given = (
                nested[port]
                if type(nested[port]) is list
                else [nested[port]] * (len(at) if is_list and nested[port] is None else 1)
            )
            if at is not None and len(given) != (len(at) if is_list else 1):
                raise site.refuse(port, f"{len(given)} arrays", len(at) if is_list else 1)
            for position, result in zip(at if is_list else [at], given, strict=False):
                if position is not None and result is None and site.wanted is not None:
                    items[position] = self.zeros(items[position], self.device_of(arrays))
                elif position is not None:
                    items[position] = self._as_expected(site, port, result, items[position])
        return Results(expected.form, items)

    def spec_of(self, array: Any) -> Spec:
        return Spec(tuple(array.shape), _name_of(array.dtype))

    def device_of(self, arrays: Sequence[Any]) -> Any:
        """For `zeros`."""

    def zeros(self, spec: Spec, device: Any) -> Any:
        raise NotImplementedError

    def apply(self, site: Site, arrays: Sequence[Any]) -> Results:
        """A call that writes to no array, and that the framework can differentiate."""
        raise NotImplementedError

    def refuse_gradient(self, error: OpError, spec: Spec, incoming: Sequence[Any]) -> Any:
        raise error

    def is_array(self, item: object) -> bool:
        return isinstance(item, self.array_types)

    def require_usable(self, site: Site, arrays: Sequence[Any]) -> None:
        raise NotImplementedError

    def needs_gradient(self, arrays: Sequence[Any]) -> bool:
        flag, usual = self.grad_flag
        return self.is_grad_enabled() and any(
            getattr(each, flag or "") is not usual for each in arrays
        )

    def require_destination(self, site: Site, arrays: Sequence[Any], out: Any) -> None:
        if self.needs_gradient([*arrays, *flatten([out], self.is_array)[1]]):
            raise OpValueError(
                f"{site.plan.name}: '{site.plan.op.schema.out_keyword}' cannot be given when an "
                "array needs a gradient; use the result instead"
            )

    def write(self, destination: Any, values: Any) -> None:
        raise NotImplementedError

    def memory_of(self, array: Any) -> Memory | None:
        return None

    def _require_apart(self, site: Site, arrays: Sequence[Any]) -> None:
        """The kernel writes to copies here, so one write would undo another."""
        written = site.written_positions()
        found = {at: self.memory_of(arrays[at]) for at in written if len(written) > 1}
        at = find_overlap({at: memory for at, memory in found.items() if memory})
        if at is not None:
            raise OpValueError(
                f"{site.subject(at)} is written to, but shares memory with another input that is; "
                "pass a copy of one"
            )

    def _spare_written(self, site: Site, arrays: list[Any]) -> None:
        """The grad op may name an input that is about to be overwritten."""
        for is_output, _, index in site.plan.sources if self.needs_gradient(arrays) else ():
            if not is_output and site.plan.inputs[index].is_written:
                for at in positions_in(site.form[index]):
                    arrays[at] = arrays[at].clone()

    def _store(self, site: Site, result: int, destination: Any, values: Any) -> Any:
        if destination is None or values is None:
            return values
        targets, sources = (flatten([each], self.is_array)[1] for each in (destination, values))
        specs = [list(map(self.spec_of, side)) for side in (targets, sources)]
        if specs[0] != specs[1]:
            have, want = (", ".join(map(str, side)) for side in specs)
            raise OpValueError(
                f"{site.plan.name}: output '{site.plan.results[result].keyword}' is {want}, but "
                f"'{site.plan.op.schema.out_keyword}' gives {have}"
            )
        for target, source in zip(targets, sources, strict=True):
            self.write(target, source)
        return list(destination) if isinstance(destination, list | tuple) else destination

    def _as_expected(self, site: Site, port: int, result: Any, spec: Spec) -> Any:
        found = None if result is None else self.spec_of(result)
        if found != spec and not (found and _fits(found, spec)):
            raise site.refuse(port, found or "nothing", spec)
        return result


def refuse_input(site: Site, position: int, reason: str) -> OpTypeError:
    return OpTypeError(f"{site.subject(position)} {reason}")


def require_one_device(site: Site, devices: Sequence[object]) -> None:
    """None stands for an array that may go to any."""
    placed = [(i, device) for i, device in enumerate(devices) if device is not None]
    for position, device in placed:
        if device != placed[0][1]:
            first = site.subject(placed[0][0]).partition(": input ")[2]
            raise OpValueError(
                f"{site.subject(position)} is on {device}, but {first} is on {placed[0][1]}; "
                "move one of them"
            )


def _snapshot(attr: Any) -> Any:
    if isinstance(attr, list | tuple):
        return tuple(map(_snapshot, attr))
    return attr.copy() if isinstance(attr, np.ndarray) else attr


def _is_result(item: object) -> bool:
    return item is not None and type(item) is not list


def _fits(found: Spec, spec: Spec) -> bool:
    return (found.dtype, len(found.shape)) == (spec.dtype, len(spec.shape)) and all(
        wanted in (size, -1) for size, wanted in zip(found.shape, spec.shape, strict=True)
    )


@functools.cache
def _name_of(dtype: object) -> str:
    return str(dtype).rpartition(".")[2]
