"""PyTorch's tensors: autograd, tracing, subclasses and function transforms."""

import functools
from collections.abc import Sequence
from typing import Any

import torch
from torch._subclasses.fake_tensor import is_fake
from torch.autograd import forward_ad

from opwright import _native
from opwright._errors import OpError, OpTypeError, OpValueError
from opwright._frameworks import pytorch_operator, pytorch_shortcut
from opwright._frameworks.autograd import AutogradAdapter, refuse_input, require_one_device
from opwright._frameworks.overlap import Memory
from opwright._frameworks.sites import Results, Site, Spec
from opwright._frameworks.tapes import Tape

_is_transforming = torch._C._are_functorch_transforms_active
_count_modes = torch._C._len_torch_dispatch_stack
_is_jit_tracing = torch._C._is_tracing
_forward_level = functools.partial(vars(forward_ad).get, "_current_level")


class PyTorch(AutogradAdapter):
    array_type = array_types = torch.Tensor
    lends = True
    grad_flag = "requires_grad", False
    is_grad_enabled = torch.is_grad_enabled
    # An export ignores all of these: each would lose a gradient, a traced call or a sign.
    call_guards = (
        (_count_modes, 0),
        (_is_jit_tracing, False),
        (_is_transforming, False),
    )
    array_guards = ((torch.Tensor.is_neg, False),)
    history_guards = ((_forward_level, -1),)
    complex_guards = ((torch.Tensor.is_conj, False),)

    def __init__(self, is_compiling: bool = False) -> None:
        super().__init__("PyTorch")
        self.is_compiling = is_compiling

    def is_direct(self, kind: type) -> bool:
        return kind is torch.Tensor or kind is torch.nn.Parameter

    def find_shortcut(self) -> object:
        return pytorch_shortcut.find_shortcut()

    def call(self, op: _native.Op, inputs: list[Any], attrs: dict[str, Any], out: Any) -> Any:
        if torch.compiler.is_dynamo_compiling():  # After a graph break, Dynamo tries each frame.
            from opwright._frameworks import dynamo

            return dynamo.outside_graph(AutogradAdapter.call, self, op, inputs, attrs, out)
        return AutogradAdapter.call(self, op, inputs, attrs, out)

    def to_capsule(self, array: Any) -> Any:
        return torch.utils.dlpack.to_dlpack(array)

    def from_tensor(self, tensor: _native.Tensor) -> Any:
        return torch.from_dlpack(tensor)

    # What comes in through DLPack is foreign to PyTorch's allocator, and record_stream ignores it.
    @staticmethod
    def allocate(size: int, shape: list[int], dtype: str, index: int) -> tuple[int, object]:
        owner = torch.empty(shape, dtype=getattr(torch, dtype), device=index)
        return owner.data_ptr(), owner

    @staticmethod
    def array_in(owner: Any, dtype: str, shape: list[int], offset: int) -> Any:
        kind = getattr(torch, dtype)
        if owner.dtype is kind and owner.shape == tuple(shape):
            return owner
        array = owner.new_empty(0, dtype=kind)
        return array.set_(owner.untyped_storage(), offset // kind.itemsize, shape)

    def view(
        self, array: Any, dtype: str, shape: list[int], strides: list[int], offset: int
    ) -> Any:
        if array.dtype != getattr(torch, dtype):
            return None
        return array.as_strided(shape, strides, array.storage_offset() + offset // array.itemsize)

    def mark_written(self, array: Any) -> None:
        torch.autograd.graph.increment_version(array)

    def values_of(self, array: Any, subject: str) -> Any:
        if reason := _obstacle_in(array) or ((is_fake(array) or array.is_meta) and "has no values"):
            raise OpTypeError(f"{subject} {reason}")
        return _resolved(array.detach()).cpu()

    def current_stream(self, index: int) -> int:
        return int(torch.cuda.current_stream(index).cuda_stream)

    def device_of(self, arrays: Sequence[Any]) -> Any:
        return arrays[0].device

    def zeros(self, spec: Spec, device: Any) -> Any:
        return torch.zeros(spec.shape, dtype=getattr(torch, spec.dtype), device=device)

    def write(self, destination: Any, values: Any) -> None:
        destination.copy_(values)

    def memory_of(self, array: Any) -> Memory | None:
        if _is_transforming():
            return None
        # A symbol counts as the value that it is traced with.
        rows = [
            [each.node.hint if isinstance(each, torch.SymInt) else each for each in row]
            for row in (array.shape, array.stride(), [array.storage_offset()])
        ]
        if any(None in row for row in rows):
            return None
        shape, strides, (offset,) = rows
        return Memory(
            array.untyped_storage()._cdata, offset * array.itemsize, shape, strides, array.itemsize
        )

    def require_usable(self, site: Site, arrays: Sequence[Any]) -> None:
        for position, array in enumerate(arrays):
            reason = _obstacle_in(array)
            if _forward_level() >= 0 and forward_ad.unpack_dual(array).tangent is not None:
                reason = "has a tangent, but ops have no forward-mode derivative"
            if reason:
                raise refuse_input(site, position, reason)
        if len(arrays) > 1:
            require_one_device(site, [array.device for array in arrays])

    def run(self, site: Site, arrays: Sequence[Any], expected: Results | None = None) -> Results:
        try:
            return super().run(site, list(map(_resolved, arrays)), expected)
        except OpTypeError:
            self.require_usable(site, arrays)  # A gradient has not been looked at yet.
            raise

    def apply(self, site: Site, arrays: Sequence[Any]) -> Results:
        tape = Tape(site)
        if _is_transforming():
            results = _Transformable.apply(self, tape, *arrays)
            return Results(tape.result_form, results)
        is_seen = self.is_compiling or _count_modes() or _is_jit_tracing()
        if is_seen or not all(self.is_direct(type(each)) and not each.is_meta for each in arrays):
            return pytorch_operator.apply(site, arrays, self.is_compiling or is_fake(arrays[0]))
        if not self.needs_gradient(arrays):
            return self.run(site, arrays)
        results = _Differentiable.apply(tape, *arrays)
        return Results(tape.result_form, results)

    def refuse_gradient(self, error: OpError, spec: Spec, incoming: Sequence[Any]) -> Any:
        # A compiler traces backward whether or not it will ever run.
        traced = [each for each in incoming if each is not None and is_fake(each)]
        if not traced:
            raise error
        return torch.ops.opwright.refuse(
            traced[0], str(error), spec.shape, getattr(torch, spec.dtype)
        )

    def remember(self, context: Any, tape: Tape, arrays: Sequence[Any], results: Results) -> None:
        context.tape = tape
        context.save_for_backward(*tape.record(self, arrays, results))
        if tape.wiring.constants:
            context.mark_non_differentiable(*(results.items[at] for at in tape.wiring.constants))

    def backward(self, context: Any, incoming: Sequence[Any], needed: Sequence[bool]) -> list[Any]:
        tape: Tape = context.tape
        return tape.backward(self, context.saved_tensors, incoming, needed)


class _Differentiable(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, tape: Tape, *arrays: Any) -> tuple[Any, ...]:
        results = ADAPTER.run(tape.site, arrays)
        ADAPTER.remember(context, tape, arrays, results)
        return tuple(results.items)

    @staticmethod
    def backward(context: Any, *incoming: Any) -> tuple[Any, ...]:
        return None, *ADAPTER.backward(context, incoming, context.needs_input_grad[1:])


class _Transformable(torch.autograd.Function):
    """The same in the form that torch.func needs, which is slower to call."""

    @staticmethod
    def forward(adapter: PyTorch, tape: Tape, *arrays: Any) -> tuple[Any, ...]:
        tape.result_form, results = adapter.apply(tape.site, arrays)
        return tuple(results)

    @staticmethod
    def setup_context(context: Any, inputs: tuple[Any, ...], output: tuple[Any, ...]) -> None:
        adapter, tape, *arrays = inputs
        adapter.remember(context, Tape(tape.site), arrays, Results(tape.result_form, output))

    @staticmethod
    def backward(context: Any, *incoming: Any) -> tuple[Any, ...]:
        return None, None, *ADAPTER.backward(context, incoming, context.needs_input_grad[2:])

    @staticmethod
    def vmap(info: Any, axes: Any, adapter: PyTorch, tape: Tape, *arrays: Any) -> Any:
        if info.batch_size == 0:
            raise OpValueError(f"{tape.site.plan.name}: vmap over no items cannot call the op")
        pairs = list(zip(arrays, axes[2:], strict=True))
        rows = [
            adapter.apply(
                tape.site, [each if axis is None else each.select(axis, i) for each, axis in pairs]
            )
            for i in range(info.batch_size)
        ]
        tape.result_form = rows[0].form
        results = tuple(map(torch.stack, zip(*(row.items for row in rows), strict=True)))
        return results, (0,) * len(results)


def _obstacle_in(array: Any) -> str:
    if torch._C._functorch.is_legacy_batchedtensor(array):
        return "is batched by is_grads_batched or vectorize; use torch.func, or leave that out"
    if array.is_nested or array.is_quantized:
        return "is nested or quantized; pass a plain tensor"
    return (
        ""
        if array.layout is torch.strided
        else f"has the layout {array.layout}; pass its to_dense()"
    )


def _resolved(array: Any) -> Any:
    """With any lazy negation, conjugation or zeros carried out."""
    return array.clone() if array.is_neg() or array.is_conj() or array._is_zerotensor() else array


ADAPTER = PyTorch()
COMPILING_ADAPTER = PyTorch(is_compiling=True)
pytorch_operator.register(ADAPTER)
