"""How results are judged: references, tolerances and the rules for outputs."""

import re

import numpy as np
import pytest

import opwright as ow
from opwright.testing import Case, CheckWarning, TensorSpec, Tolerance, check_grad, check_op
from support.findings import failed, faults, replay, total

ROWS = Case([TensorSpec(("N", 3), "float32")])


def leaky(x, slope):
    return np.where(x < 0, x * slope, x)


def nearly_relu(x):
    return np.maximum(x, 0) * (1 + 1e-4)


@pytest.mark.parametrize(
    ("reference", "options"),
    [
        (leaky, {}),
        (lambda x, alpha: leaky(x, alpha), {"attrs": {"slope": 0.3}}),
        (lambda x, *, alpha: leaky(x, alpha), {"attr_names": {"slope": "alpha"}}),
        (
            "relu",
            {
                "attrs": {"slope": 0},
                "attr_names": {"slope": None},
                "cases": Case([TensorSpec(9, sigma=1)]),
            },
        ),
        (ow.ops.leaky_relu, {"attr_names": {"slope": "negative_slope"}}),
        (None, {"attr_names": {"slope": "negative_slope"}}),
    ],
)
def test_attrs_reach_the_reference(checked, reference, options):
    assert total(check_op(checked.leaky, reference, **options), "passed") > 10


def test_attrs_that_the_reference_has_no_names_for_come_as_declared(checked):
    assert check_op(checked.affine, lambda x, a, b: x * a + b, ROWS).passed
    assert faults(failed(check_op, checked.affine, lambda x, a, b: x * b + a, ROWS))


def test_an_op_is_no_reference_for_itself(checked):
    with pytest.raises(ValueError, match="would compare the kernel with itself"):
        check_op(checked.nan_lost, checked.nan_lost)
    with pytest.raises(ValueError, match="would compare the grad op with itself"):
        check_grad(checked.gelu, reference=checked.gelu)


def test_an_attr_for_the_reference_alone(checked):
    assert total(check_op(checked.sum, "sum", ROWS, attrs={"axis": -1}), "passed") > 10


@pytest.mark.parametrize("name", ["sin", "exp", "mean"])
def test_the_float_that_integers_become_is_the_choice_of_the_op(name):
    assert check_op(getattr(ow.ops, name), getattr(np, name), dtypes=["int8", "int64"]).passed


def test_a_reference_from_declare(checked):
    op = ow.load_library(checked.path).gelu
    with pytest.raises(TypeError, match="gelu declares no reference"):
        check_op(op)
    assert check_op(ow.declare(op, reference="gelu")).reference == "gelu"


def test_a_declared_shape_function_is_checked(checked):
    op = ow.declare(ow.load_library(checked.path).relu, infer=lambda shape: shape[:1])
    assert faults(failed(check_op, op, "relu")) == ["infer function disagrees"]


def test_a_declared_write_is_allowed_and_must_be_accounted_for(checked):
    op = ow.declare(ow.load_library(checked.path).input_overwritten, mutates="x")
    with pytest.warns(CheckWarning, match="the op writes to input 'x', but no case compares that"):
        check_op(op, "relu")
    assert check_op(op, lambda x: np.maximum(x, 0, out=x)).passed


@pytest.mark.parametrize(
    "options",
    [
        {"rtol": 2e-4},
        {"rtol": {np.float32: 2e-4}},
        {"outputs": {"out": Tolerance(rtol=2e-4)}, "rtol": 0},
        {"outputs": {"Out": {"rtol": 2e-4}}},
        {"cases": Case([TensorSpec()], rtol={"default": 2e-4, "float64": 0})},
    ],
)
def test_a_given_tolerance_is_taken_as_given(checked, options):
    assert check_op(checked.relu, nearly_relu, dtypes="float32", **options).passed


