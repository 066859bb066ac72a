"""The CMake package, as an installed opwright has it."""

import os
import subprocess
import sys

import numpy as np
import pytest

import opwright as ow
from opwright import _native
from support.projects import ROOT, needs_nvcc


def build_with_cmake(source, tree):
    command = [sys.executable, "-m", "opwright", "--cmake-dir"]
    folder = subprocess.check_output(command, text=True).strip()
    subprocess.check_call(
        ["cmake", "-G", "Ninja", "-S", source, "-B", tree, f"-Dopwright_DIR={folder}"]
    )
    subprocess.check_call(["cmake", "--build", tree])


def test_the_example_builds_loads_calls_and_checks_ops_with_no_python(tmp_path):
    build_with_cmake(ROOT / "examples/cmake", tmp_path / "a tree")
    program = tmp_path / "a tree/demo"
    printed = subprocess.check_output([program], text=True)
    assert printed.startswith("the sum of relu is 3\n")
    assert printed.count(" passed, 0 failed") == 3
    assert "python" not in subprocess.check_output(["objdump", "-p", program], text=True).replace(
        os.path.dirname(ow.include_paths()[0]), ""
    )
    exported = subprocess.check_output(
        ["nm", "-Dj", "--defined-only", program.with_name("relu_ops.so")]
    )
    assert exported.split() == [b"opwright_library"]


def project_file(languages):
    return f"""cmake_minimum_required(VERSION 3.25)
        set(CMAKE_CUDA_ARCHITECTURES 80)
        project(ops LANGUAGES {languages})
        find_package(opwright REQUIRED)
        opwright_add_ops(ops {ROOT}/examples/cuda/relu.cc {ROOT}/examples/cuda/relu.cu)
    """


@needs_nvcc
def test_cuda_sources_build_and_record_their_targets(project):
    project.write("CMakeLists.txt", project_file("CXX CUDA"))
    build_with_cmake(project.root, project.root / "tree")
    library = project.root / "tree/ops.so"
    assert "compute_80" in _native.library_note(library)["gpu_targets"]
    assert ow.load_library(library).custom_relu(np.array([-1.0, 2.0])).tolist() == [0, 2]


def test_a_cuda_source_is_not_silently_left_out(project, capfd):
    project.write("CMakeLists.txt", project_file("CXX"))
    with pytest.raises(subprocess.CalledProcessError):
        build_with_cmake(project.root, project.root / "tree")
    assert "must enable the language CUDA" in capfd.readouterr().err
