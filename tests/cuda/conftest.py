from pathlib import Path

import pytest

import opwright as ow

KERNELS = Path(__file__).parent / "kernels"


@pytest.fixture(scope="module", params=["simulator", "native"])
def gpu(request):
    """A backend of the cuda device, current for the whole module."""
    if not ow.has_backend("cuda", request.param):
        pytest.skip("there is no GPU")
    with ow.use_backend("cuda", request.param):
        yield request.param


@pytest.fixture(scope="module")
def calling(gpu):
    return ow.load("calling", [KERNELS / "calling.cu", KERNELS / "on_cpu.cc"])
