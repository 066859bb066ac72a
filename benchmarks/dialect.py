"""One file written for Paddle, under opwright and under Paddle."""

import tempfile
import time
import warnings
from pathlib import Path

import numpy as np

import opwright.cpp_extension
from loading import OURS_FOR_PADDLE, Loader, time_loads
from timing import print_header, print_machine, race, report

with warnings.catch_warnings(action="ignore"):
    import paddle.utils.cpp_extension

EXAMPLES = OURS_FOR_PADDLE.source.parent
LOADERS = {
    "opwright": OURS_FOR_PADDLE,
    "Paddle": Loader(OURS_FOR_PADDLE.source, "paddle.utils.cpp_extension"),
}


def time_calls(work: Path) -> None:
    sources = [str(EXAMPLES / f"{name}.cc") for name in ["relu", "linear", "concat", "accumulate"]]
    ours = opwright.cpp_extension.load("calls", sources, build_directory=work)
    theirs = paddle.utils.cpp_extension.load("calls", sources, build_directory=str(work))
    time.sleep(5)  # For the header that is being precompiled.
    rng = np.random.default_rng(0)

    def numbers(*shape: int) -> np.ndarray:
        return rng.standard_normal(shape, dtype=np.float32)

    def compare(title: str, call: str, **arrays: np.ndarray) -> None:
        tensors = {f"p{name}": paddle.to_tensor(array) for name, array in arrays.items()}
        names = {"ours": ours, "theirs": theirs, **arrays, **tensors}
        statements = {
            "opwright": f"ours.{call.format(p='')}",
            "Paddle": f"theirs.{call.format(p='p')}",
        }
        report(title, race(statements, names))

    compare("Call on 16 floats", "custom_relu({p}x)", x=numbers(16))
    compare("Call on 5M floats", "custom_relu({p}x)", x=numbers(5_000_011))
    compare("The same, every other column", "custom_relu({p}x[:, ::2])", x=numbers(1000, 10_000))
    compare("Concat of 8 small tensors", "custom_concat([{p}x] * 8)", x=numbers(3, 5))
    compare(
        "In place, on built-ins", "accumulate({p}x, {p}t, None)", x=numbers(7, 9), t=numbers(7, 9)
    )
    for rows, width in (4, 24), (700, 500):
        arrays = {"x": numbers(rows, width), "w": numbers(width, width), "b": numbers(width)}
        compare(f"Linear, {rows} by {width}", "custom_linear({p}x, {p}w, {p}b)", **arrays)


def main() -> None:
    print_machine(Paddle=paddle.__version__)
    print_header("Measure", "opwright", "Peers", "Beats the fastest by")
    with tempfile.TemporaryDirectory() as work:
        for situation, seconds in time_loads(LOADERS, Path(work), rounds=3, pause=4).items():
            report(f"Load, {situation}", seconds)
        time_calls(Path(work))


if __name__ == "__main__":
    main()
