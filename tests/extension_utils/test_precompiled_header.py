"""The main header is precompiled in the background, and never changes a result."""

import fcntl
import os
import shutil
import time
from pathlib import Path

import pytest

import opwright as ow
from opwright.cpp_extension import load
from support.projects import constant_op, run_python

INCLUDE = '#include "paddle/extension.h"\n'


def op(value, start=INCLUDE):
    return f"""{start}
std::vector<paddle::Tensor> F() {{ return {{paddle::full({{}}, {value})}}; }}
PD_BUILD_OP(answer).Outputs({{"Out"}}).SetKernelFn(PD_KERNEL(F));
"""


def precompiled(cache):
    """The headers in the cache, once the program that makes them has ended."""
    folder = os.open(cache / "v2/compilers", os.O_RDONLY)
    try:
        for _ in range(1200):
            try:
                fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return sorted(cache.glob("v2/precompiled/*"))
            except BlockingIOError:
                time.sleep(0.1)
    finally:
        os.close(folder)
    raise TimeoutError


def test_edits_use_it_where_that_changes_nothing(project, capfd):
    def answer(text):
        source = project.write("op.cc", text)
        module = load("ops", [source], build_directory=project.cache, verbose=True)
        return int(module.answer()), "prelude.h" in capfd.readouterr().err

    assert answer(op(1)) == (1, False)
    (header,) = precompiled(project.cache)
    assert answer(op(2)) == (2, True)

    project.write("own.h", f"#ifndef OWN_H_\n#define OWN_H_\n#include <cmath>\n{INCLUDE}#endif")
    saved = '\ufeff/* © */\r\n// licence\r\n#include <iostream>\r\n  #  include "own.h" // why\r\n'
    assert answer(op(3, saved)) == (3, True)
    assert answer(op("LIKELY", "#define LIKELY 4\n" + INCLUDE)) == (4, False)

    project.write("settings", "#define LIKELY 7")
    assert answer(op("LIKELY", '#include "settings"\n' + INCLUDE)) == (7, False)

    header.write_bytes(header.read_bytes()[: 1 << 20])
    assert answer(op(5))[0] == 5
    (header,) = precompiled(project.cache)
    assert header.stat().st_size > 1 << 20

    project.write("paddle/extension.h", "#include <paddle/extension.h>\n#define OWN 6")
    assert answer(op("OWN"))[0] == 6


def test_our_own_is_made_at_the_first_edit_and_serves_inline_sources_too(project, capfd):
    def answer(module):
        return int(module.answer()), "prelude.h" in capfd.readouterr().err

    def edit(value, prelude=""):
        project.write("op.cc", constant_op(value, prelude=prelude))
        return answer(project.load("op.cc", verbose=True))

    assert [edit(1), edit(2)] == [(1, False), (2, False)]
    assert len(precompiled(project.cache)) == 1
    assert [edit(3), edit("FOUR", "#define FOUR 4")] == [(3, True), (4, False)]
    inline = ow.load_inline("ops", constant_op(5), build_directory=project.cache, verbose=True)
    assert answer(inline) == (5, True)


def test_an_edit_to_a_header_inside_it_is_noticed(project):
    def answer(start):
        project.write("op.cc", op("INSIDE", start))
        return project.load("op.cc", extra_include_paths=[project.root / "first"]).answer()

    project.write("first/valarray", "#define INSIDE 1")
    answer(INCLUDE)
    assert len(precompiled(project.cache)) == 1
    assert answer("// edited\n" + INCLUDE) == 1
    project.write("first/valarray", "#define INSIDE 2")
    assert answer("// edited\n" + INCLUDE) == 2


def test_the_cache_may_be_deleted_while_it_is_made(project):
    source = project.write("op.cc", op(1))
    script = "print(ow.load('ops', sys.argv[1], build_directory=sys.argv[2]).answer())"
    assert run_python(script, source, project.cache) == "1.0"
    # The lock follows the folder, and tells when the program has ended.
    (project.root / "kept/v2").mkdir(parents=True)
    (project.cache / "v2/compilers").rename(project.root / "kept/v2/compilers")
    shutil.rmtree(project.cache)
    precompiled(project.root / "kept")
    assert not project.cache.exists()


def test_only_the_latest_few_are_kept(project):
    for age in range(1, 6):
        os.utime(project.write(f"cache/v2/precompiled/{age}.gch", ""), (0, 1000 - age))
    project.write("op.cc", op(1))
    project.load("op.cc")
    names = [path.stem.split("-")[0] for path in precompiled(project.cache)]
    assert names == ["1", "2", "3", "paddle"]


@pytest.mark.parametrize("is_paddle", [True, False])
def test_none_is_made_when_switched_off_or_not_needed(project, monkeypatch, is_paddle):
    if is_paddle:
        monkeypatch.setenv("OPWRIGHT_PRECOMPILE", "0")
    project.write("op.cc", op(1) if is_paddle else "#include <opwright/extension.h>")
    assert Path(ow.load("ops", project.root / "op.cc", build_directory=project.cache).path).exists()
    assert precompiled(project.cache) == []
