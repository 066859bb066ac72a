"""A module of many files beside tvm-ffi, a wheel beside Paddle, and pickling."""

import itertools
import pickle
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import opwright as ow
from loading import python_output
from opwright._timing import spell_seconds
from timing import in_turns, print_header, print_machine, race, report

ROOT = Path(__file__).parents[1]
FILES = 50
edits = itertools.count(1)


def measure_module(work: Path, module: str, model: Path, edited: bool) -> Callable[[], float]:
    folder = work / module
    folder.mkdir(exist_ok=True)
    sources = [folder / f"op{number}.cc" for number in range(FILES)]
    for number, source in enumerate(sources):
        if not source.exists():
            text = model.read_text().replace("relu", f"relu{number}")
            source.write_text(text.replace("Relu", f"Relu{number}"))
    script = (
        f"import time, numpy, {module} as module; start = time.perf_counter()\n"
        f"module.load('many', sources={list(map(str, sources))}, build_directory={str(folder)!r})\n"
        "print(time.perf_counter() - start)"
    )

    def measure() -> float:
        if edited:
            sources[7].write_text(f"{sources[7].read_text()}\nint edit{next(edits)};")
        return python_output(script)

    return measure


def time_many_files(work: Path) -> None:
    for title, edited, rounds in [
        (f"Build and load {FILES} files, empty cache", False, 1),
        ("The same after an edit to one", True, 5),
        ("The same from the cache", False, 9),
    ]:
        measures = {
            "opwright": measure_module(work, "opwright", ROOT / "examples/relu/relu.cc", edited),
            "tvm-ffi": measure_module(
                work, "tvm_ffi.cpp", ROOT / "benchmarks/peers/tvm_relu.cc", edited
            ),
        }
        report(title, in_turns(measures, rounds))
        time.sleep(2)  # Until then the cache rereads an edited file rather than trust its times.


def measure_wheel(work: Path, module: str) -> Callable[[], float]:
    def measure() -> float:
        folder = Path(tempfile.mkdtemp(dir=work))
        (folder / "relu.cc").write_text((ROOT / "examples/paddle/relu.cc").read_text())
        (folder / "setup.py").write_text(
            "import os; os.environ.update(OPWRIGHT_CACHE_DIR='cache', OPWRIGHT_PRECOMPILE='0')\n"
            f"from {module}.cpp_extension import CppExtension, setup\n"
            "setup(name='relu', ext_modules=CppExtension(sources=['relu.cc']))"
        )
        start = time.perf_counter()
        command = [sys.executable, "setup.py", "bdist_wheel"]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        return time.perf_counter() - start

    return measure


def time_pickling(work: Path) -> None:
    op = ow.load("relu", ROOT / "examples/relu/relu.cc", build_directory=work).custom_relu
    pickled = pickle.dumps(op)
    names = {"pickle": pickle, "op": op, "pickled": pickled}
    seconds = race({"dump": "pickle.dumps(op)", "load": "pickle.loads(pickled)"}, names)
    print(
        f"\nA pickled op has {len(pickled) // 1000} kB. After the first time, it takes",
        f"{spell_seconds(seconds['dump'])} to write and {spell_seconds(seconds['load'])} to read.",
    )


def main() -> None:
    print_machine()
    print_header("Measure", "opwright", "Peers", "Beats the fastest by")
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        time_many_files(work)
        modules = {"opwright": "opwright", "Paddle": "paddle.utils"}
        wheels = {name: measure_wheel(work, module) for name, module in modules.items()}
        report("`setup.py bdist_wheel` of Paddle's relu, empty cache", in_turns(wheels, 3))
        time_pickling(work)


if __name__ == "__main__":
    main()
