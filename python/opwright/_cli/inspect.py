"""Show a library's ABI version, compilers, targets and ops. Listing the ops loads it."""

import argparse
import json
from pathlib import Path
from typing import Any

from opwright import Op, OpError, _native, load_library
from opwright._cli.columns import show
from opwright._shipping.wheels import library_at


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="an op library, or a wheel")
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("--no-load", action="store_true", help="run none of its code")


def run(given: argparse.Namespace) -> int:
    library = library_at(given.file)
    facts: dict[str, Any] = _native.library_note(library) | {"ops": None}
    try:
        if not given.no_load:
            module = load_library(library)
            facts["ops"] = [each for name in module for each in _describe(module[name])]
    except OpError:
        _print(facts, given.json)  # They may well show why.
        raise
    _print(facts, given.json)
    return 0


def _describe(op: Op) -> list[dict[str, str]]:
    own = {"name": op.__name__, "signature": repr(op.schema), "location": op.schema.location}
    return [own, *(_describe(op.grad) if op.grad else [])]


def _print(facts: dict[str, Any], as_json: bool) -> None:
    if as_json:
        print(json.dumps(facts, indent=1))
        return
    targets = [name for name in facts["gpu_targets"] if name != "any"]
    show("ABI version", str(facts["abi_version"]))
    # GCC gives its version alone.
    show("Compilers", "\n".join(f"GCC {c}" if c[:1].isdigit() else c for c in facts["compilers"]))
    show("CPU features", " ".join(facts["cpu_features"]) or "none beyond the baseline")
    show("GPU targets", " ".join(targets) or ("not recorded" if facts["gpu_targets"] else "none"))
    if facts["ops"] is not None:
        show("Ops", "\n".join(op["signature"] for op in facts["ops"]) or "none")
