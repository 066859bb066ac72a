"""Bandwidth and launch overhead on a GPU, beside PyTorch on the same tensors."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import torch

import opwright as ow
from timing import in_turns, print_header, print_machine, print_row, report

HERE = Path(__file__).parent
EXAMPLES = HERE.parent / "examples/cuda"
Call = Callable[[], torch.Tensor]


class Bandwidth(NamedTuple):
    cells: list[object]
    share: float  # of a copy's
    is_built_in: bool


def time_on_gpu(call: Call, count: int = 10) -> float:
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    call()  # The GPU is busy with this while the timed ones are queued.
    start.record()
    for _ in range(count):
        call()
    end.record()
    end.synchronize()
    return start.elapsed_time(end) / 1e3 / count


def time_queueing(call: Call, count: int = 500) -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(count):
        call()
    return (time.perf_counter() - start) / count


def time_bandwidth(
    dtype: torch.dtype, shape: tuple[int, int], examples: ow.Module
) -> Iterator[Bandwidth]:
    x, y = torch.randn((2, *shape), dtype=dtype, device="cuda")
    row, mask, ops = y[0], x > y, ow.ops
    rms_norm = partial(torch.nn.functional.rms_norm, normalized_shape=shape[1:], eps=1e-6)
    cases = [
        ("`relu`", ops.relu, torch.relu, [x]),
        ("`add`", ops.add, torch.add, [x, y]),
        ("`add` of a row", ops.add, torch.add, [x, row]),
        ("`where`", ops.where, torch.where, [mask, x, y]),
        ("`sum`", ops.sum, torch.sum, [x]),
        ("`sum` of rows", partial(ops.sum, axis=1), partial(torch.sum, dim=1), [x]),
        ("`sum` of columns", partial(ops.sum, axis=0), partial(torch.sum, dim=0), [x]),
        ("The RMS norm", examples.fused_rms_norm, lambda x, w: rms_norm(x, weight=w), [x, row]),
    ]
    for title, ours, theirs, inputs in cases:
        result = ours(*inputs)
        torch.testing.assert_close(result, theirs(*inputs), rtol=2e-2, atol=0.1)
        calls = {
            "ours": partial(ours, *inputs),
            "theirs": partial(theirs, *inputs),
            "copy": x.clone,
        }
        seconds = in_turns({name: partial(time_on_gpu, call) for name, call in calls.items()}, 7)
        moved = sum(each.nbytes for each in [*inputs, result])
        rates = [moved / seconds[name] for name in ("ours", "theirs")]
        share = rates[0] / (2 * x.nbytes / seconds["copy"])
        cells = [title, dtype, shape, *(f"{rate / 1e9:.0f}" for rate in rates), f"{share:.0%}"]
        yield Bandwidth(cells, share, ours is not examples.fused_rms_norm)


def time_bandwidths() -> Iterator[Bandwidth]:
    examples = ow.load("rms_norm", EXAMPLES / "rms_norm.cu")
    for dtype, shape in (torch.float32, (16384, 8192)), (torch.float16, (30011, 5003)):
        yield from time_bandwidth(dtype, shape, examples)


def time_launches() -> dict[str, dict[str, float]]:
    seconds = {}
    x = torch.randn(16, device="cuda")
    users = ow.load("relu", HERE / "cuda/relu_opwright.cu").relu
    for title, ours, theirs in [
        ("A user's relu", users, torch.relu),
        ("`relu`", ow.ops.relu, torch.relu),
        ("`sum`", ow.ops.sum, torch.sum),
    ]:
        calls = {"opwright": partial(ours, x), "PyTorch": partial(theirs, x)}
        seconds[title] = in_turns({n: partial(time_queueing, c) for n, c in calls.items()}, 15)
    return seconds


def main() -> None:
    print_machine(PyTorch=torch.__version__, GPU=torch.cuda.get_device_name())
    print_header("Launch on 16 floats", "opwright", "Peer", "Beats it by")
    for title, seconds in time_launches().items():
        report(title, seconds)
    print_header("Op", "Dtype", "Shape", "opwright, GB/s", "PyTorch, GB/s", "Of a copy's")
    for bandwidth in time_bandwidths():
        print_row(bandwidth.cells)


if __name__ == "__main__":
    main()
