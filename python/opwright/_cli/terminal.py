"""Shows checks in a terminal as they run."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

from rich.console import Console

from opwright._reports.stored import Table, title_of
from opwright._reports.text import printable
from opwright._suites.suite import NOT_LISTED

Progress: TypeAlias = Callable[[int], None] | None
# A title, and what runs the check.
Job: TypeAlias = tuple[str, Callable[[Progress], Table]]

_STYLES = {"passed": "green", "failed": "bold red", "error": "bold red", "skipped": "yellow"}


class Terminal:
    def __init__(self) -> None:
        self.console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
        self.unlisted: list[str] = []

    @contextmanager
    def progress(self, title: str, done: int, total: int) -> Iterator[Progress]:
        """A bar for check number `done`. It gives a function to tell the number of cases so far."""
        if not self.console.is_terminal:
            yield None
            return
        from rich import progress  # Slow to import, and of no use in a log.

        label = progress.TextColumn("{task.description}: {task.fields[cases]} cases", markup=False)
        columns = (
            progress.SpinnerColumn(),
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            label,
        )
        with progress.Progress(*columns, console=self.console, transient=True) as bar:
            task = bar.add_task(printable(title), total=total, completed=done, cases=0)
            yield lambda cases: bar.update(task, cases=cases)

    def show(self, entry: Table) -> None:
        status = entry["status"]
        if entry["message"] == NOT_LISTED:  # A library may have dozens.
            self.unlisted.append(title_of(entry))
            return
        text = (
            entry["message"]
            if status in ("passed", "failed")
            else f"{title_of(entry)}: {entry['message']}"
        )
        first, *rest = printable(text).split("\n")
        self.console.print(f"{status.upper():8}", style=_STYLES[status], end="")
        self.console.print(first)
        for line in rest:
            self.console.print(f"{'':8}{line}".rstrip())

    def summarize(self, counts: dict[str, int], seconds: float) -> None:
        if self.unlisted:
            names = printable(", ".join(self.unlisted))
            self.console.print("SKIPPED ", style=_STYLES["skipped"], end="")
            self.console.print(f"not among the ops to check: {names}")
        parts = [
            f"{count} {'could not run' if status == 'error' else status}"
            for status, count in counts.items()
            if count
        ]
        style = _STYLES["failed" if counts["failed"] or counts["error"] else "passed"]
        self.console.print(f"\n{', '.join(parts)} in {seconds:.1f} s", style=style)
