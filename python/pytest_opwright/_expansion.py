"""Splits a check into tests. No build or chance decides how, so xdist's workers agree."""

import inspect
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import pytest

from opwright import Op, _native
from opwright._names import require_known
from opwright.testing import Case, CheckReport, check_grad, check_op
from opwright.testing._arguments import DType, dtype_name, dtype_names, of_type
from opwright.testing._check import Cases, Check
from opwright.testing._checking import require_pass
from opwright.testing._options import Options
from opwright.testing._references import Reference

__tracebackhide__ = True

_FLOATING = 4  # the first of the dtypes


@dataclass(frozen=True)
class OpCase:
    """One case, or all that are made, in one dtype or a few."""

    name: str
    cases: Cases
    dtypes: list[str] | None
    share: list[str]
    seed: int | None
    _reports: list[CheckReport] = field(default_factory=list, repr=False, compare=False)

    def check_op(self, op: Op, reference: Reference | None = None, **options: Any) -> CheckReport:
        return self.run(Check(op, reference, None, self._options_for(check_op, options)))

    def check_grad(self, op: Op, reference: str | Op | None = None, **options: Any) -> CheckReport:
        return self.run(Check(op, reference, None, self._options_for(check_grad, options), True))

    def run(self, whole: Check) -> CheckReport:
        options = whole.options if self.seed is None else replace(whole.options, seed=self.seed)
        report = replace(whole, cases=self.cases, options=options).run(self.share)
        self._reports.append(report)
        # What the user skips may be all that this test has.
        skipped = set(map(dtype_name, options.skip or ()))
        return report if report.tallies and skipped >= set(report.tallies) else require_pass(report)

    @contextmanager
    def skipping_if_idle(self) -> Iterator[None]:
        """Skips the test if none of its checks ran a case. That is known only at its end."""
        self._reports.clear()
        yield
        tallies = [tally for report in self._reports for tally in report.tallies.values()]
        if self._reports and not any(tally.passed or tally.failed for tally in tallies):
            pytest.skip(
                tallies[0].skip_reason
                if tallies
                else "these dtypes are not checked where floats are"
            )

    def _options_for(self, function: Callable[..., object], given: dict[str, Any]) -> Options:
        for name in given:
            if name in ("cases", "dtypes"):
                raise TypeError(f"{name} must be given to the op_cases marker")
            require_known(name, inspect.signature(function).parameters, "option")
        return Options(dtypes=self.dtypes, **given)


def expand(
    cases: Cases = None, *, dtypes: Iterable[DType] | None = None, seed: int | None = None
) -> list[OpCase]:
    named = dtype_names(dtypes)
    shares = {dtype: [dtype] for dtype in named or _native.dtype_names[:_FLOATING]}
    if not named:
        shares["others"] = _native.dtype_names[_FLOATING:]
    if cases is None or callable(cases):
        return [OpCase(name, cases, named or None, share, seed) for name, share in shares.items()]
    parts = []
    for position, case in enumerate([cases] if isinstance(cases, Case) else cases):
        title = of_type(case, Case, "each of the cases").description or f"case{position}"
        own = (
            {f"{title}-{name}": share for name, share in shares.items()}
            if case.has_open_dtype
            else {title: []}
        )
        parts += [OpCase(name, [case], named or None, share, seed) for name, share in own.items()]
    # A check of no cases fails, where pytest would skip an empty list.
    return parts or [OpCase("no-cases", [], None, [], seed)]
