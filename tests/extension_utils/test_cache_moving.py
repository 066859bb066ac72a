"""A project and its cache may be copied elsewhere, and a copy never runs the original's code."""

import shutil

import pytest

import opwright as ow
from support.projects import constant_op, needs_nvcc

INCLUDES = """
#include <cassert>
#include "beside.h"
#include "../outer/above.h"
#include <listed.h>
#include <flagged.h>
"""


def load_from(root, *more, **options):
    return ow.load(
        "ops",
        [root / "src/op.cc", *(root / name for name in more)],
        extra_cxx_cflags=["-isystem", root / "system", "-include", root / "forced.h"],
        extra_include_paths=[root / "include"],
        extra_dependencies=[root / "table.bin"],
        build_directory=root / "cache",
        **options,
    )


HEADERS = ["src/beside.h", "outer/above.h", "include/listed.h", "system/flagged.h", "forced.h"]


@pytest.fixture
def original(logged):
    logged.write("old/src/op.cc", constant_op("V0 + V1 + V2 + V3 + V4", prelude=INCLUDES))
    logged.write("old/table.bin", "")
    for number, header in enumerate(HEADERS):
        logged.write(f"old/{header}", f"#define V{number} 1")
    return logged.root / "old"


def test_a_moved_project_and_cache_start_no_tool(logged, original):
    assert load_from(original).answer() == 5
    logged.take_runs()
    moved = shutil.copytree(original, logged.root / "a new/plaçe (copy)")
    shutil.rmtree(original)
    module = load_from(moved)
    assert (module.answer(), logged.take_runs()) == (5, [])
    assert module.answer.schema.location.startswith("op.cc:")


@needs_nvcc
def test_so_does_one_with_cuda_sources(logged, original):
    logged.write("old/src/kernel.cu", '#include "beside.h"\n#include <listed.h>')
    load_from(original, "src/kernel.cu")
    logged.take_runs()
    load_from(original.rename(logged.root / "new"), "src/kernel.cu")
    assert logged.take_runs() == []


def test_a_copy_follows_its_own_headers_and_the_original_still_compiles_nothing(logged, original):
    load_from(original)
    copy = shutil.copytree(original, logged.root / "copy", ignore=lambda *_: ["cache"])
    (copy / "cache").symlink_to(original / "cache")
    for number, header in enumerate(HEADERS):
        (copy / header).write_text(f"#define V{number} 2")
        assert load_from(copy).answer() == 6 + number
    logged.take_runs()
    assert (load_from(original).answer(), load_from(copy).answer()) == (5, 10)
    assert logged.take_runs() == []


def test_projects_whose_files_have_one_name_do_not_evict_each_other(logged):
    for value, name in enumerate("ab"):
        logged.write(f"{name}/op.cc", constant_op("VALUE", prelude='#include "value.h"'))
        logged.write(f"{name}/value.h", f'#include "{name}.h"')
        logged.write(f"{name}/{name}.h", f"#define VALUE {value}")
    assert [logged.load(f"{name}/op.cc").answer() for name in "abab"] == [0, 1, 0, 1]
    assert logged.take_compiled() == ["op.cc", "op.cc"]


@pytest.mark.parametrize("way", ["written out", "macro", "flag", "CPATH"])
def test_a_header_that_a_copy_reaches_in_the_original_is_still_watched(project, monkeypatch, way):
    header = project.write("old/value.h", "#define VALUE 1")
    name = {"written out": f'"{header}"', "macro": "HEADER"}.get(way, "<old/value.h>")
    flags = {"macro": [f'-DHEADER="{header}"'], "flag": [f"-I{project.root}"]}.get(way)
    if way == "CPATH":
        monkeypatch.setenv("CPATH", str(project.root))
    project.write("old/op.cc", constant_op("VALUE", prelude=f"#include {name}"))
    assert project.load("old/op.cc", extra_cxx_cflags=flags).answer() == 1
    shutil.copytree(project.root / "old", project.root / "copy")
    header.write_text("#define VALUE 2")
    assert project.load("copy/op.cc", extra_cxx_cflags=flags).answer() == 2


def test_a_build_that_holds_its_place_is_made_again_in_another(project):
    source = constant_op("sizeof(FOLDER) * 1000 + sizeof(__FILE__)")
    for place in "a", "longer":
        path = project.write(f"{place}/op.cc", source)
        flag = f'-DFOLDER="{path.parent}"'
        expected = (len(str(path.parent)) + 1) * 1000 + len("op.cc") + 1
        assert project.load(path, extra_cxx_cflags=[flag]).answer() == expected
        expected = 1000 + len(str(path)) + 1
        assert project.load(path, extra_cxx_cflags=['-DFOLDER=""'], debug=True).answer() == expected


def test_a_header_that_a_system_header_reaches_upwards_moves_with_the_copy(project):
    project.write("a/third/include/lib.h", '#include "../config/value.h"')
    project.write("a/third/config/value.h", "#define VALUE 1")
    project.write("a/src/op.cc", constant_op("VALUE", prelude="#include <lib.h>"))
    shutil.copytree(project.root / "a", project.root / "b")
    project.write("b/third/config/value.h", "#define VALUE 2")
    for value, name in (1, "a"), (2, "b"):
        flags = ["-isystem", project.root / name / "third/include"]
        assert project.load(f"{name}/src/op.cc", extra_cxx_cflags=flags).answer() == value
