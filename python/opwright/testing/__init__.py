"""Checks that a result matches its reference. A failure raises AssertionError."""

from opwright._native import Comparison
from opwright.testing._comparing import (
    CheckWarning,
    assert_close,
    check_output,
    check_output_allclose,
    compare,
)

__all__ = [
    "CheckWarning",
    "Comparison",
    "assert_close",
    "check_output",
    "check_output_allclose",
    "compare",
]
