"""The checks of `opwright check --opinfo`."""

import argparse
import functools

from opwright._cli import targets
from opwright._cli.terminal import Job, Progress
from opwright._opinfo.conformance import Conformance
from opwright._reports import stored
from opwright._suites.suite import Suite

_NO_COUNTERPART = "it stands for no op of PyTorch's; name one under opinfo in a suite file"


def jobs_for(suite: Suite, given: argparse.Namespace, failed: stored.Failures | None) -> list[Job]:
    for option in "case", "only", "exact", "rtol", "atol", "broadcast":
        if getattr(given, option) is not None:
            raise ValueError(
                f"--{option} does not go with --opinfo, whose exceptions are in a suite file"
            )
    names = [name for name in targets.selected_ops(suite, given) if not name.endswith(".grad")]
    if not given.ops:
        names = _without_aliases(suite, names)
    checks = [
        Conformance(suite, name) for name in names if failed is None or (name, False) in failed
    ]
    if not given.list and not any(check.counterparts for check in checks):
        why = f"{checks[0].name}: {_NO_COUNTERPART}" if checks else "no op is left to run"
        raise ValueError(f"there is nothing to check; {why}")
    return [
        (
            f"{check.name} against {check.reference or 'nothing'}",
            functools.partial(_run, given, check),
        )
        for check in checks
    ]


def _without_aliases(suite: Suite, names: list[str]) -> list[str]:
    """Of the built-ins, where each op has one name that the counterparts know."""
    if not suite.table.get("builtins"):
        return names
    from opwright._opinfo.counterparts import COUNTERPARTS

    known = {_declaration(suite, name) for name in names if name in COUNTERPARTS}
    return [
        name for name in names if name in COUNTERPARTS or _declaration(suite, name) not in known
    ]


def _declaration(suite: Suite, name: str) -> tuple[str, str]:
    schema = suite.op(name).schema
    return schema.location, schema.doc


def _run(given: argparse.Namespace, check: Conformance, progress: Progress) -> stored.Table:
    if check.skip_reason or not check.counterparts:
        return stored.entry_without_run(
            check.name, False, "skipped", check.skip_reason or _NO_COUNTERPART
        )
    words = [f"--attr={pair}" for pair in given.attr]
    words += [f"--dtypes={','.join(given.dtypes)}"] * bool(given.dtypes)
    words += [f"--seed={given.seed}"] * (given.seed is not None)
    return check.run(
        progress, targets.replay_command(given, *words, "--opinfo", f"--ops={check.name}")
    )
