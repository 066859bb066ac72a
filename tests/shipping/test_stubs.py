"""The stubs of a shipped package, as mypy reads them."""

import subprocess
import sys

import pytest

from opwright._settings import settings_for
from opwright._shipping.package import write_package

OPS = r"""
#include <string>
#include <tuple>
using opwright::Tensor;
Tensor Same(const Tensor& x) { return x; }
std::tuple<Tensor, Tensor> Rich(const std::vector<Tensor>& x, const opwright::optional<Tensor>&,
                                const std::string&, const std::vector<int>&, float) {
  return {x[0], x[0]};
}
OW_BUILD_OP(list).Doc("\"\"\" ''\' \\ é\nimport os").Inputs({"Self"}).Outputs({"Out"})
    .SetKernelFn(OW_KERNEL(Same));
OW_BUILD_OP(lambda).Inputs({"X"}).Outputs({"Out"}).SetKernelFn(OW_KERNEL(Same));
OW_BUILD_OP(rich).Inputs({opwright::Vec("X"), opwright::Optional("Bias")}).Outputs({"A", "B"})
    .Attrs({"mode: std::string", "axes: std::vector<int>", "lambda: float = 1"})
    .SetKernelFn(OW_KERNEL(Rich));
"""
PROGRAM = """
import typed
class Array: ...
x = Array()
same: Array = typed.list(self=x, out=x)
both: list[Array] = typed.rich([x], None, "a", (1, 2), lambda_=2)
name: str = typed.rich.schema.name
typed.rich([x], None, 3, [1])
typed.rich([x], None, "a", [1.5])
typed.list()
typed.missing(x)
wrong: int = typed.list(x)
"""


def test_mypy_accepts_right_calls_and_refuses_wrong_ones(project):
    pytest.importorskip("mypy")
    write_package(settings_for("typed", cpp_source=OPS), project.root / "typed")
    project.write("program.py", PROGRAM)
    command = [sys.executable, "-m", "mypy", "--strict", "program.py"]
    lines = subprocess.run(command, cwd=project.root, capture_output=True, text=True).stdout
    places = [line.split(": ")[0] for line in lines.splitlines() if ": error: " in line]
    assert places == [f"program.py:{number}" for number in range(8, 13)], lines
