"""Editors, debuggers, launchers, progress and Ctrl-C."""

import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

import opwright as ow
from support.projects import constant_op, needs_nvcc, wait_until


def test_compile_commands_are_written_even_if_the_build_fails_and_other_entries_stay(project):
    other = {"directory": "/elsewhere", "file": "main.c", "command": "cc main.c"}
    database = project.write("compile_commands.json", "\ufeff" + json.dumps([other]))
    source = project.write('é "x"/op.cc', constant_op("VALUE"))
    with pytest.raises(ow.BuildError, match="VALUE"):
        project.load(source, compile_commands=project.root)
    assert len(json.loads(database.read_text())) == 2
    project.load(source, compile_commands=database, extra_cxx_cflags="-DVALUE=1")
    kept, ours = json.loads(database.read_text())
    assert (kept, ours["file"]) == (other, str(source))
    subprocess.check_call([*ours["arguments"], "-fsyntax-only"], cwd=ours["directory"])


def test_a_file_that_holds_no_compile_commands_is_left_alone(project):
    settings = project.write("settings.json", '{"tabs": 2}')
    with pytest.raises(ValueError, match=r"settings\.json holds something other than compile"):
        ow.load_inline("ops", constant_op(1), compile_commands=settings)
    assert settings.read_text() == '{"tabs": 2}'


@pytest.mark.skipif(not shutil.which("clangd"), reason="clangd is not installed")
def test_clangd_finds_no_fault_in_an_op(project, monkeypatch):
    monkeypatch.chdir(project.root)
    project.write("op.cc", constant_op("VALUE"))
    project.load("op.cc", compile_commands=True, extra_cxx_cflags="-DVALUE=1")
    subprocess.check_call(["clangd", "--check=op.cc", "--check-lines=1"])


@needs_nvcc
def test_a_cuda_source_gets_a_command_for_clang_and_symbols_for_the_device(project):
    project.write("op.cu", "__global__ void Kernel(int* x) { *x = VALUE; }")
    flags = ["-DVALUE=1", "--use_fast_math"]
    options = {"compile_commands": project.root, "debug": True, "extra_cuda_cflags": flags}
    module = project.load("op.cu", **options)
    (entry,) = json.loads((project.root / "compile_commands.json").read_text())
    assert {"cuda", "-DVALUE=1"} <= set(entry["arguments"])
    assert "--use_fast_math" not in entry["arguments"]
    assert b".debug_line" in Path(module.path).read_bytes()


def test_a_debug_build_has_lines_and_no_optimisation(project):
    prelude = "#ifdef __OPTIMIZE__\n#define LEVEL 1\n#else\n#define LEVEL 0\n#endif"
    source = project.write("op.cc", constant_op("LEVEL", prelude=prelude))
    for debug in False, True:
        module = project.load("op.cc", debug=debug)
        symbols = subprocess.check_output(["nm", "--line-numbers", module.path], text=True)
        assert (module.answer(), f"{source}:" in symbols) == (not debug, debug)


def test_a_launcher_runs_each_compile_and_changes_no_key(project, monkeypatch):
    launcher = project.write("launch", f'#!/bin/sh\necho "$@" >> {project.root}/runs\nexec "$@"')
    launcher.chmod(0o755)
    project.write("op.cc", constant_op(1))
    monkeypatch.setenv("OPWRIGHT_COMPILER_LAUNCHER", str(launcher))
    launched = project.load("op.cc")
    assert project.take_compiled() == ["op.cc"]
    monkeypatch.delenv("OPWRIGHT_COMPILER_LAUNCHER")
    assert project.load("op.cc").path == launched.path
    monkeypatch.setenv("OPWRIGHT_COMPILER_LAUNCHER", "no-such-cache")
    with pytest.raises(ow.BuildError, match="OPWRIGHT_COMPILER_LAUNCHER names 'no-such-cache'"):
        ow.load_inline("ops", constant_op("2 + 40"), build_directory=project.cache)


