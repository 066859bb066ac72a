"""Times building and loading one op file, each time in a new process."""

import itertools
import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from timing import in_turns

# tvm-ffi looks for ninja in PATH.
os.environ["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
counter = itertools.count()


class Loader(NamedTuple):
    source: Path
    module: str  # whose `load` is timed


ROOT = Path(__file__).parents[1]
OURS = Loader(ROOT / "examples/relu/relu.cc", "opwright")
OURS_FOR_PADDLE = Loader(ROOT / "examples/paddle/relu.cc", "opwright.cpp_extension")
TVM = Loader(ROOT / "benchmarks/peers/tvm_relu.cc", "tvm_ffi.cpp")


def python_output(script: str) -> float:
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(done.stderr)
    return float(done.stdout.splitlines()[-1])


def time_load(loader: Loader, cache: Path) -> float:
    return python_output(
        f"import time, numpy, {loader.module} as module\n"
        f"source, cache = {str(loader.source)!r}, {str(cache)!r}\n"
        "start = time.perf_counter()\n"
        "loaded = module.load('relu', sources=[source], build_directory=cache)\n"
        "print(time.perf_counter() - start)"
    )


def time_loads(
    loaders: Mapping[str, Loader], work: Path, rounds: int, pause: float
) -> dict[str, dict[str, float]]:
    """Each rival's seconds by situation.

    The `pause` after each build is a user's, and keeps our background work out of a rival's turn.
    """

    def measure_for(name: str, edits: bool, keeps_cache: bool) -> Callable[[], float]:
        source, loader = work / f"{name}.cc", loaders[name]

        def measure() -> float:
            if edits:
                source.write_text(
                    loader.source.read_text().replace("? 0 :", f"? {next(counter)} :")
                )
            cache = work / f"{name}-{'kept' if keeps_cache else next(counter)}"
            cache.mkdir(exist_ok=True)
            seconds = time_load(loader._replace(source=source), cache)
            time.sleep(pause if edits else 0)
            return seconds

        return measure

    def compare(edits: bool, keeps_cache: bool, turns: int) -> dict[str, float]:
        return in_turns({name: measure_for(name, edits, keeps_cache) for name in loaders}, turns)

    seconds = {"empty cache": compare(True, False, rounds)}
    compare(True, True, 1)  # The first build is no edit.
    seconds["after an edit"] = compare(True, True, rounds)
    time.sleep(2)  # Until then the cache rereads the edited file rather than trust its times.
    return seconds | {"cached": compare(False, True, 3 * rounds)}
