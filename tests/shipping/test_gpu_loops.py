"""A shipped library holds the built-ins' loops that its ops launch on a GPU."""

import re
import warnings
from pathlib import Path

import pytest

import opwright as ow
from opwright import _native
from support.projects import needs_nvcc, run_python

pytestmark = pytest.mark.xdist_group("shipped loops")

SOURCE = """
#include <opwright/ops.h>
namespace ow = opwright;
ow::Tensor Energy(const ow::Tensor& x) {
  return ow::sum(ow::multiply(ow::multiply(x, x), 2), {0}).cast(ow::DataType::FLOAT64);
}
OW_BUILD_OP(energy).Inputs({"X"}).Outputs({"Out"}).SetKernelFn(OW_KERNEL(Energy), "cuda");
"""
SCRIPT = """
    import warnings
    energy = ow.load_library(sys.argv[1]).energy
    for dtype in sys.argv[2:]:
        x = np.arange(6).astype(dtype).reshape(2, 3)
        strided = ow.ops.transpose(ow.to_device(x, "cuda"), (1, 0))
        with warnings.catch_warnings(record=True) as seen:
            warnings.simplefilter("always")
            print(energy(strided).numpy().tolist(), *(each.category.__name__ for each in seen[:1]))
"""


def test_with_no_compiler_the_usual_dtypes_run_on_the_gpu_and_others_on_the_cpu(tmp_path):
    with ow.use_backend("cuda", "simulator"), warnings.catch_warnings(record=True) as seen:
        warnings.simplefilter("always")
        library = ow.load_inline("energy", None, SOURCE, portable=True).path
    assert ["will not run on a GPU" in str(each.message) for each in seen] == [True]
    dtypes = "float16", "float32", "float64", "int32", "int64", "uint8"
    bare = {"PATH": "", "OPWRIGHT_CACHE_DIR": str(tmp_path), "OPWRIGHT_BACKEND": "cuda:simulator"}
    printed = run_python(SCRIPT, library, *dtypes, **bare).splitlines()
    assert printed == ["[10.0, 100.0]"] * 5 + ["[10.0, 100.0] FallbackWarning"]


@needs_nvcc
def test_nvcc_builds_them_for_the_librarys_own_targets_and_leaves_out_the_rest():
    source = SOURCE.replace("ow::sum(ow::multiply(ow::multiply(x, x), 2), {0})", "ow::tanh(x)")
    library = ow.load_inline("energy", None, source, cuda_archs="90", portable=True).path
    assert _native.library_note(library)["gpu_targets"] == ["sm_90"]
    listed = b"".join(re.findall(rb"[0-9a-f]{16} Gpu[^\0]*", Path(library).read_bytes()))
    assert (b"Tanh" in listed, b"GpuCast" in listed, b"Multiply" in listed) == (True, True, False)
