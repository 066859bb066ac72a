"""What projects import from Paddle's module of this name."""

import os
import sys

from opwright import _loading, _settings

IS_WINDOWS = False


def get_build_directory(verbose: bool = False) -> str:
    """`opwright.get_build_directory()`, created if it is missing, as Paddle's is."""
    folder = _loading.get_build_directory()
    os.makedirs(folder, mode=0o700, exist_ok=True)
    if verbose:
        print(f"opwright: the cache is in {folder}", file=sys.stderr)
    return folder


def _get_all_paddle_includes_from_include_root(include_root: _settings.Path) -> list[str]:
    """The folders to search under an installed Paddle's `include`. Ours are searched first."""
    return [os.fspath(include_root), os.path.join(include_root, "third_party")]
