"""The `opwright` command. Exit 0: all passed; 1: a check failed; 2: it could not run."""

import argparse
import importlib
import os
import sys
import warnings
from collections.abc import Sequence
from types import ModuleType
from typing import NoReturn

from opwright import BuildError, __version__, include_paths
from opwright._names import require_known

_COMMANDS = "new", "build", "check", "bench", "inspect", "doctor", "cache"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message}\n{self.format_usage().strip()}")


class _PrintCMakeFolder(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        print(os.path.join(os.path.dirname(include_paths()[0]), "lib", "cmake", "opwright"))
        parser.exit()


def _module_for(command: str) -> ModuleType:
    return importlib.import_module(f"{__name__}.{command}")


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    warnings.formatwarning = lambda message, *_, **__: f"opwright: warning: {message}\n"
    try:
        return _run(words)
    except (BuildError, OSError, TypeError, ValueError, MemoryError) as error:
        print(f"opwright: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130


def _run(words: list[str]) -> int:
    if not words or words[0].startswith("-"):
        parser = _Parser("opwright", description=__doc__)
        parser.add_argument("--version", action="version", version=__version__)
        parser.add_argument(
            "--cmake-dir", action=_PrintCMakeFolder, nargs=0, help="print CMake's opwright_DIR"
        )
        commands = parser.add_subparsers(required=True, dest="command")
        for name in _COMMANDS:
            commands.add_parser(name, help=_module_for(name).__doc__)
        parser.parse_args(words)
    command = _module_for(require_known(words[0], _COMMANDS, "command"))
    parser = _Parser(f"opwright {words[0]}", description=command.__doc__, allow_abbrev=False)
    command.add_arguments(parser)
    given, unknown = parser.parse_known_intermixed_args(words[1:])
    for word in unknown:
        require_known(word.partition("=")[0], parser._option_string_actions, "option")
        parser.error(f"cannot use {word!r} here")
    status: int = command.run(given)
    return status
