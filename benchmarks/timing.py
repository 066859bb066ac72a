"""Times rivals, and prints the results as tables."""

import os
import platform
import statistics
import subprocess
import timeit
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import opwright as ow
from opwright._timing import measure_of, samples_in_turns, spell_seconds


def in_turns(measures: Mapping[str, Callable[[], float]], rounds: int) -> dict[str, float]:
    """The median of what each rival measures."""
    return {
        name: statistics.median(values)
        for name, values in samples_in_turns(measures, rounds).items()
    }


def time_statements(
    statements: Mapping[str, tuple[str, dict[str, object]]],
    rounds: int = 15,
    seconds: float = 0.02,
    pause: float = 0.0,
) -> dict[str, float]:
    """Seconds for one run of each statement, among its names."""
    timers = {
        rival: timeit.Timer(text, globals=names) for rival, (text, names) in statements.items()
    }
    return in_turns(
        {rival: measure_of(timer, seconds, pause) for rival, timer in timers.items()}, rounds
    )


def print_row(cells: Iterable[object]) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*cells: str) -> None:
    print()
    print_row(cells)
    print("|" + "---|" * len(cells))


def print_machine(**versions: str) -> None:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    models = [line.split(": ")[1] for line in lines if line.startswith("model name")]
    compiler = subprocess.check_output(["c++", "--version"], text=True).splitlines()[0]
    print(
        f"{models[0] if models else platform.machine()}, {os.cpu_count()} cores,",
        f"{ow.instruction_set()}, {ow.num_threads()} threads; {compiler};",
        f"Python {platform.python_version()},",
        ", ".join(f"{name} {version}" for name, version in versions.items()),
    )


def lead(seconds: Mapping[str, float]) -> float:
    """The fastest peer's time over ours."""
    return min(time for name, time in seconds.items() if name != "opwright") / seconds["opwright"]


def spell_peers(seconds: Mapping[str, float]) -> str:
    return ", ".join(f"{n} {spell_seconds(time)}" for n, time in seconds.items() if n != "opwright")


def report(title: str, seconds: Mapping[str, float]) -> None:
    ours = spell_seconds(seconds["opwright"])
    print_row([title, ours, spell_peers(seconds), f"{lead(seconds):.1f}x"])


def race(
    statements: dict[str, str], names: dict[str, object], rounds: int = 15
) -> dict[str, float]:
    return time_statements({rival: (text, names) for rival, text in statements.items()}, rounds)
