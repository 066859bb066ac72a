"""The cuda:native backend, against a driver that records what it is asked."""

import os
import subprocess
import textwrap
from pathlib import Path

import pytest

import opwright as ow
from support.cuda_toolkit import find_toolkit
from support.projects import ROOT, needs_nvcc, run_python

pytestmark = [needs_nvcc, pytest.mark.xdist_group("driver")]
HERE = Path(__file__).parent / "stand_in"

OPENING = """
import pytest
from opwright.testing import check_op, Case, TensorSpec
from support.stand_in import *
from support.findings import failed, faults
mod = ow.load_library(sys.argv[1])
"""
KERNEL = """
__global__ void Nothing() {}
opwright::Tensor OnGpu(const opwright::Tensor& x) { Nothing<<<1, 1>>>(); return x; }
opwright::Tensor OnCpu(const opwright::Tensor& x) { return x.clone(); }
OW_BUILD_OP(op).Inputs({"X"}).Outputs({"Out"})
    .SetKernelFn(OW_KERNEL(OnGpu), "cuda").SetKernelFn(OW_KERNEL(OnCpu), "cpu");
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Runs a script of assertions in a process that has the stand-in for its driver."""
    folder = tmp_path_factory.mktemp("driver")
    flags = ["-std=c++20", "-shared", "-fPIC", f"-I{ROOT}", f"-I{find_toolkit().include}"]
    output = ["-Wl,-soname,libcuda.so.1", "-o", folder / "libcuda.so.1"]
    subprocess.check_call(["c++", *flags, HERE / "driver.cc", *output])
    library = ow.load("stand_in", [HERE / "ops.cc"], extra_include_paths=[ROOT]).path
    paths = {
        "LD_LIBRARY_PATH": str(folder),
        "PYTHONPATH": os.pathsep.join([str(ROOT / "tests"), os.environ.get("PYTHONPATH", "")]),
    }
    return lambda script, *arguments, **settings: run_python(
        OPENING + textwrap.dedent(script), library, *arguments, **paths, **settings
    )


def test_a_call_selects_its_inputs_device_and_restores_the_one_before(run):
    run("""
        x = ow.to_device(X, "cuda:1")
        assert record() == [
            "gpu1 allocate 16 stream 0", "gpu1 copy 16 stream 0", "gpu1 wait stream 0"]
        assert current_context() is None
        DRIVER.cuCtxSetCurrent(100)
        y = mod.twice(x)
        assert record() == ["gpu1 allocate 16 stream 0", "gpu1 launch stream 0"]
        assert (y.device, y.numpy().tolist(), current_context()) == ("cuda:1", [0, 2, 4, 6], 100)
        with pytest.raises(ow.OpError, match="throws: no"):
            mod.throws(x)
        record()
        del y
        assert (record(), current_context()) == (["gpu1 free stream 0"], 100)
    """)


def test_inputs_on_two_gpus_are_refused_by_name_and_may_be_moved(run):
    run("""
        x, y = ow.to_device(X, "cuda:0"), ow.to_device(X, "cuda:1")
        with pytest.raises(ValueError, match="add: input 'y' is on cuda:1, but 'x' is on cuda:0"):
            mod.add(x, y)
        assert mod.add(x, ow.to_device(y, "cuda:0")).numpy().tolist() == [0, 2, 4, 6]
        with ow.use_backend("cuda", "simulator"):
            with pytest.raises(ValueError, match="the simulator's cuda:0"):
                mod.add(x, ow.to_device(y, "cuda:0"))
    """)


def test_copies_and_fills_inside_a_call_are_queued_and_never_waited_for(run):
    run("""
        x = ow.to_device(X, "cuda")
        record()
        y, constants = mod.copy(x), mod.constants(x)
        assert [line.split()[1] for line in record()] == [
            "allocate", "copy", "allocate", "copy", "free", "allocate", "fill", "fill", "fill"]
        assert (y.numpy().tolist(), constants.numpy().tolist()) == (X.tolist(), [0, 0.1, 0])
    """)


