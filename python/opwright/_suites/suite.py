"""Turns a suite's tables into checks."""

import dataclasses
import functools
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from opwright import _native
from opwright._declaring import declare
from opwright._loading import Module
from opwright._names import require_known
from opwright._native import Op
from opwright._suites import building
from opwright._suites.cases import case_from
from opwright._suites.functions import find_function, names_a_function
from opwright._suites.tables import at, read_file, require_version, with_keys
from opwright.testing._arguments import by_name, of_type
from opwright.testing._check import Cases, Check
from opwright.testing._options import Options
from opwright.testing._references import Reference, declared_reference

VERSION = 1
MOST_MIB = 64
_KEYS = ["version", "ops", "seed", "device", *building.KEYS]
_OPTIONS = [
    field.name for field in dataclasses.fields(Options) if field.name not in ("seed", "device")
]
_OP_KEYS = [
    "reference",
    "cases",
    "mutates",
    "grad",
    "opinfo",
    *(key for key in _OPTIONS if key != "order"),
]
_GRAD_KEYS = [
    "reference",
    "cases",
    *(key for key in _OPTIONS if key not in ("outputs", "exact", "float64", "framework")),
]
# What the check of an op's gradients takes from the op's own table.
INHERITED = ["cases", "dtypes", "attrs", "broadcast", "skip", "timeout"]
NOT_LISTED = "it is not among the ops to check"
_NO_REFERENCE = "it has no reference"


@dataclass(frozen=True)
class Skip:
    """A check that is not run. That is an error if it is all that was asked of a named op."""

    op: str
    of_gradients: bool
    reason: str
    is_error: bool = False


class Suite:
    """Paths in `table` start from `folder`. `name` is for messages."""

    def __init__(self, table: object, folder: Path, name: str) -> None:
        self.folder = folder
        self.name = name
        self.coverage: Path | None = None  # the folder for gcov's files
        with at(name):
            require_version(by_name(table, "it").get("version", VERSION), VERSION)
            self.table: dict[str, Any] = with_keys(table, _KEYS) | {"version": VERSION}
            self.ops = self.table["ops"] = by_name(self.table.get("ops"), "ops")
            for op, entry in self.ops.items():
                with at(f"ops.{op}"):
                    self.ops[op] = with_keys(
                        {"reference": entry} if isinstance(entry, str) else entry, _OP_KEYS
                    )
        self.named_ops = set(self.ops)  # by the user, one by one

    @classmethod
    def read(cls, path: Path) -> "Suite":
        with at(path):
            table = read_file(path, tomllib.loads, MOST_MIB)
        return cls(table, path.parent, str(path))

    @functools.cached_property
    def module(self) -> Module:
        with at(self.name):
            return building.load_module(self.table, self.folder, self.coverage)

    @property
    def compiler(self) -> str | None:
        """With its flags, once it has built the ops."""
        return self.module._compiler if "module" in vars(self) else None

    @property
    def device(self) -> Any:
        return self.table.get("device", Options.device)

    @property
    def seed(self) -> Any:
        return self.table.get("seed", Options.seed)

    def op_names(self) -> list[str]:
        """The suite's ops, then the library's others. An alias is not another op."""
        named = {self.op(name).__name__ for name in self.ops}
        others = dict.fromkeys(self.module[name].__name__ for name in self.module)
        return [*self.ops, *(name for name in others if name not in named)]

    def op(self, name: str) -> Op:
        forward, is_grad, rest = name.rpartition(".grad")
        grad = self.op(forward).grad if is_grad and not rest else None
        with at(self.name):
            return grad or self.module[require_known(name, self.module, "op")]

    def checks_of(self, name: str) -> list[Check | Skip]:
        """Of its values, and of its gradients if it has any."""
        op = self.op(name)
        if self.ops and name not in self.ops:
            return [Skip(name, False, NOT_LISTED)]
        entry = self.ops.get(name, {})
        with at(f"{self.name}: ops.{name}"):
            declare(op, mutates=entry.get("mutates"))
            checks = [self._check(op, entry, False)]
            grad = entry.get("grad", op.grad is not None and not op.__name__.endswith(".grad"))
            if grad is not False:
                with at("grad"):
                    own = {} if grad is True else with_keys(grad, _GRAD_KEYS)
                    inherited = {key: entry[key] for key in INHERITED if key in entry}
                    foreign = frozenset() if "reference" in own else _foreign_attrs(checks[0])
                    checks.append(self._check(op, inherited | own, True, foreign))
        if name in self.named_ops and checks == [Skip(op.__name__, False, _NO_REFERENCE)]:
            return [Skip(name, False, _NO_REFERENCE, is_error=True)]
        return checks

    def _check(
        self,
        op: Op,
        entry: dict[str, Any],
        of_gradients: bool,
        ignored_attrs: frozenset[str] = frozenset(),
    ) -> Check | Skip:
        if isinstance(entry.get("skip"), str):
            return Skip(op.__name__, of_gradients, entry["skip"])
        reference = self._reference(entry["reference"]) if "reference" in entry else None
        if reference is None and not of_gradients:
            reference = declared_reference(op) or _namesake(op)
            if reference is None:
                return Skip(op.__name__, False, _NO_REFERENCE)
        options = {key: entry[key] for key in _OPTIONS if key in entry}
        options |= {key: self.table[key] for key in ("seed", "device") if key in self.table}
        if "outputs" in options:
            options["outputs"] = {
                output: find_function(rule, self.folder)
                if isinstance(rule, str) and names_a_function(rule)
                else rule
                for output, rule in by_name(options["outputs"], "outputs").items()
            }
        check = Check(
            op,
            reference,
            self._cases(entry.get("cases")),
            Options(**options),
            of_gradients,
            ignored_attrs,
        )
        check.start()  # It refuses what does not fit the op.
        return check

    def _reference(self, name: object) -> Reference:
        text: str = of_type(name, str, "reference").strip()
        if names_a_function(text):
            return find_function(text, self.folder)
        builtins = ["cpu", *_native.builtin_ops()]
        if text not in builtins and text in self.module:
            return self.module[text]
        return require_known(text.lower(), builtins, "reference")

    def _cases(self, cases: object) -> Cases:
        if cases is None or isinstance(cases, str):
            return None if cases is None else find_function(cases, self.folder)
        converted = []
        for position, table in enumerate(
            [cases] if isinstance(cases, dict) else of_type(cases, list, "cases")
        ):
            with at(f"case {position}"):
                converted.append(case_from(table, self.folder))
        return converted


def _namesake(op: Op) -> str | None:
    """The built-in of the op's name, if it takes as many inputs."""
    builtin = _native.builtin_ops().get(op.__name__)
    return op.__name__ if builtin and len(builtin.schema.inputs) >= len(op.schema.inputs) else None


def _foreign_attrs(check: Check | Skip) -> frozenset[str]:
    """Those that only its reference has."""
    if isinstance(check, Skip):
        return frozenset()
    reference = check.reference
    other = _native.builtin_ops().get(reference) if isinstance(reference, str) else reference
    theirs = other.schema.attrs if isinstance(other, Op) else []
    return frozenset(attr.keyword for attr in theirs) - {
        attr.keyword for attr in check.op.schema.attrs
    }
