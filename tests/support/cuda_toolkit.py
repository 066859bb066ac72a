"""Where the CUDA toolkit is, for the tests and for scripts/lint."""

from typing import NamedTuple

from opwright import _native


class Toolkit(NamedTuple):
    nvcc: str
    include: str


def find_toolkit():
    """The one that a build would use. Raises LookupError, with the reason, if there is none."""
    facts = {topic: (text, is_found) for topic, text, is_found in _native.describe_toolchain()}
    text, is_found = facts["CUDA toolkit"]
    if not is_found:
        raise LookupError(text)
    compiler, include, *_ = text.splitlines()
    return Toolkit(compiler.rpartition(", version ")[0], include)
