"""Time ops beside their references."""

import argparse
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from opwright._cli import targets
from opwright._cli.sampled_calls import Sampler
from opwright._cli.timed_calls import row_of
from opwright._reports import files, stored
from opwright._timing import spell_seconds
from opwright.testing._check import Check

VERSION = 1


def shape(text: str) -> list[int]:
    return [int(size) for size in targets.items(text.lower().replace("x", ","))]


def size(text: str) -> tuple[str, int]:
    name, number = text.split("=")
    return name.strip(), int(number)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    targets.add_arguments(parser)
    add = parser.add_argument
    add(
        "--shape",
        action="append",
        type=shape,
        metavar="SIZES",
        help="for inputs whose shape is open, as in 1024,768",
    )
    add(
        "--size",
        action="append",
        type=size,
        default=[],
        metavar="NAME=SIZE",
        help="for a named dimension",
    )
    add("--json", type=Path, metavar="FILE", help="write the rows as JSON")


def run(given: argparse.Namespace) -> int:
    suite = targets.suite_for(given)
    checks = [
        check
        for _, check in targets.checks_for(suite, given)
        if isinstance(check, Check) and not check.of_gradients
    ]
    if not checks:
        raise ValueError("there is nothing to time; give a reference with --against OP=REFERENCE")
    paths = {"json": given.json} if given.json else {}
    files.prepare(paths)
    sampler = Sampler(given.shape, dict(given.size))
    rows = [row_of(check, call) for check in checks for call in sampler.calls_of(check)]
    _show(rows)
    if stored.is_simulated(suite):
        print("These times are simulated, and say nothing of a GPU's.")
    for line in sampler.left_out:
        print(f"Not timed: {line}")
    report = {
        "format": "opwright-bench",
        "version": VERSION,
        **stored.conditions_of(suite),
        "rows": rows,
        "left_out": sampler.left_out,
    }
    files.write(report, paths)
    sampler.require_options_used()
    return 0


def _show(rows: list[dict[str, Any]]) -> None:
    table = Table("Op", "Inputs", "Reference", box=None, caption_justify="left")
    table.caption = (
        "Medians, with the spread of the middle half. A ratio above 1 means that the op is faster."
    )
    for heading in "Op's time", "Reference's time", "Ratio", "GB/s":
        table.add_column(heading, justify="right", no_wrap=True)
    for row in rows:
        times = [
            f"{spell_seconds(row[f'{side}_seconds'])} ±{row[f'{side}_spread'] / 2:3.0%}"
            for side in ("op", "reference")
        ]
        cells = [
            row["op"],
            row["inputs"],
            row["reference"],
            *times,
            f"{row['ratio']:.2f}x",
            f"{row['gb_per_second']:.3g}",
        ]
        table.add_row(*map(Text, cells))
    console = Console()
    (console if console.is_terminal else Console(width=1000)).print(table)
