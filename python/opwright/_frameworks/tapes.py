"""Connects a call to the call of its grad op, for any framework's autograd."""

import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from opwright._errors import OpError
from opwright._frameworks.plans import Plan
from opwright._frameworks.sites import Form, Results, Site, Spec, flatten, positions_in

if TYPE_CHECKING:
    from opwright._frameworks.autograd import AutogradAdapter


def is_inexact(spec: Spec) -> bool:
    return spec.dtype[0] in "fc" or spec.dtype == "bfloat16"


class Wiring(NamedTuple):
    """The grad op takes `kept` of the inputs and results, and then the gradients of `taken`."""

    kept: list[int]
    taken: list[int]
    form: Form
    wanted_form: Form
    given: list[int]  # the input that each wanted result is the gradient of
    constants: list[int]  # the results that have no gradient
    stranded: list[int]  # the grad op's inputs that are such results


@functools.lru_cache(4096)
def _wire(
    plan: Plan, form: Form, result_form: Form, inexact: tuple[bool, ...], count: int
) -> Wiring:
    """Positions count through the `count` inputs and on through the results."""
    sources = [(result_form if is_output else form)[index] for is_output, _, index in plan.sources]
    kept: dict[int, None] = {}
    taken: dict[int, None] = {}
    for (is_output, is_gradient, _), at in zip(plan.sources, sources, strict=True):
        (taken if is_gradient else kept).update(
            (each + count * is_output, None) for each in positions_in(at)
        )
    places = [
        {at: i for i, at in enumerate(kept)},
        {at: i + len(kept) for i, at in enumerate(taken)},
    ]

    def placed(at: Any, offset: int, place: dict[int, int]) -> Any:
        if isinstance(at, tuple):
            return tuple(placed(each, offset, place) for each in at)
        return at if at is None or at < 0 else place[at + offset]

    grad_form = tuple(
        placed(at, count * is_output, places[is_gradient])
        for (is_output, is_gradient, _), at in zip(plan.sources, sources, strict=True)
    )

    def if_inexact(at: Any) -> Any:
        if isinstance(at, tuple):
            return tuple(map(if_inexact, at))
        return at if at is not None and at >= 0 and inexact[at] else None

    wanted = [if_inexact(form[primal]) for primal in plan.primals]
    wanted_form, given, _ = flatten(wanted, lambda at: isinstance(at, int))
    # With no grad op, a float result stays in the graph, so that backward can say what is missing.
    constants = [
        at
        for at in range(count, len(inexact))
        if not inexact[at] or (plan.grad and at not in taken)
    ]
    stranded = [i for i, at in enumerate(kept) if at in constants and inexact[at]]
    return Wiring(
        list(kept),
        list(taken),
        grad_form,
        wanted_form,
        given,
        [at - count for at in constants],
        stranded,
    )


class Tape:
    """What backward must know of one call. It holds no array: the framework keeps those."""

    def __init__(self, site: Site) -> None:
        self.site = site

    def record(
        self, adapter: "AutogradAdapter", arrays: Sequence[Any], results: Results
    ) -> list[Any]:
        """Gives the arrays to keep."""
        every = [*arrays, *results.items]
        self.specs = list(map(adapter.spec_of, every))
        self.result_form = results.form
        self.count = len(arrays)
        self.device = adapter.device_of(arrays)
        self.wiring = _wire(
            self.site.plan,
            self.site.form,
            results.form,
            tuple(map(is_inexact, self.specs)),
            self.count,
        )
        return [every[at] for at in self.wiring.kept]

    def backward(
        self,
        adapter: "AutogradAdapter",
        kept: Sequence[Any],
        incoming: Sequence[Any],
        needed: Sequence[bool],
    ) -> list[Any]:
        """The gradient of each input that is `needed`, from each result's, or None for zeros."""
        site, wiring = self.site, self.wiring
        if lost := [at for at in site.stranded if at in wiring.given]:
            raise OpError(
                f"{site.subject(lost[0])} gets a gradient from the double grad op, but is an "
                "output whose gradient the grad op does not take; add that to the grad op's inputs"
            )
        gradients: list[Any] = [None] * self.count
        if site.plan.grad is not None and any(needed[at] for at in wiring.given):
            taken = [
                adapter.zeros(self.specs[at], self.device)
                if incoming[at - self.count] is None
                else incoming[at - self.count]
                for at in wiring.taken
            ]
            wanted = Results(wiring.wanted_form, [self.specs[at] for at in wiring.given])
            grad_site = Site(
                site.plan.grad,
                wiring.form,
                site.numbers,
                site.attrs,
                wanted,
                tuple(wiring.stranded),
            )
            for at, gradient in zip(
                wiring.given, adapter.apply(grad_site, [*kept, *taken]).items, strict=True
            ):
                gradients[at] = gradient if needed[at] else None
        for at in range(self.count):
            reason = needed[at] and gradients[at] is None and self._why_missing(adapter, at)
            if reason:
                gradients[at] = adapter.refuse_gradient(OpError(reason), self.specs[at], incoming)
        return gradients

    def _why_missing(self, adapter: "AutogradAdapter", at: int) -> str:
        plan = self.site.plan
        if plan.grad is None:
            macro = [
                "a grad op, with OW_BUILD_GRAD_OP",
                "a double grad op, with OW_BUILD_DOUBLE_GRAD_OP",
            ]
            remedy = f"; register {macro[plan.grad_order]}" if plan.grad_order < len(macro) else ""
            return f"{plan.name}: backward needs a derivative that is not registered{remedy}"
        if plan.grad_order > 0 or not is_inexact(self.specs[at]):
            return ""  # What a double grad op leaves out is zero.
        return (
            f"{self.site.subject(at)} needs a gradient, but the grad op gives none for it; "
            f"add that to the grad op's outputs, or pass {adapter.detached}"
        )
