import numpy as np
import pytest

import opwright as ow
from opwright.testing import Case, TensorSpec, check_grad
from support.findings import failed, faults, total


def test_a_right_gradient_passes_without_float64(checked):
    report = check_grad(checked.right_float32_sin)
    assert [dtype for dtype, tally in report.tallies.items() if tally.passed] == ["float32"]


def test_a_scaled_gradient_is_told_by_its_factor(checked):
    report = failed(check_grad, checked.gradient_5_percent_off, Case([TensorSpec(9, "float64")]))
    assert "each by a factor of 1.05" in report.message


def test_one_wrong_entry_of_the_jacobian_is_named(checked):
    report = failed(check_grad, checked.one_jacobian_entry_wrong, Case([TensorSpec(24, "float32")]))
    assert "output 'out' at (7,) and input 'x' at (19,)" in report.message


def test_one_wrong_entry_among_a_million_is_caught(checked):
    assert faults(
        failed(check_grad, checked.one_jacobian_entry_wrong, Case([TensorSpec(1000, "float32")]))
    ) == ["wrong gradient"]


def test_the_second_order_is_checked_unless_left_out(checked):
    case = Case([TensorSpec((2, 3))])
    assert check_grad(checked.right_sin, case, order=2).passed
    assert check_grad(checked.second_gradient_negated, case, order=1).passed
    with pytest.raises(ValueError, match="no double grad op"):
        check_grad(checked.relu, order=2)
    with pytest.raises(ValueError, match="no grad op"):
        check_grad(checked.leaky)


def test_kinks_are_skipped_and_counted(checked):
    report = check_grad(checked.relu, Case([np.array([-1.0, 0, 1e-9, 2])]))
    assert report.kinks == 2 * total(report, "passed")
    assert "kinks left out" in report.message
    assert check_grad(checked.sorted, Case([np.array([3.0, 1, 3, 2])])).kinks > 0
    assert check_grad(checked.sorted, Case([TensorSpec(300)])).passed
    assert (
        "every input is on a kink" in failed(check_grad, checked.relu, Case([np.zeros(3)])).message
    )


def test_many_jumps_within_a_step_are_kinks_too():
    assert check_grad(ow.ops.remainder).kinks > 0


def test_against_the_grad_op_of_a_reference(checked):
    assert check_grad(checked.gelu, reference="gelu").reference == "gelu.grad"
    assert faults(failed(check_grad, checked.gradient_5_percent_off, reference="sin")) == [
        "wrong gradient"
    ]


def test_a_gradient_that_varies_by_rounding_passes_unless_it_must_repeat(checked):
    case = Case([TensorSpec(9, "float32")])
    assert check_grad(checked.jittered, case).passed
    assert faults(failed(check_grad, checked.jittered, case, repeat_rtol=0)) == [
        "differs between runs"
    ]


@pytest.mark.parametrize(
    ("name", "layout"),
    [("incoming_stride_ignored", "sliced"), ("repeated_incoming_misread", "strides of 0")],
)
def test_strided_incoming_gradients(checked, name, layout):
    assert (
        layout in failed(check_grad, checked[name], Case([TensorSpec((3, 4), "float32")])).message
    )


def test_what_a_double_grad_op_leaves_out_must_be_zero(checked):
    assert faults(failed(check_grad, checked.second_gradient_left_out)) == ["wrong second gradient"]


def test_a_nan_input_does_not_fail_a_gradient_that_equals_the_references():
    case = Case([np.array([0.5, -1, 1, np.nan], "f4")])
    assert check_grad(ow.ops.relu, case, reference="relu").compared > 0
