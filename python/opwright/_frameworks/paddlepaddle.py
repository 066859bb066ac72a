"""Paddle's tensors, and its eager autograd."""

import os
import weakref
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import paddle

from opwright import _native
from opwright._errors import OpError, OpTypeError
from opwright._frameworks.autograd import AutogradAdapter, refuse_input, require_one_device
from opwright._frameworks.overlap import Memory
from opwright._frameworks.sites import Results, Site, Spec
from opwright._frameworks.tapes import Tape


class Paddle(AutogradAdapter):
    array_type = paddle.Tensor
    array_types = paddle.Tensor, paddle.pir.Value, paddle.static.Variable
    lends = True
    grad_flag = "stop_gradient", True
    is_grad_enabled = staticmethod(paddle.is_grad_enabled)
    array_guards = ((paddle.Tensor.is_dense, True),)

    def is_direct(self, kind: type) -> bool:
        return issubclass(kind, paddle.Tensor)

    def to_capsule(self, array: Any) -> Any:
        return paddle.utils.dlpack.to_dlpack(array)

    def from_tensor(self, tensor: _native.Tensor) -> Any:
        return paddle.from_dlpack(tensor)

    def mark_written(self, array: Any) -> None:
        array._bump_inplace_version()

    def values_of(self, array: Any, subject: str) -> Any:
        if reason := _obstacle_in(array):
            raise OpTypeError(f"{subject} {reason}")
        return array.detach().cpu()

    def current_stream(self, index: int) -> int:
        return int(paddle.device.current_stream(f"gpu:{index}").stream_base.cuda_stream)

    def device_of(self, arrays: Sequence[Any]) -> Any:
        return arrays[0].place

    def zeros(self, spec: Spec, device: Any) -> Any:
        return paddle.zeros(spec.shape, spec.dtype).to(device)

    def write(self, destination: Any, values: Any) -> None:
        destination[...] = values

    def require_usable(self, site: Site, arrays: Sequence[Any]) -> None:
        for position, array in enumerate(arrays):
            if reason := _obstacle_in(array):
                raise refuse_input(site, position, reason)
        if len(arrays) > 1:
            require_one_device(site, [str(array.place) for array in arrays])

    def apply(self, site: Site, arrays: Sequence[Any]) -> Results:
        results = self.run(site, arrays)
        if not self.needs_gradient(arrays):
            return results
        tape = Tape(site)
        kept = tape.record(self, arrays, results)
        tracked = {at: array for at, array in enumerate(arrays) if not array.stop_gradient}
        node = _Node(tape, tracked, kept, range(len(results.items)))
        # What a hook on a PyLayer's own result gives is ignored, so the caller gets a view.
        given = [
            each if each.stop_gradient else _view_of(each)
            for each in node.attach(tracked, results.items)
        ]
        node.given = list(map(weakref.ref, given))
        return Results(results.form, given)

    def memory_of(self, array: Any) -> Memory | None:
        return Memory(0, array.data_ptr(), array.shape, array.strides, array.element_size())


class _SignOfLife:
    """Only a PyLayer's context holds it."""


