"""Op libraries as files, and their effects on the process."""

import os
import platform
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import opwright as ow
from support.projects import constant_op, inline, run_python

STRING_OP = """
#include <opwright/extension.h>
#include <string>
namespace ow = opwright;
ow::Tensor Length(const std::string& text, const std::vector<std::string>& more) {
  OW_CHECK(!more.empty(), "nothing after ", text);
  return ow::full({}, (text + more[0]).size(), ow::DataType::INT64);
}
OW_BUILD_OP(length).Attrs({"text: std::string", "more: std::vector<std::string>"})
    .Outputs({"Out"}).SetKernelFn(OW_KERNEL(Length));
"""


def test_libraries_of_any_compiler_standard_and_string_abi_share_a_process(project, monkeypatch):
    project.write("op.cc", STRING_OP)
    modules = []
    for compiler in filter(shutil.which, ["g++", "clang++"]):
        monkeypatch.setenv("CXX", compiler)
        for standard, abi in (17, 0), (20, 1):
            flags = [f"-std=c++{standard}", f"-D_GLIBCXX_USE_CXX11_ABI={abi}", "-Wall", "-Wextra"]
            modules.append(project.load("op.cc", extra_cxx_cflags=flags))
    assert len({module.path for module in modules}) == len(modules) >= 2
    for module in modules:
        assert module.length("a" * 40, ["bc"]) == 42
        with pytest.raises(ow.OpError, match="nothing after this"):
            module.length("this", [])


def test_ops_from_a_compiler_with_a_newer_libstdcxx_load_or_name_the_remedy(project, monkeypatch):
    """This toolchain's C++ library has one function more than the one that is loaded."""
    project.write("newer/new.cc", "int brand_new() { return 7; }")
    project.write("newer/versions", "GLIBCXX_3.4.99 { global: *brand_new*; };")
    commands = """
        c++ -fPIC -c new.cc && ar rcs new.a new.o
        c++ -shared -nostdlib new.o -Wl,-soname,libstdc++.so.6,--version-script=versions -o new.so
        echo "GROUP($PWD/new.so)" > libstdc++.so
        echo "GROUP($PWD/new.a $(c++ -print-file-name=libstdc++.a))" > libstdc++.a
    """
    subprocess.check_call(["sh", "-ec", commands], cwd=project.root / "newer")
    monkeypatch.setenv("CXX", f"c++ -B{project.root}/newer")
    project.write("op.cc", constant_op("brand_new()", prelude="int brand_new();"))
    module = project.load("op.cc")
    assert module.answer() == 7
    (dynamic,) = (path for path in project.cache.glob("*/libraries/*") if str(path) != module.path)
    with pytest.raises(
        ow.OpError, match=r"libstdc\+\+\.so\.6: version `GLIBCXX_3.4.99.*-static-lib"
    ):
        ow.load_library(dynamic)


def test_a_library_exports_one_symbol_and_needs_nothing_of_ours(kernels):
    def tool(*command):
        return subprocess.check_output([*command, kernels.path], text=True)

    assert tool("nm", "-D", "--defined-only", "-j").split() == ["opwright_library"]
    assert not re.search("opwright|Py", tool("nm", "-D", "--undefined-only"))
    assert not re.search(r"NEEDED.*(opwright|python|omp)", tool("readelf", "-d"))


def test_a_library_built_by_hand_loads(project):
    source, library = project.write("op.cc", constant_op(5)), project.root / "by hand.so"
    includes = [f"-I{folder}" for folder in ow.include_paths()]
    subprocess.run(
        ["c++", "-std=c++17", "-shared", "-fPIC", *includes, source, "-o", library], check=True
    )
    assert ow.load_library(library).answer() == 5


def test_two_libraries_may_hold_ops_of_one_name_and_share_no_statics():
    counter = "inline int next() { static int count = 0; return ++count; }"
    first, second = (
        ow.load_inline(f"ops{i}", constant_op(f"{i} + next()", prelude=counter)) for i in (10, 20)
    )
    assert [first.answer(), first.answer(), second.answer()] == [11, 12, 21]


def test_a_new_file_at_an_old_path_gives_the_new_code(tmp_path):
    path, modules = tmp_path / "ops.so", []
    for value in 1, 2, 3:
        shutil.copy(ow.load_inline("ops", constant_op(value)).path, tmp_path / "new")
        os.replace(tmp_path / "new", path)
        modules.append(ow.load_library(path))
    assert [module.answer() for module in modules] == [1, 2, 3]


