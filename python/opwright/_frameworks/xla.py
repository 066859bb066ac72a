"""JAX's arrays. Concrete ones go through DLPack, and traced ones through XLA's FFI."""

import hashlib
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

import jax
import jax.numpy as jnp

from opwright import _native
from opwright._errors import OpTypeError, OpValueError
from opwright._frameworks import descriptions
from opwright._frameworks.autograd import AutogradAdapter, refuse_input, require_one_device
from opwright._frameworks.sites import Form, Results, Site, Spec, nest, positions_in
from opwright._frameworks.tapes import Tape

_TARGET = "opwright"
_WIDE = "float64", "int64", "uint64", "complex128"


class Jax(AutogradAdapter):
    array_types = jax.Array, jax.core.Tracer
    is_immutable = True
    detached = "it through jax.lax.stop_gradient"

    def is_direct(self, kind: type) -> bool:
        return False

    def from_tensor(self, tensor: _native.Tensor) -> Any:
        # run() places it, once it knows that JAX will not narrow it.
        return tensor.numpy() if tensor.device == "cpu" else tensor

    def from_gpu(self, tensor: _native.Tensor) -> Any:
        return jax.dlpack.from_dlpack(tensor)

    def from_numpy(self, array: Any) -> Any:
        return jax.device_put(array, may_alias=True)

    def in_full_precision(self) -> AbstractContextManager[object]:
        return jax.enable_x64(True)  # type: ignore[no-any-return]

    def wait_for(self, results: object) -> None:
        jax.block_until_ready(results)

    def values_of(self, array: Any, subject: str) -> Any:
        if isinstance(array, jax.core.Tracer):
            raise OpTypeError(f"{subject} is being traced, and has no values")
        return jax.device_get(array)

    def zeros(self, spec: Spec, device: Any) -> Any:
        return jnp.zeros(spec.shape, spec.dtype)

    def require_usable(self, site: Site, arrays: Sequence[Any]) -> None:
        if site.plan.writes and (written := site.written_positions()):
            raise refuse_input(site, written[0], "is written to, but a JAX array is immutable")
        if len(arrays) > 1:
            require_one_device(site, list(map(_device_of, arrays)))

    def require_destination(self, site: Site, arrays: Sequence[Any], out: Any) -> None:
        keyword = site.plan.op.schema.out_keyword
        raise OpTypeError(
            f"{site.plan.name}: '{keyword}' is written to, but a JAX array is immutable"
        )

    def needs_gradient(self, arrays: Sequence[Any]) -> bool:
        return False  # Only tracing tells.

    def run(self, site: Site, arrays: Sequence[Any], expected: Results | None = None) -> Results:
        # Transformations pass NumPy's arrays on as they were given.
        arrays = list(map(jnp.asarray, arrays)) if not all(map(self.is_array, arrays)) else arrays
        if _has_tracer(arrays):
            return _call_traced(site, arrays)
        form, results = super().run(site, arrays)
        _refuse_narrowing(site, Results(form, list(map(self.spec_of, results))))
        device = next(filter(None, map(_device_of, arrays)), None)
        return Results(form, [_placed(each, device) for each in results])

    def apply(self, site: Site, arrays: Sequence[Any]) -> Results:
        return _differentiable(site, arrays) if _has_tracer(arrays) else self.run(site, arrays)


def _placed(result: Any, device: Any) -> Any:
    if isinstance(result, _native.Tensor):
        return ADAPTER.from_gpu(result)
    return jax.device_put(result, device, may_alias=True)


def _differentiable(site: Site, arrays: Sequence[Any]) -> Results:
    tape = Tape(site)

    @jax.custom_vjp
    def function(*arrays: Any) -> list[Any]:
        results = ADAPTER.run(site, arrays)
        tape.record(ADAPTER, arrays, results)
        return list(results.items)

    def forward(*primals: Any) -> tuple[list[Any], Any]:
        values = [jnp.asarray(primal.value) for primal in primals]
        results = ADAPTER.apply(site, values)  # so that a higher order can see through it
        kept = tape.record(ADAPTER, values, results)
        # As the structure of a pytree, these stay Python's own.
        needed = [() if primal.perturbed else None for primal in primals]
        return list(results.items), (kept, needed)

    def backward(residuals: Any, incoming: list[Any]) -> tuple[Any, ...]:
        kept, needed = residuals
        given = [
            None
            if isinstance(each, jax.custom_derivatives.SymbolicZero)
            or each.dtype == jax.dtypes.float0
            else _conjugate(each)
            for each in incoming
        ]
        gradients = tape.backward(ADAPTER, kept, given, [each is not None for each in needed])
        return tuple(map(_conjugate, gradients))

    function.defvjp(forward, backward, symbolic_zeros=True)
    results = function(*arrays)
    for at in tape.wiring.constants:
        results[at] = jax.lax.stop_gradient(results[at])
    return Results(tape.result_form, results)


