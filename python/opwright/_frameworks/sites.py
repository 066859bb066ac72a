"""A call apart from its arrays. Frameworks want those as one flat list."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from opwright import _native
from opwright._dtypes import numpy_dtype
from opwright._errors import OpError, OpValueError
from opwright._frameworks.plans import Plan

# For each input or result: None, the position of its array, or a tuple of these for a list.
# A plain number has a negative position, counted from the end of the site's numbers.
Form: TypeAlias = tuple[Any, ...]


class Spec(NamedTuple):
    shape: tuple[Any, ...]
    dtype: str

    def __str__(self) -> str:
        return f"{self.dtype} {self.shape}"


def flatten(
    nested: Sequence[Any], is_leaf: Callable[[Any], bool]
) -> tuple[Form, list[Any], list[Any]]:
    """The form, the leaves, and whatever else is neither None nor a list."""
    leaves: list[Any] = []
    others: list[Any] = []
    return _place(nested, is_leaf, leaves, others), leaves, others


def _place(
    nested: Sequence[Any], is_leaf: Callable[[Any], bool], leaves: list[Any], others: list[Any]
) -> Form:
    form: list[Any] = []
    for item in nested:
        if is_leaf(item):
            form.append(len(leaves))
            leaves.append(item)
        elif item is None or isinstance(item, list | tuple):
            form.append(None if item is None else _place(item, is_leaf, leaves, others))
        else:
            others.insert(0, item)
            form.append(-len(others))
    return tuple(form)


def nest(form: Form, leaves: Sequence[Any]) -> list[Any]:
    return [
        leaves[at] if type(at) is int else None if at is None else nest(at, leaves) for at in form
    ]


def positions_in(at: Any) -> Iterator[int]:
    """Of the arrays in one part of a form."""
    return (each for each in (at if type(at) is tuple else [at]) if each is not None and each >= 0)


class Results(NamedTuple):
    """`items` are arrays or specs."""

    form: Form
    items: Sequence[Any]


class Site(NamedTuple):
    """`attrs` go by their declared names. A grad op is told the results that are `wanted` of it."""

    plan: Plan
    form: Form
    numbers: Sequence[Any]
    attrs: dict[str, Any]
    wanted: Results | None = None
    stranded: tuple[int, ...] = ()  # its inputs that no gradient can flow back from

    def subject(self, position: int) -> str:
        ports = zip(self.plan.inputs, self.form, strict=True)
        keyword = next(port.keyword for port, at in ports if position in positions_in(at))
        return f"{self.plan.name}: input '{keyword}'"

    def written_positions(self) -> list[int]:
        pairs = zip(self.plan.inputs, self.form, strict=True)
        return [at for port, each in pairs if port.is_written for at in positions_in(each)]

    def run(self, arrays: Sequence[Any]) -> list[Any]:
        inputs = nest(self.form, [*arrays, *self.numbers])
        return _native.call_functional(self.plan.op, *inputs, **self.plan.keyword_attrs(self.attrs))

    def expect(self, specs: Sequence[Spec]) -> Results:
        """What the kernel should give for such arrays. A size of -1 depends on their values."""
        if self.wanted is not None:
            return self.wanted
        try:
            shapes = self.infer_shapes([spec.shape for spec in specs])
            dtypes = self._infer_dtypes(specs)
        except OpError as error:
            raise type(error)(
                f"{error} (a graph compiler needs the op's infer functions)"
            ) from None
        nested = [
            None
            if shape is None
            else Spec(shape, dtype.name)
            if isinstance(shape, tuple)
            else self._list_of(i, shape, dtype)
            for i, (shape, dtype) in enumerate(zip(shapes, dtypes, strict=True))
        ]
        return Results(*flatten(nested, lambda item: isinstance(item, Spec))[:2])

    def infer_shapes(self, shapes: Sequence[tuple[int, ...]]) -> list[Any]:
        return self._infer(self.plan.op.infer_shape, [*shapes, *(() for _ in self.numbers)])

    def result_form(self, count: int) -> Form:
        """Of that many results, where a graph has lost their nesting."""
        if self.wanted is not None:
            return self.wanted.form
        plan = self.plan
        forms = [0 if source is None else self.form[source] for source in plan.follows]
        for i, port in enumerate(plan.results):
            if port.is_list and plan.follows[i] is None:
                others = sum(len(list(positions_in(at))) for at in forms) - 1
                is_bare = plan.is_for_paddle and plan.grad_order == 0 and count <= others + 1
                forms[i] = 0 if is_bare else (0,) * (count - others)
        return flatten(forms, lambda at: isinstance(at, int))[0]

    def refuse(self, result: int, given: object, expected: object) -> OpError:
        promise = "the input is" if self.wanted else "its infer functions promise"
        return OpValueError(
            f"{self.plan.name}: the kernel gives {given} for output "
            f"'{self.plan.results[result].keyword}', but {promise} {expected}"
        )

    def _infer(self, function: Callable[..., Any], facts: list[Any]) -> list[Any]:
        inputs = nest(self.form, facts)
        found = function(*inputs, **self.plan.keyword_attrs(self.attrs))
        count = len(self.plan.outputs)
        outputs = [found] if count == 1 else list(found or [])
        outputs += [inputs[source] for source in self.plan.written[count:] if source is not None]
        return [
            None if source is not None and inputs[source] is None else output
            for output, source in zip(outputs, self.plan.follows, strict=True)
        ]

    def _infer_dtypes(self, specs: Sequence[Spec]) -> list[Any]:
        dtypes = [numpy_dtype(spec.dtype) for spec in specs]
        schema = self.plan.op.schema
        ranks = {len(spec.shape) > 0 for spec in specs}
        has_ranks = schema.accepts_numbers and len(ranks) > 1 and len(set(dtypes)) > 1
        if (self.numbers or has_ranks) and schema.is_elementwise:
            # Numbers and 0-d arrays rank lower in promotion, which only a call can show.
            results = self.run(
                [
                    np.ones((0,) if len(spec.shape) else (), dtype)
                    for spec, dtype in zip(specs, dtypes, strict=True)
                ]
            )
            return [None if result is None else result.dtype for result in results]
        return self._infer(
            self.plan.op.infer_dtype, [*dtypes, *(np.asarray(each).dtype for each in self.numbers)]
        )

    def _list_of(self, result: int, shapes: list[Any], dtypes: Any) -> list[Spec]:
        if not isinstance(dtypes, list) or len(dtypes) != len(shapes):
            raise OpValueError(
                f"{self.plan.name}: the shape and dtype functions give lists of different lengths "
                f"for output '{self.plan.results[result].keyword}'"
            )
        return [Spec(shape, dtype.name) for shape, dtype in zip(shapes, dtypes, strict=True)]