@pytest.mark.parametrize(
    "options",
    [{}, {"rtol": 5e-5}, {"rtol": {"float64": 1}}, {"outputs": {0: Tolerance(5e-5)}, "rtol": 1}],
)
def test_a_tighter_one_fails_and_the_replay_keeps_it(checked, options):
    report = failed(check_op, checked.relu, nearly_relu, dtypes="float32", **options)
    assert faults(replay(report, relu=checked.relu, nearly_relu=nearly_relu)) == ["lost precision"]


def test_exact_allows_no_rounding_step(checked):
    assert check_op(checked.relu, "relu", exact=True).passed
    assert faults(failed(check_op, checked.gelu, "gelu", ROWS, exact=True)) == ["lost precision"]


def test_a_correctly_rounded_bfloat16_passes_any_tolerance():
    with ow.use_backend("cpu", "reference"):
        assert check_op(ow.ops.exp, np.exp, dtypes="bfloat16", rtol=0, atol=0).passed


def test_a_tolerance_that_passes_zeros_is_doubted(checked):
    with pytest.warns(CheckWarning, match="would pass a result of all zeros"):
        check_op(checked.zeros, "relu", Case([TensorSpec(9, sigma=1e-3)]), atol=1e-2)


def test_a_reference_of_nans_is_doubted():
    with pytest.warns(CheckWarning, match="NaN everywhere"):
        check_op(ow.ops.sqrt, np.sqrt, Case([TensorSpec(9, low=-2, high=-1)]))


def test_unordered_outputs(checked):
    for op, reference, rule in [
        (checked.positives, lambda x: x[x > 0], "unordered"),
        (checked.rows_reversed, np.copy, "unordered rows"),
    ]:
        assert faults(failed(check_op, op, reference, ROWS))[0] == "wrong values"
        assert check_op(op, reference, ROWS, outputs={"out": rule}).passed
    assert (
        faults(
            failed(
                check_op, checked.rows_reversed, np.fliplr, ROWS, outputs={"out": "unordered rows"}
            )
        )[0]
        == "wrong values"
    )


def test_an_ignored_output_may_be_unwritten_and_missing_from_the_reference(checked):
    assert faults(failed(check_op, checked.with_scratch, "relu")) == ["wrong number of outputs"]
    assert check_op(checked.with_scratch, "relu", outputs={"scratch": "ignore"}).passed
    ignoring_all = {"out": "ignore", "scratch": "ignore"}
    assert faults(failed(check_op, checked.with_scratch, lambda x: None, outputs=ignoring_all)) == [
        "nothing checked"
    ]


def refuses(actual):
    raise AssertionError("too small")


@pytest.mark.parametrize(
    ("predicate", "text"),
    [
        (lambda actual, expected: actual > expected, "is false"),
        (lambda actual: "too large", "too large"),
        (refuses, "too small"),
    ],
)
def test_a_predicate_objects(checked, predicate, text):
    assert text in failed(check_op, checked.relu, "relu", ROWS, outputs={"out": predicate}).message


@pytest.mark.parametrize("verdict", [(False, "too large"), ["too large"], 0.25, iter([False])])
def test_a_verdict_that_is_true_only_by_accident_is_refused(checked, verdict):
    with pytest.raises(TypeError, match="must give truth values, a message or None"):
        check_op(checked.relu, "relu", ROWS, outputs={"out": lambda actual: verdict})


def test_repeatability_is_apart_from_correctness(checked):
    report = check_op(checked.jittered, np.copy, ROWS)
    assert "results differ between runs" in report.notes[0]
    assert check_op(checked.jittered, np.copy, ROWS, repeat_rtol=1e-6).passed
    assert faults(failed(check_op, checked.jittered, np.copy, ROWS, repeat_rtol=0)) == [
        "differs between runs"
    ]


