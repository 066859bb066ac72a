"""Says, from Python, what an op's source leaves unsaid."""

import sys
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

from opwright import _native
from opwright._names import require_known
from opwright._native import Op

Function: TypeAlias = Callable[..., Any]

# By library and name, for diagnosis, which sees calls that come through no Python object.
references: dict[tuple[int, str], str | Function] = {}


def declare(
    op: Op,
    *,
    reference: str | Function | None = None,
    mutates: str | Iterable[str] | None = None,
    infer: Function | tuple[Function | None, Function | None] | None = None,
) -> Op:
    """Add facts to `op`, and return it. Its source and its library stay as they are.

    `reference` is what the op should match: a built-in's name, "cpu" for its own CPU kernel, or a
    callable. `mutates` names inputs that the kernel writes to, though it takes them as const.
    `infer` is a shape function, or a pair of a shape and a dtype function, either of which may be
    None. They take what `op.infer_shape` and `op.infer_dtype` take, and give the outputs that are
    not in place: one bare, or several as a list.
    """
    if isinstance(reference, str):
        require_known(reference, ["cpu", *_native.builtin_ops()], "built-in op")
    elif not (reference is None or callable(reference)):
        raise TypeError(f"reference must be a name or a callable, not {type(reference).__name__}")

    functions = infer if isinstance(infer, tuple | list) else (infer, None)
    if len(functions) != 2 or not all(f is None or callable(f) for f in functions):
        raise TypeError("infer must be a shape function, or a pair of a shape and a dtype function")

    names = () if mutates is None else mutates
    written = list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    if not all(isinstance(name, str) for name in written):
        raise TypeError("mutates must be the names of inputs")

    facts: dict[str, object] = {
        "reference": reference,
        "infer_shape": functions[0],
        "infer_dtype": functions[1],
    }
    if written and isinstance(op, Op):
        facts["mutates"] = sorted({*written, *(_native.declared(op, "mutates") or [])})
    _native.declare(op, written, {key: fact for key, fact in facts.items() if fact is not None})
    if reference is not None:
        references[_native.library_id(op.schema), op.__name__] = reference
    if plans := sys.modules.get("opwright._frameworks.plans"):
        plans.plan_of.cache_clear()
    return op