def test_results_outlive_their_module_and_the_process_exits_cleanly():
    module = inline("""
        ow::Tensor Own(const ow::Tensor& x) {
          static ow::Tensor kept = x;
          return ow::from_blob(new float[2]{1, 2}, {2}, ow::DataType::FLOAT32, ow::CPUPlace(),
                               [](void* data) { delete[] static_cast<float*>(data); });
        }
        OW_BUILD_OP(own).Inputs({"X"}).Outputs({"Out"}).SetKernelFn(OW_KERNEL(Own));
    """)
    script = """
        import gc
        first, second = (ow.load_library(sys.argv[1]).own(np.ones(1)) for _ in range(2))
        gc.collect()
        del first
        print(second)
    """
    assert run_python(script, module.path) == "[1. 2.]"


@pytest.mark.parametrize("flag", ["-Ofast", "-ffast-math"])
def test_fast_math_in_a_library_leaves_subnormals_alone(flag):
    ow.load_inline("fast", constant_op(1), extra_cxx_cflags=[flag], extra_ldflags=[flag])
    assert (np.array([1e-40], "f4") * np.float32(2)).view("u4") > 0


def patched(source, target, old, new):
    content = Path(source).read_bytes()
    assert old in content
    target.write_bytes(content.replace(old, new))
    return target


def test_a_newer_abi_is_refused_before_any_code_runs(project):
    marker = project.root / "ran"
    prelude = f'#include <cstdio>\nstatic auto* ran = std::fopen("{marker}", "w");'
    built = ow.load_inline("ops", constant_op(1, prelude=prelude)).path
    marker.unlink()
    with pytest.raises(
        ow.OpError, match=r"newer\.so': it has ABI version 9, but this runtime has 3"
    ):
        ow.load_library(patched(built, project.root / "newer.so", b"abi=3\0", b"abi=9\0"))
    assert not marker.exists()


@pytest.mark.skipif(platform.machine() != "x86_64", reason="names an x86 feature")
def test_a_library_for_a_better_cpu_is_refused(kernels, tmp_path):
    with pytest.raises(ow.OpError, match="it needs sse99, which this CPU lacks"):
        ow.load_library(patched(kernels.path, tmp_path / "better.so", b"ssse3:1", b"sse99:1"))


def test_what_is_no_op_library_is_refused_by_name(kernels, project):
    whole = Path(kernels.path).read_bytes()
    for path, reason in [
        (project.root / "absent.so", "No such file"),
        (project.root, "Is a directory"),
        (project.write("empty.so", b""), "no ELF file"),
        (project.write("text.so", "int main() {}"), "no ELF file"),
        (project.write("short.so", whole[: len(whole) // 3]), "truncated"),
        (
            project.write("foreign.so", whole[:18] + b"\x08\x00" + whole[20:]),
            "another CPU architecture",
        ),
        (
            np._core._multiarray_umath.__file__,
            "none of its sources includes <opwright/extension.h>",
        ),
    ]:
        with pytest.raises(ow.OpError, match=f"{re.escape(str(path))}.*{reason}"):
            ow.load_library(path)


@pytest.mark.parametrize("note", [b"abi=1\0", b"abi=2\0"])
def test_a_library_of_an_earlier_abi_loads(kernels, tmp_path, note):
    """Later versions only lengthened structs, so such a library differs only in its note."""
    older = patched(kernels.path, tmp_path / "older.so", b"abi=3\0", note)
    assert list(ow.load_library(older)) == list(kernels)


def test_importing_loads_no_framework_and_no_built_in():
    script = """
        heavy = {"torch", "paddle", "jax", "ml_dtypes", "subprocess", "setuptools"}
        heavy |= {"opwright.testing"}
        print(heavy & set(sys.modules), "opwright_ops" in open("/proc/self/maps").read())
    """
    assert run_python(script) == "set() False"


def test_a_touched_library_loads_again_and_an_overwritten_one_is_refused(kernels, tmp_path):
    script = """
        import shutil
        path = shutil.copy(sys.argv[1], sys.argv[2])
        ow.load_library(path)
        os.utime(path)
        ow.load_library(path)
        shutil.copy(sys.argv[1], path)
        try:
            ow.load_library(path)
        except ow.OpError as error:
            print(error, flush=True)
        os._exit(0)  # The library's own exit code is corrupt now.
    """
    assert "changed in place while loaded" in run_python(script, kernels.path, tmp_path)
