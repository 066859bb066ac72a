"""Show the build cache, or free its space. What running processes use is kept."""

import argparse
import os

from opwright import _native, get_build_directory
from opwright._cli.columns import show


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "action",
        nargs="?",
        choices=["show", "clear", "trim"],
        default="show",
        help="trim removes the least recently used, down to OPWRIGHT_CACHE_MAX_SIZE",
    )
    parser.add_argument("--directory", help="a cache folder other than the default")


def run(given: argparse.Namespace) -> int:
    if given.directory is not None and not os.path.isdir(given.directory):
        raise ValueError(f"there is no folder {given.directory!r}")
    folder = os.path.abspath(given.directory or get_build_directory())
    bound = _native.max_cache_bytes()
    show("Folder", folder)
    if given.action != "show":
        before = _total(_native.measure_cache(folder))
        _native.trim_cache(folder, bound if given.action == "trim" else 0)
        show("Removed", _size(max(before - _total(_native.measure_cache(folder)), 0)))
    kinds = _native.measure_cache(folder)
    in_use = ", all in use" if given.action == "clear" and kinds else ""
    show("Size", f"{_size(_total(kinds))} of at most {_size(bound)}{in_use}")
    for kind, (entries, size) in kinds.items():
        show(f"  {kind}", f"{entries:<7}{_size(size):>10}")
    return 0


def _total(kinds: dict[str, tuple[int, int]]) -> int:
    return sum(size for _, size in kinds.values())


def _size(count: int) -> str:
    return f"{count / 2**30:.1f} GiB" if count >= 2**30 else f"{count / 2**20:.1f} MiB"
