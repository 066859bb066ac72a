"""The JSON report. The other forms are made from the same tables."""

import dataclasses
import json
import math
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

from opwright import _native
from opwright._suites.cases import case_from, table_of
from opwright._suites.suite import Suite
from opwright._suites.tables import at, read_file, require_version
from opwright.testing import Case, CheckReport
from opwright.testing._arguments import of_type

Table: TypeAlias = dict[str, Any]
# The failed cases by op and by whether of its gradients. None stands for all the cases of a check.
Failures: TypeAlias = dict[tuple[str, bool], list[Case] | None]

# Among the failures, it says that the run was one of --opinfo.
OPINFO = "", False
FORMAT = "opwright-report"
VERSION = 1
MOST_MIB = 2048
STATUSES = ("passed", "failed", "error", "skipped")


def entry_without_run(op: str, of_gradients: bool, status: str, message: str) -> Table:
    empty: Table = {
        "tallies": {},
        "compared": 0,
        "kinks": 0,
        "findings": [],
        "warnings": [],
        "notes": [],
    }
    return {
        "op": op,
        "gradients": of_gradients,
        "status": status,
        "reference": None,
        "message": message,
        "seconds": 0.0,
    } | empty


def entry_of(
    op: str, of_gradients: bool, report: CheckReport, seconds: float, replay: Callable[[Case], str]
) -> Table:
    findings = [
        vars(finding)
        | {"case": table_of(finding.case), "replay": finding.case and replay(finding.case)}
        for finding in report.findings
    ]
    return vars(report) | {
        "op": op,
        "gradients": of_gradients,
        "status": "passed" if report.passed else "failed",
        "seconds": seconds,
        "tallies": {dtype: dataclasses.asdict(tally) for dtype, tally in report.tallies.items()},
        "findings": findings,
    }


def is_simulated(suite: Suite) -> bool:
    return suite.device != "cpu" and _native.current_backend("cuda") == "simulator"


def conditions_of(suite: Suite) -> Table:
    return {
        "device": suite.device,
        "simulated": is_simulated(suite),
        "compiler": suite.compiler,
        "instruction_set": _native.instruction_set(),
        "threads": _native.num_threads(),
    }


def report_of(suite: Suite, entries: list[Table]) -> Table:
    return {
        "format": FORMAT,
        "version": VERSION,
        "opwright": _native.__version__,
        "name": suite.name,
        "seed": suite.seed,
        **conditions_of(suite),
        # Relative, so that a report from CI replays in another checkout.
        "folder": os.path.relpath(suite.folder),
        "suite": suite.table,
        "counts": {
            status: sum(entry["status"] == status for entry in entries) for status in STATUSES
        },
        "checks": entries,
    }


def title_of(entry: Table) -> str:
    name = (entry["op"] or "the run") + (".grad" if entry["gradients"] else "")
    return f"{name} against {entry['reference']}" if entry["reference"] else name


def dumps(value: object, **layout: Any) -> str:
    """Strict JSON, in which {"$float": "nan"} stands for a number that is not finite."""

    def finite(item: object) -> object:
        if isinstance(item, dict):
            return {key: finite(each) for key, each in item.items()}
        if isinstance(item, list):
            return list(map(finite, item))
        return (
            {"$float": str(item)} if isinstance(item, float) and not math.isfinite(item) else item
        )

    return json.dumps(finite(value), default=str, **layout)


def loads(text: str) -> Any:
    return json.loads(
        text, object_hook=lambda table: float(table["$float"]) if "$float" in table else table
    )


def read_report(path: Path) -> tuple[Suite, Failures]:
    with at(path):
        report = read_file(path, loads, MOST_MIB)
        if not isinstance(report, dict) or report.get("format") != FORMAT:
            raise ValueError("it is no report of opwright check")
        require_version(report.get("version"), VERSION)
        folder = Path(of_type(report.get("folder"), str, "folder"))
        failed: Failures = {}
        for position, entry in enumerate(of_type(report.get("checks"), list, "checks")):
            with at(f"check {position}"):
                key = (
                    of_type(of_type(entry, dict, "it").get("op"), str, "op"),
                    of_type(entry.get("gradients"), bool, "gradients"),
                )
                findings = of_type(entry.get("findings"), list, "findings")
                tables = [of_type(each, dict, "a finding").get("case") for each in findings]
                if "opinfo" in entry:
                    failed[OPINFO] = None
                if key[0] and (findings or entry.get("status") == "error"):
                    failed[key] = [case_from(each, folder) for each in tables if each] or None
    suite = Suite(report.get("suite"), folder, str(path))
    suite.named_ops.clear()
    return suite, failed
