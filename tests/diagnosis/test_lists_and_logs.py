"""Lists of ops, the log of calls, and the suite that is saved from it."""

import os
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest

import opwright as ow
from support.projects import python_command, run_python

X = np.arange(6, dtype="f4").reshape(2, 3)


def logged(capfd, **options):
    with ow.diagnose(**options):
        ow.ops.relu(X), ow.ops.exp(X), ow.ops.expm1(X), ow.ops.relu.grad(X, X)
    return [line.removeprefix("opwright: ") for line in capfd.readouterr().err.splitlines()]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("exp", "exp"),
        (" relu ,\r\n\r\n exp.* ", "relu exp expm1 relu.grad"),
        (r"relu\.grad ex\w{1,1}", "exp relu.grad"),
        ("", "relu exp expm1 relu.grad"),
    ],
)
def test_a_list_has_whole_names_or_patterns(capfd, text, names):
    assert logged(capfd, dump_args=text, level=1) == names.split()


def test_a_list_may_be_a_file_as_editors_save_it(capfd, project, monkeypatch):
    path = project.write("my é/ops.txt", "\ufeffexp  # the first\r\n\r\n  expm1\r\n")
    monkeypatch.chdir(path.parent)
    for given in path, str(path), "ops.txt", "@ops.txt, exp":
        assert logged(capfd, dump_args=given, level=1) == ["exp", "expm1"]
    path.write_text("exp", "utf-16")
    with pytest.raises(ValueError, match="must be saved as UTF-8"):
        logged(capfd, fallback=path)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"fallback": "relu, ex(p"}, r"OPWRIGHT_FALLBACK: 'ex\(p' is no regular expression"),
        ({"autocompare": "*"}, r"write \.\* for any text"),
        ({"autocompare": "lists/absent.txt"}, "cannot read the list 'lists/absent.txt'"),
        ({"dump_args": "4:relu"}, "the level must be 1, 2 or 3, not 4"),
        ({"fallback": "a" * 5000}, "over 1000 bytes"),
        ({"save_suite": "calls.toml"}, "give a list to dump"),
    ],
)
def test_a_bad_list_is_refused_by_name(capfd, options, words):
    with pytest.raises(ValueError, match=words):
        logged(capfd, **options)


def test_a_pattern_that_matches_no_op_is_reported_at_the_end(capfd):
    with pytest.warns(ow.DiagnosisWarning, match="'rleu' matches no op; the nearest is 'relu'"):
        logged(capfd, fallback="rleu, exp")


def test_each_level_adds_to_the_log(capfd):
    x = np.arange(40, dtype="f4").reshape(2, 20).T
    x[19, 1] = np.nan
    for level in 1, 2, 3:
        with ow.diagnose(dump_args="sum", level=level):
            ow.ops.sum(x, 0)
    attrs = "axis=0, keepdims=false, dtype=None"
    first = ", ".join(f"{n}, {n + 20}" for n in range(8))
    assert capfd.readouterr().err.replace("opwright: ", "").splitlines() == [
        "sum",
        f"sum(x=float32 (20, 2) strides (1, 20), {attrs})",
        "sum gave float32 (2,) strides (1,)",
        f"sum(x=float32 (20, 2) strides (1, 20) [{first}, ...] from 0 to 38 with 1 NaN, {attrs})",
        "sum gave float32 (2,) strides (1,) [190, nan]",
    ]


def test_a_runs_distinct_calls_become_a_suite_that_passes_even_if_the_run_crashes(mod, project):
    script = """
        mod, rng = ow.load("diagnosed", sys.argv[1]), np.random.default_rng(0)
        for rows in 3, 5, 3:
            x = rng.standard_normal((7, rows), "f4").T
            mod.right_tanh(x)
            ow.ops.log(abs(x) + 1)
            ow.ops.gather(x, rng.integers(0, 7, 100), 1)
            ow.ops.concat([x, x])
        os.abort()
    """
    source = project.write("ops.cc", (Path(__file__).parent / "kernels/ops.cc").read_bytes())
    settings = {"OPWRIGHT_DUMP_ARGS": "1", "OPWRIGHT_SAVE_SUITE": "ci/calls.toml"}
    subprocess.run(python_command(script, source), env=os.environ | settings, cwd=project.root)
    own, builtins = (project.root / f"ci/{name}.toml" for name in ("calls", "calls-2"))
    table = tomllib.loads(own.read_text())
    cases = table["ops"]["right_tanh"]["cases"]
    assert table["sources"] == ["../ops.cc"]
    assert [(each["inputs"][0]["shape"], each["inputs"][0]["strides"]) for each in cases] == [
        ([3, 7], [1, 3]),
        ([5, 7], [1, 5]),
    ]
    assert list(tomllib.loads(builtins.read_text())["ops"]) == ["log", "gather", "concat"]
    for path in own, builtins:
        subprocess.check_call([sys.executable, "-m", "opwright", "check", path])


def test_a_suite_of_the_users_own_is_never_replaced(capfd, project):
    path = project.write("opwright.toml", "version = 1")
    with pytest.raises(ValueError, match="would replace"):
        logged(capfd, dump_args="relu", save_suite=path)
    assert path.read_text() == "version = 1"


def test_the_environment_reports_at_exit_and_refuses_a_bad_list_at_import(mod):
    def run(**settings):
        command = python_command("ow.load_library(sys.argv[1]).capped(np.full(1, 5.0))", mod.path)
        return subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)

    done = run(OPWRIGHT_AUTOCOMPARE="capped, absent")
    assert done.returncode == 0
    for words in "capped does not match relu", "not match in 1 of 1 call", "'absent' matches no op":
        assert words in done.stderr
    assert "OPWRIGHT_FALLBACK: '[' is no regular" in run(OPWRIGHT_FALLBACK="[").stderr


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_each_process_saves_a_suite_of_its_own(project, method):
    script = """
        import multiprocessing
        ow.ops.multiply(np.ones(2, "f2"), 0.1)
        context = multiprocessing.get_context(sys.argv[1])
        child = context.Process(target=ow.ops.abs, args=[np.arange(3)])
        child.start(), child.join()
        ow.ops.abs(np.ones(4))
    """
    run_python(script, method, OPWRIGHT_DUMP_ARGS="1", OPWRIGHT_SAVE_SUITE=f"{project.root}/s.toml")
    suites = sorted(project.root.glob("s*.toml"))
    assert [list(tomllib.loads(each.read_text())["ops"]) for each in suites] == [
        ["abs"],
        ["multiply", "abs"],
    ]
    for path in suites:
        subprocess.check_call([sys.executable, "-m", "opwright", "check", path])
