"""Which of PyTorch's ops each built-in stands for, and how a call of theirs is one of ours."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple


class Inexpressible(Exception):
    """Our signature has no way to make this call. The message says what it lacks."""


class Counterpart(NamedTuple):
    """`translate` takes PyTorch's arguments, and gives ours by keyword."""

    name: str
    translate: Callable[..., dict[str, Any]]
    # From PyTorch's result to the leading outputs of ours.
    result: Callable[[Any], Any] = lambda result: result
    has_values: bool = True
    # Called in its place, where PyTorch would leave the result open.
    stand_in: Callable[..., Any] | None = None


def _require(is_met: object, lack: str) -> None:
    if not is_met:
        raise Inexpressible(lack)


def _unary(x: Any) -> dict[str, Any]:
    return {"x": x}


def _binary(x: Any, other: Any, *, alpha: Any = 1, rounding_mode: Any = None) -> dict[str, Any]:
    _require(alpha == 1, "alpha")
    _require(rounding_mode is None, "rounding_mode")
    return {"x": x, "y": other}


def _axes(x: Any, dim: Any) -> Any:
    """PyTorch lets a 0-d tensor have an axis, and takes no axes for all."""
    several = list(dim) if isinstance(dim, Sequence) else [] if dim is None else [dim]
    _require(x.ndim or not several or not set(several) <= {0, -1}, "an axis of a 0-d tensor")
    return dim if several else None


def _reduction(x: Any, dim: Any = None, keepdim: bool = False, **more: Any) -> dict[str, Any]:
    return {"x": x, "axis": _axes(x, dim), "keepdims": keepdim} | more


def _truth(x: Any, dim: Any = None, keepdim: bool = False) -> dict[str, Any]:
    return _reduction(x, dim, keepdim) | ({"axis": ()} if dim == () else {})


def _variance(
    x: Any, dim: Any = None, unbiased: bool = True, keepdim: bool = False, *, correction: Any = None
) -> dict[str, Any]:
    if isinstance(dim, bool):
        dim, unbiased = None, dim
    return _reduction(
        x, dim, keepdim, correction=int(unbiased) if correction is None else correction
    )


def _along(x: Any, dim: Any, dtype: Any = None) -> dict[str, Any]:
    return {"x": x, "axis": _axes(x, dim), "dtype": dtype}


def _sorting(
    x: Any, dim: int = -1, descending: bool = False, *, stable: Any = None
) -> dict[str, Any]:
    return {"x": x, "axis": _axes(x, dim), "descending": descending}


def _stable_order(x: Any, dim: int = -1, descending: bool = False, *, stable: Any = None) -> Any:
    return x.argsort(dim=dim, descending=descending, stable=True)


def _top(
    x: Any, k: int, dim: int = -1, largest: bool = True, sorted: bool = True
) -> dict[str, Any]:
    _require(sorted, "an unspecified order")
    return {"x": x, "k": k, "axis": _axes(x, dim), "largest": largest}


def _sizes(given: tuple[Any, ...]) -> Any:
    return given[0] if len(given) == 1 and isinstance(given[0], Sequence) else given


def _new(*size: Any, dtype: Any = None) -> dict[str, Any]:
    return {"shape": _sizes(size), "dtype": dtype}


def _like(x: Any, fill_value: Any = None, *, dtype: Any = None) -> dict[str, Any]:
    return {"x": x, "fill_value": fill_value, "dtype": dtype}


def _range(start: Any, end: Any = None, step: Any = 1, *, dtype: Any = None) -> dict[str, Any]:
    return {"start": start, "stop": end, "step": step, "dtype": dtype}


def _random(*bounds: Any, dtype: Any = None) -> dict[str, Any]:
    low, high, shape = (0, *bounds)[-3:]
    return {"low": low, "high": high, "shape": shape, "dtype": dtype}


def _slice(
    x: Any, dim: int = 0, start: Any = None, end: Any = None, step: int = 1
) -> dict[str, Any]:
    ends = [2**62 if end is None else end]
    return {"x": x, "axes": [dim], "starts": [start or 0], "ends": ends, "steps": [step]}


