"""Comparisons of two results. Each side is an array, None, or a nested list of these."""

import warnings

from opwright import _native
from opwright._native import Comparison

__tracebackhide__ = True  # pytest then shows the caller's line


class CheckWarning(UserWarning):
    """A check passed, but a wrong result could have passed it too."""

    __module__ = "opwright.testing"


def check_output(out: object, expected: object, name: str) -> None:
    """Require equal nesting, shapes, dtypes and values. NaN equals NaN."""
    findings = _native.check_exact(out, expected, None, None, True)
    if findings is not None:
        _report(findings, name)


def check_output_allclose(
    out: object, expected: object, name: str, rtol: float | None = None, atol: float | None = None
) -> None:
    """Like `check_output`, but allow `|out - expected| <= atol + rtol * |expected|`.

    Unset, `rtol` is 5e-5 and `atol` 1e-2, or both 0 for integers. With `atol` unset, a result that
    bears no likeness to the reference fails however small both are.
    """
    findings = _native.check_loose(out, expected, rtol, atol, True)
    if findings is not None:
        _report(findings, name)


def assert_close(
    actual: object,
    expected: object,
    *,
    rtol: float | None = None,
    atol: float | None = None,
    equal_nan: bool = False,
) -> None:
    """Like `check_output_allclose`, with PyTorch's default tolerances for each dtype."""
    findings = _native.check_close(actual, expected, rtol, atol, equal_nan)
    if findings is not None:
        _report(findings, "")


def compare(
    actual: object,
    expected: object,
    *,
    rtol: float | None = None,
    atol: float | None = None,
    equal_nan: bool = False,
) -> Comparison:
    """Return what `assert_close` finds, without raising or warning."""
    return _native.compare(actual, expected, rtol, atol, equal_nan)


def _report(findings: Comparison, name: str) -> None:
    prefix = f"{name}: " if name else ""
    if not findings.passed:
        raise AssertionError(f"{prefix}{findings}")
    for doubt in findings.warnings:
        warnings.warn(prefix + doubt, CheckWarning, stacklevel=3)
