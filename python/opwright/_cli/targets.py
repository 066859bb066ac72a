"""The arguments that say which ops to run, and how. They are laid over a suite."""

import argparse
import fnmatch
import shlex
import tomllib
from pathlib import Path
from typing import Any

from opwright._cli import sources
from opwright._names import require_known
from opwright._suites.functions import import_from, names_a_function
from opwright._suites.suite import INHERITED, Skip, Suite
from opwright._suites.tables import at
from opwright.testing._arguments import by_name
from opwright.testing._check import Check

_OP_OPTIONS = ("dtypes", "exact", "rtol", "atol", "broadcast", "timeout")


def items(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "files",
        nargs="*",
        metavar="FILE",
        help=f"sources, a library or wheel, or a suite file (default: {sources.DEFAULT_SUITE})",
    )
    several: dict[str, Any] = {"action": "extend", "type": items, "default": []}
    add(
        "--against",
        **several,
        metavar="OP=REFERENCE",
        help="a built-in, cpu, module:function or file.py:function",
    )
    add("--ops", **several, metavar="NAMES", help="only these ops; * matches any text")
    add("--dtypes", **several, metavar="NAMES", help="only these dtypes")
    add("--attr", action="append", default=[], metavar="NAME=VALUE", help="an attr, for each op")
    sources.add_build_arguments(parser)
    add("--device", help="where the ops run: cpu (the default), cuda or cuda:N")
    add("--seed", type=int, help="of all inputs (default: 0)")


def suite_for(
    given: argparse.Namespace, stored: Suite | None = None, coverage: Path | None = None
) -> Suite:
    """`stored` serves unless a suite file is named. Other files take the place of its own."""
    suite = sources.suite_of(given.files, stored)
    suite.coverage = coverage
    suite.table |= {
        key: getattr(given, key) for key in ("seed", "device") if getattr(given, key) is not None
    }
    sources.set_build_options(suite, given)
    _set_references(suite, given)
    _set_op_options(suite, given)
    suite.named_ops |= set(given.ops)
    return suite


def _set_references(suite: Suite, given: argparse.Namespace) -> None:
    for pair in given.against:
        name, _, reference = (part.strip() for part in pair.rpartition("="))
        names = [name] if name else selected_ops(suite, given)
        if not names:
            raise ValueError(f"{suite.name} has no ops")
        if len(names) != 1:
            raise ValueError(
                f"--against {pair} must say which op, as in --against {names[0]}={reference}"
            )
        if ".py:" in reference.lower():
            reference = sources.as_seen_by(suite, reference)
        elif names_a_function(reference):
            import_from(Path())
        suite.ops.setdefault(names[0], {})["reference"] = reference


def _set_op_options(suite: Suite, given: argparse.Namespace) -> None:
    options = {
        key: value for key in _OP_OPTIONS if (value := getattr(given, key, None)) not in (None, [])
    }
    attrs = dict(map(_attr_from, given.attr))
    if not (options or attrs or given.ops):
        return
    for name in selected_ops(suite, given) if given.ops else list(suite.ops) or suite.op_names():
        with at(f"{suite.name}: ops.{name}"):
            entry = suite.ops.setdefault(name, {})
            entry |= options
            if attrs:
                entry["attrs"] = by_name(entry.get("attrs"), "attrs") | attrs
            grad = entry.get("grad")
            if isinstance(grad, dict):
                grad |= {key: options[key] for key in INHERITED if key in options}
                if attrs and "attrs" in grad:
                    grad["attrs"] = by_name(grad["attrs"], "attrs") | attrs


def selected_ops(suite: Suite, given: argparse.Namespace) -> list[str]:
    names = suite.op_names()
    for pattern in given.ops:
        if not fnmatch.filter(names, pattern):
            require_known(pattern, names, "op")
    return [
        name
        for name in names
        if any(fnmatch.fnmatchcase(name, pattern) for pattern in given.ops or ["*"])
    ]


def checks_for(suite: Suite, given: argparse.Namespace) -> list[tuple[str, Check | Skip]]:
    return [(name, check) for name in selected_ops(suite, given) for check in suite.checks_of(name)]


def replay_command(given: argparse.Namespace, *more: str) -> str:
    """With the arguments that any replay needs again, and then `more`."""
    needed = [
        *given.files,
        *(f"--against={pair}" for pair in given.against),
        *(f"-I{folder}" for folder in given.include_paths),
    ]
    for key in "cxx_flags", "device", "rtol", "atol", "timeout":
        if getattr(given, key) is not None:
            needed.append(f"--{key.replace('_', '-')}={getattr(given, key)}")
    needed += ["--exact"] * bool(given.exact) + [f"--load={given.load}"] * bool(given.load)
    return shlex.join(["opwright", "check", *needed, *more])


def _attr_from(pair: str) -> tuple[str, object]:
    name, has_value, text = pair.partition("=")
    if not has_value:
        raise ValueError(f"--attr {pair} must be of the form NAME=VALUE")
    try:
        return name.strip(), tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return name.strip(), {"True": True, "False": False}.get(text, text)