class _Node:
    """What the PyLayers of one call share. `tracked` inputs and `results` go by their positions."""

    def __init__(
        self, tape: Tape, tracked: dict[int, Any], kept: Sequence[Any], results: Iterable[int]
    ) -> None:
        self.tape = tape
        self.tracked = set(tracked)
        self.results = list(results)
        # A result that its own history held would never be freed. So it is kept detached, and a
        # second order attaches it again, to stand-ins for the inputs.
        self.detached = {
            i: at - tape.count for i, at in enumerate(tape.wiring.kept) if at >= tape.count
        }
        self.kept = [each.detach() if i in self.detached else each for i, each in enumerate(kept)]
        self.versions = [(weakref.ref(each), each.inplace_version) for each in self.kept]
        self.stand_ins = {
            at: self._apply(_StandIn, tracked[at])[0] for at in tracked if self.detached
        }
        self.given: list[Callable[[], Any]] = []
        self.gradients: list[Any] = []

    def attach(self, tracked: dict[int, Any], results: Sequence[Any]) -> Any:
        """Gives the results a history that leads to those inputs."""
        # paddle.grad for some of a PyLayer's inputs fails unless backward gives None for the
        # others, and does not say which those are. So each PyLayer here has one input.
        if len(tracked) == 1:
            (carrier,) = tracked.values()
        else:
            carrier = paddle.add_n([_Gate.apply(self, at, array) for at, array in tracked.items()])
        return self._apply(_Differentiable, self, lambda: tuple(results), carrier)

    def backward(self, kept: list[Any], incoming: Sequence[Any]) -> None:
        tape = self.tape
        for array, (saved, version) in zip(kept, self.versions, strict=True):
            # A hook may have saved a copy, which has a version of its own.
            if array.inplace_version != version and array is saved():
                raise OpError(
                    f"{tape.site.plan.name}: a tensor that its grad op needs was changed in place"
                )
        if self.detached and paddle.is_grad_enabled():
            self._attach_again(kept)
        given = dict(zip(self.results, incoming, strict=True))
        self.gradients = tape.backward(
            ADAPTER,
            kept,
            [given.get(at) for at in range(len(tape.specs) - tape.count)],
            [at in self.tracked for at in range(tape.count)],
        )

    def _attach_again(self, kept: list[Any]) -> None:
        """To the caller's own results if they remain, as a gradient may be asked of them."""
        own = [self.given[at]() if self.given else None for at in self.detached.values()]
        if any(each is None for each in own):
            again = _Node(self.tape, self.stand_ins, kept, self.detached.values())
            own = again.attach(self.stand_ins, [kept[i].detach() for i in self.detached])
        for i, result in zip(self.detached, own, strict=True):
            kept[i] = result

    def _apply(self, layer: Any, *arguments: Any) -> Any:
        """Tensor.backward() frees a PyLayer's context, and a second one would crash on that."""
        sign = _SignOfLife()
        results = layer.apply(sign, *arguments)
        alive, name = weakref.ref(sign), self.tape.site.plan.name

        def require_alive(_: Any) -> None:
            if alive() is None:
                raise OpError(
                    f"{name}: Paddle cannot run backward() through an op twice, even with "
                    "retain_graph; add up the losses, or use paddle.grad"
                )

        for result in [each for each in results if not each.stop_gradient][:1]:
            result.register_hook(require_alive)
        return results

    def take_gradient(self, at: int) -> Any:
        gradient, self.gradients[at] = self.gradients[at], None
        tape = self.tape
        return ADAPTER.zeros(tape.specs[at], tape.device) if gradient is None else gradient


class _Gate(paddle.autograd.PyLayer):
    @staticmethod
    def forward(context: Any, node: _Node, at: int, array: Any) -> Any:
        context.node, context.at = node, at
        return paddle.zeros([])

    @staticmethod
    def backward(context: Any, _: Any) -> Any:
        return context.node.take_gradient(context.at)


class _Differentiable(paddle.autograd.PyLayer):
    @staticmethod
    def forward(
        context: Any, sign: _SignOfLife, node: _Node, compute: Callable[[], Any], carrier: Any
    ) -> Any:
        results = compute()  # A PyLayer would take tensors among its arguments for inputs.
        context.sign, context.node = sign, node
        context.save_for_backward(*node.kept)
        node.kept = []
        constants = node.tape.wiring.constants
        context.mark_non_differentiable(
            *(each for at, each in zip(node.results, results, strict=True) if at in constants)
        )
        return results

    @staticmethod
    def backward(context: Any, *incoming: Any) -> Any:
        node: _Node = context.node
        node.backward(list(context.saved_tensor()), incoming)
        return node.take_gradient(*node.tracked) if len(node.tracked) == 1 else paddle.zeros([])


class _StandIn(paddle.autograd.PyLayer):
    """Passes its gradient on to an array, without holding that one's memory."""

    @staticmethod
    def forward(context: Any, sign: _SignOfLife, array: Any) -> Any:
        context.sign = sign
        if array.size == 0 or array.ndim == 0:
            return (paddle.empty_like(array),)
        return (paddle.empty([1], array.dtype).as_strided(array.shape, [0] * array.ndim),)

    @staticmethod
    def backward(context: Any, gradient: Any) -> Any:
        return gradient


def _view_of(array: Any) -> Any:
    return array.view(array.shape) if array.size else array.clone()


def _obstacle_in(array: Any) -> str:
    if not isinstance(array, paddle.Tensor):
        return (
            "belongs to a static graph, and ops run only eagerly in Paddle; call "
            "paddle.disable_static(), or use paddle.jit.to_static with full_graph=False"
        )
    return "" if array.is_dense() else "is sparse or distributed; pass a dense tensor"


ADAPTER = Paddle("Paddle")
# Or to_static would try to translate these frames.
paddle.base.core.eval_frame_skip_file_prefix((os.path.dirname(__file__),))
