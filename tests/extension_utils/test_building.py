"""Sources, paths, flags and diagnostics."""

import os

import pytest

import opwright as ow
from support.projects import Project, constant_op, needs_clang, needs_nvcc, run_python

ODD = "a $HOME `id` #1 'x' \"y\", é;"


@pytest.mark.parametrize(
    ("compiler", "source"),
    [
        ("g++", f"{ODD}.cc"),
        pytest.param("clang++", f"{ODD}.cc", marks=needs_clang),
        pytest.param("g++", "op.cu", marks=needs_nvcc),
        pytest.param("g++", f"{ODD}.cu", marks=needs_nvcc),
    ],
)
def test_paths_stay_text_and_header_edits_there_are_noticed(
    tmp_path, monkeypatch, compiler, source
):
    monkeypatch.setenv("CXX", compiler)
    project = Project(tmp_path / ODD)
    project.write(source, constant_op("NEAR + FAR", prelude='#include "near.h"\n#include <far.h>'))
    project.write("near.h", "#define NEAR 10")
    for value in 1, 2:
        header = project.write(f"include {ODD}/far.h", f"#define FAR {value}")
        assert project.load(source, extra_include_paths=[header.parent]).answer() == 10 + value


def test_cjk_paths_and_gbk_text_work_in_the_c_locale(project):
    comment = "// 自定义算子\n".encode("gbk")
    good = project.write("算子/好.cc", comment + constant_op(3).encode())
    bad = project.write(os.fsdecode("坏".encode("gbk")) + ".cc", b"#error " + comment[3:])
    script = """
        print(ow.load("ops", sys.argv[1], build_directory=sys.argv[1] + ".cache").answer())
        try:
            ow.load("ops", sys.argv[2])
        except ow.BuildError as error:
            print("#error" in str(error))
    """
    assert (
        run_python(script, good, bad, LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0")
        == "3\nTrue"
    )


def test_crlf_a_bom_and_upper_case_extensions_make_no_difference(project):
    text = "\ufeff" + constant_op(4).replace("\n", "\r\n")
    project.write("OP.CPP", text)
    assert project.load("OP.CPP").answer() == ow.load_inline("bom", text).answer() == 4


@pytest.mark.parametrize("extra", [[], pytest.param(["op.cu"], marks=needs_nvcc)])
def test_sources_with_one_stem_all_build(project, extra):
    names = ["op.cc", "op.cpp", "sub/op.cc", *extra]
    for i, name in enumerate(names):
        project.write(name, constant_op(i, f"op{i}"))
    module = project.load(*names)
    assert [module[name]() for name in module] == list(range(len(names)))


def test_c_sources_headers_and_repeats_may_be_listed(project):
    project.write("value.c", "int value(void) { int new = 6; return new; }")
    project.write("value.h", 'extern "C" int value();')
    project.write("op.cc", constant_op("value()", prelude='#include "value.h"'))
    assert (
        project.load(
            "op.cc", "value.c", "value.h", "./op.cc", extra_cxx_cflags="-std=c++20"
        ).answer()
        == 6
    )


def test_relative_paths_follow_the_working_directory(project, monkeypatch):
    source = project.write("op.cc", constant_op("VALUE", prelude="#include <value.h>"))
    for value in 1, 2:
        monkeypatch.chdir(
            project.write(f"{value}/inc/value.h", f"#define VALUE {value}").parents[1]
        )
        assert ow.load("ops", source, ["-Iinc"], build_directory="../cache").answer() == value


def test_files_compile_in_parallel(project, monkeypatch):
    # Each compiler waits until both have started.
    meet = f"""case "$*" in *" -c "*)
        cd {project.root} && touch started.$$
        timeout 30 sh -c 'until [ $(ls started.* | wc -l) = 2 ]; do sleep 0.01; done' || exit 1;;
    esac"""
    monkeypatch.setenv("CXX", project.wrap_compiler(before=meet))
    monkeypatch.setenv("MAX_JOBS", "2")
    for name in "ab":
        project.write(f"{name}.cc", constant_op(1, name))
    assert list(project.load("a.cc", "b.cc")) == ["a", "b"]


@pytest.mark.parametrize(
    "args", [["-DVALUE=8"], {"cc": ["-DVALUE=8"]}, {"cxx": "-DVALUE=8", "nvcc": ["-x"]}]
)
def test_extra_compile_args(args):
    assert ow.load_inline("ops", constant_op("VALUE"), extra_compile_args=args).answer() == 8


def test_verbose_shows_the_default_flags(project, capsys):
    project.write("op.cc", constant_op(1))
    project.load("op.cc", verbose=True)
    printed = capsys.readouterr().err
    assert all(flag in printed for flag in ["-O3", "=native", "-ffp-contract=off", "-shared"])


def test_a_compile_error_has_the_command_and_the_compilers_words(project):
    source = project.write("op.cc", "int main() {\n  return oops;\n}")
    with pytest.raises(ow.BuildError) as caught:
        project.load("op.cc")
    heading, command, *output = str(caught.value).splitlines()
    assert heading == f"compiling {source} failed (exit status 1)"
    assert f" {source} -o " in command
    assert any(f"{source}:2:" in line and "oops" in line for line in output)


def test_warnings_are_shown():
    with pytest.warns(ow.BuildWarning, match="mind the gap"):
        ow.load_inline("ops", constant_op(1, prelude='#warning "mind the gap"'))


@pytest.mark.parametrize(
    ("sources", "options", "environment", "words"),
    [
        ([], {}, {}, "has no source"),
        (["absent.cc"], {}, {}, r"absent\.cc': No such file"),
        (["notes.txt"], {}, {}, r"notes\.txt' is no source file"),
        (["."], {}, {}, "not a regular file"),
        (["op.cc"], {"extra_compile_args": {"gcc": []}}, {}, "has the key 'gcc'"),
        (["op.cc"], {"extra_cxx_cflags": ["--no-such-flag"]}, {}, "no-such-flag"),
        (
            ["op.cc"],
            {"extra_ldflags": ["-lno_such_library"]},
            {},
            "(?s)linking ops failed.*no_such_library",
        ),
        (["op.cc"], {"extra_dependencies": ["absent.txt"]}, {}, r"dependency 'absent\.txt'"),
        (
            ["op.cc"],
            {"build_directory": "/dev/null/cache"},
            {},
            "cannot create the cache folder '/dev/null",
        ),
        (["op.cc"], {}, {"CXX": "no-such-compiler"}, "CXX names 'no-such-compiler'"),
        (["op.cc"], {}, {"PATH": "/nowhere", "CXX": ""}, r"no C\+\+ compiler"),
        (["op.cc"], {}, {"CXXFLAGS": "-DA='"}, "CXXFLAGS has a quote that is not closed"),
        (["op.cc"], {}, {"MAX_JOBS": "0"}, "MAX_JOBS is '0'"),
        (
            ["op.cu"],
            {},
            {"CUDA_HOME": "/nowhere"},
            "CUDA_HOME is '/nowhere', which has no bin/nvcc",
        ),
        pytest.param(
            ["op.cu"], {"cuda_archs": "ampere"}, {}, "'ampere' is no GPU target", marks=needs_nvcc
        ),
    ],
)
def test_bad_input_names_its_cause(project, monkeypatch, sources, options, environment, words):
    for name in "op.cc", "op.cu", "notes.txt":
        project.write(name, constant_op(1))
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(ow.BuildError, match=words):
        project.load(*sources, **options)


def test_a_name_that_is_a_path_and_arguments_of_the_wrong_type_are_refused():
    with pytest.raises(ow.BuildError, match="no slash"):
        ow.load_inline("../ops", constant_op(1))
    with pytest.raises(TypeError, match="name must be the module's name, not list"):
        ow.load(["op.cc"], None)
    with pytest.raises(TypeError, match="extra_cxx_cflags must hold strings"):
        ow.load("ops", "op.cc", [3])


@pytest.mark.parametrize("complaint", ["exit 1", 'echo warning >&2; exec ld "$@"'])
def test_the_default_linker_takes_over_if_gold_complains(project, monkeypatch, complaint):
    gold = project.write("bin/ld.gold", f'#!/bin/sh\ntouch "$0.ran"\n{complaint}')
    gold.chmod(0o755)
    monkeypatch.setenv("PATH", f"{gold.parent}:{os.environ['PATH']}")
    project.write("op.cc", constant_op(3))
    assert project.load("op.cc", portable=True).answer() == 3
    assert not (gold.parent / "ld.gold.ran").exists()
    assert project.load("op.cc").answer() == 3
    assert (gold.parent / "ld.gold.ran").exists()
