"""Build an op library, or a wheel, that runs on any CPU of this architecture with no compiler."""

import argparse
from pathlib import Path

from opwright._cli import sources
from opwright._settings import Settings
from opwright._shipping import package, wheels
from opwright._suites import building
from opwright._suites.tables import at


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "files",
        nargs="*",
        metavar="FILE",
        help=f"sources, or a suite file (default: {sources.DEFAULT_SUITE})",
    )
    add("--wheel", action="store_true", help="write a wheel, not a bare library")
    add(
        "-o",
        "--output",
        type=Path,
        help="the library's file (default: NAME.ops.so), or the wheel's folder (default: dist)",
    )
    add("--name", help="what users import (default: the suite's folder, or the first source)")
    add("--version", default="0.1.0", help="of the wheel (default: %(default)s)")
    sources.add_build_arguments(parser)
    add("--cuda-flags", default="", metavar="FLAGS", help="for nvcc")
    add("--link-flags", default="", metavar="FLAGS", help="for the link")
    add("--cuda-archs", metavar="TARGETS", help="as in 8.0,9.0+PTX")
    add("--debug", action="store_true", help="with symbols, and without optimisation")
    add("--compile-commands", action="store_true", help="also write compile_commands.json")
    add("-v", "--verbose", action="store_true", help="print each command")


def run(given: argparse.Namespace) -> int:
    settings = _settings_from(given)
    if given.wheel:
        if given.output and given.output.suffix.lower() == ".whl":
            raise ValueError("a wheel's name is fixed by its contents; give --output a folder")
        print(wheels.write_wheel(settings, given.version, given.output or Path("dist")))
        return 0
    path = given.output or Path()
    if path.is_dir():
        path /= (
            f"{settings['name']}{package.LIBRARY_SUFFIX}"  # which hides no package from `import`
        )
    if path.suffix.lower() != ".so":
        raise ValueError(f"--output {path} must be a folder that exists, or end in .so")
    package.write_library(settings, path)
    print(path)
    return 0


def _settings_from(given: argparse.Namespace) -> Settings:
    suite = sources.suite_of(given.files)
    if suite.table.keys() & {"library", "builtins"}:
        raise ValueError(f"{suite.name} is built already; name sources, or a suite that has some")
    sources.set_build_options(suite, given)
    for key in "cuda_flags", "link_flags":
        sources.add_flags(suite, key, getattr(given, key))
    if given.cuda_archs:
        suite.table["cuda_archs"] = given.cuda_archs
    first = Path(given.files[0] if given.files else sources.DEFAULT_SUITE)
    name = first.resolve().parent.name if first.suffix.lower() == ".toml" else first.stem
    with at(suite.name):
        return building.settings_of(
            given.name or name,
            suite.table,
            suite.folder,
            portable=True,
            debug=given.debug,
            verbose=given.verbose,
            compile_commands=given.compile_commands,
        )