def test_a_framework_with_dlpacks_table_gives_the_stream_and_the_memory(run):
    run("""
        Array = with_exchange_table(stream=40)
        x = Array(ow.to_device(X, "cuda:1"))
        record()
        y = mod.twice(x)
        assert (record(), Array.allocated) == (["gpu1 launch stream 41"], [(1, 16)])
        assert list((c.c_float * 4).from_address(y.address)) == [0, 2, 4, 6]
        with pytest.raises(MemoryError, match="huge: .* cannot allocate .* the pool is full"):
            mod.huge(x)
    """)


def test_cupy_gives_its_stream_and_its_memory(run):
    run("""
        cupy = install_cupy(stream=50)
        x = cupy.ndarray(ow.to_device(X, "cuda"))
        record()
        y = mod.twice(x)
        assert (record(), cupy.allocated) == (["gpu0 launch stream 50"], [16])
        ow.testing.assert_close(y, 2 * X)
        assert record() == ["gpu0 copy 16 stream 50", "gpu0 wait stream 50"]
    """)


def test_a_framework_may_give_back_the_array_that_it_allocated(run):
    run("""
        Array = with_exchange_table(stream=40)
        adapter = ow._frameworks.adapter_for(Array)
        def allocate(size, shape, dtype, index):
            array = np.empty(shape, dtype)
            return array.ctypes.data, array
        adapter.allocate = allocate
        adapter.array_in = lambda owner, *place: (owner.tolist(), *place)
        y = mod.twice(Array(ow.to_device(X, "cuda")))
        assert y == ([0, 2, 4, 6], "float32", [4], 0)
    """)


def test_a_library_that_tells_no_stream_is_waited_for(run):
    run("""
        x = Plain(ow.to_device(X, "cuda"))
        record()
        y = mod.twice(x)
        assert record()[1:] == ["gpu0 launch stream 0", "gpu0 wait stream 0"]
    """)


def test_a_consumer_on_another_stream_follows_ours_and_its_memory_is_not_reused_early(run):
    run("""
        x = ow.to_device(X, "cuda")
        record()
        x.__dlpack__(stream=1), x.__dlpack__(), x.__dlpack__(stream=-1)
        assert (record(), x.__dlpack_device__()) == ([], (2, 0))
        x.__dlpack__(stream=60)
        del x
        assert record() == ["gpu0 stream 60 follows 0"]
        ow.to_device(np.empty(256 << 20, "u1"), "cuda").__dlpack__(stream=60)
        assert record()[-3:] == ["gpu0 wait all", "gpu0 free stream 0", "gpu0 free stream 0"]
    """)


def test_xla_gives_its_stream_its_device_and_its_buffer(run):
    run("""
        x, out = ow.to_device(X, "cuda:1"), ow.to_device(X, "cuda:1")
        ow._native.register_xla_call(7, mod.twice, [None], {}, [[0]], [[0]])
        handler = POINTER_IN(ow._native.xla_gpu_handler, None)
        record()
        assert mod.call_as_xla(handler, 7, address_of(x), address_of(out))
        assert (record(), out.numpy().tolist()) == (["gpu1 launch stream 77"], [0, 2, 4, 6])
    """)


def test_a_gpu_with_no_pools_gets_plain_allocations(run):
    script = """
        ow.to_device(X[:0], "cuda")
        assert record() == ["gpu0 allocate 1", "gpu0 free"]
    """
    run(script, STAND_IN_POOLS="0")


def test_running_out_of_memory_names_the_op_and_the_device(run):
    run("""
        with pytest.raises(MemoryError, match="huge: out of memory: cuda:0 has no room"):
            mod.huge(ow.to_device(X, "cuda"))
    """)


