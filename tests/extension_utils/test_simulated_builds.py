"""Builds for the simulator: what it refuses, and what it needs."""

import numpy as np
import pytest

import opwright as ow
from support.projects import ROOT, needs_clang, run_python

OP = """
__global__ void Kernel(int* out) { BODY; }
opwright::Tensor Op() {
  opwright::Tensor out = opwright::zeros({}, opwright::DataType::INT32, opwright::current_place());
  Kernel<<<1, 1>>>(out.data<int>());
  return out;
}
OW_BUILD_OP(op).Outputs({"Out"}).SetKernelFn(OW_KERNEL(Op), "cuda");
"""


@pytest.fixture(autouse=True)
def simulator():
    with ow.use_backend("cuda", "simulator"):
        yield


def build(body, prelude="", **options):
    return ow.load_inline("ops", None, prelude + OP.replace("BODY", body), **options).op


@pytest.mark.parametrize(
    ("header", "name"),
    [
        ("cub/cub.cuh", "CUB"),
        ("thrust/sort.h", "Thrust"),
        ("mma.h", "tensor cores"),
        ("cublas_v2.h", "cuBLAS"),
        ("curand_kernel.h", "cuRAND"),
        ("cooperative_groups.h", "cooperative groups"),
    ],
)
def test_a_cuda_library_is_refused_by_name(header, name):
    with pytest.raises(ow.BuildError, match=f"the simulator does not have {name} "):
        build("", f"#include <{header}>\n")


def test_a_cuda_library_is_refused_in_a_cc_file_and_at_the_link():
    with pytest.raises(ow.BuildError, match="the simulator does not have cuDNN"):
        ow.load_inline("ops", "#include <cudnn.h>", "int nothing;")
    with pytest.raises(ow.BuildError, match=r"does not have cuBLAS \(-lcublas\)"):
        build("", extra_ldflags="-lcudart -lcublas")


def test_inline_ptx_is_refused_where_it_is_used():
    helper = """__device__ inline int Lane() {
      int lane; asm volatile("mov.u32 %0, %%laneid;" : "=r"(lane)); return lane; }"""
    assert build('asm volatile("" ::: "memory"); *out = 1', helper)().numpy() == 1
    with pytest.raises(ow.BuildError, match="the simulator does not have inline PTX"):
        build("*out = Lane()", helper)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("Kernel<<<1, 1>>>(out)", r"ops.cu:2: error: .* dynamic parallelism"),
        ("__shared__ int (*rows)[4]", r"ops.cu:2: error: .* cannot find the name"),
        ("*out = misspelt", r"ops.cu:2:\d+: error: .misspelt. was not declared"),
    ],
)
def test_an_error_names_its_line(body, words):
    with pytest.raises(ow.BuildError, match=words):
        build(body)


def test_nvccs_flags_are_passed_over_and_the_target_sets_the_arch():
    flags = "-O3 --use_fast_math -gencode arch=compute_90,code=sm_90 -Xptxas -v -DMORE=1"
    assert build("*out = __CUDA_ARCH__ + MORE", extra_cuda_cflags=flags)().numpy() == 801
    assert build("*out = __CUDA_ARCH__", cuda_archs="7.0")().numpy() == 700


def test_an_edited_header_is_noticed_in_a_file_as_editors_save_it(project):
    source = '#include <opwright/extension.h>\n#include "value.cuh"\n' + OP.replace(
        "BODY", "*out = VALUE"
    )
    project.write("é, ü/op.CU", "\ufeff" + source.replace("\n", "\r\n"))
    for value in 1, 2:
        project.write("é, ü/value.cuh", f"#define VALUE {value}")
        assert project.load("é, ü/op.CU").op().numpy() == value


def test_it_needs_no_toolkit_and_the_environment_may_choose_it():
    script = 'print(ow.load_inline("ops", None, sys.argv[1]).op())'
    printed = run_python(
        script, OP.replace("BODY", ""), CUDA_HOME="/nowhere", OPWRIGHT_BACKEND="cuda:simulator"
    )
    assert printed == "<opwright.Tensor int32 () on cuda:0, simulated>"


def test_no_other_library_is_given_a_simulated_address():
    with pytest.raises(BufferError, match="in the simulator"):
        ow.to_device(np.ones(1), "cuda").__dlpack__()


@needs_clang
def test_clang_builds_for_it_too(monkeypatch):
    monkeypatch.setenv("CXX", "clang++")
    x = np.arange(64, dtype="i4")
    module = ow.load("language", [ROOT / "tests/cuda/kernels/language.cu"])
    assert module.in_step(ow.to_device(x, "cuda")).numpy()[0] == x.sum()
    with pytest.raises(ow.OpError, match="writes just past the end of an allocation of 4 bytes"):
        build("out[1] = 1")()
