"""`opwright check --coverage`, as gcovr reads it."""

import json
import subprocess
import sys

import pytest

pytest.importorskip("gcovr")

SOURCE = """#include <opwright/extension.h>
#include <opwright/ops.h>
opwright::Tensor Relu(const opwright::Tensor& x) {
  if (x.dtype() == opwright::DataType::FLOAT64)
    return opwright::relu(x);
  if (x.numel() == 123456)
    return x;
  return opwright::maximum(x, WRONG);
}
OW_BUILD_OP(relu).Inputs({"X"}).Outputs({"Out"}).SetKernelFn(OW_KERNEL(Relu));
"""


def test_gcovr_shows_the_lines_that_no_case_of_this_run_reached(project):
    def unreached(arguments, status):
        command = [sys.executable, "-m", "opwright", "check", "my ops/op.cc", "--coverage"]
        assert subprocess.run([*command, *arguments.split()], cwd=project.root).returncode == status
        command = [sys.executable, "-m", "gcovr", "build/coverage", "--json", "-"]
        (file,) = json.loads(subprocess.check_output(command, cwd=project.root))["files"]
        assert file["file"] == "my ops/op.cc"
        return [line["line_number"] for line in file["lines"] if line["count"] == 0]

    project.write("my ops/op.cc", SOURCE)
    assert unreached("--cxx-flags=-DWRONG=0 --dtypes=float32,float64", 0) == [7]
    assert unreached("--cxx-flags=-DWRONG=0 --dtypes=float64", 0) == [6, 7, 8]
    assert unreached("--cxx-flags=-DWRONG=1 --dtypes=float32", 1) == [5, 7]


def test_a_built_library_has_no_coverage(opwright):
    done = opwright("check ops.so --coverage")
    assert (done.status, "so --coverage would have no effect" in done.text) == (2, True)
