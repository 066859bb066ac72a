"""Runs all the samples for one op, under the rules of its suite."""

import time
import warnings
from collections.abc import Callable
from typing import Any

from opwright._opinfo import exceptions, matching
from opwright._opinfo.outcomes import Outcomes
from opwright._reports import stored
from opwright._suites.suite import Suite
from opwright._suites.tables import at
from opwright.testing._arguments import by_name, dtype_name, dtype_names, real
from opwright.testing._options import Options
from opwright.testing._references import quiet_numpy


class Conformance:
    """Refuses at once what is wrong in the suite. `counterparts` is empty if there are none."""

    def __init__(self, suite: Suite, name: str) -> None:
        self.name = name
        self._suite = suite
        self._op = suite.op(name)
        self._entry = suite.ops.get(name, {})
        with at(f"{suite.name}: ops.{name}"):
            names, self._rules = exceptions.read(self._entry.get("opinfo", {}))
            self._dtypes = dtype_names(self._entry.get("dtypes"))
            for key in "attrs", "attr_names":
                by_name(self._entry.get(key), key)
            self._timeout = real(self._entry.get("timeout", Options.timeout), "timeout", 0)
            self.counterparts = matching.counterparts_of(self._op, self._entry, names)
            skip = self._entry.get("skip", {})
            self.skip_reason = skip if isinstance(skip, str) else None
            for dtype, reason in by_name(None if self.skip_reason else skip, "skip").items():
                self._rules += exceptions.read(
                    {"skip": {"dtypes": dtype_name(dtype), "reason": reason}}
                )[1]
        self.reference = ", ".join(f"torch.{each.name}" for each in self.counterparts)
        self._outcomes = Outcomes()

    def run(self, progress: Callable[[int], None] | None, replay: str) -> stored.Table:
        from opwright._opinfo.samples import samples_of
        from opwright._opinfo.trial import Trial

        start = time.monotonic()
        has_gradients = self._op.grad is not None and self._entry.get("grad") is not False
        for counterpart in self.counterparts:
            info = matching.database()[counterpart.name]
            trial = Trial(
                self._op,
                info,
                counterpart,
                self._suite.device,
                self._timeout,
            )
            with quiet_numpy(), warnings.catch_warnings(action="ignore"):
                for sample in samples_of(info, self._dtypes, self._suite.seed, has_gradients):
                    self._outcomes.counts[self._try(trial, sample), sample.kind, sample.dtype] += 1
                    if progress:
                        progress(self._outcomes.counts.total())
        entry = self._outcomes.entry(self.name, self.reference, replay)
        return entry | {"seconds": time.monotonic() - start}

    def _try(self, trial: Any, sample: Any) -> str:
        from opwright._opinfo.trial import Failure, LeftOut

        described = f"{trial.counterpart.name}({sample})"
        rules = {
            rule.action: rule
            for rule in reversed(self._rules)
            if rule.covers(sample.kind, sample.dtype, described)
        }
        if "skip" in rules:
            self._outcomes.reasons["skipped"][rules["skip"].reason] += 1
            return "skipped"
        bounds = rules.get("tolerance")
        expected = rules.get("xfail")
        try:
            self._outcomes.compared += trial.run(
                sample, bounds and bounds.rtol, bounds and bounds.atol
            )
            outcome = "passed"
        except LeftOut as why:
            self._outcomes.reasons["left out"][str(why)] += 1
            return "left out"
        except Failure as failure:
            outcome = "failed as expected" if expected else "failed"
            if not expected:
                self._outcomes.failures[sample.kind, failure.fault].append(
                    (sample.dtype, described, str(failure))
                )
        if expected:
            self._outcomes.under_xfail[expected].add(outcome)
            self._outcomes.reasons[outcome][expected.reason] += outcome != "passed"
        return outcome
