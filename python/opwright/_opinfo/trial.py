"""Tries an op on one sample, beside PyTorch."""

import re
from typing import Any, NamedTuple

import numpy as np
import torch

from opwright import _frameworks, _native
from opwright._errors import OpError
from opwright._native import Op
from opwright._opinfo.counterparts import Counterpart, Inexpressible
from opwright._opinfo.samples import Sample, mapped, name_of, tensors_in
from opwright.testing import Case

# These say how PyTorch is to keep a result, and not what it is.
_HOUSEKEEPING = {
    "device": "cpu",
    "requires_grad": False,
    "layout": torch.strided,
    "memory_format": torch.preserve_format,
    "inplace": False,
    "pin_memory": False,
}


class LeftOut(Exception):
    """The sample proves nothing of this op. The message says why."""


class Failure(Exception):
    def __init__(self, message: str, fault: str = "wrong values") -> None:
        super().__init__(message)
        self.fault = fault


class Trial(NamedTuple):
    op: Op
    info: Any
    counterpart: Counterpart
    device: str
    timeout: float

    def run(self, sample: Sample, rtol: float | None, atol: float | None) -> int:
        """Gives the number of elements compared. Raises Failure or LeftOut."""
        if sample.kind == "errors":
            return self._must_raise(sample)
        attempt = self._gradients if sample.kind == "gradients" else self._values
        actual, expected = attempt(sample), self._expected(sample, widely=False)
        if not self.counterpart.has_values:
            actual, expected = (_each(side, np.zeros_like) for side in (actual, expected))
        if sample.kind == "gradients":  # A grad op may leave out an input's.
            expected = [
                None if ours is None else theirs
                for ours, theirs in zip(actual, expected, strict=True)
            ]
        findings = _native.compare(actual, expected, rtol, atol, True)
        if not findings and findings.mismatched:
            # PyTorch may be the one that rounds worse.
            exact = _each(
                self._expected(sample, widely=True),
                lambda wide, like: None if like is None else wide.astype(like.dtype),
                expected,
            )
            if _native.compare(actual, exact, rtol, atol, True):
                return findings.compared
        if not findings:
            raise Failure(str(findings))
        return findings.compared

    def _arguments(self, sample: Sample) -> dict[str, Any]:
        kwargs = {
            name: value
            for name, value in sample.kwargs.items()
            if name not in _HOUSEKEEPING or value != _HOUSEKEEPING[name]
        }
        tensors = tensors_in(sample[2:])
        if any(
            each.layout != torch.strided
            or each.is_meta
            or name_of(each.dtype) not in _native.dtype_names
            for each in tensors
        ):
            raise LeftOut("a kind of tensor that opwright lacks")
        try:
            arguments = self.counterpart.translate(*sample.args, **kwargs)
        except Inexpressible as lack:
            raise LeftOut(f"the signature lacks {lack}") from None
        except TypeError as error:
            unknown = re.search(r"unexpected keyword argument '(\w+)'", str(error))
            raise LeftOut(
                f"the signature lacks {unknown[1] if unknown else 'such a call'}"
            ) from None
        schema = self.op.schema
        for port in schema.inputs:
            if (
                isinstance(arguments.get(port.keyword), int | float | complex)
                and not schema.accepts_numbers
            ):
                raise LeftOut("the signature lacks plain numbers")
        for attr in schema.attrs:
            value = arguments.get(attr.keyword)
            if isinstance(value, torch.Tensor | complex):
                raise LeftOut(f"the signature lacks a {type(value).__name__.lower()} attr")
            if isinstance(value, torch.dtype) and name_of(value) not in _native.dtype_names:
                raise LeftOut("a kind of tensor that opwright lacks")
        return {
            name: name_of(value) if isinstance(value, torch.dtype) else value
            for name, value in arguments.items()
        }

    def _call(self, op: Op, arguments: dict[str, Any]) -> list[Any]:
        """In the checker's worker, unless there is a plain number, which that cannot be sent."""
        arguments = mapped(arguments, _as_numpy)
        inputs = [arguments.get(port.keyword) for port in op.schema.inputs]
        attrs = {
            attr.keyword: arguments[attr.keyword]
            for attr in op.schema.attrs
            if arguments.get(attr.keyword) is not None
        }
        try:
            if any(isinstance(each, int | float | complex) for each in inputs):
                placed = [
                    _native.to_device(each, self.device) if isinstance(each, np.ndarray) else each
                    for each in inputs
                ]
                return [
                    _native.as_numpy(each, "result")
                    for each in _native.call_functional(op, *placed, **attrs)
                ]
            fault, declines, message, outputs = _native.call_guarded(
                op,
                Case(inputs, attrs=attrs),
                self.device,
                self.timeout,
                not self.counterpart.has_values,
            )
        except OpError as error:
            fault, declines, message = (
                "raised an error",
                isinstance(error, TypeError) and "dtype" in str(error),
                str(error),
            )
        if declines:
            raise LeftOut("the op declines the dtype")
        if fault:
            raise Failure(message, fault)
        return outputs

    def _must_raise(self, sample: Sample) -> int:
        try:
            arguments = self._arguments(sample)
        except (AttributeError, IndexError, ValueError):
            raise LeftOut("the signature lacks such a call") from None
        try:
            self._call(self.op, arguments)
        except (LeftOut, TypeError):
            return 1
        except Failure as failure:
            if failure.fault != "raised an error":
                raise
            return 1
        raise Failure("PyTorch refuses this call, but the op takes it", "no error")

    def _theirs(self, sample: Sample) -> list[Any]:
        function = self.counterpart.stand_in or self.info
        try:
            result = self.counterpart.result(function(*sample.args, **sample.kwargs))
        except (RuntimeError, TypeError) as error:
            if sample.kind == "promotion":  # Those samples are ours.
                raise LeftOut("PyTorch refuses the pair of dtypes") from None
            raise Failure(f"PyTorch refuses its own sample: {error}", "reference failed") from None
        outputs = list(result) if isinstance(result, list | tuple) else [result]
        if any(name_of(each.dtype) not in _native.dtype_names for each in tensors_in(outputs)):
            raise LeftOut("a kind of tensor that opwright lacks")
        is_one_list = self.op.schema.outputs[0].is_list and not isinstance(outputs[0], list)
        return [outputs] if is_one_list else outputs

    def _values(self, sample: Sample) -> list[Any]:
        arguments = self._arguments(sample)
        count = len(self._theirs(sample.map_tensors(torch.clone)))
        return self._call(self.op, arguments)[:count]

    def _expected(self, sample: Sample, widely: bool) -> list[Any]:
        copied = sample.map_tensors(_widened if widely else torch.clone)
        if sample.kind != "gradients":
            return mapped(self._theirs(copied), _as_numpy)  # type: ignore[no-any-return]
        tracked, leaves = _tracked(copied)
        outputs = tensors_in(self._theirs(tracked))
        narrow = tensors_in(self._theirs(sample.map_tensors(torch.clone))) if widely else outputs
        return _pulled_back(outputs, leaves, _weights_for(narrow), fills=True)

    def _gradients(self, sample: Sample) -> list[Any]:
        assert self.op.grad is not None
        tracked, leaves = _tracked(sample.map_tensors(torch.clone))
        arguments = self._arguments(tracked)
        theirs = self._theirs(tracked)
        if not any(each.requires_grad for each in tensors_in(theirs)):
            raise LeftOut("no gradient flows")
        weights = iter(_weights_for(tensors_in(theirs)))
        inputs = [arguments.get(port.keyword) for port in self.op.schema.inputs]
        outputs = self._call(self.op, arguments)
        incoming = mapped(theirs, lambda _: next(weights)) + [
            _each(each, np.zeros_like) for each in outputs[len(theirs) :]
        ]
        sources, primals = _native.grad_links(self.op.schema, self.op.grad.schema)
        given = {
            port.keyword: (incoming if is_gradient else outputs if is_output else inputs)[index]
            for port, (is_output, is_gradient, index) in zip(
                self.op.grad.schema.inputs, sources, strict=True
            )
        }
        try:
            gradients = self._call(self.op.grad, arguments | given)
        except LeftOut:
            if "complex" in sample.dtype:  # as in the usual checks, which leave those out
                raise
            raise Failure(
                "the grad op declines a dtype that the op takes", "raised an error"
            ) from None
        # Back through the translation, which may have transposed an input.
        pairs = [
            pair
            for primal, gradient in zip(primals, gradients, strict=True)
            if gradient is not None and tensors_in(inputs[primal])
            for pair in zip(
                tensors_in(inputs[primal]),
                gradient if isinstance(gradient, list) else [gradient],
                strict=True,
            )
        ]
        for tensor, gradient in pairs:
            if tensor.requires_grad and (tuple(tensor.shape), name_of(tensor.dtype)) != (
                gradient.shape,
                gradient.dtype.name,
            ):
                raise Failure(
                    f"a gradient is {gradient.dtype}{gradient.shape}, unlike its input",
                    "wrong gradient",
                )
        adapter = _frameworks.adapter_named("torch")
        return _pulled_back(
            [pair[0] for pair in pairs], leaves, [adapter.from_numpy(pair[1]) for pair in pairs]
        )


