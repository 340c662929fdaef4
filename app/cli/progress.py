"""Progress on standard error: a bar in a terminal, and occasional lines in a log."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from time import monotonic

import typer
from rich import progress as bars
from rich.console import Console

from microexpr.models.evaluation.work import Progress

_SECONDS_BETWEEN_LINES = 10


@contextmanager
def shown_progress(opening: str = "Reading the dataset") -> Iterator[Progress]:
    """For the duration of a command's work."""
    console = Console(stderr=True)
    if not console.is_interactive:
        yield _Lines()
        return
    columns = "{task.description}", bars.BarColumn(), bars.MofNCompleteColumn()
    with bars.Progress(
        *columns, bars.TimeRemainingColumn(), console=console, transient=True
    ) as bar:
        task = bar.add_task(opening, total=None)

        def advance(stage: str, done: int, total: int) -> None:
            (bar.update if done else bar.reset)(
                task, description=stage, completed=done, total=total
            )

        yield advance


class _Lines:
    """One line as each stage starts, and more while it lasts."""

    def __init__(self) -> None:
        self._due = 0.0
        # The stage, with its steps done and the time when it was first seen.
        self._start = "", 0, 0.0

    def __call__(self, stage: str, done: int, total: int) -> None:
        if done == 0 or stage != self._start[0]:
            self._start = stage, done, monotonic()
        if done == 0 or monotonic() >= self._due:
            typer.echo(f"{stage}: {done} of {total}{self._time_left(done, total)}", err=True)
            self._due = monotonic() + _SECONDS_BETWEEN_LINES

    def _time_left(self, done: int, total: int) -> str:
        _, first, started = self._start
        if not first < done < total:
            return ""
        seconds = (monotonic() - started) * (total - done) / (done - first)
        return f", {timedelta(seconds=round(seconds))} left"
