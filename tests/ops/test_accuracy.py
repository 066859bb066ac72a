"""Holds each function to the bound that docs/accuracy.md publishes for it."""

import math
import re

import mpmath
import numpy as np
import pytest

import opwright as ow
from support.arrays import HALVES, awkward, bfloat16, ulp_errors, wide
from support.projects import ROOT

DTYPES = [np.dtype("f2"), bfloat16, np.dtype("f4"), np.dtype("f8")]


def by_element(in_doubles, in_mpmath):
    """NumPy has no erf. Doubles are exact enough for narrower results; mpmath serves float64."""

    def precise(x):
        if not 1e-300 < abs(x) < 40:
            return np.longdouble(in_doubles(1e-200) / 1e-200) * x if abs(x) < 1 else in_doubles(x)
        with mpmath.workprec(100):
            return np.longdouble(mpmath.nstr(in_mpmath(mpmath.mpf(x)), 25))

    def function(values, dtype):
        one = precise if dtype == "f8" else in_doubles
        return np.array([one(float(x)) for x in values], np.longdouble)

    return function


BY_ELEMENT = {
    "erf": by_element(math.erf, mpmath.erf),
    "gelu": by_element(
        lambda x: x / 2 * math.erfc(-x / math.sqrt(2)), lambda x: x * mpmath.ncdf(x)
    ),
}
IN_LONG_DOUBLE = {
    "add": np.add,
    "subtract": np.subtract,
    "multiply": np.multiply,
    "divide": np.divide,
    "pow": np.power,
    "atan2": np.arctan2,
    "square": np.square,
    "reciprocal": np.reciprocal,
    "sqrt": np.sqrt,
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "exp": np.exp,
    "expm1": np.expm1,
    "log": np.log,
    "log1p": np.log1p,
    "log2": np.log2,
    "sin": np.sin,
    "cos": np.cos,
    "tanh": np.tanh,
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "silu": lambda x: x / (1 + np.exp(-x)),
    "leaky_relu": lambda x: np.where(x > 0, x, x * np.longdouble(0.01)),
}


def published_bounds():
    """{(function, backend): bounds in the order of DTYPES}."""
    bounds = {}
    for line in (ROOT / "docs" / "accuracy.md").read_text().splitlines():
        cells = [cell.strip() for cell in line.strip("|").split("|")]
        if len(cells) == 5 and cells[0].startswith("`"):
            pairs = [[float(part) for part in cell.split("/")] for cell in cells[1:]]
            for name in re.findall(r"`(\w+)`", cells[0]):
                bounds[name, "simd"], bounds[name, "reference"] = zip(*pairs, strict=True)
    return bounds


BOUNDS = published_bounds()
NAMES = [*IN_LONG_DOUBLE, *BY_ELEMENT]


def sample(rng, dtype, count):
    """Arbitrary bits and special values, and dense ranges out to under- and overflow."""
    ranges = [rng.uniform(-reach, reach, count) for reach in (1, 4, 16, 40, 110, 760)]
    near_one = 1 + rng.uniform(-1, 1, count) * 2.0 ** rng.integers(-30, 0, count)
    dense = np.concatenate([*ranges, near_one]).astype(dtype)
    return rng.permutation(np.concatenate([dense, awkward(rng, 3 * count, dtype)]))


def worst_error(name, dtype):
    op = getattr(ow.ops, name)
    rng = np.random.default_rng(0)
    count = 400 if name in BY_ELEMENT and dtype == "f8" else 10_000
    operands = [sample(rng, dtype, count) for _ in op.schema.inputs]
    if dtype in HALVES and len(operands) == 1:
        operands = [np.arange(65536, dtype="u2").view(dtype)]
    if name in BY_ELEMENT:
        exact = BY_ELEMENT[name](operands[0].astype("f8"), dtype)
    else:
        exact = IN_LONG_DOUBLE[name](*map(wide, operands))
    result = op(*operands)
    zeros = (exact == 0) & (wide(result) == 0)
    assert (np.signbit(wide(result)) == np.signbit(exact))[zeros].all()
    errors = ulp_errors(result, exact)
    return float(errors.max()), [float(operand[errors.argmax()]) for operand in operands]


def test_the_table_lists_exactly_the_tested_functions():
    assert {name for name, _ in BOUNDS} == set(NAMES)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize("name", NAMES)
def test_error_is_within_the_published_bound(name, dtype, backend):
    error, inputs = worst_error(name, dtype)
    # The oracle itself is rounded to 64 bits.
    assert error <= BOUNDS[name, backend][DTYPES.index(dtype)] + 2**-10, inputs