def _as_numpy(tensor: Any) -> Any:
    return _native.as_numpy(tensor.detach().resolve_conj().resolve_neg(), "a sample")


def _each(value: Any, change: Any, *others: Any) -> Any:
    if isinstance(value, list):
        return [_each(item, change, *rest) for item, *rest in zip(value, *others, strict=True)]
    return change(value, *others)


def _is_inexact(tensor: Any) -> bool:
    return bool(tensor.is_floating_point() or tensor.is_complex())


def _widened(tensor: Any) -> Any:
    wide = torch.complex128 if tensor.is_complex() else torch.float64
    return tensor.to(wide if _is_inexact(tensor) else tensor.dtype, copy=True)


def _tracked(sample: Sample) -> tuple[Sample, list[Any]]:
    tracked = sample.map_tensors(lambda each: each.requires_grad_(_is_inexact(each)))
    return tracked, [each for each in tensors_in(tracked[2:]) if each.requires_grad]


def _weights_for(outputs: list[Any]) -> list[Any]:
    generator = torch.Generator().manual_seed(0)
    return [
        torch.randn(each.shape, generator=generator, dtype=each.dtype)
        if _is_inexact(each)
        else torch.zeros_like(each)
        for each in outputs
    ]


def _pulled_back(
    outputs: list[Any], leaves: list[Any], weights: list[Any], fills: bool = False
) -> list[Any]:
    """A leaf that no gradient reaches gets None, or with `fills`, zeros."""
    pairs = [
        (each, weight.to(each.dtype))
        for each, weight in zip(outputs, weights, strict=True)
        if each.requires_grad
    ]
    if not pairs:
        raise Failure("the grad op gives no gradient", "wrong gradient")
    tensors, seeds = zip(*pairs, strict=True)
    gradients = torch.autograd.grad(
        tensors, leaves, seeds, allow_unused=True, materialize_grads=fills
    )
    return [None if each is None else _as_numpy(each) for each in gradients]
