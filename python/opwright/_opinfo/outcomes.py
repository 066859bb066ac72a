"""What happened to one op's samples, and the report's entry for that."""

from collections import Counter, defaultdict
from typing import Any

from opwright._opinfo.exceptions import Rule
from opwright._reports import stored

_MOST_SHOWN = 5


class Outcomes:
    def __init__(self) -> None:
        self.counts: Counter[tuple[str, str, str]] = Counter()  # by outcome, kind and dtype
        self.reasons: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.failures: defaultdict[tuple[str, str], list[tuple[str, str, str]]] = defaultdict(list)
        self.under_xfail: defaultdict[Rule, set[str]] = defaultdict(set)
        self.compared = 0

    def _total(self, outcome: str, dtype: str | None = None) -> int:
        return sum(
            n for (each, _, of), n in self.counts.items() if each == outcome and dtype in (None, of)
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
        for (kind, fault), failures in self.failures.items():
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
            for rule, outcomes in self.under_xfail.items()
            if outcomes == {"passed"}
        ]
        if not findings and not self.compared:
            findings.append(finding("nothing checked", "no sample had an element to compare"))
        return findings

    def entry(self, name: str, reference: str, replay: str) -> stored.Table:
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
            for reason, n in self.reasons[outcome].items()
        ]
        lines = [f"{name} against {reference}: {counted}"]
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
            for _, _, dtype in self.counts
        }
        by_kind: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for (outcome, kind, _), count in self.counts.items():
            by_kind[kind][outcome] += count
        entry = stored.entry_without_run(
            name, False, "failed" if findings else "passed", "\n".join(lines).strip()
        )
        return entry | {
            "reference": reference,
            "tallies": tallies,
            "compared": self.compared,
            "findings": findings,
            "notes": notes,
            "opinfo": by_kind,
        }
