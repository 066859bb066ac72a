"""Builds with the real nvcc, which need no GPU."""

import shutil
import subprocess

import numpy as np
import pytest

import opwright as ow
from support.cuda_toolkit import find_toolkit
from support.projects import ROOT, constant_op, needs_clang, needs_nvcc, run_python

pytestmark = needs_nvcc
without_gpu = pytest.mark.skipif(ow.has_backend("cuda", "native"), reason="there is a GPU")


def describe(module):
    command = ["readelf", "-d", "-S", "-p", ".note.opwright", module.path]
    return subprocess.check_output(command, text=True, errors="replace")


def command_for(**options):
    """The words that nvcc is given, from a build that stops at once."""
    with pytest.raises(ow.BuildError, match="#error stop") as caught:
        ow.load_inline("search", None, "#error stop", **options)
    return str(caught.value).split("\n$ ")[1].splitlines()[0].split()


def test_a_mixed_library_loads_and_runs_its_cpu_kernels_with_no_driver():
    device = """
        __global__ void fill(int* out) { *out = FROM_NVCC; }
        int launch(int* out) { if (out) fill<<<1, 1>>>(out); return FROM_NVCC; }
    """
    host = constant_op("launch(nullptr)", prelude="#include <cuda_runtime.h>\nint launch(int*);")
    flags = {"nvcc": ["-O2", "-DFROM_NVCC=5"]}
    module = ow.load_inline(
        "mixed", host, device, extra_compile_args=flags, cuda_archs=[80, "9.0+PTX"]
    )
    assert module.answer() == 5
    assert "gpu=sm_80+sm_90+compute_90" in describe(module)
    assert ".nv_fatbin" in describe(module)
    assert "libcud" not in describe(module)


@without_gpu
def test_with_no_driver_a_copy_to_the_gpu_names_what_is_missing():
    with pytest.raises(
        ow.OpError, match=r"there is no CUDA driver .* OPWRIGHT_BACKEND=cuda:simulator"
    ):
        ow.to_device(np.ones(1), "cuda")


@without_gpu
def test_with_no_gpu_the_default_targets_apply():
    assert "-DOW_GPU_TARGETS=sm_80+compute_80" in command_for()


@pytest.mark.parametrize("flags", [["-arch=sm_90"], ["-gencode arch=compute_90,code=sm_90"]])
def test_the_users_own_target_flags_are_left_alone(flags):
    words = command_for(extra_cuda_cflags=flags, cuda_archs=80)
    assert [word for word in words if "sm_" in word] == [flags[0].split()[-1]]


def test_targets_are_in_the_key_and_a_retired_one_is_dropped_with_a_warning():
    with pytest.warns(
        ow.BuildWarning, match="has retired sm_35, from cuda_archs; building for the rest"
    ):
        first = ow.load_inline("ops", None, "int nothing;", cuda_archs="35,80")
    assert ow.load_inline("ops", None, "int nothing;", cuda_archs=8.0).path == first.path
    assert "gpu=sm_90a" in describe(
        ow.load_inline("ops", None, "int nothing;", cuda_archs="sm_90a")
    )


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"cuda_archs": "3.5"}, "has retired sm_35, from cuda_archs, and no target is left"),
        ({"cuda_archs": "80,81"}, r"cuda_archs names sm_81, but nvcc [\d.]+ builds for .*80 86"),
        (
            {"extra_cuda_cflags": "-arch=sm_35"},
            r"^nvcc [\d.]+ builds for sm_\d+ to sm_\d+; change your -arch",
        ),
    ],
)
def test_an_unknown_target_names_the_setting(options, words):
    with pytest.raises(ow.BuildError, match=words):
        ow.load_inline("ops", None, "int nothing;", **options)


def test_host_flags_reach_the_host_compiler_whole():
    source = "#include <omp.h>\n" + constant_op(
        "(omp_get_max_threads() > 0) + sizeof(__FILE__ TEXT) * 0 + _OPENMP / 100000"
    )
    flags = [
        "-fopenmp",
        "-Wa,--noexecstack",
        "-Xptxas -O2",
        "-fmacro-prefix-map=/a b,$c=d",
        '-DTEXT="a b"',
    ]
    assert ow.load_inline("ops", None, source, extra_cuda_cflags=flags).answer() == 3


@needs_clang
def test_one_host_compiler_serves_nvcc_too(monkeypatch):
    monkeypatch.setenv("CXX", "clang++")
    words = command_for()
    assert words[words.index("-ccbin") + 1] == shutil.which("clang++")


def test_an_unsupported_host_compiler_is_named_with_both_versions(project, monkeypatch):
    from_the_future = project.write("g++", '#!/bin/sh\nexec g++ "$@" -U__GNUC__ -D__GNUC__=99\n')
    from_the_future.chmod(0o755)
    monkeypatch.setenv("CXX", str(from_the_future))
    with pytest.raises(ow.BuildError, match=r"^nvcc [\d.]+ does not support gcc [\d.]+; set CXX"):
        ow.load_inline("ops", None, "int nothing;")


def test_a_toolkit_with_only_a_versioned_runtime_links_and_loads(project):
    nvcc, include = find_toolkit()
    project.write("pip/bin/nvcc", f'#!/bin/sh\nexec "{nvcc}" "$@"\n').chmod(0o755)
    (project.root / "pip/include").symlink_to(include)
    names = "__cudaRegisterFatBinary __cudaRegisterFatBinaryEnd __cudaUnregisterFatBinary"
    names += " cudaGetLastError __cudaInitModule cudaGetErrorString"
    runtime = "".join(f"long {name}() {{ return 0; }}\n" for name in names.split())
    source = project.write("pip/lib/runtime.c", runtime + "int mock() { return 13; }")
    flags = [
        "-shared",
        "-fPIC",
        "-Wl,-soname,libcudart.so.13",
        "-o",
        source.with_name("libcudart.so.13"),
    ]
    subprocess.check_call(["cc", source, *flags])
    op = project.write("op.cu", constant_op("mock()", prelude='extern "C" int mock();'))
    script = 'print(ow.load("ops", [sys.argv[1]]).answer())'
    assert run_python(script, op, CUDA_HOME=str(project.root / "pip")) == "13"


@pytest.mark.parametrize("folder", ["examples/cuda", "examples/cuda_paddle", "tests/cuda/kernels"])
def test_each_cuda_source_builds_for_ampere_and_hopper(folder):
    sources = sorted((ROOT / folder).glob("*.c[cu]"))
    flags = ["-Werror", "all-warnings"] if folder.startswith("examples") else ["-w"]
    module = ow.load("ops", sources, extra_cuda_cflags=flags, cuda_archs="80,90")
    assert "gpu=sm_80+sm_90" in describe(module)
    assert len(list(module)) >= 3