@pytest.mark.skipif(not shutil.which("ccache"), reason="ccache is not installed")
@pytest.mark.parametrize("setting", ["OPWRIGHT_COMPILER_LAUNCHER=ccache", "CXX=ccache c++"])
def test_ccache_serves_an_emptied_cache_and_header_edits_are_still_seen(
    project, monkeypatch, setting
):
    monkeypatch.setenv(*setting.split("="))
    monkeypatch.setenv("CCACHE_DIR", str(project.root / "ccache"))
    project.write("op.cc", constant_op("VALUE", prelude='#include "value.h"'))
    for value, cache in (1, "first"), (1, "second"), (2, "second"):
        project.write("value.h", f"#define VALUE {value}")
        assert project.load("op.cc", build_directory=project.root / cache).answer() == value
    counts = dict(map(str.split, subprocess.getoutput("ccache --print-stats").splitlines()))
    assert int(counts["direct_cache_hit"]) + int(counts["preprocessed_cache_hit"]) == 1


@pytest.mark.skipif(not shutil.which("ccache"), reason="ccache is not installed")
def test_ccache_hides_neither_another_checkouts_header_nor_a_new_one(project, monkeypatch):
    monkeypatch.chdir(project.root)
    monkeypatch.setenv("OPWRIGHT_COMPILER_LAUNCHER", "ccache")
    monkeypatch.setenv("CCACHE_DIR", str(project.root / "ccache"))
    monkeypatch.setenv("CCACHE_BASEDIR", str(project.root))
    monkeypatch.setenv("CCACHE_SLOPPINESS", "include_file_mtime,include_file_ctime")
    for value, (name, folder) in enumerate([("a", "second"), ("b", "second"), ("b", "first")]):
        project.write(f"{name}/op.cc", constant_op("VALUE", prelude="#include <value.h>"))
        project.write(f"{name}/{folder}/value.h", f"#define VALUE {value}")
        folders = [f"{name}/first", f"{name}/second"]
        assert project.load(f"{name}/op.cc", extra_include_paths=folders).answer() == value


def is_running(process):
    return subprocess.getoutput(f"cat /proc/{process}/stat").rpartition(") ")[2][:2] in (
        "R ",
        "S ",
        "D ",
        "T ",
    )


@pytest.fixture
def stalled(project, monkeypatch):
    """A process whose two compilers each wait for a child, with the numbers of all four."""
    stall = f'case "$*" in *" -c "*) sleep 600 & echo $$ $! >> {project.root}/pids; wait;; esac'
    monkeypatch.setenv("CXX", project.wrap_compiler(before=stall))
    monkeypatch.setenv("MAX_JOBS", "2")
    pids = project.write("pids", "")
    loader = project.start_loading(*(project.write(f"{name}.cc", name) for name in "abc"))
    wait_until(lambda: len(pids.read_text().split()) == 4)
    yield loader, pids.read_text().split()
    subprocess.run(["kill", "-KILL", "--", f"-{loader.pid}"], capture_output=True)
    loader.stdout.close()
    loader.wait()


def test_a_long_build_reports_progress_and_an_interrupt_stops_the_compilers(project, stalled):
    loader, compilers = stalled
    line = loader.stdout.readline()
    assert line.startswith("opwright: building ops, ")
    assert line.endswith(" s: compiling a.cc, b.cc (0 of 3 done)\n")
    assert all(map(is_running, compilers))
    loader.send_signal(signal.SIGINT)  # to Python alone, as a notebook's button does
    assert loader.communicate(timeout=60)[0].endswith("KeyboardInterrupt\n")
    assert not any(map(is_running, compilers))
    assert not [*project.cache.glob("*/scratch/*"), *project.cache.glob("*/locks/*")]


def test_a_terminals_interrupt_is_no_build_error(stalled):
    loader, _ = stalled
    os.killpg(loader.pid, signal.SIGINT)
    printed = loader.communicate(timeout=60)[0]
    assert printed.endswith("KeyboardInterrupt\n")
    assert "BuildError" not in printed


def test_an_interrupt_ends_the_wait_for_another_build(project, stalled):
    waiter = project.start_loading("a.cc")
    assert "waiting for another build of a.cc" in waiter.stdout.readline()
    waiter.send_signal(signal.SIGINT)
    assert waiter.communicate(timeout=60)[0].endswith("KeyboardInterrupt\n")
    assert all(map(is_running, stalled[1]))
