"""What a check of an op found."""

from dataclasses import dataclass, field
from typing import Any

from opwright.testing._cases import Case


@dataclass(frozen=True)
class Tally:
    """The cases of one dtype."""

    passed: int
    failed: int
    skipped: int
    skip_reason: str


@dataclass(frozen=True)
class Finding:
    """One kind of fault, with the smallest case that was found to show it."""

    fault: str
    message: str
    count: int
    dtypes: list[str]
    described: str
    case: Case | None
    heat_map: dict[str, Any] | None = field(repr=False)


@dataclass(frozen=True, repr=False)
class CheckReport:
    """`tallies` are by dtype, `compared` counts elements, and `kinks` the inputs left out."""

    op: str
    reference: str
    seed: int
    device: str
    simulated: bool
    tallies: dict[str, Tally]
    compared: int
    kinks: int
    findings: list[Finding]
    warnings: list[str]
    notes: list[str]
    message: str

    @property
    def passed(self) -> bool:
        return not self.findings

    def __repr__(self) -> str:
        return self.message


class CheckError(AssertionError):
    """A check found a fault. `report` has the findings."""

    __module__ = "opwright.testing"
    report: CheckReport
