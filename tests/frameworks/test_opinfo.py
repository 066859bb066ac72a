"""`opwright check --opinfo`."""

import json
import shlex
from collections import Counter
from pathlib import Path

import pytest

from opwright._cli import main
from opwright._opinfo.counterparts import COUNTERPARTS
from opwright._opinfo.matching import database

OPS = """
#include <opwright/extension.h>
#include <opwright/ops.h>
namespace ow = opwright;
using ow::Tensor;
#define UNARY(name, value) \\
  Tensor Run_##name(const Tensor& x) { return value; } \\
  OW_BUILD_OP(name).Inputs({"X"}).Outputs({"Out"}).SetKernelFn(OW_KERNEL(Run_##name))
#define BINARY(name, value) \\
  Tensor Run_##name(const Tensor& x, const Tensor& y) { return value; } \\
  OW_BUILD_OP(name).Inputs({"X", "Y"}).Outputs({"Out"}).SetKernelFn(OW_KERNEL(Run_##name))
UNARY(mish, ow::multiply(x, ow::tanh(ow::log1p(ow::exp(x.cast(ow::DataType::FLOAT64))))).cast(x.dtype()));
UNARY(rough, ow::multiply(ow::relu(x), 1.0001)).Reference("relu");
UNARY(unstrided, x.is_contiguous() ? ow::relu(x) : ow::abs(x)).AcceptStrided().Reference("relu");
UNARY(crashing, (*static_cast<volatile int*>(nullptr) = 1, x)).Reference("relu");
UNARY(steep, ow::relu(x)).Reference("relu");
Tensor Steep(const Tensor& x, const Tensor& g) { return ow::multiply(g, 2); }
OW_BUILD_GRAD_OP(steep).Inputs({"X", ow::Grad("Out")}).Outputs({ow::Grad("X")}).SetKernelFn(OW_KERNEL(Steep));
UNARY(total, ow::sum(x)).Reference("sum");
BINARY(unpromoted, ow::add(x, y).cast(x.dtype())).Reference("add");
Tensor Lenient(const Tensor& x, const ow::IntArray& shape) try { return ow::call_builtin("reshape", x, shape)[0]; } catch (...) { return x; }
OW_BUILD_OP(lenient).Inputs({"X"}).Attrs({"shape: IntArray"}).Outputs({"Out"}).Reference("reshape").SetKernelFn(OW_KERNEL(Lenient));
"""


@pytest.fixture
def check(project, monkeypatch, capsys):
    """Gives the status, the output and the report."""
    monkeypatch.chdir(project.root)
    monkeypatch.setattr("warnings.formatwarning", None)
    project.write("ops.cc", OPS)

    def run(arguments, suite=""):
        project.write("opwright.toml", f'sources = ["ops.cc"]\n{suite}')
        status = main(
            [
                "check",
                "--json=out.json",
                "--html=out.html",
                "--junit=out.xml",
                *shlex.split(arguments),
            ]
        )
        return status, "".join(capsys.readouterr()), json.loads(Path("out.json").read_text())

    return run


def test_every_built_in_with_a_counterpart_runs_and_99_percent_of_the_samples_pass(check):
    status, text, report = check(f"--opinfo {Path(__file__).with_name('opinfo.toml')}")
    assert status == 0, text
    assert [each["op"] for each in report["checks"] if each["status"] != "passed"] == ["scale"]
    assert {each.name for all in COUNTERPARTS.values() for each in all} <= database().keys()
    counts = sum(
        (
            Counter(of_kind)
            for each in report["checks"]
            for of_kind in each.get("opinfo", {}).values()
        ),
        Counter(),
    )
    assert counts["passed"] >= 0.99 * (counts.total() - counts["left out"]) > 20_000


@pytest.mark.parametrize(
    ("op", "faults"),
    [
        ("rough", ["values: wrong values", "non-contiguous: wrong values"]),
        ("unstrided", ["non-contiguous: wrong values"]),
        ("steep", ["gradients: wrong values"]),
        ("unpromoted", ["promotion: wrong values"]),
        ("lenient", ["errors: no error"]),
        ("crashing", ["values: crash", "non-contiguous: crash"]),
        ("total", []),
    ],
)
def test_each_kind_of_sample_finds_its_fault(check, op, faults):
    status, _, report = check(f"--opinfo --ops {op} --dtypes float32,float64")
    assert [each["fault"] for each in report["checks"][0]["findings"]] == faults
    assert status == bool(faults)


def test_a_suite_may_name_any_op_of_the_database(check):
    assert "it stands for no op of PyTorch's" in check("--opinfo --ops mish")[1]
    for line in 'opinfo = "nn.functional.mish"', 'reference = "torch.nn.functional:mish"':
        status, text, _ = check("--opinfo --ops mish", f"[ops.mish]\n{line}")
        assert (status, "PASSED  mish against torch.nn.functional.mish" in text) == (0, True), text


def test_exceptions_need_reasons_and_an_expected_failure_that_passes_is_reported(check):
    def run(rules):
        status, text, _ = check(
            "--opinfo --ops rough --dtypes float32", f"[ops.rough.opinfo]\n{rules}"
        )
        return status, text

    assert run('tolerance = { rtol = 1e-3, reason = "it approximates" }')[0] == 0
    status, text = run(
        'xfail = { kinds = "values", reason = "known" }\nskip = { kinds = "non-contiguous", reason = "later" }'
    )
    assert "failed as expected: known" in text
    assert "skipped: later" in text
    status, text = run(
        'tolerance = { rtol = 1e-3, reason = "a" }\nxfail = { reason = "mended since" }'
    )
    assert (status, "remove the xfail whose reason is: mended since" in text) == (1, True)
    assert "nothing checked" in run('skip = { reason = "all" }')[1]
    for rules, words in [
        ('xfail = { kinds = "values" }', "ops.rough: opinfo: xfail: it needs a reason"),
        ('skip = { samples = "(", reason = "a" }', "'(' is no regular expression"),
        ('skip = { kinds = "gradient", reason = "a" }', "the nearest is 'gradients'"),
        ('name = "nn.functional.rleu"', "the nearest is 'nn.functional.relu'"),
    ]:
        status, text = run(rules)
        assert (status, words in text) == (2, True), text


def test_a_report_replays_its_failed_ops(check, project):
    check("--opinfo --ops rough,total --dtypes float32")
    (project.root / "out.json").rename("failed.json")
    status, _, report = check("--load failed.json")
    assert (status, [each["reference"] for each in report["checks"]]) == (
        1,
        ["torch.nn.functional.relu"],
    )
