"""Built-in ops on awkward shapes and dtypes, beside NumPy and PyTorch."""

import idle_threads  # noqa: F401

# isort: split
import statistics
from collections.abc import Iterator

import ml_dtypes  # noqa: F401 (teaches NumPy bfloat16)
import numpy as np
import torch

from op_cases import CASES
from ops import time_case
from timing import lead, print_header, print_machine, report

Calls = tuple[str, str, str]
SHAPES = {
    "odd sizes": [(1009, 1013), (37, 41)],
    "a short inner axis": [(333_337, 3)],
    "a short outer axis": [(3, 333_337)],
    "many axes": [(5, 7, 3, 6, 11, 4, 9, 3)],
}


def reductions(rank: int) -> Iterator[tuple[str, Calls]]:
    for axis in range(rank) if rank < 4 else (0, 3, rank - 1):
        for name, in_torch in ("sum", "sum"), ("max", "amax"), ("argmax", "argmax"):
            calls = f"ops.{name}(x, {axis})", f"x.{name}({axis})", f"x.{in_torch}({axis})"
            yield f"{name} of axis {axis}", calls


def cases(rank: int) -> Iterator[tuple[str, Calls]]:
    yield from ((name, CASES[name]) for name in ("add", "exp", "softmax"))
    yield "add a row", ("ops.add(x, row)", "x + row", "x + row")
    yield "add a column", ("ops.add(x, column)", "x + column", "x + column")
    yield "add a transpose", ("ops.add(x, turned)", "x + turned", "x + turned")
    yield from reductions(rank)


def time_shape(shape: tuple[int, ...], dtype: str) -> Iterator[float]:
    x, y = np.random.default_rng(1).standard_normal((2, *shape)).astype(dtype)
    arrays = {"x": x, "y": y, "row": y[(0,) * (len(shape) - 1)], "column": y[..., :1].copy()}
    arrays["turned"] = y.T.copy().T
    for title, calls in cases(len(shape)):
        seconds = time_case(calls, arrays)
        report(f"{title}, {dtype} {shape}", seconds)
        yield lead(seconds)


def main() -> None:
    print_machine(NumPy=np.__version__, PyTorch=torch.__version__)
    print_header("Case", "opwright", "Peers", "Beats the fastest by")
    groups = {
        title: [ratio for shape in shapes for ratio in time_shape(shape, "float32")]
        for title, shapes in SHAPES.items()
    }
    for dtype in "float16", "bfloat16", "float64":
        groups[dtype] = list(time_shape((1009, 1013), dtype))
    print_header("Inputs", "Cases", "Geometric mean", "Worst")
    for title, ratios in groups.items():
        mean = statistics.geometric_mean(ratios)
        print(f"| {title} | {len(ratios)} | {mean:.1f}x | {min(ratios):.2f}x |")


if __name__ == "__main__":
    main()
