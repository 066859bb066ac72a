"""A call of each differentiable built-in: its inputs' shapes, and its attrs."""

import numpy as np

import opwright as ow

UNARY = """abs negative sign square sqrt rsqrt reciprocal exp expm1 log log1p log2 sin cos tanh erf
floor ceil round relu leaky_relu sigmoid gelu silu conj real imag"""
BINARY = "add subtract multiply divide remainder pow maximum minimum atan2"
POSITIVE = {"sqrt", "rsqrt", "log", "log1p", "log2", "pow"}

CASES = [
    *((name, [(3, 7)], {}) for name in UNARY.split()),
    *((name, s, {}) for name in BINARY.split() for s in ([(3, 7)] * 2, [(2, 1, 3), (4, 1)])),
    ("gelu", [(3, 7)], {"approximate": True}),
    ("leaky_relu", [(3, 7)], {"negative_slope": 0.3}),
    ("scale", [(3, 7)], {"scale": 1.5, "bias": 2, "bias_after_scale": False}),
    ("clip", [(4, 5), (5,), (4, 1)], {}),
    ("clip", [(4, 5), None, ()], {}),
    ("where", ["mask", (4, 5), (5,)], {}),
    *(
        (name, [(2, 3, 4)], a)
        for name in ("sum", "mean")
        for a in ({}, {"axis": (0, -1)}, {"axis": 1, "keepdims": True})
    ),
    ("concat", [[(2, 3), (2, 1), (2, 0), (2, 2)]], {"axis": -1}),
    *(
        ("matmul", s, {})
        for s in (
            [(3, 4), (4, 5)],
            [(4,), (4,)],
            [(4,), (2, 4, 3)],
            [(2, 3, 4), (4,)],
            [(2, 1, 3, 4), (3, 4, 2)],
            [(2, 3, 4), (4, 5)],
        )
    ),
    ("matmul", [(2, 4, 3), (5, 4)], {"transpose_x": True, "transpose_y": True}),
    ("linear", [(2, 3, 4), (4, 5), (5,)], {}),
    ("linear", [(4,), (4, 5), None], {}),
    *((name, [(3, 19, 2)], {"axis": a}) for name in ("softmax", "log_softmax") for a in (1, -1)),
    ("layer_norm", [(3, 2, 19), (2, 19), (2, 19)], {}),
    ("layer_norm", [(3, 19), None, None], {"epsilon": 0.1}),
    ("rms_norm", [(2, 3, 19), (19,)], {}),
    ("rms_norm", [(19,), None], {"epsilon": 0.1}),
]
IDS = [f"{name}-{i}" for i, (name, _, _) in enumerate(CASES)]


def make_inputs(rng, name, shapes, dtype="f8"):
    def make(shape):
        if isinstance(shape, list):
            return [make(item) for item in shape]
        if shape == "mask":
            return rng.random((4, 5)) < 0.5
        if shape is None:
            return None
        signs = 1 if name in POSITIVE else rng.choice([-1, 1], shape)
        return np.asarray(rng.uniform(0.3, 2.5, shape) * signs).astype(dtype)

    return [make(shape) for shape in shapes]


def flat(values):
    """The arrays among `values` that can have a gradient."""
    items = [item for v in values for item in (v if isinstance(v, list) else [v])]
    return [item for item in items if item is not None and item.dtype != bool]


def backward(name, inputs, attrs, out_grad):
    """Call the grad op with whatever its schema names."""
    op = getattr(ow.ops, name)
    known = {port.keyword: value for port, value in zip(op.schema.inputs, inputs, strict=True)}
    known |= attrs | {"out": op(*inputs, **attrs), "out_grad": out_grad}
    wanted = [p.keyword for p in (*op.grad.schema.inputs, *op.grad.schema.attrs)]
    grads = op.grad(**{keyword: known[keyword] for keyword in wanted if keyword in known})
    return flat([grads] if len(op.grad.schema.outputs) == 1 else grads)
