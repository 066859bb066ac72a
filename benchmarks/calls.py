"""Calls with NumPy arrays in every form, beside pybind11 and tvm-ffi."""

import tempfile
import threading
from pathlib import Path

import numpy as np
import pybind11
import tvm_ffi

import opwright as ow
from loading import python_output
from opwright._timing import spell_seconds
from peer_builds import build_extension, build_with_tvm
from timing import in_turns, print_header, print_machine, race, report

HERE = Path(__file__).parent


def time_calls(work: Path) -> None:
    x = np.random.default_rng(0).standard_normal(16, dtype=np.float32)
    ours = ow.load("wide", HERE / "wide_ops.cc", build_directory=work)
    bound = build_extension("pybind_relu", work)
    names = {"x": x, "out": np.empty_like(x), "arrays": [x] * 100, "ours": ours, "bound": bound}
    names |= {"tvm": build_with_tvm(work).relu, "relu": ours.custom_relu, "their_relu": bound.relu}
    names |= {"bare": build_extension("c_api_relu", work).relu}
    plain = {"opwright": "relu(x)", "pybind11": "their_relu(x)", "tvm-ffi": "tvm(x, out)"}

    def beside_pybind(call: str) -> dict[str, str]:
        return {"opwright": f"ours.{call}", "pybind11": f"bound.{call}"}

    for title, statements in {
        "16 floats, beside the floor": {"opwright": "relu(x)", "NumPy's bare C API": "bare(x)"},
        "By keyword": {"opwright": "ours.custom_relu(x=x)", "pybind11": "bound.by_name(x=x)"},
        "Into `out=`": {"opwright": "relu(x, out=out)", "tvm-ffi": "tvm(x, out)"},
        "8 arrays and 4 attrs": beside_pybind(f"many({'x, ' * 8}3, 0.5, True, (2, 3))"),
        "A list of 100 arrays": beside_pybind("listed(arrays)"),
    }.items():
        report(title, race(statements, names))
    done = threading.Event()
    threading.Thread(target=done.wait).start()
    report("With a second Python thread", race(plain, names))
    done.set()


def time_fused(work: Path) -> None:
    x, gate = np.random.default_rng(0).standard_normal((2, 1000, 300), dtype=np.float32)
    swiglu = ow.load("fused", HERE.parent / "examples/fused/fused.cc", build_directory=work).swiglu
    statements = {
        "opwright": "swiglu(x, gate)",
        "built-ins": "ops.multiply(x, ops.silu(gate))",
        "`silu` alone": "ops.silu(gate)",
    }
    names = {"swiglu": swiglu, "ops": ow.ops, "x": x, "gate": gate}
    report("A user's fused `x * silu(gate)`, 300K", race(statements, names))


def main() -> None:
    print_machine(
        NumPy=np.__version__, pybind11=pybind11.__version__, **{"tvm-ffi": tvm_ffi.__version__}
    )
    print_header("Call", "opwright", "Peers", "Beats the fastest by")
    with tempfile.TemporaryDirectory() as work:
        time_calls(Path(work))
        time_fused(Path(work))
    script = "import numpy, time; t = time.time(); import opwright; print(time.time() - t)"
    seconds = in_turns({"import": lambda: python_output(script)}, 9)["import"]
    print(f"\n`import opwright` after NumPy: {spell_seconds(seconds)}")


if __name__ == "__main__":
    main()
