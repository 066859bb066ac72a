"""The arguments that say which files hold the ops, and how to build them."""

import argparse
import shlex
from pathlib import Path

from opwright._suites import building
from opwright._suites.suite import Suite

DEFAULT_SUITE = "opwright.toml"


def add_build_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--cxx-flags", metavar="FLAGS", help="for the compiler, as in --cxx-flags='-O2 -DFAST'")
    add(
        "-I",
        dest="include_paths",
        action="append",
        default=[],
        metavar="FOLDER",
        help="a folder of headers",
    )


def suite_of(files: list[str], stored: Suite | None = None) -> Suite:
    if not files and stored is not None:
        return stored
    if not files and not Path(DEFAULT_SUITE).exists():
        raise ValueError(
            f"name sources, a library or a suite file; there is no {DEFAULT_SUITE} here"
        )
    files = files or [DEFAULT_SUITE]
    suffixes = [Path(file).suffix.lower() for file in files]
    if ".json" in suffixes:
        raise ValueError("a report is replayed with --load")
    is_built = {".so", ".whl"} & set(suffixes)
    if ".toml" in suffixes:
        rest = list(files)
        suite = Suite.read(Path(rest.pop(suffixes.index(".toml"))))
        if suffixes.count(".toml") > 1 or (rest and not is_built):
            raise ValueError("a suite file must be the only file, or come with one library")
        return suite_of(rest, suite)
    if len(files) > 1 and is_built:
        raise ValueError("a library must be the only file, or come with one suite file")
    suite = stored or Suite({}, Path(), "")
    suite.name = " ".join(files)
    paths = [as_seen_by(suite, file) for file in files]
    for key in building.KEYS if is_built else ["library", "builtins"]:
        suite.table.pop(key, None)
    suite.table |= {"library": paths[0]} if is_built else {"sources": paths}
    return suite


def set_build_options(suite: Suite, given: argparse.Namespace) -> None:
    if given.cxx_flags is not None:
        add_flags(suite, "cxx_flags", given.cxx_flags)
    if given.include_paths:
        own = suite.table.get("include_paths", [])
        folders = [as_seen_by(suite, folder) for folder in given.include_paths]
        suite.table["include_paths"] = ([own] if isinstance(own, str) else own) + folders


def add_flags(suite: Suite, key: str, flags: str) -> None:
    own = suite.table.get(key) or []
    words = shlex.split(own) if isinstance(own, str) else list(own)
    suite.table[key] = words + shlex.split(flags)


def as_seen_by(suite: Suite, path: str) -> str:
    return path if suite.folder == Path() else str(Path(path).absolute())
