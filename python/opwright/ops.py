"""The built-in ops. Their library is loaded when the first one is used."""

from opwright import _native


def __getattr__(name: str) -> _native.Op:
    if not name.startswith("_"):
        ops = _load()
        if name in ops:
            return ops[name]
    raise AttributeError(f"there is no built-in op {name!r}; dir(opwright.ops) lists them")


def __dir__() -> list[str]:
    return [*_load()]


def _load() -> dict[str, _native.Op]:
    ops = _native.builtin_ops()
    namespace = globals()
    # Python looks up a module's attributes faster once it has no __getattr__.
    namespace.pop("__getattr__", None)
    return {name: namespace.setdefault(name, op) for name, op in ops.items()}
