"""Working through several inputs, of which a bad one doesn't stop the others."""

from collections.abc import Callable, Iterable
from pathlib import Path

import typer

from microexpr.app.cli.failures import report
from microexpr.core.errors import SetupError


def for_each(inputs: Iterable[Path], work: Callable[[Path], None], *, as_json: bool) -> int:
    """Return the exit status. With `as_json`, a failure's problem document takes its line."""
    from microexpr.app.problem import Problem

    status = 0
    for path in inputs:
        try:
            work(path)
        except SetupError:
            raise  # It would fail every other input too.
        except Exception as error:
            status = max(status, report(error, path))
            if as_json:
                typer.echo(Problem.from_error(error).model_dump_json())
    return status
