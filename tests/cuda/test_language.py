"""The same kernels, with the same expectations, in the simulator and on a GPU."""

import math
import statistics
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

import opwright as ow

pytestmark = pytest.mark.xdist_group("language")

X = np.random.default_rng(0).integers(-100, 100, 64, dtype=np.int32)
T = np.arange(64)
WARPS = X.reshape(2, 32)
NORMAL = statistics.NormalDist()


def padded(*values):
    return np.concatenate([values, np.zeros(64 - len(values), int)])


def mask_of(flags):
    return (flags.astype(np.int64) << np.arange(32)).sum(-1).astype(np.int32)


def bits(v):
    word = f"{v & 0xFFFFFFFF:032b}"
    lowest = 0 if v == 0 else word[::-1].index("1") + 1
    leading = len(word) - len(word.lstrip("0"))
    return word.count("1") + 100 * leading + 10000 * lowest + int(word[::-1][:4], 2) + (v << 8)


def maths(t, v):
    inverse_erf = NORMAL.inv_cdf((v / 128 + 1) / 2) / math.sqrt(2)
    return round(
        10 * ((t + 1) ** -0.5 + math.exp(v / 64) + NORMAL.cdf(v / 8) + inverse_erf + (-1) ** v)
    )


def runtime_calls():
    values = np.zeros(64, int)
    values[::2], values[1:8:2] = X[:32], [32, 1024, 1, 1]
    return values


def float_bits(value):
    return np.float32(value).view(np.int32)


BRAIN = (X * np.float32(101)).astype(ml_dtypes.bfloat16) + ml_dtypes.bfloat16(1)
EXPECTED = {
    "launches": np.full(64, 1 + 12 + 2 + 2 + 2 + 100 + 200),
    "three_dimensions": 100 * (T // 8) + 7 - T % 8,
    "shared_forms": X[5] + 11 * X[::-1] + 1 + 2 + 3 + 4 + 512,
    "opts_in_to_shared": X[::-1],
    "symbols": np.where(T == 0, 64, X + T % 4 + 1),
    "branches": np.full(64, 321),
    "picked": 129 + T,
    "word_of_a_short": padded(64),
    "runtime_calls": runtime_calls(),
    "shuffle_index": X[T // 16 * 16 + 3],
    "shuffle_up": X[np.where(T % 8 < 3, T, T - 3)],
    "shuffle_down": X[np.where(T % 32 < 27, T + 5, T)],
    "shuffle_xor": X[T ^ 9],
    "shuffle_halves": X[T ^ 1],
    "ballot": mask_of(WARPS > 0).repeat(32),
    "votes": np.where(T < 32, 2, 1),
    "match": mask_of(np.fmod(WARPS, 3)[:, :, None] == np.fmod(WARPS, 3)[:, None]).ravel(),
    "warp_sum": WARPS.sum(1).repeat(32),
    "barrier_votes": np.full(64, (X > 0).sum() + 100),
    "mixed_extremes": np.where(X < 0, 7, X.clip(max=7)) + X.clip(1) + X.clip(0) + X.clip(max=3),
    "bits": [bits(v) for v in X.tolist()],
    "casts": np.floor(X / 4) + 100 * np.ceil(X / 4) + 10000 * np.rint(X / 2),
    "directed": (X % 3 != 0) * np.sign(X),
    "maths": [maths(t, v) for t, v in enumerate(X.tolist())],
    "halves": X + 2 + 3 * X + BRAIN.astype(int),
    "vectors": X[T // 4 * 4 + 2] + 2 + 16 + 3,
    "leaves_early": padded(*X[39::-1]),
    "in_step": padded(X.sum()),
    "atomics": padded(
        *(4 * X.sum(), -4 * X.sum(), X.min(), X.max(), np.bitwise_or.reduce(X & 0xFF), 256 % 10),
        *(float_bits(128), float_bits(X.max()), 0, 256, np.float16(256).view(np.int16), 0, 256),
    ),
}


@pytest.fixture(scope="module")
def language(gpu):
    return ow.load("language", [Path(__file__).parent / "kernels" / "language.cu"])


@pytest.mark.parametrize("name", EXPECTED)
def test_gives_what_cuda_specifies(language, name):
    np.testing.assert_array_equal(language[name](ow.to_device(X, "cuda")).numpy(), EXPECTED[name])


def test_every_op_has_an_expectation(language):
    assert set(language) == set(EXPECTED)