def test_a_reference_that_raises(checked):
    def of_matrices(x):
        return np.maximum(x, 0).reshape(x.shape[0], x.shape[1])

    report = check_op(checked.relu, of_matrices, dtypes="float32")
    assert total(report, "skipped") > 10
    assert "cases skipped, the first because the reference failed: IndexError" in report.message
    assert faults(failed(check_op, checked.relu, of_matrices, Case([np.ones(3)]))) == [
        "reference failed"
    ]
    assert "ZeroDivisionError" in failed(check_op, checked.relu, lambda x: 1 / 0).message


def all_but_halves(x):
    if x.dtype == np.float16:
        raise NotImplementedError("no halves here")
    return np.maximum(x, 0)


@pytest.mark.parametrize("dtypes", [None, ["float32", "float16"]])
def test_a_float_that_the_op_takes_and_the_reference_does_not_is_no_pass(checked, dtypes):
    options = {"dtypes": dtypes, "float64": False}
    report = failed(check_op, checked.relu, all_but_halves, **options)
    assert [(each.fault, each.dtypes) for each in report.findings] == [
        ("reference failed", ["float16"])
    ]
    assert "no halves here" in report.message
    again = replay(report, relu=checked.relu, all_but_halves=all_but_halves)
    assert faults(again) == ["reference failed"]
    assert check_op(checked.relu, all_but_halves, skip={"float16": "later"}, **options).passed
    assert check_op(checked.no_halves, all_but_halves, float64=False).passed


def test_another_dtype_that_the_reference_lacks_is_skipped_with_its_reason():
    def of_reals(x):
        if x.dtype.kind == "c":
            raise TypeError("reals only")
        return -x

    message = check_op(ow.ops.negative, of_reals).message
    assert "complex64, complex128 (the reference failed: TypeError: reals only)" in message


def test_a_plain_error_declines_a_dtype_unless_it_was_asked_for(checked):
    message = check_op(checked.no_halves, "relu").message
    assert re.search(r"dtypes skipped: float16 \(the op raised: .*no halves yet", message)
    report = failed(check_op, checked.no_halves, "relu", dtypes=["float32", "float16"])
    assert faults(report) == ["raised an error"]


def test_a_function_makes_integer_cases_for_an_op_that_takes_no_floats():
    def cases(rng, dtype):
        return Case([rng.integers(1, 9, 5).astype(dtype) for _ in range(2)])

    assert check_op(ow.ops.lcm, np.lcm, cases).tallies["int16"].passed


def test_dtypes_that_no_case_leaves_open_are_noted(checked):
    assert (
        "nothing ran in float64" in check_op(checked.relu, "relu", ROWS, dtypes="float64").message
    )


def test_an_interrupt_in_a_reference_ends_the_check(checked):
    def interrupted(x):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        check_op(checked.relu, interrupted)


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        ({"reference": "rleu"}, "the nearest is 'relu'"),
        ({"reference": "cpu"}, "would compare the kernel with itself"),
        ({"reference": "leaky_relu"}, "has no attr 'slope'; the nearest is 'negative_slope'"),
        ({"reference": 3}, "reference must be a name"),
        ({"attrs": {"slop": 1}}, "the nearest is 'slope'"),
        ({"outputs": {"otu": "exact"}}, "the nearest is 'out'"),
        ({"outputs": {"out": "ignored"}}, "the nearest is 'ignore'"),
        ({"rtol": 10**400}, "must be finite"),
        ({"dtypes": []}, "dtypes is empty"),
        ({"device": "tpu"}, "there is no device 'tpu'"),
        ({"exact": True, "rtol": 1}, "exact allows no tolerance"),
    ],
)
def test_a_mistake_in_the_arguments_is_no_failed_check(checked, arguments, text):
    with pytest.raises((TypeError, ValueError), match=text):
        check_op(checked.leaky, **{"reference": leaky} | arguments)


def test_a_reference_in_a_suites_spelling_is_refused_with_the_remedy(checked):
    with pytest.raises(ValueError, match="import the function"):
        check_op(checked.relu, "references.py:relu")
