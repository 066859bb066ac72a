"""`opwright check` on sources and libraries."""

import json
import os
import pty
import re
import shutil
import subprocess
import sys

import pytest

from support.projects import ROOT


def test_sources_against_a_built_in(opwright, project):
    shutil.copy(ROOT / "examples/relu/relu.cc", project.root / "mon op é.cc")
    status, text = opwright(
        "check 'mon op é.cc' --against custom_relu=relu --json report.json --cxx-flags=-DMARK"
    )
    assert status == 0
    assert re.search(r"PASSED +custom_relu against relu: \d+ passed, 0 failed, 13 skipped", text)
    compiler = json.loads((project.root / "report.json").read_text())["compiler"]
    assert {"-ffp-contract=off", "-DMARK"} <= set(compiler.split())


def test_a_paddle_file_gets_its_flags_and_its_gradients_checked(opwright, project):
    status, text = opwright(
        f"check {ROOT}/examples/paddle/tanh.cc --against numpy.tanh --json report.json"
    )
    assert status == 0
    assert "custom_tanh.grad against finite differences" in text
    assert "-fwrapv" in (project.root / "report.json").read_text()


def test_a_failure_exits_1_and_prints_a_line_that_replays_it(opwright):
    status, text = opwright(
        "check ops.so --against nan_lost=relu,relu=relu --ops 'nan_*,relu' --dtypes float32"
    )
    assert status == 1
    assert "2 passed, 1 failed" in text
    status, again = opwright(re.search("replay: (.*)", text)[1])
    assert status == 1
    assert "NaN lost" in again
    assert "relu against relu" not in again


def test_a_crash_does_not_stop_the_other_ops(opwright):
    status, text = opwright("check ops.so --against crashes_when_empty=relu --against gelu=gelu")
    assert status == 1
    assert re.findall(r"(PASSED|FAILED) +(\S+)", text) == [
        ("FAILED", "crashes_when_empty"),
        ("PASSED", "gelu"),
        ("PASSED", "gelu.grad"),
    ]


def test_list_runs_nothing(opwright):
    status, text = opwright("check ops.so --list --ops gelu,hangs_on_nan")
    assert (status, text.splitlines()) == (
        0,
        [
            "gelu against gelu",
            "gelu.grad against finite differences",
            "hangs_on_nan is skipped: it has no reference",
        ],
    )


def test_a_module_may_be_in_the_current_folder(opwright, project):
    project.write("nearby_references.py", "def relu(x): return x.clip(0)")
    assert opwright("check ops.so --against relu=nearby_references:relu --only values").status == 0


def test_a_case_may_have_an_attr_for_the_reference_alone(opwright):
    case = """--case '{"inputs": [{"shape": [3, 4]}], "attrs": {"axis": -1}}'"""
    status, text = opwright(f"check ops.so --against sum=sum {case}")
    assert (status, "PASSED  sum.grad" in text) == (0, True)


def test_attrs_seed_and_tolerance(opwright, project):
    project.write("mine.py", "def leaky(x, slope): return x * (x >= 0) + x.clip(None, 0) * 0.501")
    line = "check ops.so --against leaky=mine.py:leaky --attr slope=0.5 --seed 3 --dtypes float32"
    line += """ --case '{"inputs": [{"init": "normal"}]}' """
    assert opwright(line).status == 1
    status, text = opwright(f"{line} --rtol 0.01")
    assert (status, "(seed 3)" in text) == (0, True)


@pytest.mark.parametrize(
    ("line", "text"),
    [
        ("chekc", "no command 'chekc'; the nearest is 'check'"),
        ("check", "there is no opwright.toml here"),
        ("check ops.so --agianst relu", "the nearest is '--against'"),
        ("check ops.so --against rleu=relu", "no op 'rleu'; the nearest is 'relu'"),
        ("check ops.so --ops gleu", "no op 'gleu'; the nearest is 'gelu'"),
        ("check ops.so --against relu=rleu", "no reference 'rleu'; the nearest is 'relu'"),
        ("check ops.so --against relu=numpy:maximun", "the nearest is 'maximum'"),
        ("check ops.so --against relu=absent.py:f", "cannot import 'absent.py'"),
        ("check ops.so --against relu", "must say which op"),
        ("check ops.so --ops relu --dtypes flaot16", "the nearest is 'float16'"),
        ("check ops.so --ops relu --device tpu", "there is no device 'tpu'"),
        ("check ops.so --ops relu --seed x", "invalid int value"),
        ("check ops.so --ops relu --case {", "--case: "),
        ("check ops.so --ops relu --json .", "Is a directory"),
        ("check ops.so --ops zeros", "nothing to check"),
        ("check ops.so --against rms_norm=numpy:abs --attr epsilom=1", "the nearest is 'epsilon'"),
        ("check ops.so --ops relu,zeros", "zeros: it has no reference"),
        ("check ops.so --against nan_lost=nan_lost", "with itself"),
        ("check ops.so --ops relu --cxx-flags=-O1", "cxx_flags would have no effect"),
        ("check ops.so --against relu=leaves.py:f", "SystemExit"),
        ("check ops.so --against relu=sys:exit", "SystemExit"),
        ("check ops.so --ops relu --json r --html r", "a file of its own"),
        ("check --json broken.cc", "would overwrite broken.cc"),
        ("check empty.cc --against relu", "no ops"),
        ("check absent.cc", "absent.cc"),
        ("check absent.so", "absent.so"),
        ("check broken.cc", "oops"),
    ],
)
def test_what_cannot_run_exits_2_and_is_named(opwright, project, line, text):
    project.write("broken.cc", "int x = oops;")
    project.write("empty.cc", "#include <opwright/extension.h>")
    project.write("leaves.py", "raise SystemExit(0)")
    done = opwright(line)
    assert done.status == 2
    assert text in done.text


def test_a_terminal_gets_a_progress_bar(checked):
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "opwright", "check", checked.path, "--ops", "gelu"]
    with subprocess.Popen(command, stdout=theirs, env=os.environ | {"TERM": "xterm"}) as process:
        os.close(theirs)
        shown = b""
        while b"passed in" not in shown:
            shown += os.read(ours, 4096)
    os.close(ours)
    assert process.returncode == 0
    assert re.search(rb"1/2.* gelu.grad against finite differences: \d+ cases", shown)
