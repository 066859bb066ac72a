"""`opwright check --opinfo`."""

import json
import shlex
from collections import Counter
from pathlib import Path

import pytest

from opwright._cli import main
from opwright._opinfo.counterparts import COUNTERPARTS
from opwright._opinfo.matching import database


@pytest.fixture
def check(project, monkeypatch, capsys):
    """Gives the status, the output and the report."""
    monkeypatch.chdir(project.root)
    monkeypatch.setattr("warnings.formatwarning", None)
    project.write("ops.cc", Path(__file__).with_name("opinfo_ops.cc").read_text())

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
        ("declining", ["gradients: raised an error"]),
        ("partial", ["gradients: raised an error"]),  # only where x is broadcast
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
        'xfail = { kinds = "values", reason = "known" }\n'
        'skip = { kinds = "non-contiguous", reason = "later" }'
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