def _split(x: Any, sizes: Any, dim: int = 0) -> dict[str, Any]:
    _require(isinstance(sizes, Sequence), "a size for every part")
    return {"x": x, "num_or_sections": sizes, "axis": dim}


def _squeeze(x: Any, dim: Any = None) -> dict[str, Any]:
    axes = dim if isinstance(dim, Sequence) else [] if _axes(x, dim) is None else [dim]
    _axes(x, dim)
    _require(all(x.shape[axis] == 1 for axis in axes), "an axis whose size is not 1")
    return {"x": x, "axis": dim}


def _join(tensors: Any, dim: int = 0) -> dict[str, Any]:
    return {"x": list(tensors), "axis": dim}


def _concat(tensors: Any, dim: int = 0) -> dict[str, Any]:
    shapes = {tuple(each.shape) for each in tensors}
    _require(
        (0,) not in shapes or (dim in (0, -1) and max(map(len, shapes)) == 1),
        "a skipped 1-d empty tensor",
    )
    return _join(tensors, dim)


def _select(x: Any, dim: int, index: Any) -> dict[str, Any]:
    _require(index.ndim == 1, "a 0-d index that keeps its axis")
    return {"x": x, "indices": index, "axis": _axes(x, dim)}


def _take(x: Any, indices: Any, dim: Any = None) -> dict[str, Any]:
    _require(dim is not None, "a flattened input")
    return {"x": x, "indices": indices, "axis": _axes(x, dim)}


def _scatter(x: Any, dim: int, index: Any, src: Any) -> dict[str, Any]:
    axis = _axes(x, dim)
    others = [[n for i, n in enumerate(each.shape) if i != axis % x.ndim] for each in (x, index)]
    _require(others[0] == others[1], "an index that covers part of the other axes")
    _require(getattr(src, "shape", index.shape) == index.shape, "a source larger than the index")
    return {
        "x": x,
        "indices": index,
        "values": src if hasattr(src, "shape") else x.new_full((), src),
        "axis": axis,
    }


def _nonzero(x: Any, *, as_tuple: bool = False) -> dict[str, Any]:
    _require(x.ndim, "an axis of a 0-d tensor")
    return {"x": x}


def _norm(
    x: Any, normalized_shape: Any, weight: Any = None, bias: Any = None, eps: float = 1e-5
) -> dict[str, Any]:
    axis = x.ndim - len(normalized_shape)
    _require(tuple(x.shape[axis:]) == tuple(normalized_shape) != (), "a shape beside the axis")
    return {"x": x, "weight": weight, "bias": bias, "epsilon": eps, "axis": axis}


def _rms_norm(x: Any, normalized_shape: Any, weight: Any = None, eps: Any = None) -> dict[str, Any]:
    unset = 2.0**-52 if x.element_size() == 8 else 2.0**-23
    return _norm(x, normalized_shape, weight, None, unset if eps is None else eps)


def _linear(x: Any, weight: Any, bias: Any = None) -> dict[str, Any]:
    _require(weight.ndim == 2, "a 1-d weight")
    return {"x": x, "weight": weight.T, "bias": bias}


def _convolution(
    x: Any,
    weight: Any,
    bias: Any = None,
    stride: Any = 1,
    padding: Any = 0,
    dilation: Any = 1,
    groups: int = 1,
) -> dict[str, Any]:
    _require(padding != "same", "padding='same'")
    _require(x.ndim != 3, "an input with no batch axis")
    attrs = {
        "stride": stride,
        "padding": 0 if padding == "valid" else padding,
        "dilation": dilation,
    }
    return {"x": x, "weight": weight, "bias": bias, "groups": groups} | attrs


def _cast_to(dtype: str) -> Callable[..., dict[str, Any]]:
    return lambda x: {"x": x, "dtype": dtype}


def _alike(translate: Callable[..., dict[str, Any]], names: str) -> dict[str, list[Counterpart]]:
    """Each name is ours, with theirs after a colon where it differs."""
    pairs = [name.partition(":") for name in names.split()]
    return {
        ours: [Counterpart(each, translate) for each in (theirs or ours).split(",")]
        for ours, _, theirs in pairs
    }


_F = "nn.functional."
_CASTS = {
    "float": "float32",
    "double": "float64",
    "half": "float16",
    "int": "int32",
    "long": "int64",
    "bool": "bool",
}

