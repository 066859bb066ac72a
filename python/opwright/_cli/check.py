"""Check ops against their references, and their gradients against finite differences."""

import argparse
import dataclasses
import functools
import time
import traceback
from pathlib import Path

from opwright import OpError, _native
from opwright._cli import opinfo, targets
from opwright._cli.terminal import Job, Progress, Terminal
from opwright._reports import files, stored
from opwright._suites.cases import case_from, table_of
from opwright._suites.suite import Skip, Suite
from opwright._suites.tables import at
from opwright.testing import Case
from opwright.testing._check import Check
from opwright.testing._references import name_of
from opwright.testing._stored_arrays import save_in_cache

COVERAGE_FOLDER = Path("build/coverage")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    targets.add_arguments(parser)
    add = parser.add_argument
    add("--exact", action="store_const", const=True, help="allow no difference")
    add("--rtol", type=float, help="a relative tolerance for values")
    add("--atol", type=float, help="an absolute tolerance for values, in place of the measured one")
    add(
        "--broadcast",
        action="store_const",
        const=True,
        help="also try inputs that must be broadcast",
    )
    add(
        "--timeout", type=float, metavar="SECONDS", help="after which a call has hung (default: 10)"
    )
    add("--only", choices=["values", "gradients"], help="run only that kind of check")
    add(
        "--opinfo",
        action="store_true",
        help="run PyTorch's own samples, in place of the usual checks",
    )
    add(
        "--coverage",
        action="store_true",
        help=f"count the lines that run, in {COVERAGE_FOLDER}, for gcovr",
    )
    add("--list", action="store_true", help="list the checks, and run none")
    add("--load", type=Path, metavar="REPORT", help="replay the failed cases of a JSON report")
    add("--case", metavar="JSON", help="run this case alone, as a failure prints it")
    for form in files.FORMS:
        add(
            f"--{form}",
            type=Path,
            metavar="FILE",
            help=f"write a {form.upper().replace('NIT', 'nit')} report",
        )


def run(given: argparse.Namespace) -> int:
    start = time.monotonic()
    paths = {
        form: path for form in files.FORMS if (path := getattr(given, form)) and not given.list
    }
    files.prepare(paths)
    suite = Suite({}, Path(), " ".join(given.files))
    terminal = Terminal()
    entries: list[stored.Table] = []
    try:
        saved, failed = stored.read_report(given.load) if given.load else (None, None)
        suite = targets.suite_for(given, saved, COVERAGE_FOLDER if given.coverage else None)
        is_opinfo = given.opinfo or (failed is not None and stored.OPINFO in failed)
        jobs = (
            opinfo.jobs_for(suite, given, failed) if is_opinfo else _jobs_for(suite, given, failed)
        )
        if given.list:
            print(*(title for title, _ in jobs), sep="\n")
            return 0
        if given.coverage:
            _native.let_worker_exit()
        for title, job in jobs:
            with terminal.progress(title, len(entries), len(jobs)) as progress:
                entries.append(job(progress))
            terminal.show(entries[-1])
        if given.coverage:
            _native.let_worker_exit()
    except BaseException as error:
        # An older report would pass for this run's. The one being replayed is still needed.
        why = str(error) if isinstance(error, Exception) else "it was interrupted"
        entries.append(stored.entry_without_run("", False, "error", why))
        kept = given.load and given.load.resolve()
        others = {form: path for form, path in paths.items() if path.resolve() != kept}
        files.write(stored.report_of(suite, entries), others)
        raise
    report = stored.report_of(suite, entries)
    files.write(report, paths)
    terminal.summarize(report["counts"], time.monotonic() - start)
    if given.coverage:
        print(f"To see the lines that no case reached: gcovr {COVERAGE_FOLDER}")
    return 2 if report["counts"]["error"] else 1 if report["counts"]["failed"] else 0


def _jobs_for(suite: Suite, given: argparse.Namespace, failed: stored.Failures | None) -> list[Job]:
    checks = _chosen_checks(suite, given, failed)
    if not given.list:
        _require_work(checks, given)
    return [(_describe(*each), functools.partial(_run_one, given, *each)) for each in checks]


def _chosen_checks(
    suite: Suite, given: argparse.Namespace, failed: stored.Failures | None
) -> list[tuple[str, Check | Skip]]:
    checks = targets.checks_for(suite, given)
    if given.case is not None:
        with at("--case"):
            case = case_from(stored.loads(given.case), Path())
        checks = [(name, _with_cases(check, [case])) for name, check in checks]
    elif failed is not None:
        selected = targets.selected_ops(suite, given)
        by_key = {(name, check.of_gradients): check for name, check in checks}
        checks = [
            (name, _with_cases(by_key.get((name, of_gradients), _lost(name, of_gradients)), cases))
            for (name, of_gradients), cases in failed.items()
            if not given.ops or name in selected
        ]
    kinds = {"values": [False], "gradients": [True], None: [False, True]}[given.only]
    return [(name, check) for name, check in checks if check.of_gradients in kinds]


def _lost(name: str, of_gradients: bool) -> Skip:
    return Skip(name, of_gradients, "it failed in the report, but there is no such check now", True)


def _with_cases(check: Check | Skip, cases: list[Case] | None) -> Check | Skip:
    if cases is None or isinstance(check, Skip):
        return check
    return dataclasses.replace(check, cases=cases)


def _require_work(checks: list[tuple[str, Check | Skip]], given: argparse.Namespace) -> None:
    if not any(isinstance(check, Check) for _, check in checks):
        why = "".join(f"\n  {_describe(*each)}" for each in checks)
        hint = (
            "the report has no failed case to replay"
            if given.load
            else "give a reference with --against OP=REFERENCE"
        )
        raise ValueError(f"there is nothing to check; {hint}{why}")


def _describe(name: str, check: Check | Skip) -> str:
    title = name + (".grad" if check.of_gradients else "")
    if isinstance(check, Skip):
        return f"{title} is skipped: {check.reason}"
    return f"{title} against {name_of(check.reference or 'finite differences')}"


def _run_one(
    given: argparse.Namespace, name: str, check: Check | Skip, progress: Progress
) -> stored.Table:
    replay = functools.partial(_replay, given, name, check.of_gradients)
    if isinstance(check, Skip):
        status = "error" if check.is_error else "skipped"
        return stored.entry_without_run(name, check.of_gradients, status, check.reason)
    start = time.monotonic()
    try:
        report = check.run(progress=progress, replay=replay)
    except (Exception, SystemExit) as error:  # It may come from any function of the user's.
        message = (
            str(error).removeprefix(f"{name}: ")
            if isinstance(error, OpError)
            else "".join(traceback.format_exception(error, limit=-1)).strip()
        )
        return stored.entry_without_run(name, check.of_gradients, "error", message)
    return stored.entry_of(name, check.of_gradients, report, time.monotonic() - start, replay)


def _replay(given: argparse.Namespace, name: str, of_gradients: bool, case: Case) -> str:
    words = [f"--ops={name}", f"--only={'gradients' if of_gradients else 'values'}"]
    table = stored.dumps(table_of(case, save_in_cache), separators=(",", ":"))
    return targets.replay_command(given, *words, "--case", table)
