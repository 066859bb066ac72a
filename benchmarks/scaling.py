"""Each job at its usual size and at ten times that. Each run has a process of its own."""

import contextlib
import io
import multiprocessing
import os
import pickle
import re
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import opwright as ow
from loading import OURS
from opwright._cli import main as run_command
from opwright._timing import spell_seconds
from opwright.testing import Case, assert_close, check_grad, check_op
from timing import print_header, print_machine, print_row

Job = Callable[[], object]


def relu(work: Path) -> ow.Op:
    return ow.load("relu", OURS.source, build_directory=work).custom_relu


def floats(*shape: int) -> np.ndarray:
    return np.random.default_rng(0).standard_normal(shape, dtype=np.float32)


def module_files(count: int, work: Path) -> Job:
    text = OURS.source.read_text()
    sources = [work / f"op{number}.cc" for number in range(count)]
    for source in sources:
        source.write_text(re.sub("(Relu|custom_relu)", rf"\1_{source.stem}", text))
    return partial(ow.load, "many", sources, build_directory=work)


def cached_files(count: int, work: Path) -> Job:
    load = module_files(count, work)
    load()
    time.sleep(2)  # Until then the cache rereads a file rather than trust its times.
    load()
    return load


def command(*words: object) -> None:
    with contextlib.redirect_stdout(io.StringIO()):
        if run_command(list(map(str, words))) != 0:
            raise RuntimeError(f"{words} failed")


def suite(count: int, work: Path) -> Job:
    header = f"""version = 1
        library = "{ow.load("relu", OURS.source, build_directory=work).path}"
        [ops.custom_relu]
        reference = "relu"
        dtypes = ["float32"]
    """
    case = "[[ops.custom_relu.cases]]\ninputs = [{{ shape = [{}, {}] }}]\n"
    cases = (case.format(1 + i % 13, 1 + i % 29) for i in range(count))
    (work / "opwright.toml").write_text(header + "".join(cases))
    reports = (f"--{kind}={work}/report.{kind}" for kind in ("json", "junit", "html"))
    return partial(command, "check", work / "opwright.toml", *reports)


def expression(steps: int, work: Path) -> Job:
    text = " + ".join(f"x * {step}" for step in range(steps))
    return lambda: ow.elementwise("long", ["x"], text)(floats(16))


def pickled_ops(count: int, work: Path) -> Job:
    ops = [relu(work)] * count
    return lambda: [pickle.loads(pickle.dumps(op)) for op in ops]


JOBS: dict[str, tuple[int, Callable[[int, Path], Job]]] = {
    "Build a module of N files": (20, module_files),
    "Load it from the cache": (20, cached_files),
    "Call on N floats": (4_000_000, lambda n, work: partial(relu(work), floats(n))),
    "`concat` of N arrays": (10_000, lambda n, _: partial(ow.ops.concat, [floats(3)] * n)),
    "`sort` of N floats": (2_000_000, lambda n, _: partial(ow.ops.sort, floats(n))),
    "Compare N floats": (16_000_000, lambda n, _: partial(assert_close, floats(n), floats(n))),
    "Compare N arrays": (10_000, lambda n, _: partial(assert_close, *[[floats(3)] * n] * 2)),
    "`check_op` on N floats": (
        400_000,
        lambda n, work: partial(check_op, relu(work), "relu", Case([floats(n)])),
    ),
    "`check_grad` on N floats": (
        40_000,
        lambda n, _: partial(check_grad, ow.ops.tanh, Case([floats(n)])),
    ),
    "`opwright check`, a suite of N cases": (1_000, suite),
    "First call of an expression of N terms": (10, expression),
    "Pickle and unpickle N ops": (1_000, pickled_ops),
}


def memory(key: str) -> int:
    return int(Path("/proc/self/status").read_text().split(f"{key}:")[1].split()[0]) << 10


def measure(title: str, size: int) -> tuple[float, int]:
    """Seconds, and the bytes that the job adds to this process's peak."""
    with tempfile.TemporaryDirectory() as work:
        job = JOBS[title][1](size, Path(work))
        Path("/proc/self/clear_refs").write_text("5")  # forgets the peak
        before, start = memory("VmRSS"), time.perf_counter()
        job()
        return time.perf_counter() - start, memory("VmHWM") - before


def main() -> None:
    print_machine()
    print_header("Job", "N", "Time", "At 10 N", "Ratio", "Memory added", "At 10 N")
    with tempfile.TemporaryDirectory() as cache:
        os.environ["OPWRIGHT_CACHE_DIR"] = cache
        with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
            for title, (size, _) in JOBS.items():
                if not all(word in title for word in sys.argv[1:]):
                    continue
                runs = [pool.apply(measure, (title, n)) for n in (size, 10 * size)]
                times = [spell_seconds(seconds) for seconds, _ in runs]
                added = [f"{count / 1e6:.1f} MB" for _, count in runs]
                print_row([title, f"{size:,}", *times, f"{runs[1][0] / runs[0][0]:.1f}", *added])


if __name__ == "__main__":
    main()
