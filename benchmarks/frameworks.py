"""One op on each framework's arrays, beside that framework's own way of adding an op."""

import tempfile
import warnings
from pathlib import Path

import numpy as np
import torch
import tvm_ffi

import opwright.cpp_extension
from peer_builds import build_with_pytorch, build_with_tvm
from timing import print_header, print_machine, race, report

with warnings.catch_warnings(action="ignore"):
    import jax
    import paddle.utils.cpp_extension

HERE = Path(__file__).parent
SOURCE = str(HERE.parent / "examples/paddle/relu.cc")
SIZES = {"16": 16, "3M": 3_000_017}


def time_pytorch(relu: opwright.Op, work: Path) -> None:
    extension = build_with_pytorch(work)
    tvm = build_with_tvm(work)
    names = {"relu": relu, "torch": torch, "pybind": extension.relu, "tvm": tvm.relu}
    names |= {"dispatched": torch.ops.peer.relu.default, "tracked": extension.differentiable_relu}
    names |= {
        "compiled": torch.compile(lambda x: relu(x)),
        "their_compiled": torch.compile(lambda x: torch.relu(x)),
    }
    for title, size in SIZES.items():
        names |= {"x": torch.randn(size), "w": torch.randn(size, requires_grad=True)}
        calls = {
            "opwright": "relu(x)",
            "pybind extension": "pybind(x)",
            "`torch.ops`": "dispatched(x)",
            "tvm-ffi": "tvm(x, torch.empty_like(x))",
        }
        report(f"PyTorch, {title} floats", race(calls, names))
        both = {
            "opwright": "torch.autograd.grad(relu(w), w, x)",
            "C++ `autograd::Function`": "torch.autograd.grad(tracked(w), w, x)",
        }
        report("The same, forward and backward", race(both, names))
        report(
            "The same under `torch.compile`",
            race({"opwright": "compiled(x)", "`torch.relu`": "their_compiled(x)"}, names),
        )


def time_paddle(relu: opwright.Op, work: Path) -> None:
    theirs = paddle.utils.cpp_extension.load("relu", [SOURCE], build_directory=str(work))
    names = {"relu": relu, "theirs": theirs.custom_relu, "grad": paddle.grad}
    for title, size in SIZES.items():
        names |= {
            "x": paddle.randn([size]),
            "w": paddle.to_tensor(paddle.randn([size]), stop_gradient=False),
        }
        report(
            f"Paddle, {title} floats",
            race({"opwright": "relu(x)", "Paddle's custom op": "theirs(x)"}, names),
        )
        both = {"opwright": "grad(relu(w), w, x)", "Paddle's custom op": "grad(theirs(w), w, x)"}
        report("The same, forward and backward", race(both, names))


def time_jax(relu: opwright.Op) -> None:
    def callback(x: jax.Array) -> jax.Array:
        return jax.pure_callback(
            lambda x: np.maximum(np.asarray(x), 0), jax.ShapeDtypeStruct(x.shape, x.dtype), x
        )

    names = {
        "relu": relu,
        "own": jax.nn.relu,
        "jitted": jax.jit(relu),
        "own_jitted": jax.jit(jax.nn.relu),
        "callback": jax.jit(callback),
    }
    for title, size in SIZES.items():
        names["x"] = jax.random.normal(jax.random.key(0), [size])
        for how, calls in [
            (
                "jitted",
                {
                    "opwright": "jitted",
                    "`jax.nn.relu`": "own_jitted",
                    "`pure_callback`": "callback",
                },
            ),
            ("eager", {"opwright": "relu", "`jax.nn.relu`": "own"}),
        ]:
            waited = {rival: f"{name}(x).block_until_ready()" for rival, name in calls.items()}
            report(f"JAX, {title} floats, {how}", race(waited, names))


def main() -> None:
    print_machine(
        PyTorch=torch.__version__,
        Paddle=paddle.__version__,
        JAX=jax.__version__,
        **{"tvm-ffi": tvm_ffi.__version__},
    )
    print_header("Call", "opwright", "Peers", "Beats the fastest by")
    with tempfile.TemporaryDirectory() as work:
        relu = opwright.cpp_extension.load("relu", [SOURCE], build_directory=work).custom_relu
        time_pytorch(relu, Path(work))
        time_paddle(relu, Path(work))
        time_jax(relu)


if __name__ == "__main__":
    main()
