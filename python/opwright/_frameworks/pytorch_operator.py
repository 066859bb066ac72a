"""`torch.ops.opwright.call`, which stands for any op in PyTorch's graphs. It is functional."""

import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import torch

from opwright._errors import OpError
from opwright._frameworks import descriptions
from opwright._frameworks.sites import Results, Site, Spec
from opwright._frameworks.tapes import Tape

if TYPE_CHECKING:
    from opwright._frameworks.pytorch import PyTorch

_LIBRARY = torch.library.Library("opwright", "DEF")
_TAGS = torch.Tag.pt2_compliant_tag, torch.Tag.flexible_layout


def arguments_for(site: Site, arrays: Sequence[Any], is_promised: bool) -> tuple[Any, ...]:
    """`is_promised` says that a graph counts on the infer functions."""
    sizes: list[Any] = []

    def spell(value: object) -> object:
        if isinstance(value, torch.SymInt):
            sizes.append(value)
            return {"size": len(sizes) - 1}
        if isinstance(value, torch.SymFloat | torch.SymBool):
            return float(value) if isinstance(value, torch.SymFloat) else bool(value)
        return str(value).removeprefix("torch.") if isinstance(value, torch.dtype) else None

    text = descriptions.describe(site, is_promised, spell)
    return list(arrays), site.plan.key, text, sizes


def apply(site: Site, arrays: Sequence[Any], is_promised: bool) -> Results:
    results = torch.ops.opwright.call.default(*arguments_for(site, arrays, is_promised))
    return Results(site.result_form(len(results)), results)


def register(adapter: "PyTorch") -> None:
    @functools.lru_cache(1024)
    def prepare(
        key: str, text: str, sizes: tuple[int, ...], specs: tuple[Spec, ...]
    ) -> tuple[Site, Results | None]:
        site, is_promised = descriptions.read(key, text, sizes)
        return site, site.expect(specs) if is_promised else None

    def run(arrays: list[Any], key: str, text: str, sizes: list[int]) -> list[Any]:
        site, expected = prepare(key, text, tuple(sizes), tuple(map(adapter.spec_of, arrays)))
        form, results = adapter.run(site, arrays, expected)
        if expected is None and form != site.result_form(len(results)):
            raise OpError(f"{site.plan.name}: a graph cannot hold an op that leaves out an output")
        return list(results)

    def fake(arrays: list[Any], key: str, text: str, sizes: list[Any]) -> list[Any]:
        # It brings in SymPy, which would add half a second to an eager program's first call.
        from opwright._frameworks.pytorch_sizes import symbolic_results

        specs = symbolic_results(
            lambda values: descriptions.read(key, text, values)[0],
            sizes,
            list(map(adapter.spec_of, arrays)),
        )
        return [arrays[0].new_empty(spec.shape, dtype=getattr(torch, spec.dtype)) for spec in specs]

    def remember(ctx: Any, inputs: tuple[Any, ...], output: list[Any]) -> None:
        arrays, *description = inputs
        site = descriptions.read(*description)[0]
        adapter.remember(ctx, Tape(site), arrays, Results(site.result_form(len(output)), output))

    def backward(context: Any, incoming: list[Any]) -> tuple[Any, ...]:
        needed, _, _, of_sizes = context.needs_input_grad
        # PyTorch takes an empty list of sizes for one of tensors.
        return (
            adapter.backward(context, incoming, needed),
            None,
            None,
            of_sizes if of_sizes == [] else None,
        )

    _LIBRARY.define(
        "call(Tensor[] arrays, str op, str call, SymInt[] sizes) -> Tensor[]", tags=_TAGS
    )
    _LIBRARY.impl("call", run, "CompositeExplicitAutograd")
    torch.library.register_fake("opwright::call", fake, lib=_LIBRARY)
    torch.library.register_autograd(
        "opwright::call", backward, setup_context=remember, lib=_LIBRARY
    )

    _LIBRARY.define(
        "refuse(Tensor after, str why, SymInt[] shape, ScalarType dtype) -> Tensor", tags=_TAGS
    )
    _LIBRARY.impl("refuse", _refuse, "CompositeExplicitAutograd")
    torch.library.register_fake("opwright::refuse", _fake_refusal, lib=_LIBRARY)


def _refuse(after: Any, why: str, shape: list[int], dtype: Any) -> None:
    raise OpError(why)


def _fake_refusal(after: Any, why: str, shape: list[Any], dtype: Any) -> Any:
    return after.new_empty(shape, dtype=dtype)
