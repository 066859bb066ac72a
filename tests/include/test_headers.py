"""The public headers, under each compiler."""

import re
import subprocess

import numpy as np
import pytest

import opwright as ow
from support.arrays import FLOATS, assert_near, assert_same, moderate, wide
from support.projects import ROOT, needs_clang, needs_nvcc

HERE = ROOT / "tests" / "include"


def compile_text(text, *flags, compiler="c++"):
    includes = [f"-I{ow.include_paths()[0]}", "-isystem", ow.include_paths()[1]]
    return subprocess.check_output([compiler, *includes, *flags, "-"], input=text, text=True)


def test_the_default_header_stays_thin():
    def preprocess(header):
        return compile_text(f"#include <{header}>", "-std=c++17", "-E", "-x", "c++")

    ours = preprocess("opwright/extension.h")
    assert not re.search(r'/(string|sstream|tuple|memory|functional|cmath|Core|ops\.h)"', ours)
    assert len(ours) < 1.25 * len(preprocess("vector"))


def test_creation_functions_are_found_by_argument():
    code = """#include <opwright/extension.h>
        auto f(const opwright::Tensor& x) { return zeros(empty_like(x).shape(), x.dtype()); }"""
    assert compile_text(code, "-std=c++17", "-fsyntax-only", "-x", "c++") == ""


def test_the_abi_header_is_c():
    assert (
        compile_text(
            "#include <opwright/abi.h>",
            "-std=c11",
            "-Wpedantic",
            "-Werror",
            "-fsyntax-only",
            "-x",
            "c",
        )
        == ""
    )


@pytest.mark.parametrize("compiler", ["g++", pytest.param("clang++", marks=needs_clang)])
def test_each_header_stands_alone_without_warnings(compiler):
    flags = ["-std=c++17", "-Wall", "-Wextra", "-Wshadow", "-Werror", "-fsyntax-only", "-x", "c++"]
    for name in {each.name for each in (ROOT / "include/opwright").glob("*.h")} - {"cuda.h"}:
        assert compile_text(f"#include <opwright/{name}>", *flags, compiler=compiler) == ""
    assert compile_text("#include <paddle/extension.h>", *flags, compiler=compiler) == ""


def test_eigen_maps_tensors_without_a_copy():
    module = ow.load("eigen_ops", HERE / "eigen_ops.cc")
    a, b = np.arange(12, dtype="f4").reshape(3, 4), np.arange(8, dtype="f4").reshape(4, 2)
    assert_same(module.product(a, b), a @ b)
    assert_same(module.product(a[:, 1:3], b[::2]), a[:, 1:3] @ b[::2])
    with pytest.raises(ValueError, match="needs dense rows"):
        module.product(a.T, a)
    with pytest.raises(ValueError, match="Eigen's check failed"):
        module.product(a, a)
    for dtype in "f2", "bfloat16", "c8":
        x = np.arange(5).astype(dtype)
        module.square_in_place(x)
        assert_same(x, (np.arange(5) ** 2).astype(dtype))


@pytest.mark.parametrize("compiler", ["g++", pytest.param("clang++", marks=needs_clang)])
def test_a_users_ops_on_the_engines(compiler, monkeypatch):
    monkeypatch.setenv("CXX", compiler)
    module, rng = (
        ow.load("fused", ROOT / "examples" / "fused" / "fused.cc"),
        np.random.default_rng(0),
    )
    for dtype in FLOATS:
        x, gate = moderate(rng, (70, 300), dtype).T, moderate(rng, 70, dtype)
        assert_near(
            module.swiglu(x, gate), wide(x) * wide(gate) / (1 + np.exp(-wide(gate))), dtype, 8
        )
        assert_near(
            module.squared_distance(x, gate), ((wide(x) - wide(gate)) ** 2).sum(-1), dtype, 4
        )


@needs_nvcc
def test_nvcc_compiles_every_functor_for_the_device(tmp_path):
    flags = ["-std=c++17", "-Werror=all-warnings", f"-I{ROOT}", f"-I{ROOT / 'include'}"]
    subprocess.run(
        ["nvcc", *flags, "-c", HERE / "functors.cu", "-o", tmp_path / "functors.o"], check=True
    )
    headers = "".join(path.read_text() for path in (ROOT / "ops" / "functors").glob("*.h"))
    registered = "".join(path.read_text() for path in (ROOT / "ops").glob("*.cc"))
    functors = set(re.findall(r"(?:struct|using|FUNCTOR\()\s*([A-Z]\w+)", headers)) & set(
        re.findall(r"\w+", registered)
    )
    assert functors - set(re.findall(r"\w+", (HERE / "functors.cu").read_text())) <= {"Wrapping"}
