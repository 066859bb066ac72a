"""Finds the bad op in a running program."""

import atexit
import os
import sys
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Self, TypeAlias

from opwright import _native
from opwright._diagnosis.listener import Listener
from opwright._errors import DiagnosisWarning
from opwright._native import Op

OpList: TypeAlias = str | os.PathLike[str] | Op | Iterable[str | Op] | None
Place: TypeAlias = str | os.PathLike[str] | None


class diagnose:
    """A context manager that watches the calls of the listed ops, on all threads.

    Each list has names or regular expressions, or is a file of them. `fallback` runs an op's
    reference in place of its kernel. `autocompare` runs it beside each call, warns of the first
    mismatch, and saves that in `directory` for `opwright check --load`. `dump_args` logs each call
    at `level` 1, 2 or 3, and `save_suite` is a suite file to write the distinct ones to. `suite` is
    one to take references and tolerances from.
    """

    __module__ = "opwright"

    def __init__(
        self,
        *,
        fallback: OpList = None,
        autocompare: OpList = None,
        dump_args: OpList = None,
        level: int | None = None,
        suite: Place = None,
        save_suite: Place = None,
        directory: Place = None,
    ) -> None:
        self._lists = [_text_of(each) for each in (fallback, autocompare, dump_args)]
        if level is not None:
            self._lists[2] = f"{level:d}:".encode() + self._lists[2]
        if save_suite and not self._lists[2]:
            raise ValueError("a suite is saved only of ops that are dumped; give a list to dump")
        self._places = [
            Path(each).absolute() if each else None for each in (suite, save_suite, directory)
        ]
        self._scope: _native.DiagnosisScope | None = None
        self._counts: dict[str, tuple[int, int]] = {}
        self.saved: dict[str, Path] = {}
        """The report of each op's first mismatch."""

    @property
    def counts(self) -> dict[str, tuple[int, int]]:
        """For each op, the calls that were compared, and those that did not match."""
        return self._scope.counts() if self._scope else self._counts

    def __enter__(self) -> Self:
        if self._scope:
            raise RuntimeError("this diagnosis has begun already")
        suite, save_suite, directory = self._places
        listener = Listener(suite, save_suite, directory, self.saved)
        fallback, autocompare, dump_args = self._lists
        self._scope = _native.DiagnosisScope(
            fallback, autocompare, dump_args, bool(save_suite), listener
        )
        return self

    def __exit__(self, *_: object) -> None:
        for sentence in self._finish():
            warnings.warn(sentence, DiagnosisWarning, stacklevel=2)

    def _finish(self) -> list[str]:
        scope, self._scope = self._scope, None
        if scope is None:
            return []
        self._counts = scope.counts()
        return scope.summary()


def start_from_environment() -> None:
    setting = os.environ.get
    diagnosis = diagnose(
        fallback=setting("OPWRIGHT_FALLBACK"),
        autocompare=setting("OPWRIGHT_AUTOCOMPARE"),
        dump_args=setting("OPWRIGHT_DUMP_ARGS"),
        suite=setting("OPWRIGHT_SUITE"),
        save_suite=setting("OPWRIGHT_SAVE_SUITE"),
        directory=setting("OPWRIGHT_MISMATCH_DIR"),
    ).__enter__()

    @atexit.register
    def finish() -> None:
        for sentence in diagnosis._finish():
            print(f"opwright: {sentence}", file=sys.stderr)


def _text_of(given: OpList) -> bytes:
    if isinstance(given, os.PathLike):
        return b"@" + os.fsencode(given)
    items = [given] if isinstance(given, str | Op) else list(given or [])
    if not all(isinstance(item, str | Op) for item in items):
        raise TypeError("a list of ops has names, regular expressions or ops, or is a path")
    return os.fsencode(
        "\n".join(item if isinstance(item, str) else item.__name__ for item in items)
    )
