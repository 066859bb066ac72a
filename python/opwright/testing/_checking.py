"""Checks an op against a reference, or its gradients against finite differences."""

import warnings
from collections.abc import Iterable, Mapping
from typing import Any

from opwright._native import Op
from opwright.testing._arguments import DType, PerDType
from opwright.testing._check import Cases, Check
from opwright.testing._comparing import CheckWarning
from opwright.testing._findings import CheckError, CheckReport
from opwright.testing._options import Options
from opwright.testing._references import Reference
from opwright.testing._rules import Rule

__tracebackhide__ = True  # pytest then shows the caller's line


def check_op(
    op: Op,
    reference: Reference | None = None,
    cases: Cases = None,
    *,
    dtypes: Iterable[DType] | DType | None = None,
    attrs: Mapping[str, Any] | None = None,
    attr_names: Mapping[str, str | None] | None = None,
    outputs: Mapping[str | int, Rule] | None = None,
    exact: bool = False,
    rtol: PerDType = None,
    atol: PerDType = None,
    repeat_rtol: float | None = None,
    float64: bool = True,
    framework: str | None = None,
    broadcast: bool = False,
    skip: Mapping[DType, str] | None = None,
    timeout: float = 10.0,
    seed: int = 0,
    device: str = "cpu",
) -> CheckReport:
    """Require that `op` matches `reference`, and keeps to its memory. Raises AssertionError.

    `reference` is a built-in's name, "cpu", another op, or a function on NumPy arrays; unset, it is
    the one that the op declares. `cases` are Case objects, or a function `cases(rng, dtype)` that
    gives some; unset, they are made. `outputs` has a rule for each output that needs one: "exact",
    "ignore", "unordered", "unordered rows", a Tolerance, or `predicate(actual, expected, inputs)`.
    `attr_names` maps the op's attrs to the reference's, and `skip` dtypes to reasons. With
    `framework` as "torch", "paddle" or "jax", a function is given that one's arrays.
    """
    options = Options(
        dtypes=dtypes,
        attrs=attrs,
        attr_names=attr_names,
        outputs=outputs,
        exact=exact,
        rtol=rtol,
        atol=atol,
        repeat_rtol=repeat_rtol,
        float64=float64,
        framework=framework,
        broadcast=broadcast,
        skip=skip,
        timeout=timeout,
        seed=seed,
        device=device,
    )
    return require_pass(Check(op, reference, cases, options).run())


def check_grad(
    op: Op,
    cases: Cases = None,
    *,
    reference: str | Op | None = None,
    order: int | None = None,
    dtypes: Iterable[DType] | DType | None = None,
    attrs: Mapping[str, Any] | None = None,
    attr_names: Mapping[str, str | None] | None = None,
    rtol: PerDType = None,
    atol: PerDType = None,
    repeat_rtol: float | None = None,
    broadcast: bool = False,
    skip: Mapping[DType, str] | None = None,
    timeout: float = 10.0,
    seed: int = 0,
    device: str = "cpu",
) -> CheckReport:
    """Require that `op.grad` is the derivative of `op`, and `op.grad.grad` that of `op.grad`.

    They are held against finite differences, or the first against the grad op of `reference`.
    `order` is 1 or 2; unset, it is all that the op has. The rest is as in `check_op`.
    """
    options = Options(
        order=order,
        dtypes=dtypes,
        attrs=attrs,
        attr_names=attr_names,
        rtol=rtol,
        atol=atol,
        repeat_rtol=repeat_rtol,
        broadcast=broadcast,
        skip=skip,
        timeout=timeout,
        seed=seed,
        device=device,
    )
    return require_pass(Check(op, reference, cases, options, of_gradients=True).run())


def require_pass(report: CheckReport) -> CheckReport:
    if not report.passed:
        error = CheckError(report.message)
        error.report = report
        raise error
    for doubt in report.warnings:
        warnings.warn(f"{report.op}: {doubt}", CheckWarning, stacklevel=3)
    return report
