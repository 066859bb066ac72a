"""The exceptions that the native code raises."""


class BuildError(RuntimeError):
    """A build failed. The message holds the command and the tool's own output."""

    __module__ = "opwright"


class BuildWarning(UserWarning):
    """A build succeeded, but the compiler or the linker had something to say."""

    __module__ = "opwright"


class DiagnosisWarning(UserWarning):
    """A diagnosis found a mismatch, or could not do all that it was asked."""

    __module__ = "opwright"


class FallbackWarning(UserWarning):
    """An op that has no CUDA kernel ran on the CPU, with copies. It is issued once for each op."""

    __module__ = "opwright"


class OpError(RuntimeError, OSError):
    """An op, or the loading of its library, failed. Paddle raises OSError for the same."""

    __module__ = "opwright"


class OpTypeError(OpError, TypeError):
    """The arguments are too many, too few, or of the wrong type or dtype."""


class OpValueError(OpError, ValueError):
    """An argument has the right type, but a value or shape that the op cannot take."""


class OpMemoryError(OpError, MemoryError):
    """A tensor could not be allocated."""
