"""Runs all the samples for one op, and makes a report's entry of what happens."""

import time
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any

from opwright._opinfo import exceptions, matching
from opwright._opinfo.exceptions import Rule
from opwright._reports import stored
from opwright._suites.suite import Suite
from opwright._suites.tables import at
from opwright.testing._arguments import by_name, dtype_name, dtype_names
from opwright.testing._options import Options
from opwright.testing._references import quiet_numpy

_MOST_SHOWN = 5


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
            self.counterparts = matching.counterparts_of(self._op, self._entry, names)
            skip = self._entry.get("skip", {})
            self.skip_reason = skip if isinstance(skip, str) else None
            for dtype, reason in by_name(None if self.skip_reason else skip, "skip").items():
                self._rules += exceptions.read(
                    {"skip": {"dtypes": dtype_name(dtype), "reason": reason}}
                )[1]
        self.reference = ", ".join(f"torch.{each.name}" for each in self.counterparts)
        self._counts: Counter[tuple[str, str, str]] = Counter()  # by outcome, kind and dtype
        self._reasons: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._failures: defaultdict[tuple[str, str], list[tuple[str, str, str]]] = defaultdict(list)
        self._outcomes_under: defaultdict[Rule, set[str]] = defaultdict(set)
        self._compared = 0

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
                self._entry.get("timeout", Options.timeout),
            )
            with quiet_numpy(), warnings.catch_warnings(action="ignore"):
                for sample in samples_of(info, self._dtypes, self._suite.seed, has_gradients):
                    self._counts[self._try(trial, sample), sample.kind, sample.dtype] += 1
                    if progress:
                        progress(self._counts.total())
        return self._entry_of_run(replay) | {"seconds": time.monotonic() - start}

    def _try(self, trial: Any, sample: Any) -> str:
        from opwright._opinfo.trial import Failure, LeftOut

        described = f"{trial.counterpart.name}({sample})"
        rules = {
            rule.action: rule
            for rule in reversed(self._rules)
            if rule.covers(sample.kind, sample.dtype, described)
        }
        if "skip" in rules:
            self._reasons["skipped"][rules["skip"].reason] += 1
            return "skipped"
        bounds = rules.get("tolerance")
        expected = rules.get("xfail")
        try:
            self._compared += trial.run(sample, bounds and bounds.rtol, bounds and bounds.atol)
            outcome = "passed"
        except LeftOut as why:
            self._reasons["left out"][str(why)] += 1
            return "left out"
        except Failure as failure:
            outcome = "failed as expected" if expected else "failed"
            if not expected:
                self._failures[sample.kind, failure.fault].append(
                    (sample.dtype, described, str(failure))
                )
        if expected:
            self._outcomes_under[expected].add(outcome)
            self._reasons[outcome][expected.reason] += outcome != "passed"
        return outcome

    def _total(self, outcome: str, dtype: str | None = None) -> int:
        return sum(
            n
            for (each, _, of), n in self._counts.items()
            if each == outcome and dtype in (None, of)
        )

    def _findings(self, replay: str) -> list[stored.Table]:
        def finding(
            fault: str, message: str, count: int = 0, dtypes: Any = (), described: str = ""
        ) -> stored.Table:
            unset = {"case": None, "heat_map": None, "replay": replay}
            return {
                "fault": fault,
                "message": message,
                "count": count,
                "dtypes": list(dtypes),
                "described": described,
            } | unset

        findings = []
        for (kind, fault), failures in self._failures.items():
            dtypes, calls, messages = zip(*failures, strict=True)
            message = "\n".join(
                [calls[0], messages[0], *(f"also {call}" for call in calls[1:_MOST_SHOWN])]
            )
            findings.append(
                finding(f"{kind}: {fault}", message, len(failures), dict.fromkeys(dtypes), calls[0])
            )
        findings += [
            finding(
                "an expected failure passes", f"remove the xfail whose reason is: {rule.reason}"
            )
            for rule, outcomes in self._outcomes_under.items()
            if outcomes == {"passed"}
        ]
        if not findings and not self._compared:
            findings.append(finding("nothing checked", "no sample had an element to compare"))
        return findings

    def _entry_of_run(self, replay: str) -> stored.Table:
        findings = self._findings(replay)
        outcomes = "passed", "failed", "failed as expected", "skipped", "left out"
        counted = ", ".join(
            f"{n} {outcome}"
            for outcome in outcomes
            if (n := self._total(outcome)) or outcome in outcomes[:2]
        )
        notes = [
            f"{n} {outcome}: {reason}"
            for outcome in outcomes[2:]
            for reason, n in self._reasons[outcome].items()
        ]
        lines = [f"{self.name} against {self.reference}: {counted}"]
        for each in findings:
            where = (
                f" in {each['count']} samples ({', '.join(each['dtypes'])})"
                if each["count"]
                else ""
            )
            lines += [
                "",
                f"{each['fault']}{where}:",
                *(f"  {line}" for line in each["message"].splitlines()),
            ]
        lines += [f"  replay: {replay}", ""] * bool(findings) + notes
        tallies = {
            dtype: {
                "passed": self._total("passed", dtype),
                "failed": self._total("failed", dtype),
                "skip_reason": "",
            }
            | {"skipped": sum(self._total(outcome, dtype) for outcome in outcomes[2:])}
            for _, _, dtype in self._counts
        }
        by_kind: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for (outcome, kind, _), count in self._counts.items():
            by_kind[kind][outcome] += count
        entry = stored.entry_without_run(
            self.name, False, "failed" if findings else "passed", "\n".join(lines).strip()
        )
        return entry | {
            "reference": self.reference,
            "tallies": tallies,
            "compared": self._compared,
            "findings": findings,
            "notes": notes,
            "opinfo": by_kind,
        }
