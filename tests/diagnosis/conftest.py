from pathlib import Path

import pytest

import opwright as ow


@pytest.fixture(scope="session")
def mod(private_cache):
    return ow.load("diagnosed", Path(__file__).with_name("kernels") / "ops.cc")
