"""What a suite says of an op under --opinfo: skips, expected failures and tolerances."""

import re
from dataclasses import dataclass
from typing import Any

from opwright._names import require_known
from opwright._suites.tables import at, with_keys
from opwright.testing._arguments import dtype_names, of_type, real

KINDS = ["values", "non-contiguous", "promotion", "errors", "gradients"]
_ACTIONS = ["skip", "xfail", "tolerance"]


@dataclass(eq=False)
class Rule:
    action: str
    reason: str
    kinds: list[str]
    dtypes: list[str]
    samples: re.Pattern[str]
    rtol: float | None
    atol: float | None

    def covers(self, kind: str, dtype: str, described: str) -> bool:
        has_dtype = not self.dtypes or dtype in self.dtypes
        return kind in self.kinds and has_dtype and bool(self.samples.search(described))


def read(table: object) -> tuple[list[str], list[Rule]]:
    """The names in PyTorch's database, and the rules."""
    with at("opinfo"):
        given = with_keys(
            {"name": table} if isinstance(table, str | list) else table, ["name", *_ACTIONS]
        )
        names = [of_type(each, str, "name") for each in _several(given.get("name", []))]
        return names, [
            _rule(action, each) for action in _ACTIONS for each in _several(given.get(action, []))
        ]


def _several(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _rule(action: str, table: object) -> Rule:
    with at(action):
        bounds = ["rtol", "atol"] if action == "tolerance" else []
        given = with_keys(table, ["reason", "kinds", "dtypes", "samples", *bounds])
        if not of_type(given.get("reason", ""), str, "reason").strip():
            raise ValueError("it needs a reason")
        if bounds and not given.keys() & set(bounds):
            raise ValueError("it needs rtol or atol")
        try:
            samples = re.compile(of_type(given.get("samples", ""), str, "samples"))
        except re.error as error:
            raise ValueError(f"{given['samples']!r} is no regular expression: {error}") from None
        kinds = [require_known(kind, KINDS, "kind") for kind in _several(given.get("kinds", KINDS))]
        rtol, atol = (
            real(given[key], key, 0) if key in given else None for key in ("rtol", "atol")
        )
        return Rule(
            action, given["reason"], kinds, dtype_names(given.get("dtypes")), samples, rtol, atol
        )
