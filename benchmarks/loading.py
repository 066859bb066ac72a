"""Times building and loading one op file, each time in a new process."""

import itertools
import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from timing import in_turns, report

# tvm-ffi looks for ninja in PATH.
os.environ["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
counter = itertools.count()


class Loader(NamedTuple):
    source: Path
    module: str
    call: str  # a function of the module, on `source` and the folder `cache`


def python_output(script: str) -> float:
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(done.stderr)
    return float(done.stdout.splitlines()[-1])


def time_load(loader: Loader, cache: Path) -> float:
    return python_output(
        f"import time, numpy, {loader.module} as module\n"
        f"source, cache = {str(loader.source)!r}, {str(cache)!r}\n"
        f"start = time.perf_counter(); loaded = module.{loader.call}\n"
        "print(time.perf_counter() - start)"
    )


def time_loads(loaders: Mapping[str, Loader], work: Path, rounds: int, pause: float = 0) -> None:
    """`pause` is the seconds after each build."""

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

    def compare(title: str, edits: bool, keeps_cache: bool, turns: int) -> None:
        report(title, in_turns({n: measure_for(n, edits, keeps_cache) for n in loaders}, turns))

    compare("Build and load, empty cache", True, False, rounds)
    compare("Build and load after an edit", True, True, rounds)
    time.sleep(2)  # Until then the cache rereads the edited file rather than trust its times.
    compare("Cached load in a new process", False, True, 2 * rounds + 1)
