"""The checks of opwright.testing."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from opwright.testing import (
    Case,
    CheckWarning,
    assert_close,
    check_op,
    check_output,
    check_output_allclose,
    compare,
)
from support.arrays import (
    COMPLEXES,
    EVERY,
    FLOATS,
    INTEGERS,
    awkward,
    bfloat16,
    moderate,
    relaid,
    seeds,
    shapes,
)
from support.findings import failed
from support.projects import inline, run_python

CHECKS = {
    "exact": lambda a, e: check_output(a, e, "my_op"),
    "loose": lambda a, e: check_output_allclose(a, e, "my_op"),
    "close": assert_close,
}
each_check = pytest.mark.parametrize("check", CHECKS.values(), ids=CHECKS)
tolerant_checks = pytest.mark.parametrize(
    "check", [CHECKS["loose"], assert_close], ids=["loose", "close"]
)
x = np.arange(1.0, 7.0).reshape(2, 3)


def fails(words):
    return pytest.raises(AssertionError, match=re.escape(words))


@given(
    rng=seeds,
    shape=shapes(limit=60_000),
    dtype=st.sampled_from(EVERY),
    share=st.sampled_from([0, 0.001, 0.5]),
    equal_nan=st.booleans(),
)
def test_exact_findings_match_numpy_in_any_layout(rng, shape, dtype, share, equal_nan):
    expected = awkward(rng, shape, dtype)
    actual = np.where(rng.random(shape) < share, awkward(rng, shape, dtype), expected)
    bad = np.asarray(~((actual == expected) | (equal_nan & np.isnan(actual) & np.isnan(expected))))
    found = compare(relaid(rng, actual), relaid(rng, expected), rtol=0, atol=0, equal_nan=equal_nan)
    assert (found.passed, found.compared, found.mismatched) == (not bad.any(), bad.size, bad.sum())
    assert [pair.index for pair in found.first_mismatches] == [
        tuple(i) for i in np.argwhere(bad)[:5]
    ]


@given(
    rng=seeds,
    shape=shapes(limit=60_000, empty=False),
    dtype=st.sampled_from(FLOATS),
    rtol=st.sampled_from([0.02, 9]),
)
def test_worst_errors_match_numpy(rng, shape, dtype, rtol):
    expected = moderate(rng, shape, dtype)
    actual = np.asarray(expected * (1 + rng.normal(0, 0.01, shape))).astype(dtype)
    found = compare(relaid(rng, actual), relaid(rng, expected), rtol=rtol, atol=1e-3)

    a, e = (v.astype("f8" if dtype == "f8" else "f4") for v in (actual, expected))
    bad = ~np.isclose(a, e, rtol=rtol, atol=1e-3)
    assert found.mismatched == bad.sum()
    bits = [v.view(f"i{dtype.itemsize}").astype("i8") for v in (actual, expected)]
    measures = np.abs(a - e), np.nan_to_num(np.abs(a - e) / np.abs(e)), np.abs(bits[0] - bits[1])
    for worst, errors in zip((found.absolute, found.relative, found.ulps), measures, strict=True):
        counted = np.where(bad | ~bad.any(), errors, -1)
        assert worst.value == counted.max() == counted[worst.at.index]
        assert (worst.at.actual, worst.at.expected) == (
            float(a[worst.at.index]),
            float(e[worst.at.index]),
        )


@given(rng=seeds, shape=shapes(), dtype=st.sampled_from(COMPLEXES))
def test_complex_tolerance_is_on_the_modulus(rng, shape, dtype):
    expected = moderate(rng, shape, dtype)
    offsets = np.exp(1j * rng.uniform(0, 7, shape)) * rng.choice([0.09, 0.11], shape)
    found = compare(np.asarray(expected + offsets).astype(dtype), expected, rtol=0, atol=0.1)
    assert found.mismatched == (np.abs(offsets) > 0.1).sum()


def test_a_failure_says_what_is_wrong_and_where():
    wrong = x.copy()
    wrong[0, 0], wrong[1, 2] = 1.5, 7
    with pytest.raises(AssertionError) as caught:
        check_output([x, [wrong]], [x, [x]], "my_op")
    assert str(caught.value).splitlines() == [
        "my_op: [1][0]: 2 of 6 float64 elements differ",
        "  worst absolute error 1 at [1][0](1, 2): 7, expected 6",
        "  worst relative error 0.5 at [1][0](0, 0): 1.5, expected 1",
        "  worst ULP error 2.2518e+15 at [1][0](0, 0): 1.5, expected 1",
        "  first mismatches:",
        "    [1][0](0, 0): 1.5, expected 1",
        "    [1][0](1, 2): 7, expected 6",
    ]


@each_check
@pytest.mark.parametrize("position", [0, 15, 16, 2047, 2048, 500_000, 1_000_002])
@pytest.mark.parametrize("value", [1.1, np.nan, np.inf])
def test_one_bad_element_or_one_sided_nan_fails(check, position, value):
    good = np.ones(1_000_003, "f4")
    bad = good.copy()
    bad[position] = value
    for sides in (bad, good), (good, bad):
        with fails(f"at ({position},)"):
            check(*sides)


def test_nan_and_infinity_match_only_themselves():
    special = np.array([np.nan, np.inf, -np.inf, 0.0, 1])
    check_output(special, special * [1, 1, 1, -1, 1], "signed zeros are equal")
    check_output_allclose(special, special, "nan")
    assert_close(special, special, equal_nan=True)
    assert compare(special, special).mismatched == 1
    assert compare(special[1:3], -special[1:3], rtol=np.inf, atol=np.inf).mismatched == 2
    assert compare(np.array([1e308]), np.array([np.inf]), rtol=1).mismatched == 1


def test_an_all_nan_reference_is_flagged():
    with pytest.warns(CheckWarning, match="my_op: the reference is all NaN"):
        check_output(np.full(3000, np.nan), np.full(3000, np.nan), "my_op")


def test_a_nan_from_an_op_built_with_fast_math_fails():
    code = """
        ow::Tensor Spoil(const ow::Tensor& x) {
          ow::Tensor out = x.clone();
          const uint32_t nan = 0x7fc00000;
          __builtin_memcpy(out.data<float>() + 3, &nan, sizeof nan);
          return out;
        }
        OW_BUILD_OP(spoil).Inputs({"X"}).Outputs({"Out"}).SetKernelFn(OW_KERNEL(Spoil));
    """
    op, good = inline(code, extra_cxx_cflags=["-ffast-math"]).spoil, np.arange(9, dtype="f4")
    for check in CHECKS.values():
        with fails("at (3,)"):
            check(op(good), good)
    assert "nan" in failed(check_op, op, np.copy, Case([good])).message.lower()


def test_a_thread_that_flushes_subnormals_hides_no_difference(project):
    source = project.write("flush.cc", "int unused;")
    script = """
        import ctypes, subprocess
        subprocess.check_call(["c++", "-shared", "-Ofast", sys.argv[1], "-o", sys.argv[1] + ".so"])
        tiny = np.array([1], "u4").view("f4")
        ctypes.CDLL(sys.argv[1] + ".so")
        print(ow.testing.compare(tiny, np.zeros(1, "f4"), rtol=0, atol=0).mismatched)
    """
    assert run_python(script, source) == "1"


@each_check
@pytest.mark.parametrize(
    ("actual", "expected", "words"),
    [
        (np.array(1.0), np.ones(0), "shape (), but the reference has (0,)"),
        (np.ones(1), np.ones(3), "shape (1,), but the reference has (3,)"),
        (x, x.reshape(3, 2), "shape (2, 3), but the reference has (3, 2)"),
        (x.astype("f4"), x, "dtype float32, but the reference has float64"),
        ([], [x], "a list of 0, but the reference is a list of 1"),
        ([x], [x, x], "a list of 1, but the reference is a list of 2"),
        ([x, x], [x], "a list of 2, but the reference is a list of 1"),
        ([[x]], [x], "[0]: the result is a list of 1, but the reference is a tensor"),
        (x, list(x), "but the reference is a list of 2"),
        (None, x, "the result is None"),
        (
            [x, x],
            [x, None],
            "shape (2, 3) and dtype float64, but the reference is None",
        ),
    ],
)
def test_shapes_dtypes_lengths_and_nesting_must_agree(check, actual, expected, words):
    with fails(words):
        check(actual, expected)


@each_check
def test_nones_tuples_numbers_and_empty_arrays_pass(check):
    check(None, None)
    check((x, [None, 2.5, np.ones((0, 3))]), [x, (None, 2.5, np.ones((0, 3)))])
    with pytest.warns(CheckWarning, match="nothing was compared"):
        check([[]], [[]])


def test_the_count_of_compared_elements_is_reported():
    assert compare([x, [x[0]]], [x, [x[0]]]).compared == 9


@each_check
@pytest.mark.parametrize("dtype", INTEGERS, ids=str)
def test_integers_are_exact_up_to_their_limits(check, dtype):
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    for a, e in (high, high - 1), (low, low + 1), (low, high), (high, low):
        with fails(f": {a}, expected {e}"):
            check(np.array([a], dtype), np.array([e], dtype))


def test_integer_tolerances_are_exact_past_2_to_the_53():
    assert not compare(np.array([2**53]), np.array([2**53 + 1]), rtol=0, atol=0)
    assert not compare(np.array([2**53 + 1]), np.array([0]), atol=2.0**53)
    assert compare(np.array([2**53]), np.array([0]), atol=2.0**53)


@pytest.mark.parametrize(
    ("dtype", "rtol"),
    [("f2", 1e-3), (bfloat16, 1.6e-2), ("f4", 1.3e-6), ("f8", 1e-7), ("c8", 1.3e-6)],
)
def test_default_tolerance_follows_the_dtype(dtype, rtol):
    def off_by(share):
        return compare(
            np.array([1024 * (1 + share * rtol)]).astype(dtype), np.array([1024]).astype(dtype)
        )

    assert off_by(0.9)
    assert not off_by(1.6)


def test_loose_defaults_are_paddles():
    check_output_allclose(x * 1000 * (1 + 4e-5) + 0.009, x * 1000, "within")
    with fails("by more than rtol=5e-05, atol=0.01"):
        check_output_allclose(x + 0.011, x, "beyond")


@tolerant_checks
@pytest.mark.parametrize("scale", [1e-6, 1e-30])
def test_zeros_do_not_pass_for_small_values(check, scale):
    small = (x * scale).astype("f4")
    with fails("If the reference is only rounding noise, pass atol"):
        check(np.zeros_like(small), small)
    check(small * np.float32(1.01), small)


@given(
    rng=seeds, rows=st.sampled_from([3, 40, 700]), length=st.sampled_from([8, 9, 100, 300, 5000])
)
def test_one_zeroed_row_fails_in_any_layout(rng, rows, length):
    expected = rng.uniform(1e-8, 2e-8, (2, rows, length)).astype("f4")
    actual, row = expected.copy(), int(rng.integers(rows))
    actual[1, row, : length // 4] = 0
    assert compare(relaid(rng, actual), relaid(rng, expected))
    actual[1, row] = 0
    assert (
        compare(relaid(rng, actual), relaid(rng, expected))
        .failures[0]
        .startswith(f"row (1, {row}) bears no likeness")
    )


def test_likeness_does_not_cry_wolf():
    expected = np.ones((4, 7), "f4")
    expected[0] = 1e-9
    assert_close(np.where(expected < 1, 0, expected), expected)  # a row too short to judge
    assert_close(np.full(9, 1e-9), np.zeros(9))
    assert_close(np.zeros(9, "f2"), np.full(9, 6e-8, "f2"))  # one subnormal step
    huge = np.full((3, 4000), 3e38, "f4")
    assert_close(huge, huge)


def test_a_given_tolerance_is_taken_but_doubted_if_zeros_would_pass():
    with pytest.warns(CheckWarning, match="would pass a result of all zeros too"):
        check_output_allclose(np.zeros_like(x), x * 1e-4, "my_op", atol=1e-2)
    with fails("no likeness"):
        check_output_allclose(np.zeros_like(x), x * 1e-4, "my_op", rtol=1e-3)


def test_bad_arguments_are_refused():
    endless = []
    endless.append(endless)
    with pytest.raises(ValueError, match="nested more than 64 lists deep"):
        compare(endless, endless)
    with pytest.raises(ValueError, match="atol is -1"):
        compare(x, x, atol=-1)
    with pytest.raises(ValueError, match="rtol is nan"):
        compare(x, x, rtol=np.nan)
    with pytest.raises(
        TypeError, match=r"argument 'expected' must be an array.* but was given dict"
    ):
        compare(x, {})


def test_a_large_comparison_needs_under_a_megabyte():
    script = """
        a = np.ones((4096, 2048), "f4")
        b = np.full((2048, 4096), 2, "f4").T
        ow.testing.compare(a[:64], b[:64])
        before = peak_kib()
        ow.testing.compare(a, a), ow.testing.compare(a, b)
        print(peak_kib() - before)
    """
    assert int(run_python(script, OPWRIGHT_NUM_THREADS="2")) < 1024


def test_values_print_with_the_digits_of_their_dtype():
    with fails("0.10000000149011612, expected 0.1"):
        check_output(np.array([0.1], "f4").astype("f8"), np.array([0.1]), "computed in float")
    with fails(": 0.1, expected 0.2"):
        check_output(np.float32(0.1), np.float32(0.2), "single")


def test_a_difference_that_overflows_does_not_pass():
    assert not compare(np.float32(3e38), np.float32(-3e38), rtol=1.5, atol=0)