COUNTERPARTS: dict[str, list[Counterpart]] = {
    **_alike(_new, "zeros ones"),
    **_alike(_like, "zeros_like ones_like full_like"),
    **_alike(
        lambda size, value, *, dtype=None: {"shape": size, "fill_value": value, "dtype": dtype},
        "full",
    ),
    **_alike(_range, "arange"),
    "empty": [Counterpart("empty", _new, has_values=False)],
    "empty_like": [Counterpart("empty_like", _like, has_values=False)],
    "randint": [Counterpart("randint", _random, has_values=False)],
    **_alike(
        _unary,
        "abs negative:neg sign:sgn square sqrt rsqrt reciprocal exp expm1 log log1p log2 sin cos "
        f"tanh erf floor ceil round relu:{_F}relu sigmoid silu:{_F}silu conj:conj_physical real "
        "imag isnan isinf isfinite logical_not bitwise_invert:bitwise_not",
    ),
    **_alike(
        lambda x, negative_slope=0.01: {"x": x, "negative_slope": negative_slope},
        f"leaky_relu:{_F}leaky_relu",
    ),
    **_alike(
        lambda x, approximate="none": {
            "x": x,
            "approximate": {"none": False, "tanh": True}.get(approximate, approximate),
        },
        f"gelu:{_F}gelu",
    ),
    "cast": [Counterpart(name, _cast_to(dtype)) for name, dtype in _CASTS.items()],
    **_alike(
        _binary,
        "add subtract:sub multiply:mul divide:true_divide floor_divide remainder pow maximum "
        "minimum atan2 gcd lcm equal:eq not_equal:ne less:lt less_equal:le greater:gt "
        "greater_equal:ge logical_and logical_or logical_xor bitwise_and bitwise_or bitwise_xor "
        "bitwise_left_shift bitwise_right_shift",
    ),
    **_alike(lambda x, min=None, max=None: {"x": x, "min": min, "max": max}, "clip:clamp"),
    **_alike(lambda x, condition, y: {"condition": condition, "x": x, "y": y}, "where"),
    **_alike(_reduction, "sum mean prod max:amax min:amin argmax argmin logsumexp"),
    **_alike(_truth, "any all"),
    **_alike(_variance, "var"),
    **_alike(_along, "cumsum softmax log_softmax"),
    **_alike(
        lambda x, *shape: {"x": x, "shape": _sizes(shape)}, "reshape expand:expand,broadcast_to"
    ),
    **_alike(lambda x, *dims: {"x": x, "axes": _sizes(dims)}, "transpose:permute"),
    **_alike(_squeeze, "squeeze:squeeze,squeeze.multiple"),
    **_alike(lambda x, dim: {"x": x, "axis": dim}, "unsqueeze"),
    **_alike(_slice, "slice"),
    **_alike(lambda x, dims: {"x": x, "axis": _axes(x, dims) or ()}, "flip"),
    **_alike(_concat, "concat:cat"),
    **_alike(_join, "stack"),
    "split": [
        Counterpart(name, _split, lambda parts: [list(parts)])
        for name in ("split.list_args", "split_with_sizes")
    ],
    **_alike(_select, "gather:index_select"),
    **_alike(_take, "take_along_axis:take_along_dim"),
    **_alike(_scatter, "put_along_axis:scatter"),
    **_alike(lambda x, mask: {"x": x, "mask": mask}, "masked_select"),
    "nonzero": [
        Counterpart(
            "nonzero",
            _nonzero,
            lambda found: [list(found if isinstance(found, tuple) else found.unbind(1))],
        )
    ],
    "sort": [Counterpart("sort", _sorting, lambda pair: pair[0])],
    "argsort": [Counterpart("argsort", _sorting, stand_in=_stable_order)],
    # PyTorch does not say which of equal values it takes.
    "topk": [Counterpart("topk", _top, lambda pair: pair[0])],
    **_alike(_binary, "matmul"),
    **_alike(_linear, f"linear:{_F}linear"),
    **_alike(_norm, f"layer_norm:{_F}layer_norm"),
    **_alike(_rms_norm, f"rms_norm:{_F}rms_norm"),
    **_alike(_convolution, f"conv2d:{_F}conv2d"),
}
