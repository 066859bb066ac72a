"""An expression kernel beside NumPy, numexpr, Numba and torch.compile, and what diagnosis costs."""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path

import numba
import numexpr
import numpy as np
import torch

import opwright as ow
from loading import python_output
from opwright._timing import spell_seconds
from timing import in_turns, print_header, print_machine, report, time_statements

# Each is C, and Python where `{}` stands for the module of functions.
FIVE_OPERATIONS = "(a * b + c) * (a - b) + c"
WITH_EXP = "a * b / (c * c + {}exp(-b))"
MAKERS = {
    "opwright": "ow.elementwise('f', 'a, b, c', text.format(''))",
    "NumPy": "eval('lambda a, b, c: ' + text.format('np.'))",
    "numexpr": "lambda a, b, c: numexpr.evaluate(text.format(''))",
    "Numba": "numba.njit(parallel=True)(eval('lambda a, b, c: ' + text.format('np.')))",
    "Numba's ufunc": "numba.vectorize(eval('lambda a, b, c: ' + text.format('np.')))",
    "`torch.compile`": "torch.compile(eval('lambda a, b, c: ' + text.format('torch.')))",
}
MODULES = {"np": np, "ow": ow, "numba": numba, "numexpr": numexpr, "torch": torch}


def time_calls(title: str, text: str, shapes: list[tuple[int, ...]]) -> None:
    rng = np.random.default_rng(0)
    arrays = [rng.standard_normal(shape, dtype=np.float32) for shape in shapes]
    statements, expected = {}, eval(MAKERS["NumPy"], MODULES | {"text": text})(*arrays)
    for name, maker in MAKERS.items():
        if name == "Numba" and len(set(shapes)) > 1:  # Its parallel loops do not broadcast.
            continue
        function = eval(maker, MODULES | {"text": text})
        inputs = list(map(torch.from_numpy, arrays)) if "torch" in name else arrays
        np.testing.assert_allclose(function(*inputs), expected, 1e-4, 1e-4)
        statements[name] = "f(a, b, c)", dict(zip("fabc", [function, *inputs], strict=True))
    # The pause lets each rival's threads stop spinning.
    report(title, time_statements(statements, rounds=9, pause=0.05))


def measure_first_call(name: str, work: Path) -> Callable[[], float]:
    module = next(
        each for each in ("numexpr", "numba", "torch", "opwright") if each in MAKERS[name] + name
    )

    def measure() -> float:
        folder = tempfile.mkdtemp(dir=work)
        os.environ.update(OPWRIGHT_CACHE_DIR=folder, TORCHINDUCTOR_CACHE_DIR=folder)
        return python_output(
            f"import time, numpy as np, opwright as ow, {module}; text = {FIVE_OPERATIONS!r}\n"
            f"x = {'torch.ones(1000)' if module == 'torch' else 'np.ones(1000, np.float32)'}\n"
            f"start = time.perf_counter(); ({MAKERS[name]})(x, x, x)\n"
            "print(time.perf_counter() - start)"
        )

    return measure


def time_fixed_shapes() -> None:
    shapes = [(8, 16), (16,), (8, 1)]
    names: dict[str, object] = {
        key: np.ones(shape, "f4") for key, shape in zip("abc", shapes, strict=True)
    }
    ops = {"opwright": shapes, "with open shapes": None}
    statements = {
        name: (
            "f(a, b, c)",
            names | {"f": ow.elementwise("f", "a, b, c", FIVE_OPERATIONS, shapes=given)},
        )
        for name, given in ops.items()
    }
    report("Specialised to 8 by 16, with a row and a column", time_statements(statements))


def print_cost_of_autocompare() -> None:
    for count in 16, 1 << 20:
        names: dict[str, object] = {"f": ow.ops.silu, "x": np.linspace(-3, 3, count, dtype="f4")}
        plain = time_statements({"": ("f(x)", names)})[""]
        with ow.diagnose(autocompare="silu"):
            compared = time_statements({"": ("f(x)", names)}, rounds=5)[""]
        print(
            f"silu of {count} floats: {spell_seconds(plain)}; compared, {spell_seconds(compared)}"
        )


def main() -> None:
    print_machine(**{name: module.__version__ for name, module in MODULES.items() if name != "ow"})
    print_header("Measure", "opwright", "Peers", "Beats the fastest by")
    time_calls("Five operations, 16M floats", FIVE_OPERATIONS, [(1 << 24,)] * 3)
    time_calls("The same, 100,003", FIVE_OPERATIONS, [(100_003,)] * 3)
    time_calls("The same, 16", FIVE_OPERATIONS, [(16,)] * 3)
    time_calls(
        "The same, 3001 by 777, with a row and a column",
        FIVE_OPERATIONS,
        [(3001, 777), (777,), (3001, 1)],
    )
    time_calls("With `exp`, 16M", WITH_EXP, [(1 << 24,)] * 3)
    time_fixed_shapes()
    with tempfile.TemporaryDirectory() as work:
        compilers = [name for name in MAKERS if name not in ("NumPy", "numexpr")]
        first_calls = {name: measure_first_call(name, Path(work)) for name in compilers}
        report("First call, empty caches", in_turns(first_calls, 3))
    print()
    print_cost_of_autocompare()


if __name__ == "__main__":
    main()
