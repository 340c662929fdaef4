"""A failure as one line on standard error, and an exit status."""

import typer

from microexpr.app.cli.text import printable
from microexpr.core.errors import Code, MicroexprError

_FAILED = 1
_MISUSED = 2


def report(error: Exception, subject: object = "microexpr") -> int:
    """Say what went wrong with `subject`, such as a clip, and return the exit status."""
    status = _FAILED
    match error:
        case MicroexprError():
            reason = f"{error.detail} [{error.code}]"
            status = _MISUSED if error.code == Code.BAD_OPTION else _FAILED
        case typer.TyperException():
            reason, status = error.format_message(), error.exit_code
        case OSError():
            reason = str(error)
        case _:
            reason = f"{type(error).__name__}: {error} [internal]"
    typer.echo(printable(f"{subject}: {reason}"), err=True)
    return status
