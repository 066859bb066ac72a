"""The process in which checked kernels run."""

import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import opwright as ow
from opwright.testing import check_op
from support.findings import failed, faults
from support.projects import heed_interrupts, inline, python_command, run_python


def test_threads_check_at_once(checked):
    def verdict(name):
        try:
            return check_op(checked[name], lambda x: ow.ops.relu(x)).passed
        except AssertionError:
            return False

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(verdict, ["relu", "read_past_end"] * 4)) == [True, False] * 4


def test_a_forked_child_starts_its_own():
    script = """
        from opwright.testing import check_op
        check_op(ow.ops.abs, "cpu", dtypes="int8")
        child = os.fork()
        report = check_op(ow.ops.abs, "cpu", dtypes="float32")
        if child == 0:
            os._exit(0)
        print(os.waitpid(child, 0)[1], report.passed)
    """
    assert run_python(script) == "0 True"


def test_an_interrupt_ends_a_check_that_hangs_and_its_worker(checked):
    script = """
        from opwright.testing import Case, check_op
        def reference(x):
            print(open(f"/proc/self/task/{os.getpid()}/children").read(), flush=True)
            return x
        check_op(ow.ops.abs, "cpu", dtypes="int8")
        op = ow.load_library(sys.argv[1]).hangs_on_nan
        check_op(op, reference, Case([np.float32("nan")]), timeout=1e6)
    """
    with subprocess.Popen(
        python_command(script, checked.path),
        preexec_fn=heed_interrupts,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        worker = Path("/proc", process.stdout.readline().strip(), "cmdline")
        process.send_signal(signal.SIGINT)
        try:
            assert "KeyboardInterrupt" in process.communicate(timeout=60)[1]
        finally:
            process.kill()
    assert not worker.exists() or not worker.read_bytes()


def test_a_library_that_was_replaced_is_not_checked_in_its_place(checked, kernels, tmp_path):
    op = ow.load_library(shutil.copy(checked.path, tmp_path / "ops.so")).relu
    Path(shutil.copy(kernels.path, tmp_path / "new.so")).replace(tmp_path / "ops.so")
    with pytest.raises(ow.OpError, match="has been replaced"):
        check_op(op, "relu")


def test_a_read_of_a_tensor_that_has_died_is_caught():
    module = inline("""
        ow::Tensor Copy(const ow::Tensor& x) {
          ow::Tensor out = ow::empty_like(x);
          const float* in = x.clone().data<float>();
          for (int64_t i = 0; i < x.numel(); ++i) out.data<float>()[i] = in[i];
          return out;
        }
        OW_BUILD_OP(copy).Inputs({"X"}).Outputs({"Out"}).SetKernelFn(OW_KERNEL(Copy));
    """)
    report = failed(check_op, module.copy, lambda x: x, dtypes=["float32"])
    assert faults(report) == ["crash"]
