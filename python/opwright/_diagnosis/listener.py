"""Answers the runtime's questions during a diagnosis, and writes what it finds."""

import copy
import os
import shlex
import threading
import warnings
from pathlib import Path
from typing import Any

from opwright import _declaring, _loading, _native
from opwright._diagnosis import origins
from opwright._diagnosis.saved_suites import SavedSuites
from opwright._errors import DiagnosisWarning
from opwright._files import replace_file
from opwright._native import Op
from opwright._reports import stored
from opwright._suites.cases import table_of
from opwright._suites.suite import Suite
from opwright.testing._arguments import per_dtype
from opwright.testing._cases import case_from_arguments
from opwright.testing._check import Check
from opwright.testing._references import Reference, name_of
from opwright.testing._stored_arrays import failed_inputs_folder


class Listener:
    def __init__(
        self,
        suite: Path | None,
        save_suite: Path | None,
        directory: Path | None,
        saved: dict[str, Path],
    ) -> None:
        self._suite = Suite.read(suite) if suite else None
        self._saved_suites = SavedSuites(save_suite) if save_suite else None
        self._directory = directory
        self._saved = saved
        self._lock = threading.Lock()
        self._lent: list[object] = []  # what the runtime borrows

    def find_standard(self, op: Op) -> tuple[str, object, dict[str, object]] | None:
        check = self._check_in_suite(op)
        if check is None and (reference := _reference_of(op)):
            check = Check(op, reference)
        if check is None:
            return None
        self._lent.append(arguments := check.native_arguments())
        tolerances = _grad_tolerances(self._listed(op))
        for key in "rtol", "atol":
            arguments[2][f"grad_{key}"] = per_dtype(tolerances.get(key), key)
        return arguments

    def report(self, text: str) -> None:
        warnings.warn(text, DiagnosisWarning, stacklevel=2)

    def record_call(self, op: Op, call: dict[str, Any]) -> None:
        assert self._saved_suites is not None
        with self._lock:
            self._saved_suites.add(op, _entry_for(op), case_from_arguments(call))

    def save_mismatch(
        self, op: Op, of_gradients: bool, finding: dict[str, Any], is_on_gpu: bool, is_own: bool
    ) -> str:
        """`is_own` says that the reference was the op's own CPU kernel."""
        name = op.__name__ + ".grad" * of_gradients
        try:
            folder = self._directory or failed_inputs_folder()
            path = folder / f"{name}-{os.urandom(4).hex()}.json"
            suite = self._suite_to_replay(op, folder)
            suite.table |= {"device": "cuda"} if is_on_gpu else {}
            listed = suite.ops[op.__name__]
            if of_gradients:  # Finite differences would agree with a forward op that is wrong too.
                listed["grad"] = _grad_tolerances(listed) | {
                    key: listed[key] for key in ("reference", "attr_names") if key in listed
                }
            if is_own:
                listed.setdefault("reference", "cpu")
            entry = stored.entry_without_run(
                op.__name__, of_gradients, "failed", finding["message"]
            )
            entry["findings"] = [finding | {"case": table_of(case_from_arguments(finding["case"]))}]
            report = stored.report_of(suite, [entry]) | {"folder": str(suite.folder.absolute())}
            replace_file(path, stored.dumps(report).encode())
        except OSError as error:  # which is no reason to stop the program
            return f"the case was not saved: {error}"
        self._saved[name] = path
        words = ["OPWRIGHT_BACKEND=cuda:simulator"] * stored.is_simulated(suite)
        words += ["opwright", "check", "--load", str(path)]
        if not of_gradients and "reference" not in listed:
            words += ["--against", f"{op.__name__}=FILE.py:FUNCTION"]
        return f"replay: {shlex.join(words)}"

    def _listed(self, op: Op) -> dict[str, Any]:
        return self._suite.ops.get(op.__name__, {}) if self._suite else {}

    def _check_in_suite(self, op: Op) -> Check | None:
        if self._suite is None or op.__name__ not in self._suite.ops:
            return None
        suite = copy.copy(self._suite)
        path = _native.library_path(op.schema)
        suite.module = _loading.Module(
            path, _loading.loaded_ops.get(path) or _native.load_library(path)
        )
        check = suite.checks_of(op.__name__)[0]
        return check if isinstance(check, Check) else None

    def _suite_to_replay(self, op: Op, folder: Path) -> Suite:
        listed = self._listed(op)
        entry = _entry_for(op) | {key: value for key, value in listed.items() if key != "cases"}
        table = origins.table_for(op, folder) | {"ops": {op.__name__: entry}}
        return Suite(table, self._suite.folder if self._suite else Path(), "a running program")


def _grad_tolerances(entry: dict[str, Any]) -> dict[str, Any]:
    table = entry["grad"] if isinstance(entry.get("grad"), dict) else {}
    return {key: table[key] for key in ("rtol", "atol") if key in table}


def _reference_of(op: Op) -> Reference | None:
    key = _native.library_id(op.schema), op.__name__
    return _declaring.references.get(key) or op.schema.metadata.get("reference")


def _entry_for(op: Op) -> dict[str, Any]:
    """What a suite would say of the op."""
    reference = _reference_of(op)
    if reference is None and _native.library_id(op.schema) == 0:
        reference = op.__name__
    spelled = (
        origins.spell_function(reference)
        if callable(reference) and not isinstance(reference, Op)
        else reference and name_of(reference)
    )
    written = [port.keyword for port in op.schema.inputs if port.is_written]
    return {
        key: value for key, value in {"reference": spelled, "mutates": written}.items() if value
    }