def test_the_checker_guards_memory_and_replays_a_graph(run):
    run("""
        case = Case([TensorSpec(5, "float32", strides=[1])])
        report = check_op(mod.copy, np.copy, case, device="cuda:1")
        assert (report.simulated, report.notes) == (False, [])
        report = check_op(mod.through_the_host, np.copy, case, device="cuda")
        assert "cannot be captured" in report.notes[0]
        report = failed(check_op, mod.overruns, np.copy, case, device="cuda")
        assert "writes 4 bytes past the end of a tensor" in report.findings[0].message
        # Its work is not in the graph, as that of a launch on another stream would not be.
        report = failed(check_op, mod.twice, lambda x: 2 * x, case, device="cuda")
        assert faults(report) == ["wrong stream"]
    """)


def test_the_bench_command_times_with_events(run, tmp_path):
    script = """
        import json
        from opwright._cli import main
        words = [sys.argv[1], "--against=twice=numpy:copy", "--shape=4", "--device=cuda"]
        assert main(["bench", *words, "--json", sys.argv[2]]) == 0
        (row,) = json.load(open(sys.argv[2]))["rows"]
        assert (row["op_seconds"], row["reference_device"]) == (0.25, "cpu")
    """
    run(script, tmp_path / "rows.json")


@pytest.mark.parametrize(
    ("status", "words"), [("100", "sees no GPU"), ("803", "803: .* in cuInit")]
)
def test_a_driver_that_does_not_start_says_why(run, status, words):
    script = """
        assert not ow.has_backend("cuda", "native")
        with pytest.raises(ow.OpError, match=sys.argv[2]):
            ow.to_device(X, "cuda")
    """
    run(script, words, STAND_IN_INIT=status)


def test_targets_come_from_the_visible_gpus_unless_they_are_given(run):
    script = """
        def targets(**options):
            with pytest.raises(ow.BuildError) as caught:
                ow.load_inline("search", None, "#error stop", **options)
            return str(caught.value).split("-DOW_GPU_TARGETS=")[1].split()[0]
        assert targets() == "sm_86+sm_90"
        os.environ["OPWRIGHT_CUDA_ARCHS"] = "7.5 75;sm_89"
        assert (targets(), targets(cuda_archs=[9.0])) == ("sm_75+sm_89", "sm_90")
    """
    run(script)


def test_a_gpu_newer_than_nvcc_gets_ptx_and_a_warning(run):
    script = """
        with pytest.warns(ow.BuildWarning, match="does not know this GPU's sm_990, so .* PTX"):
            ow.load_inline("ops", None, "int nothing;")
    """
    run(script, STAND_IN_SECOND_GPU="990")


def test_a_library_for_another_gpu_is_refused_before_it_launches(run):
    script = """
        op = ow.load_inline("ops", None, sys.argv[2], cuda_archs="sm_80").op
        assert op(X).tolist() == X.tolist()
        words = "op: .* built for sm_80, but cuda:1 .* is sm_90; add 90 to cuda_archs"
        with pytest.raises(ow.OpError, match=words):
            op(ow.to_device(X, "cuda:1"))
        # It fits the first, where the real CUDA runtime then finds the stand-in wanting.
        with pytest.raises(ow.OpError, match="op: CUDA error"):
            op(ow.to_device(X, "cuda:0"))
        with ow.use_backend("cuda", "simulator"):
            with pytest.raises(ow.OpError, match="for a real GPU, but .* in the simulator"):
                op(ow.to_device(X, "cuda"))
            op = ow.load_inline("ops", None, sys.argv[2]).op
        with pytest.raises(ow.OpError, match="for the simulator, but .* on a real GPU"):
            op(ow.to_device(X, "cuda"))
    """
    run(script, KERNEL)


def test_the_doctor_lists_the_gpus(run):
    facts = run("print(*(text for _, text, _ in ow._native.describe_toolchain()))")
    assert "for CUDA 12.8\ncuda:0 is a stand-in, sm_86" in facts
    assert "sm_86, sm_90, from the visible GPUs" in facts
