"""Every built-in op beside NumPy and PyTorch. Arguments, if any, name the ops to run."""

import idle_threads  # noqa: F401

# isort: split
import statistics
import sys
from collections.abc import Iterable
from typing import Any

import numpy as np
import torch

import opwright as ow
from op_cases import CASES
from opwright._timing import spell_seconds
from timing import lead, print_header, print_machine, print_row, time_statements

SIDES = {"1K": 32, "64K": 256, "16M": 4096}
COLUMNS = [(size, layout) for size in SIDES for layout in ("dense", "strided")]
ALIASES = {
    "astype",
    "bitwise_not",
    "broadcast_to",
    "cumulative_sum",
    "expand_dims",
    "permute_dims",
    "select",
    "take",
}


def make_arrays(n: int, strided: bool) -> dict[str, np.ndarray]:
    rng = np.random.default_rng(0)
    shape = (n, 2 * n if strided else n)
    x, y = (rng.standard_normal(shape, dtype=np.float32) for _ in range(2))
    i, j = (rng.integers(-10_000, 10_000, shape, dtype=np.int32) for _ in range(2))
    arrays = {"x": x, "y": y, "p": np.abs(x), "z": x + 1j * y, "i": i, "j": j | 1, "s": j & 15}
    arrays |= {"m": x > 0, "k": y > 0, "at": rng.integers(0, n, shape)}
    arrays["padded"] = x[None]
    arrays["image"] = x.reshape(max(1, n // 256), 16, min(n // 4, 256), -1)
    arrays = {name: a[..., :: 2 if strided else 1] for name, a in arrays.items()}
    filters = rng.standard_normal((16, 16, 3, 3), dtype=np.float32)
    return arrays | {"rows": rng.integers(0, n, n), "row": x[0, :n].copy(), "filters": filters}


def time_case(calls: tuple[str, str, str], arrays: dict[str, Any]) -> dict[str, float]:
    """The calls are ours, NumPy's and PyTorch's. An empty one is left out."""
    common = {"np": np, "ops": ow.ops, "torch": torch, "F": torch.nn.functional}
    names = arrays | common | {"rng": np.random.default_rng(0)}
    tensors = {name: as_tensor(value) for name, value in arrays.items()} | common
    rivals = zip(("opwright", "NumPy", "PyTorch"), calls, (names, names, tensors), strict=True)
    statements = {rival: (call, scope) for rival, call, scope in rivals if call}
    torch.set_num_threads(ow.num_threads())
    with np.errstate(all="ignore"):
        return time_statements(statements, rounds=3, seconds=0.015, pause=0.01)


def as_tensor(value: Any) -> Any:
    if not isinstance(value, np.ndarray):
        return value
    if value.dtype.name == "bfloat16":
        return torch.from_numpy(value.view(np.int16)).view(torch.bfloat16)
    return torch.from_numpy(value)


def time_ops(chosen: Iterable[str] = CASES) -> dict[tuple[str, str, str], dict[str, float]]:
    """Each rival's seconds by op, size and layout."""
    if missing := set(ow.ops.__all__) - ALIASES - set(CASES):
        raise SystemExit(f"no benchmark for {sorted(missing)}")
    results = {}
    for size, layout in COLUMNS:
        arrays = make_arrays(SIDES[size], layout == "strided") | {"n": SIDES[size]}
        results |= {(name, size, layout): time_case(CASES[name], arrays) for name in chosen}
    return results


def print_tables(results: dict[tuple[str, str, str], dict[str, float]]) -> None:
    chosen = list(dict.fromkeys(name for name, _, _ in results))
    ratios = {key: lead(seconds) for key, seconds in results.items()}
    print_header("Op", *map(" ".join, COLUMNS))
    for name in chosen:
        cells = [
            f"{spell_seconds(results[name, *c]['opwright'])}, {ratios[name, *c]:.2f}x"
            for c in COLUMNS
        ]
        print_row([name, *cells])
    means = [statistics.geometric_mean(ratios[name, *c] for name in chosen) for c in COLUMNS]
    print_row(["Geometric mean", *(f"{mean:.2f}x" for mean in means)])
    mean = statistics.geometric_mean(ratios.values())
    behind = sum(ratio < 0.9 for ratio in ratios.values())
    print(f"\nGeometric mean of all {len(ratios)} cases: {mean:.2f}x; {behind} are under 0.9x")

    print_header("Worst cases", "opwright", "NumPy", "PyTorch", "Ratio")
    for key in sorted(ratios, key=ratios.__getitem__)[:10]:
        times = [
            spell_seconds(results[key][r]) if r in results[key] else ""
            for r in ("opwright", "NumPy", "PyTorch")
        ]
        print_row([" ".join(key), *times, f"{ratios[key]:.2g}x"])


if __name__ == "__main__":
    print_machine(NumPy=np.__version__, PyTorch=torch.__version__)
    print_tables(time_ops(sys.argv[1:] or CASES))
