"""Every speed goal, with the peers taking turns. The argument is a folder for the results."""

import idle_threads  # noqa: F401

# isort: split
import contextlib
import statistics
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pybind11
import torch
import tvm_ffi

import gpu
import ops
import opwright as ow
from goal_report import Row, draw_chart, table_of
from loading import OURS, OURS_FOR_PADDLE, TVM, python_output, time_loads
from peer_builds import build_extension, build_with_pytorch, build_with_tvm
from timing import lead, print_machine, race


def loading(work: Path) -> Iterator[Row]:
    for suffix, ours, pause, goals in [
        ("", OURS, 1, {"after an edit": 5, "empty cache": 4, "cached": 4}),
        (", Paddle's header", OURS_FOR_PADDLE, 4, {"after an edit": 3, "empty cache": 1.5}),
    ]:
        folder = Path(tempfile.mkdtemp(dir=work))
        seconds = time_loads({"opwright": ours, "tvm-ffi": TVM}, folder, rounds=7, pause=pause)
        for situation, goal in goals.items():
            yield Row.of_race(f"Load, {situation}{suffix}", seconds[situation], goal)


def calling(work: Path) -> Iterator[Row]:
    x = np.random.default_rng(0).standard_normal(16, dtype=np.float32)
    names = {
        "ours": ow.load("relu", OURS.source, build_directory=work).custom_relu,
        "bound": build_extension("pybind_relu", work).relu,
        "tvm": build_with_tvm(work).relu,
        "extension": build_with_pytorch(work).relu,
        "dispatched": torch.ops.peer.relu.default,
        "empty_like": torch.empty_like,
    }
    calls = {"opwright": "ours(x)", "pybind11": "bound(x)", "tvm-ffi": "tvm(x, out)"}
    seconds = race(calls, names | {"x": x, "out": np.empty_like(x)}, rounds=31)
    yield Row.of_race("Call on 16 floats, NumPy", seconds, 2)

    calls = {"opwright": "ours(x)", "its pybind extension": "extension(x)"}
    calls |= {"tvm-ffi": "tvm(x, empty_like(x))", "`torch.ops`": "dispatched(x)"}
    seconds = race(calls, names | {"x": torch.tensor(x)}, rounds=31)
    own = {
        "opwright": seconds["opwright"],
        "its pybind extension": seconds.pop("its pybind extension"),
    }
    yield Row.of_race("Call on 16 floats, PyTorch", own, 1.25)
    yield Row.of_race("The same, other peers", seconds, 2)


def comparing() -> Iterator[Row]:
    statements = {
        "opwright": "ow.testing.assert_close(a, b)",
        "NumPy": "np.testing.assert_allclose(a, b, 1.3e-6, 1e-5)",
        "PyTorch": "torch.testing.assert_close(s, t)",
    }
    for title, shape, goal in ("16M", (1 << 24,), 20), ("52", (13, 4), 10):
        a = np.random.default_rng(0).standard_normal(shape, dtype=np.float32)
        b = a * np.float32(1 + 2e-7)
        names = {"np": np, "ow": ow, "torch": torch, "a": a, "b": b}
        names |= {"s": torch.from_numpy(a), "t": torch.from_numpy(b)}
        yield Row.of_race(f"Compare {title} float32", race(statements, names, rounds=7), goal)
    ours, theirs = map(
        megabytes_added_by, ["ow.testing.assert_close", "np.testing.assert_allclose"]
    )
    cells = f"{ours:.2f} MB", f"NumPy {theirs:.0f} MB", f"{ours:.2f} MB", "under 1 MB"
    yield Row("Memory to compare 16M", *cells, 1 / max(ours, 0.01))


def megabytes_added_by(check: str) -> float:
    peak = "int(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    return python_output(
        "import numpy as np, numpy.testing, opwright as ow; a = np.ones(1 << 24, 'f4'); b = a + 0\n"
        f"check = {check}; before = {peak}; check(a, b); print(({peak} - before) / 1024)"
    )


def built_ins(folder: Path) -> Iterator[Row]:
    results = ops.time_ops()
    with (folder / "ops.md").open("w") as file, contextlib.redirect_stdout(file):
        ops.print_tables(results)
    leads = {key: lead(seconds) for key, seconds in results.items()}
    mean = statistics.geometric_mean(leads.values())
    peers = "the faster of NumPy and PyTorch"
    yield Row.of_ratio("Built-ins, geometric mean", f"{len(leads)} cases", peers, mean, 2)
    for title, are_products, goal in ("case", False, 0.9), ("`matmul` or `conv2d`", True, 0.8):
        group = [key for key in leads if (key[0] in ("matmul", "conv2d")) == are_products]
        worst = min(group, key=leads.__getitem__)
        behind = f"{sum(leads[key] < goal for key in group)} of {len(group)} miss it"
        row = Row.of_race(f"Worst {title}: {' '.join(worst)}", results[worst], goal)
        yield row._replace(ours=f"{row.ours}; {behind}")


def on_a_gpu() -> Iterator[Row]:
    titles = "CUDA elementwise and reductions, worst", "CUDA launch, worst"
    if not torch.cuda.is_available():
        yield Row(titles[0], "no GPU", "", "", "0.85x a copy", None)
        yield Row(titles[1], "no GPU", "", "", "1x", None)
        return
    share = min(rate.share for rate in gpu.time_bandwidths() if rate.is_built_in)
    yield Row.of_ratio(titles[0], "", "a copy on the device", share, 0.85)
    yield Row.of_race(titles[1], min(gpu.time_launches().values(), key=lead), 1)


def main() -> None:
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    versions = {"NumPy": np, "PyTorch": torch, "pybind11": pybind11, "tvm-ffi": tvm_ffi}
    print_machine(**{name: module.__version__ for name, module in versions.items()})
    rows = []
    with tempfile.TemporaryDirectory() as work:
        for part in (
            loading(Path(work)),
            calling(Path(work)),
            comparing(),
            built_ins(folder),
            on_a_gpu(),
        ):
            for row in part:
                print(f"{row.measure}: {row.result or row.verdict}", file=sys.stderr)
                rows.append(row)
    (folder / "goals.md").write_text(table_of(rows))
    draw_chart(rows, folder / "goals.svg")
    print(f"\n{table_of(rows)}\nThe table, its chart and each built-in's times are in {folder}.")


if __name__ == "__main__":
    main()
