"""Writes measures beside their goals, as a table and as a chart."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Self

from matplotlib import rcParams
from matplotlib.figure import Figure

from opwright._timing import spell_seconds
from timing import lead, spell_peers


class Row(NamedTuple):
    measure: str
    ours: str
    peers: str
    result: str
    goal: str
    share: float | None  # of the goal that is reached; None if it was not measured

    @classmethod
    def of_ratio(cls, measure: str, ours: str, peers: str, ratio: float, goal: float) -> Self:
        return cls(measure, ours, peers, f"{ratio:.3g}x", f"{goal:g}x", ratio / goal)

    @classmethod
    def of_race(cls, measure: str, seconds: Mapping[str, float], goal: float) -> Self:
        ours = spell_seconds(seconds["opwright"])
        return cls.of_ratio(measure, ours, spell_peers(seconds), lead(seconds), goal)

    @property
    def verdict(self) -> str:
        return "not measured" if self.share is None else "yes" if self.share >= 1 else "no"


def table_of(rows: Sequence[Row]) -> str:
    lines = [
        ("Measure", "opwright", "Peers", "Result", "Goal", "Met"),
        ("---",) * 6,
        *((*row[:5], row.verdict) for row in rows),
    ]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def draw_chart(rows: Sequence[Row], path: Path) -> None:
    measured = [row for row in rows if row.share is not None]
    figure = Figure((9, 0.9 + 0.3 * len(measured)), layout="constrained")
    axes = figure.subplots()
    bars = axes.barh(
        [row.measure.replace("`", "") for row in measured],
        [row.share for row in measured],
        color=["#2a7ab0" if row.verdict == "yes" else "#d9822b" for row in measured],
    )
    axes.bar_label(
        bars,
        [f"{row.result} (goal {row.goal})" for row in measured],
        padding=4,
        size=8,
        backgroundcolor="white",
        zorder=0.5,
    )
    axes.set_xlabel("Result as a multiple of its goal")
    axes.margins(x=0.45, y=0.02)
    axes.axvline(1, color="black", linewidth=1, zorder=0)
    axes.invert_yaxis()
    rcParams["svg.fonttype"] = "none"  # Text stays text, and the file small.
    figure.savefig(path, metadata={"Date": None})
