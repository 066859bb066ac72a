"""The built-in ops. Their library is loaded when the first one is used."""

from opwright import _native

__all__: list[str]


def __getattr__(name: str) -> _native.Op:
    if name == "__all__" or not name.startswith("_"):
        _load()
    if name not in globals():
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return globals()[name]  # type: ignore[no-any-return]


def __dir__() -> list[str]:
    _load()
    return __all__


def _load() -> None:
    if "__all__" in globals():
        return
    ops = _native.builtin_ops()
    globals().update(ops, __all__=list(ops))
    # Python finds a module's attributes faster once it has no such hook.
    globals().pop("__getattr__", None)