def _conjugate(gradient: Any) -> Any:
    """JAX's complex gradients are the conjugates of those of grad ops, PyTorch and Paddle."""
    return gradient if gradient is None or gradient.dtype.kind != "c" else gradient.conj()


def _call_traced(site: Site, arrays: Sequence[Any]) -> Results:
    for position, array in enumerate(arrays):
        if not all(isinstance(size, int) for size in array.shape):
            raise refuse_input(site, position, "has a symbolic shape, which ops do not take in JAX")
    expected = site.expect(list(map(ADAPTER.spec_of, arrays)))
    for port, at in zip(site.plan.results, expected.form, strict=False):
        if any(-1 in expected.items[each].shape for each in positions_in(at)):
            raise OpValueError(
                f"{site.plan.name}: a size of output '{port.keyword}' depends on the data, which "
                "jax.jit and jax.vmap do not allow; call the op outside them"
            )
    _refuse_narrowing(site, expected)
    shapes = {tuple(each.shape) for each in [*arrays, *expected.items]}
    method = "sequential"
    if site.plan.is_elementwise and len(shapes) == 1 and not (site.numbers and site.plan.forward):
        method = "broadcast_all"
    elif site.plan.op.schema.is_elementwise and site.wanted is None:
        # The batch axis will come first, so the others must line up without it.
        rank = max(map(len, shapes))
        arrays = [each.reshape((1,) * (rank - each.ndim) + each.shape) for each in arrays]
        method = "expand_dims"
    structs = [jax.ShapeDtypeStruct(spec.shape, spec.dtype) for spec in expected.items]
    call = jax.ffi.ffi_call(_TARGET, structs, vmap_method=method)
    return Results(expected.form, call(*arrays, key=_register(site, len(arrays), expected.form)))


def _register(site: Site, count: int, result_form: Form) -> int:
    plan = site.plan
    # Shapes come with the buffers, so calls that differ only in those share an entry.
    text = f"{plan.key} {result_form} {descriptions.describe(site._replace(wanted=None))}"
    key = int.from_bytes(hashlib.sha256(text.encode()).digest()[:8], signed=True)
    _native.register_xla_call(
        key,
        plan.op,
        nest(site.form, [None] * count + list(site.numbers)),
        plan.keyword_attrs(site.attrs),
        list(map(_buffers_of, site.form)),
        list(map(_buffers_of, result_form)),
    )
    return key


def _buffers_of(at: Any) -> list[int]:
    each = at if isinstance(at, tuple) else [] if at is None else [at]
    return [-1 if position is None else max(position, -1) for position in each]


def _refuse_narrowing(site: Site, specs: Results) -> None:
    for port, at in zip(site.plan.results, specs.form, strict=False):
        for dtype in (specs.items[each].dtype for each in positions_in(at)):
            if dtype in _WIDE and not jax.config.jax_enable_x64:
                raise OpTypeError(
                    f"{site.plan.name}: output '{port.keyword}' is {dtype}, which JAX would "
                    'narrow; call jax.config.update("jax_enable_x64", True)'
                )


def _has_tracer(arrays: Sequence[Any]) -> bool:
    return any(isinstance(each, jax.core.Tracer) for each in arrays)


def _device_of(array: Any) -> Any:
    return None if isinstance(array, jax.core.Tracer) or not array.committed else array.device


ADAPTER = Jax("JAX")
jax.ffi.register_ffi_target(_TARGET, _native.xla_handler, platform="cpu")
jax.ffi.register_ffi_target(_TARGET, _native.xla_gpu_handler, platform="CUDA")
